import math
import operator

import numpy as np
import pytest
from ascemu.tools.bench import bf16, empty, f16, f32, place, s8, s16, s32, u8

from ascemu.isa import DTYPES

TYPES = ["set_atomic_f32", "set_atomic_f16", "set_atomic_bf16", "set_atomic_s32", "set_atomic_s16", "set_atomic_s8"]
OPERATIONS = {"set_atomic_add": operator.add, "set_atomic_max": max, "set_atomic_min": min}
INF, NAN = math.inf, math.nan


def store(bench, mode, old, new, **options):
    lines = f"{mode}\ncopy_ubuf_to_gm_align_b8 z, x, len_burst={new.nbytes}\nset_atomic_none"
    return bench.run(lines, z=place("gm", old), x=new, **options)


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("setter", TYPES)
@pytest.mark.parametrize(("copy", "space"), [("copy_ubuf_to_gm", "ub"), ("copy_cbuf_to_gm", "l1")])
def test_every_type_and_operation(bench, copy, space, setter, operation):
    dtype, rng = DTYPES[setter.removeprefix("set_atomic_")], np.random.default_rng(3)
    count = 32 // dtype.size
    shape = (2, 3, count)
    values = rng.normal(0, 50, shape) if dtype.is_float else rng.integers(*dtype.limits, shape)
    old, new = values.astype(dtype.numpy)
    lines = f"{operation}\n{setter}\n{copy} z, x, 0, 2, 1, 0, 1\nset_atomic_none"
    after = bench.run(lines, z=place("gm", old), x=place(space, new))
    exact = float if dtype.is_float else int
    expected = old.view(f"u{dtype.size}").copy()
    for burst in range(2):
        for i in range(count):
            expected[2 * burst, i] = dtype.encode(OPERATIONS[operation](exact(old[2 * burst, i]), exact(new[burst, i])))
    np.testing.assert_array_equal(after["z"].view(expected.dtype), expected)


@pytest.mark.parametrize(
    ("operation", "keep", "expected"),
    [
        ("add", 1, [INF, NAN, NAN, -0.0, 0.0, -INF]),
        ("add", 0, [65504, 0.0, 0.0, -0.0, 0.0, -65504]),
        ("max", 1, [60000, INF, NAN, -0.0, 0.0, 1]),
        ("max", 0, [60000, 65504, 0.0, -0.0, 0.0, 1]),
        ("min", 1, [60000, -INF, NAN, -0.0, -0.0, -INF]),
        ("min", 0, [60000, -65504, 0.0, -0.0, -0.0, -65504]),
    ],
)
def test_f16_special_values(bench, operation, keep, expected):
    mode = f"set_ctrl {keep} << 48\nset_atomic_f16\nset_atomic_{operation}"
    after = store(bench, mode, f16(60000, INF, 1, -0.0, 0.0, 1), f16(60000, -INF, NAN, -0.0, -0.0, -INF))
    after.expect("z", expected)


def test_bf16_saturates_and_f32_never_does(bench):
    store(bench, "set_ctrl 0\nset_atomic_bf16", bf16(INF), bf16(1)).expect("z", [255 * 2.0**120])
    store(bench, "set_ctrl 0\nset_atomic_f32", f32(INF, NAN), f32(1, 1)).expect("z", [INF, NAN])


def test_the_type_is_the_modes_alone(bench):
    assert store(bench, "set_atomic_s8", s16(0x01FF), s16(0x0101))["z"].tolist() == [0x0200]


def test_set_atomic_none_turns_the_mode_off_and_keeps_the_operation(bench):
    assert store(bench, "set_atomic_s8\nset_atomic_max\nset_atomic_none", s8(5), s8(3))["z"].tolist() == [3]
    assert store(bench, "set_atomic_max\nset_atomic_none\nset_atomic_s8", s8(5), s8(3))["z"].tolist() == [5]


def test_loads_are_not_atomic(bench):
    lines = "set_atomic_s8\ncopy_gm_to_ubuf z, x, len_burst=1\nset_atomic_none"
    assert bench.run(lines, z=s8([1] * 32), x=place("gm", s8([2] * 32)))["z"].tolist() == [2] * 32


def test_all_blocks_add_to_the_same_words(bench):
    assert store(bench, "set_atomic_s32", s32(1, 2), s32(10, 20), blocks=7)["z"].tolist() == [71, 142]


@pytest.mark.parametrize("given", ["z + 2, x, 0, 1, 4", "z, x, 0, 1, 6", "z, x, 0, 2, 4, 0, 0, 0, 2"])
def test_bursts_must_hold_whole_elements(bench, given):
    lines = f"set_atomic_s32\ncopy_ubuf_to_gm_align_b8 {given}\nset_atomic_none"
    assert not bench.run(lines, z=place("gm", u8([0] * 16)), x=u8([1] * 64), expect="misaligned")["z"].any()


def test_adding_to_unwritten_memory_gives_undefined_data(bench):
    lines = "set_atomic_f32\ncopy_ubuf_to_gm z, x, len_burst=1\nset_atomic_none"
    after = bench.run(lines, z=empty("gm", "f32", 8), x=f32(1), expect="uninitialized-read")
    assert "an atomic store combines with memory that nothing has cleared" in after.result.errors[0].message


def test_adding_unwritten_bytes_is_not_blamed_on_the_target(bench):
    lines = "set_atomic_f32\ncopy_ubuf_to_gm z, 0x8000, len_burst=1\nset_atomic_none"
    after = bench.run(lines, z=place("gm", f32(*range(8))), expect="uninitialized-read")
    assert after.result.errors[0].message.startswith("bytes that nothing wrote reach")
