"""What each instruction of a SIMT function gives, against NumPy and the vendor's examples."""

import itertools
import math

import numpy as np
import pytest
from ascemu.isa.simt import INSTRUCTIONS
from ascemu.isa.simt.arrays import on_arrays

from ascemu.asm import assemble
from ascemu.emu import run
from ascemu.isa import HELPERS, Alu, load_architecture, signed

LANE = np.arange(64) % 32


def each_thread(lines, shape="64", threads=64, head="", **inputs):
    """x1 is the thread's number. Gives what each leaves in x9, and the other outputs."""
    source = f"""
        .chip 950pr
        .output out, s64, {threads}
        {head}
        .simt {shape}
        get_tid_x x1
        get_tid_y x2
        get_tid_z x3
        get_block_dim_x x4
        get_block_dim_y x5
        add x1, x1, (x3 * x5 + x2) * x4
        get_laneid x6
        {lines}
        st.gm.s64 out + x1 * 8, x9
        .endsimt
    """
    result = run(assemble(source), inputs, chip="950pr")
    assert result.diagnostics == []
    return result.outputs


def floats(bits):
    return bits.astype(np.uint32).view(np.float32)


@pytest.mark.parametrize("instruction", INSTRUCTIONS, ids=repr)
def test_examples_run_clean(instruction):
    assert run(assemble(f".chip 950pr\n{instruction.example}"), {}, chip="950pr").diagnostics == []


def test_x_runs_fastest():
    got = each_thread("get_block_dim_z x7\nmov x9, x7 * 1000 + x3 * 100 + x2 * 10 + x6 % 4", "4, 3, 2", 24)["out"]
    assert got.tolist() == [2000 + z * 100 + y * 10 + x for z in range(2) for y in range(3) for x in range(4)]


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ("shuffle_idx x9, x6, 5, 16", np.where(LANE < 16, 5, 21)),
        ("shuffle_idx x9, x1, 37", np.repeat([5, 37], 32)),
        ("shuffle_up x9, x6, 2, 16", np.where(LANE % 16 < 2, LANE, LANE - 2)),
        ("shuffle_down x9, x6, 2, 16", np.where(LANE % 16 >= 14, LANE, LANE + 2)),
        ("shuffle_bfly x9, x6, 1, 16", LANE ^ 1),
        ("shuffle_bfly x9, x6, 16, 16", LANE % 16),
        ("vote_ballot x9, x1 % 30 == 1", np.repeat([2 + (1 << 31), 1 << 29], 32)),
        ("vote_any x9, x1 == 40", np.repeat([0, 1], 32)),
        ("vote_all x9, x1 != 40", np.repeat([1, 0], 32)),
        ("bge x6, 4, on\nget_activemask x9\non:", np.where(LANE < 4, 15, 0)),
        ("bge x6, 4, on\nvote_all x9, x6 < 4\non:", LANE < 4),
        ("bge x6, 4, on\nmov x8, 1\non: get_activemask x9", [0xFFFFFFFF] * 64),
        ("redux_add.s32 x9, x1", np.repeat([496, 1520], 32)),
        ("blt x6, 29, on\nredux_add.u32 x9, x6\non:", np.where(LANE < 29, 0, 90)),
        ("redux_max.s32 x9, 3 - x6", [3] * 64),
        ("redux_max.u32 x9, 3 - x6", [0xFFFFFFFF] * 64),
        ("redux_min.s32 x9, 3 - x6", [-28] * 64),
        ("cvt.f32.s32 x9, x6\nredux_add.f32 x9, x9", [0x43F80000] * 64),
        ("popc x9, x1", [bin(number).count("1") for number in range(64)]),
    ],
)
def test_warp_calls(lines, wanted):
    assert each_thread(lines)["out"].tolist() == np.array(wanted, np.int64).tolist()


ATOMICS = {
    "add": ("s32", 5, "x1", [5, 5, 6, 8], 11),
    "sub": ("u32", 2, "1", [2, 1, 0, 0xFFFFFFFF], 0xFFFFFFFE),
    "exch": ("s32", 5, "-x1", [5, 0, -1, -2], -3),
    "max": ("s32", 1, "x1 - 1", [1, 1, 1, 1], 2),
    "min": ("s32", 1, "1 - x1", [1, 1, 0, -1], -2),
    "and": ("u32", 31, "~(1 << x1)", [31, 30, 28, 24], 16),
    "or": ("u32", 1, "1 << x1", [1, 1, 3, 7], 15),
    "xor": ("u32", 1, "3", [1, 2, 1, 2], 1),
    "inc": ("u32", 1, "2", [1, 2, 0, 1], 2),
    "dec": ("u32", 7, "2", [7, 2, 1, 0], 2),
    "cas": ("u32", 1, "x1, x1 + 2", [1, 1, 3, 3], 5),
}


