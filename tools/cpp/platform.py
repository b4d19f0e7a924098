"""What `PlatformAscendC` tells a host program about the chip."""

from typing import NamedTuple

from ascemu.isa import Chip, Space

from .dialect.kinds import Kind

SYSTEM_WORKSPACE = 16 << 20
"""Bytes at the start of an operator's workspace. The kernel's part follows them."""
FULL_NAMES = {"950pr": "950pr_9589"}
"""The vendor's names of the bundled chips that have a shorter one here."""


class Platform(NamedTuple):
    """`ascemu::Platform` of ascemu/platform.h, field for field. Sizes are in bytes, with nothing kept back."""

    cube_cores: int
    vector_cores: int
    l0a: int
    l0b: int
    l0c: int
    l1: int
    l2: int
    ub: int
    hbm: int
    fb: int
    bt: int
    architecture: int
    """As in `__NPU_ARCH__`."""


def soc_name(chip: Chip) -> str:
    """What `aclrtGetSocName` answers."""
    return "Ascend" + FULL_NAMES.get(chip.name, chip.name).upper()


def platform_of(chip: Chip) -> Platform:
    def size(space: Space) -> int:
        return chip.size(space) if space in chip.arch.alignment else 0

    return Platform(
        cube_cores=chip.cores(Kind.CUBE.cores(chip.arch)[0]),
        vector_cores=chip.cores(Kind.VECTOR.cores(chip.arch)[0]),
        l0a=size(Space.L0A),
        l0b=size(Space.L0B),
        l0c=size(Space.L0C),
        l1=size(Space.L1),
        l2=int(chip["memory.l2"]),
        ub=size(Space.UB),
        hbm=int(chip["memory.gm"]),
        fb=size(Space.FB),
        bt=size(Space.BT),
        architecture=int(chip.arch.macros["__NPU_ARCH__"]),
    )
