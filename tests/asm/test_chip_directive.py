import json

import pytest

import ascemu

SOURCE = ".chip 950pr\n.vf\npset_b8 p0, PAT_ALL\n.endvf\n"


def test_a_source_runs_on_the_chip_that_it_names():
    assert ascemu.run(ascemu.assemble(SOURCE)).chip.name == "950pr"
    assert ascemu.run(ascemu.assemble('.chip "910B3"\nhalt')).chip.name == "910b3"


def test_a_chip_that_is_asked_for_wins():
    assert ascemu.run(ascemu.assemble(SOURCE, chip="950pr_9599")).chip.name == "950pr_9599"
    assert ascemu.run(ascemu.assemble(".chip 910b3\nhalt"), chip="910b1").chip.name == "910b1"
    with pytest.raises(ascemu.AssemblyError, match="no directive .vf"):
        ascemu.assemble(SOURCE, chip="910b1")


def test_the_command_changes_figures_of_that_chip(cli, tmp_path):
    (tmp_path / "k.s").write_text(SOURCE)
    assert cli("run", "k.s", "--set", "function.start=1000", "--json", "r.json").status == 0
    result = json.loads((tmp_path / "r.json").read_text())
    assert result["chip"] == "950pr" and result["cycles"] > 1000


def test_a_listing_names_it_too():
    assert ascemu.run(ascemu.assemble(ascemu.listing(ascemu.assemble(SOURCE)))).chip.name == "950pr"


@pytest.mark.parametrize("line", [".chip pentium", ".chip 951", '.chip "my.toml"'])
def test_only_bundled_chips_can_be_named(line):
    with pytest.raises(ascemu.AssemblyError, match="a bundled chip is needed"):
        ascemu.assemble(line)


@pytest.mark.parametrize(("family", "model"), [("950", "950pr"), ("310P", "310p3"), ("310b", "310b1")])
def test_a_family_names_its_usual_model(family, model):
    assert ascemu.assemble(f".chip {family}\nmov x1, 950").chip.name == model
