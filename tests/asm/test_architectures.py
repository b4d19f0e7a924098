"""The assembler, the listing and the builder follow the chip's architecture. These ones are made up."""

from dataclasses import replace

import pytest
from ascemu.asm.builder import Builder, stub

from ascemu.asm import assemble, listing
from ascemu.isa import AIC, AIV, AssemblyError, Space, load_chip

REAL = load_chip()
A2 = REAL.arch
GONE = ("vexp", "rem")
SMALL = replace(
    A2,
    title="Small",
    families={name: tuple(it for it in family if it.mnemonic not in GONE) for name, family in A2.families.items()},
    refusals=dict.fromkeys(GONE, "it was left out"),
    constants={**A2.constants, "LANES": 64},
    packings={},
    core_counts={"WIDE_CORES": AIV},
    cores={
        AIC: replace(A2.cores[AIC], noun="matrix"),
        AIV: replace(A2.cores[AIV], noun="wide", event_ids=4, per_group=3),
    },
    alignment={Space.UB: 256, Space.L1: 32},
)
CHIP = replace(REAL, arch=SMALL)
CUBES = replace(REAL, arch=replace(A2, title="Cubes", cores={AIC: A2.cores[AIC]}, usual_kind=AIC))


@pytest.mark.parametrize(
    ("chip", "source", "message"),
    [
        (CHIP, "vexp.f16 0, 0", "vexp is not available on Small: it was left out"),
        (CHIP, "mov x1, x2 % 3", "needs rem at run time, which is not available: it was left out"),
        (CHIP, "set_flag V, S, 4", "ids 0 to 3"),
        (CHIP, ".buffer a, ub, 32, at=32", "multiple of 256"),
        (CHIP, ".buffer a, l0a, 512", "Small has no on-chip memory l0a"),
        (CHIP, "mov x1, VECTOR_CORES", "VECTOR_CORES is not defined"),
        (CHIP, "mov x1, nd_para(1)", "no function nd_para"),
        (CUBES, ".aiv", "Cubes has no aiv cores"),
        (CUBES, "vabs.f16 0, 0", "vabs runs on no kind of core that Cubes has"),
        (CUBES, ".mix 2", "has 1 cube core$"),
    ],
)
def test_what_is_right_on_a2_is_refused_elsewhere(chip, source, message):
    assert assemble(source).arch is A2
    with pytest.raises(AssemblyError, match=message):
        assemble(source, chip=chip)


@pytest.mark.parametrize(
    ("source", "message"),
    [(".aic\nvabs.f16 0, 0", "only on a wide core, but this is matrix code"), (".mix 4", "1 or 2 or 3 wide cores")],
)
def test_messages_use_the_architectures_nouns(source, message):
    with pytest.raises(AssemblyError, match=message):
        assemble(source, chip=CHIP)


def test_a_kernel_and_its_listing_follow_the_architecture():
    source = ".buffer a, ub, 32, slots=2\n.buffer b, ub, LANES\n.blocks WIDE_CORES\nset_flag V, S, 3\n.aic\nhalt"
    kernel = assemble(source, chip=CHIP)
    assert (kernel.arch, kernel.block) == (SMALL, [AIC, AIV, AIV, AIV])
    assert [(it.address, it.size, it.pitch) for it in kernel.buffers.values()] == [(0, 32, 256), (512, 64, 256)]
    assert ".mix" not in listing(kernel) and "align=" not in listing(kernel)
    assert ".mix 2" in listing(assemble(".mix 2\n" + source, chip=CHIP))


@pytest.mark.parametrize("source", ["", "halt"])
def test_code_outside_a_section_is_for_the_usual_kind(source):
    both = replace(REAL, arch=replace(A2, usual_kind=AIC))
    assert [list(assemble(source, chip=chip).code) for chip in (REAL, both, CUBES)] == [[AIV], [AIC], [AIC]]


def test_the_builder_follows_its_chip():
    k = Builder(chip=CHIP, vector_cores=2)
    k.buffer("a", "ub", k.LANES)
    k.vabs.f16(k.buffer("b", "ub", 256), 0)
    kernel = k.build()
    assert (kernel.arch, kernel.vector_cores, kernel.buffers["b"].address) == (SMALL, 2, 256)
    with pytest.raises(AttributeError, match="vexp; it was left out"):
        k.vexp.f16(0, 0)
    assert "vexp" in dir(Builder()) and "vexp" not in dir(k)

    k = Builder(chip=CUBES)
    k.halt()
    assert list(k.build().code) == [AIC]
    with pytest.raises(AssemblyError, match="Cubes has no aiv cores"), k.aiv():
        pass


def test_the_stub_follows_an_architecture():
    usual, small = stub("command"), stub("command", SMALL)
    assert (" vexp: " in usual, " LANES: " in usual) == (True, False)
    assert (" vexp: " in small, " LANES: " in small) == (False, True)
