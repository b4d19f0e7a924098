"""The vendor's named constants, and the layouts of words that kernels pack."""

from typing import NamedTuple

from .machine import L2_BYPASS, Pipe


def _counted(names: str, prefix: str = "") -> dict[str, int]:
    return {prefix + name: value for value, name in enumerate(names.split())}


_SCALAR_QUANT = {"REQ8": 9, "DEQF16": 11, "SHIFTS322S16": 13, "REQ4": 22, "QF322B8_PRE": 24, "QF322S4_PRE": 26}
CONSTANTS = {
    **{f"PIPE_{pipe.name}": pipe.value for pipe in Pipe},
    **_counted("0 1 2 3 4 5 6 7", "EVENT_ID"),
    **_counted("0 1 2 3 4 5 6 7", "VA"),
    **_counted("L128 H128"),
    **_counted("VALUE_INDEX INDEX_VALUE ONLY_VALUE ONLY_INDEX"),
    **_counted("SINGLE_CACHE_LINE ENTIRE_DATA_CACHE"),
    **_counted("ALL UB OUT ATOMIC", "CACHELINE_"),
    **_counted("ALL DDR UB SEQ", "DSB_"),
    **_counted("NONE F32 F16 S16 S32 S8 BF16", "ATOMIC_"),
    **_counted("ATOMIC_SUM"),
    **_counted("DISABLE ENABLE", "BM_"),
    **_counted("NONE MODE1 MODE2 MODE3 MODE4 MODE5 MODE6 MODE7 MODE8", "PAD_"),
    **_counted("L1 L0A L0B L0C UB BT"),
    **_counted("inc dec"),
    **_counted("false true"),
    **_counted("NoQuant F322F16"),
    "F322BF16": 16,
    **_SCALAR_QUANT,
    **{f"V{name}": mode - 1 for name, mode in _SCALAR_QUANT.items()},
    "L2_BYPASS": L2_BYPASS,
}


class Packing(NamedTuple):
    """A function in expressions that packs its arguments into a word. Trailing arguments default to 0."""

    fields: dict[str, tuple[int, int]]
    """The highest and lowest bit of each argument."""
    fixed: int = 0


PACKINGS = {
    "cross_core_config": Packing({"mode": (5, 4), "id": (11, 8)}, fixed=1),
    "nd_para": Packing({"nd_num": (15, 0), "src_nd_stride": (31, 16), "dst_nd_stride": (47, 32)}),
    "fill_config": Packing({"repeat": (14, 0), "block_num": (30, 16), "dst_gap": (46, 32)}),
    "fmatrix": Packing(
        {"w": (15, 0), "h": (31, 16), "left": (39, 32), "right": (47, 40), "top": (55, 48), "bottom": (63, 56)}
    ),
    "l3d_rpt": Packing({"rpt_stride": (15, 0), "rpt_times": (23, 16), "rpt_mode": (24, 24)}),
    "merge_lengths": Packing({"len0": (15, 0), "len1": (31, 16), "len2": (47, 32), "len3": (63, 48)}),
    "merge_config": Packing({"repeat": (7, 0), "valid": (11, 8), "exhausted": (12, 12)}),
}
