"""Operator projects: from Python, from the command line, and through aclnn."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.operators.fields import fields_of

import ascemu
from ascemu.isa import load_chip

PROJECTS = Path(__file__).parent / "projects"
BLEND = PROJECTS / "blend"
A, B, BIAS = np.random.default_rng(1).integers(-9, 9, (3, 4, 16)).astype("f4")
X = np.linspace(-4, 3.5, 16).astype("f2")

pytestmark = pytest.mark.usefixtures("compiler")


@cache
def operator(name):
    return ascemu.load(BLEND, name=name)


def blend(**args):
    return ascemu.run(operator("Blend"), {"xs": [A, B], "weights": [2, -3], **args})


def widen(times, to=3):
    return ascemu.run(operator("Widen"), {"x": X, "times": np.array(times), "to": to})


def line_of(file, comment):
    return next(n for n, text in enumerate(file.read_text().splitlines(), 1) if text.endswith(f"// {comment}"))


def command(*arguments, cwd=None):
    return subprocess.run([sys.executable, "-m", "ascemu", *arguments], capture_output=True, text=True, cwd=cwd)


def test_an_absent_input_and_defaults():
    result = blend()
    assert result.diagnostics == [] and result.blocks == 2 and list(result.outputs) == ["y"]
    np.testing.assert_array_equal(result.outputs["y"], 2 * A - 3 * B)


def test_every_attribute_reaches_the_tiling_and_its_fields_are_shown():
    result = blend(bias=BIAS, sign="minus", shifts=[5, 7], divisor=4, halved=False)
    np.testing.assert_array_equal(result.outputs["y"], -(2 * A - 3 * B + BIAS + 3))
    fields = {"hasBias": True, "extent": {"lists": 2, "length": 64}, "weights": [2, -3, 0], "offset": 3}
    assert result.to_dict()["tiling"] == {"key": 2, "template": {}, "workspace": 0, "fields": fields}


def test_a_tiling_with_too_few_blocks_leaves_output_unwritten():
    (found,) = blend(halved=True).diagnostics
    assert found.code == "unwritten-output" and "128" in found.message
    assert found.notes == ["the tiling chose the key 1, but TILING_KEY_IS names only 2"]


def test_an_attribute_that_is_read_with_another_type():
    (found,) = blend(sign="misread").diagnostics
    assert "divisor as Int, but reads it as a float" in found.message
    assert found.lines == [line_of(BLEND / "op_host" / "blend.cpp", "misreads")]


def test_a_kernel_that_writes_an_input():
    (found,) = blend(bias=BIAS, shifts=[99]).diagnostics
    assert found.severity == "warning" and "writes its input bias" in found.message


def test_a_forgotten_data_size_is_named():
    assert "SetDataSize" in blend(sign="sizeless").errors[0].notes[-1]


def test_an_endless_tiling_is_stopped(monkeypatch):
    monkeypatch.setattr("ascemu.tools.cpp.operators.tiler.TIMEOUT", 1)
    with pytest.raises(ascemu.InputError, match="the tiling of Blend computed for 1 s"):
        blend(sign="endless")


def test_lists_of_types_of_unequal_length():
    definition = operator("Blend").definition
    short = definition._replace(outputs=[definition.outputs[0]._replace(types=[0])])
    assert not definition.uneven_lists() and short.uneven_lists().endswith("2 for bias and 1 for y")


def test_a_tiling_class_that_is_not_registered(monkeypatch):
    monkeypatch.setitem(operator("Blend").planner(load_chip()).tiler.described, "registered", [["Blnd", "BlendTiling"]])
    with pytest.raises(ascemu.AssemblyError, match="no tiling class is registered for Blend") as caught:
        blend(xs=[A.astype("f2"), B.astype("f2")])
    assert "Ascemu" not in str(caught.value)


def test_a_template_key_with_an_inferred_type_and_a_shape_from_values():
    result = widen([1, 2])
    assert result.diagnostics == [] and result.outputs["y"].dtype == np.int32
    np.testing.assert_array_equal(result.outputs["y"], np.floor([X] * 3))
    # The type's number in 8 bits, then the place of 3 among 2, 3, 4, 9.
    assert result.tiling["key"] == 3 | 1 << 8 and result.tiling["template"] == {"T": "int32_t", "TIMES": "3"}


@pytest.mark.parametrize(("times", "cause"), [([2, 2], "selects no such kernel"), ([2, 3], "stands for no values")])
def test_a_key_without_a_kernel_is_refused(times, cause):
    with pytest.raises(ascemu.InputError, match=cause):
        widen(times)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ({"xs": [A.astype("i4")]}, "xs holds s32, but Blend takes f32, f16"),
        ({"bias": BIAS.astype("f2")}, r"no build where \(xs, bias\) hold \(f32, f16\)"),
        ({"xs": [A, B.astype("f2")]}, "must have one type"),
        ({"xs": A}, "needs a list of arrays"),
        ({"xs": None, "weights": None}, "Blend needs xs, weights too"),
        ({"bias": [1.0]}, "needs an array"),
        ({"weight": 1}, "no 'weight'.*weights"),
        ({"divisor": 1.5}, "divisor needs a whole number"),
        ({"halved": 2}, "halved needs true or false"),
        ({"shifts": "12"}, "shifts needs a list of whole numbers"),
    ],
)
def test_wrong_arguments(args, cause):
    with pytest.raises(ascemu.InputError, match=cause):
        blend(**args)


@pytest.mark.parametrize(
    ("args", "cause", "comment"),
    [
        ({"weights": [1]}, "the tiling of Blend failed: 1 weights for 2 tensors", None),
        ({"divisor": 0}, "the tiling of Blend crashed: an integer division by zero", "divides"),
    ],
)
def test_a_failed_tiling_names_its_cause_and_line(args, cause, comment):
    with pytest.raises(ascemu.AssemblyError, match=cause) as caught:
        blend(**args)
    at, host = caught.value.diagnostics[0].marks[0].location, BLEND / "op_host" / "blend.cpp"
    assert Path(at.file) == host and (at.line == line_of(host, comment) if comment else "OP_LOGE" in at.text)


def test_what_cannot_be_chosen_is_refused(tmp_path):
    with pytest.raises(ascemu.InputError, match="needs an operator's name; it has Blend, Widen"):
        ascemu.load(BLEND)
    with pytest.raises(ascemu.InputError, match="chooses its blocks"):
        ascemu.run(operator("Blend"), {}, blocks=2)
    with pytest.raises(ascemu.InputError, match="no folder op_host"):
        ascemu.load(PROJECTS / "tiles")


def test_the_command_line(tmp_path):
    np.save(tmp_path / "a.npy", A)
    B.tofile(tmp_path / "b.bin")
    np.save(tmp_path / "golden.npy", A + 2 * B + 4)
    given = ["run", BLEND, "--name", "Blend", "--arg", "xs=a.npy,b.bin:f32[4,16]", "--arg", "shifts=[1,3]"]
    done = command(*given, "--arg", "weights=1,2", "--expect", "y=golden.npy", "--out", "y=y.npy", cwd=tmp_path)
    assert done.returncode == 0 and "key 1" in done.stdout and "extent.length=64" in done.stdout, done.stderr
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), A + 2 * B + 4)
    done = command(*given, "--arg", "weights=1", cwd=tmp_path)
    assert done.returncode == 2 and "the tiling of Blend failed" in done.stderr


def test_aclnn():
    def call(*arguments):
        done = command("exec", PROJECTS / "call.cpp", "--op", BLEND, "--json", "-", "--", *arguments)
        return done, json.loads(done.stdout)

    done, report = call()
    assert done.returncode == 0 and "132\n" in done.stderr and "-3\n" in done.stderr, done.stderr
    assert [launch["kernel"] for launch in report["launches"]] == ["blend", "widen"]

    done, report = call("early copy")
    (race,) = report["diagnostics"]
    assert race["code"] == "stream-race" and race["locations"][0]["line"] == line_of(PROJECTS / "call.cpp", "launches")

    done, report = call("wrong weights")
    assert done.returncode == 1 and "refused with 161002" in done.stderr and "1 weights for 2" in done.stderr

    assert [found["message"] for found in call("faults")[1]["diagnostics"]] == [
        "y has the shape [8], but Blend infers [32]",
        "Blend does not take y in the format FRACTAL_NZ",
        "y has the shape [32], which is larger than its storage shape [8]",
        "y has the shape [-1], but no size may be negative",
        "Blend needs 64 bytes of workspace, but the allocation workspace has only 32",
    ]


def test_a_hand_written_api_is_refused(tmp_path):
    (shutil.copytree(BLEND, tmp_path / "blend") / "op_api").mkdir()
    done = command("exec", PROJECTS / "call.cpp", "--op", tmp_path / "blend")
    assert done.returncode == 2 and "hand-written op_api" in done.stderr


def test_fields_of_a_plain_struct():
    text = "constexpr int N = 2; struct T { uint8_t a = 1; float b[N]; int64_t c{0}; }; using AscemuDefaultTiling = T;"
    data = bytes([7, 0, 0, 0]) + np.array([0.1, 2], "f4").tobytes() + bytes(4) + np.int64(-5).tobytes()
    assert fields_of(data, text) == {"a": 7, "b": [0.1, 2.0], "c": -5}
    assert fields_of(data + bytes(8), text) == {}