@pytest.mark.parametrize("space", ["gm", "ub"])
@pytest.mark.parametrize("name", ATOMICS)
def test_atomics_give_what_they_found(name, space):
    dtype, start, operands, found, last = ATOMICS[name]
    head = ".output last, s64, 1\n" + (".workspace word, u32, 1" if space == "gm" else ".buffer word, ub, 32")
    lines = f"""
        bne x1, 0, set
        st.{space}.{dtype} word, {start}
        set: syncthreads
        atomic_{name}.{space}.{dtype} x9, word, {operands}
        syncthreads
        bne x1, 0, shown
        ld.{space}.{dtype} x8, word
        st.gm.s64 last, x8
        shown:
    """
    outputs = each_thread(lines, "4", 4, head)
    assert (outputs["out"].tolist(), outputs["last"].tolist()) == (found, [last])


def test_atomics_round_each_sum_of_floats():
    total = np.array([2.0**24 - 2], np.float32)
    outputs = each_thread("atomic_add.gm.f32 x9, total, 1.0", "4", 4, ".inout total, f32, 1", total=total)
    assert floats(outputs["out"]).tolist() == [2**24 - 2, 2**24 - 1, 2**24, 2**24]


@pytest.mark.parametrize("fence", ["threadfence", "threadfence_block"])
def test_a_fence_and_a_flag_hand_a_value_over(fence):
    lines = f"""
        beq x1, 32, give
        bne x1, 0, done
        wait: ld_dev.u32 x8, flag
        beq x8, 0, wait
        ld.ub.u32 x9, value
        jmp done
        give: st.ub.u32 value, 42
        {fence}
        st_dev.u32 1, flag
        done:
    """
    assert each_thread(lines, head=".inout flag, u32, 1\n.buffer value, ub, 32", flag=np.zeros(1, "u4"))["out"][0] == 42


@pytest.mark.parametrize(
    ("lines", "function"),
    [
        ("fexp x9, x8", math.exp),
        ("flog x9, x8", math.log),
        ("fsin x9, x8", math.sin),
        ("fcos x9, x8", math.cos),
        ("ftanh x9, x8", math.tanh),
        ("fpow x9, x8, 1.5", lambda x: x**1.5),
        ("ffloor x9, x8", math.floor),
        ("fceil x9, x8", math.ceil),
        ("frint x9, x8", round),
    ],
)
def test_maths(lines, function):
    got = each_thread(f"cvt.f32.s32 x8, x1 + 1\nfmul x8, x8, 0.25\n{lines}")["out"]
    assert floats(got).tolist() == [np.float32(function((number + 1) / 4)) for number in range(64)]


def test_a_fused_multiply_add_rounds_once():
    # The product lies half way between two floats, and the addend is too small for f64 to keep.
    got = each_thread("ffma x9, 4097.0, 4097.0, 1e-30", "1", 1)["out"]
    assert floats(got).tolist() == [4097 * 4097 + 1]


WORDS = [0, 1, -1, 7, -7, 63, 64, 2**31, 2**63 - 1, -(2**63), 2**24 + 1, 0x3FC00000, 0xBFC00000, 0x7F800000, 0x7FC00000]
WORDS += [0x4F000000, 0x5F000000, 0x477FF000, 0x7C00, 0x3F808000, 2**62 + 2**38 + 1]
ARITHMETIC = [
    it for it in load_architecture("a5").families["scalar"] if isinstance(it.function, Alu) and it.forms[0].inputs()
]


@pytest.mark.no_values
@pytest.mark.parametrize("instruction", ARITHMETIC, ids=repr)
def test_threads_calculate_as_the_scalar_unit_does(instruction):
    cases = list(itertools.product(WORDS, repeat=len(instruction.forms[0].inputs())))
    cases = [case for case in cases if not instruction.function.divides or case[1]]
    for types in instruction.types:
        names = [dtype.name.upper() for dtype in types] or [""]
        python = instruction.function.python.format(a="a", b="b", c="c", to=names[0], of=names[-1])
        scalar = eval(f"lambda a, b=0, c=0: {python}", dict(HELPERS))
        with np.errstate(all="ignore"):
            function = on_arrays(instruction.function.python, types)
            got = function(*np.array(cases).T.copy(), block=0, blocks=0, subblock=0, subblocks=0)
        assert got.astype(np.int64).tolist() == [signed(scalar(*case)) for case in cases], types
