"""The commands in the tutorial and the README print what those say they do."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from ascemu.tools.cli import cli
from click.testing import CliRunner

DOCS = Path(__file__).parent.parent / "docs"
READMES = [DOCS.parent / "README.md", DOCS.parent / "README.zh.md"]


@pytest.mark.parametrize(("part", "count", "failing"), [(0, 8, "run wrong.s"), (1, 5, "hunt scale.asc")])
def test_the_tutorial(tmp_path, monkeypatch, part, count, failing):
    if part and not shutil.which("g++"):
        pytest.skip("the Ascend C part needs g++")
    monkeypatch.setenv("ASCEMU_CACHE", os.environ.get("ASCEMU_CACHE") or str(tmp_path / "cache"))
    monkeypatch.chdir(shutil.copytree(DOCS / "tutorial", tmp_path / "tutorial"))
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8").split("## In Ascend C")[part]
    steps = re.findall(r"^\$ ascemu (.*)\n((?:[^$`].*\n)*)", page, re.MULTILINE)
    assert len(steps) == count
    for command, quoted in steps:
        done = CliRunner().invoke(cli, shlex.split(command))
        assert done.exit_code == command.startswith(failing), done.output
        assert [line for line in quoted.splitlines() if line not in done.output] == [], done.output
    sources = "".join(path.read_text(encoding="utf-8") for path in [*Path().glob("*.s"), Path("scale.asc")])
    assert all(excerpt in sources for excerpt in re.findall(r"```(?:asm|cpp)\n(.*?)```", page, re.DOTALL))


@pytest.mark.parametrize("readme", READMES, ids=lambda readme: readme.name)
def test_the_race_report_in_the_readme(tmp_path, monkeypatch, readme):
    monkeypatch.chdir(tmp_path)
    page = readme.read_text(encoding="utf-8")
    source, report = re.search(r"```asm\n(.*?)```.*?\$ ascemu run abs.s\n(.*?)```", page, re.DOTALL).groups()
    Path("abs.s").write_text(source)
    assert CliRunner().invoke(cli, ["run", "abs.s"]).output.startswith(report)


def test_the_readmes_have_the_same_sections_links_and_commands():
    def outline(readme):
        page = readme.read_text(encoding="utf-8")
        return re.findall(r"^#+ |\]\(docs/[^)]*\)|`ascemu [^`]*`", page, re.MULTILINE)

    english, chinese = map(outline, READMES)
    assert english == chinese


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_between_the_pages_lead_somewhere():
    broken = []
    for page in [*DOCS.rglob("*.md"), *READMES]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(DOCS.parent)}: {path}#{anchor}")
    assert broken == []
