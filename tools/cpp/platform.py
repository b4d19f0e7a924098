"""The chips as the vendor's toolkit names them, and what `PlatformAscendC` tells a host program about one."""

from typing import NamedTuple

from ascemu.isa import Chip, Space

from .dialect.kinds import Kind

FULL_NAMES = {"950pr": "950PR_9589", "910prob": "910ProB"}
"""The vendor's names of the bundled chips, where they are not just ours in capitals."""


class ToolkitFacts(NamedTuple):
    """What the vendor's toolkit lays down for one architecture."""

    target: str
    """For `--cce-aicore-arch`."""
    configurations: tuple[str, ...]
    """For an operator's `AddConfig`. A2 and A3 have the same cores, so either's serves for both."""
    folders: tuple[str, ...]
    """Those in `op_host` and `op_kernel` that hold its own code."""
    of_others: str
    """A pattern for the names of the sources that are for other chips."""
    system_workspace: int = 16 << 20
    """Bytes at the start of an operator's workspace. The kernel's part follows them."""


_OF_LATER = r"arch(2[1-9]|3\d)|regbase|_apt$|ascend910b"
_FACTS = {
    "a2": ToolkitFacts(
        "dav-c220", ("ascend910b", "ascend910_93"), ("arch22", "arch32", "ascend910b"), r"arch3[5-9]|regbase|_apt$"
    ),
    "a5": ToolkitFacts(
        "dav-c310", ("ascend950", "ascend910_95"), ("arch35", "ascend950"), r"arch(2\d|3[26-9])|ascend910b"
    ),
    "c100": ToolkitFacts("dav-c100", ("ascend910",), ("ascend910",), _OF_LATER, 2 << 20),
    "m200": ToolkitFacts("dav-m200", ("ascend310p",), ("arch20", "ascend310p"), _OF_LATER, 2 << 20),
    "m300": ToolkitFacts("dav-m300", ("ascend310b",), ("ascend310b",), _OF_LATER),
}


def toolkit_facts(architecture: str) -> ToolkitFacts:
    return _FACTS[architecture]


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
    return "Ascend" + FULL_NAMES.get(chip.name, chip.name.upper())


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
