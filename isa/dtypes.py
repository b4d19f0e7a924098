"""Element types, and single values as bit patterns."""

import math
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
WORD = (1 << 64) - 1
_ML_NAMES = {
    "bf16": "bfloat16", "e4m3": "float8_e4m3fn", "e5m2": "float8_e5m2", "e8m0": "float8_e8m0fnu",
    "e2m1": "float4_e2m1fn",
}  # fmt: skip


def signed(value: int, bits: int = 64) -> int:
    """The low bits of a value, read as two's complement."""
    half = 1 << (bits - 1)
    return ((value + half) & (2 * half - 1)) - half


def field(word: int, high: int, low: int) -> int:
    """Bits `high` down to `low`, both included, as the vendor's tables write them."""
    return (word >> low) & ((1 << (high - low + 1)) - 1)


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    name: str
    bits: int
    storage: np.dtype[Any]
    """How memory is viewed. bf16 is held as its u16 bits, and s4 as u8 pairs."""

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()  # types are compared by identity, also after a trip to another process

    @property
    def size(self) -> int:
        """Bytes in an element; 0 for s4."""
        return self.bits // 8

    def bytes_for(self, count: int) -> int:
        return (count * self.bits + 7) // 8

    @property
    def is_float(self) -> bool:
        """Whether it is one that can be computed with. To scalar code, a narrow float is just its bits."""
        return self.name in ("f16", "bf16", "f32")

    @property
    def is_signed(self) -> bool:
        return self.name[0] == "s"

    @property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer type."""
        low = -(1 << (self.bits - 1)) if self.is_signed else 0
        return low, low + (1 << self.bits) - 1

    @property
    def ml_name(self) -> str:
        """For a float that NumPy lacks: its name in ml_dtypes, if it has one."""
        return _ML_NAMES.get(self.name, "")

    @property
    def numpy(self) -> np.dtype[Any]:
        """The type of the arrays that users pass and get. Each element of 4 bits has a byte of its own there."""
        if self.ml_name:
            import ml_dtypes  # slow to import, and most runs never need it

            added: np.dtype[Any] = np.dtype(getattr(ml_dtypes, self.ml_name))
            return added
        return np.dtype(np.int8) if self is S4 else self.storage

    def encode(self, value: int | float) -> int:
        """The bits of a number in this type: rounded once to nearest even, or wrapped for an integer type."""
        if not self.is_float:
            return int(value) & ((1 << self.bits) - 1)
        fraction = {"f16": 10, "bf16": 7, "f32": 23}[self.name]
        infinity = (1 << (self.bits - 1)) - (1 << fraction)
        if value != value:
            return (1 << (self.bits - 1)) - 1
        sign = (value < 0 or (value == 0 and math.copysign(1, value) < 0)) << (self.bits - 1)
        if value == 0 or abs(value) >= 1 << 128:
            return sign | (infinity if value else 0)
        least = 2 - (1 << (self.bits - 2 - fraction))
        top, bottom = abs(value).as_integer_ratio()
        exponent = max(top.bit_length() - bottom.bit_length(), least)
        shift = fraction - exponent
        top, bottom = (top << shift, bottom) if shift >= 0 else (top, bottom << -shift)
        units, rest = divmod(top, bottom)
        units += 2 * rest + (units & 1) > bottom
        return sign | min(((exponent - least) << fraction) + units, infinity)

    def decode(self, bits: int) -> int | float:
        """The number that the low bits of a word stand for."""
        bits &= (1 << self.bits) - 1
        if not self.is_float:
            return signed(bits, self.bits) if self.is_signed else bits
        if self is F16:
            return float(struct.unpack("<e", bits.to_bytes(2, "little"))[0])
        return float(struct.unpack("<f", (bits << (32 - self.bits)).to_bytes(4, "little"))[0])


F16 = DType("f16", 16, np.dtype("<f2"))
BF16 = DType("bf16", 16, np.dtype("<u2"))
F32 = DType("f32", 32, np.dtype("<f4"))
S4 = DType("s4", 4, np.dtype("u1"))
S8 = DType("s8", 8, np.dtype("i1"))
U8 = DType("u8", 8, np.dtype("u1"))
S16 = DType("s16", 16, np.dtype("<i2"))
U16 = DType("u16", 16, np.dtype("<u2"))
S32 = DType("s32", 32, np.dtype("<i4"))
U32 = DType("u32", 32, np.dtype("<u4"))
S64 = DType("s64", 64, np.dtype("<i8"))
U64 = DType("u64", 64, np.dtype("<u8"))

DTYPES = {t.name: t for t in (F16, BF16, F32, S4, S8, U8, S16, U16, S32, U32, S64, U64)}

E4M3, E5M2, HIF8, E8M0 = (DType(name, 8, np.dtype("u1")) for name in ("e4m3", "e5m2", "hif8", "e8m0"))
E2M1, E1M2 = (DType(name, 4, np.dtype("u1")) for name in ("e2m1", "e1m2"))
NARROW_FLOATS = {t.name: t for t in (E4M3, E5M2, HIF8, E8M0, E2M1, E1M2)}
"""Only some chips have them, and only to store, convert and multiply. They are held as codes; see `numerics.narrow`."""
Types = tuple[DType, ...]
"""An instruction's suffix: empty, one type, or destination then source."""
