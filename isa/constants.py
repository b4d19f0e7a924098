"""The vendor's named constants."""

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
