import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascemu.isa import InputError
from ascemu.tools import cpp

KERNELS = Path(__file__).parent / "programs" / "kernels.cpp"


@pytest.fixture(scope="module")
def shift(compiler):
    return cpp.load(KERNELS, "shift<half>")


def arguments(**changes):
    x = np.arange(3 * 48, dtype=np.float16).reshape(3, 48)
    return {"x": x, "y": np.zeros_like(x), "factor": 0.5, "shape": struct.pack("<If", 48, 3.0)} | changes


def test_a_template_kernel_runs_on_arrays(shift):
    given = arguments()
    result = shift.run(given, blocks=3)
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["y"], given["x"] * np.float16(0.5) + np.float16(3), strict=True)
    assert not given["y"].any() and result.outputs["y"].flags.writeable
    assert "vmuls(data" in result.kernel.sources[str(KERNELS)]


def test_the_command_line_takes_a_kernel_without_a_host(shift, command):
    given = arguments()
    np.save("x.npy", given["x"])
    np.save("golden.npy", given["x"] / 2 + 3)
    Path("shape.bin").write_bytes(given["shape"])
    words = [f"--arg={it}" for it in ("x=x.npy", "y=f16[3,48]", "factor=0.5", "shape=shape.bin")]
    words += ["--name", "shift<half>", "--expect", "y=golden.npy"]
    ran = command("run", KERNELS, "--blocks", 3, *words)
    assert ran.status == 0 and "findings  none" in ran.out, ran.err
    assert command("run", KERNELS, "--blocks", 2, *words).status == 1


def test_cores_share_their_statements(shift):
    result = shift.run(list(arguments().values()), blocks=3)
    assert result.counts["aiv"] == [3] * 10


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"x": np.zeros(144, np.float32)}, "x holds f32"),
        ({"shape": b"1234"}, "pass its 8 bytes"),
        ({"factor": np.zeros(3)}, "factor needs a number"),
        ({"factr": 1}, "did you mean factor"),
    ],
)
def test_wrong_arguments_are_named(shift, changes, words):
    with pytest.raises(InputError, match=words):
        shift.run(arguments(**changes))


def test_a_wrong_name_lists_the_kernels(compiler):
    with pytest.raises(InputError, match="it has shift, scalars"):
        cpp.load(KERNELS, "shaft")


def test_a_kind_is_guessed_from_the_users_headers_too(compiler, tmp_path):
    (tmp_path / "body.h").write_text('#pragma once\n#include "body.h"\ninline void body() { set_fmatrix(0); }\n')
    (tmp_path / "k.cpp").write_text('#include "body.h"\n__global__ __aicore__ void k() { body(); }\n')
    assert [core.name for core in cpp.load(tmp_path / "k.cpp").run().cores] == ["block0.aic"]


def test_a_second_build_comes_from_the_cache(shift):
    (executable,) = shift.program.executables.values()
    before = executable.stat().st_ino
    assert [path.stat().st_ino for path in cpp.load(KERNELS, "shift<half>").program.executables.values()] == [before]


def test_scalar_accesses_of_every_kind(compiler):
    narrow = np.array([0, 1.5, -3, 7], ml_dtypes.bfloat16)
    pairs = np.array([1, 9 << 16 | 4, 20], np.int32)
    result = cpp.load(KERNELS, "scalars").run([narrow, pairs, np.full(6, -1, np.int32)])
    assert result.diagnostics == []
    assert result.outputs["narrow"].tolist() == [0, 3, -6, 7]
    assert result.outputs["out"].tolist() == [9, 25, 0, 1024, -3 + 20 + 300, 1]
    executed = [statement.name for statement in result.kernel.code["aiv"]]
    assert executed[:2] == ["ld.gm.u16", "st.gm.u16"]


def test_only_what_is_issued_counts_as_an_instruction(shift):
    assert shift.run(arguments(), blocks=3).instructions == 3 * 10


def test_calls_keep_their_arguments_when_the_table_starts_afresh(compiler):
    outputs = cpp.load(KERNELS, "many_calls").run([np.zeros(5000, np.int32), np.zeros(9, np.uint64)]).outputs
    assert outputs["out"].tolist() == [-i for i in range(5000)]
    assert (outputs["pointers"][:2] - outputs["pointers"][8]).tolist() == [0, 4]


def test_a_replay_moves_data_by_the_clock(compiler, shift):
    x = np.arange(1, 9, dtype=np.int32)
    hasty = cpp.load(KERNELS, "hasty")
    assert hasty.run([x, -x]).outputs["y"].tolist() == x.tolist()
    replayed = hasty.run([x, -x], replay=0)
    assert replayed.outputs["y"].tolist() == [0] * 8 and replayed.errors[0].code == "race"
    given = arguments()
    assert (shift.run(given, blocks=3, replay=7).outputs["y"] == given["x"] / 2 + 3).all()


def test_a_constant_table_is_a_tensor_with_its_own_bounds(compiler):
    kernel = cpp.load(KERNELS, "from_table")
    result = kernel.run([np.zeros(16, np.int32), 0], blocks=2)
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["y"], np.arange(16) ** 2)
    found = kernel.run([np.zeros(16, np.int32), 4], blocks=2).errors[0]
    assert found.code == "out-of-bounds" and "of squares, which has 64 bytes" in found.message
