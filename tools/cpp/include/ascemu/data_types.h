// The element types that host code names, in an operator and in the library's queries.
#pragma once

namespace ge {

// Each with its number and its bits.
#define ASCEMU_DATA_TYPES(EACH)                                                                                       \
    EACH(FLOAT, 0, 32) EACH(FLOAT16, 1, 16) EACH(INT8, 2, 8) EACH(INT32, 3, 32) EACH(UINT8, 4, 8) EACH(INT16, 6, 16)  \
    EACH(UINT16, 7, 16) EACH(UINT32, 8, 32) EACH(INT64, 9, 64) EACH(UINT64, 10, 64) EACH(DOUBLE, 11, 64)              \
    EACH(BOOL, 12, 8) EACH(STRING, 13, 0) EACH(COMPLEX64, 16, 64) EACH(COMPLEX128, 17, 128) EACH(QINT8, 18, 8)        \
    EACH(QINT16, 19, 16) EACH(QINT32, 20, 32) EACH(QUINT8, 21, 8) EACH(QUINT16, 22, 16) EACH(BF16, 27, 16)            \
    EACH(UNDEFINED, 28, 0) EACH(INT4, 29, 4) EACH(UINT1, 30, 1) EACH(INT2, 31, 2) EACH(UINT2, 32, 2)                  \
    EACH(COMPLEX32, 33, 32) EACH(HIFLOAT8, 34, 8) EACH(FLOAT8_E5M2, 35, 8) EACH(FLOAT8_E4M3FN, 36, 8)                 \
    EACH(FLOAT8_E8M0, 37, 8) EACH(FLOAT6_E3M2, 38, 6) EACH(FLOAT6_E2M3, 39, 6) EACH(FLOAT4_E2M1, 40, 4)               \
    EACH(FLOAT4_E1M2, 41, 4) EACH(MAX, 42, 0)

#define ASCEMU_EACH(name, number, bits) DT_##name = number,
enum DataType { ASCEMU_DATA_TYPES(ASCEMU_EACH) };
#undef ASCEMU_EACH

}  // namespace ge
