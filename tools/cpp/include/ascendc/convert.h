// Cast, and the conversions that scale.
#pragma once
#include "mask.h"

namespace AscendC {

namespace emu {

template <class T>
constexpr const char* short_name()
{
    constexpr const char* names[] = {"",    "s4",  "s8",  "u8",  "s16",  "u16", "s32",
                                     "u32", "s64", "u64", "f16", "bf16", "f32", "f64"};
    static_assert(!requires { T::ASCEMU_TAG; },
                  "Cast is emulated for floats of 8 bits with a count, and not for those of 4");
    return names[ascemu::tag_of<T>()];
}

// The letter of each rounding that a conversion has, with n for the form that has none.
inline const char* roundings(const char* pair)
{
    constexpr struct { const char *pair, *letters; } table[] = {
        {"f322f16", "nrfcazo"}, {"f322bf16", "rfcaz"}, {"f322f32", "rfcaz"}, {"f322s16", "rfcaz"}, {"f322s32", "rfcaz"},
        {"f322s64", "rfcaz"}, {"f162f32", "n"}, {"f162s32", "rfcaz"}, {"f162s16", "rfcaz"}, {"f162s8", "nrfcaz"},
        {"f162u8", "nrfcaz"}, {"f162s4", "nrfcaz"}, {"bf162f32", "n"}, {"bf162s32", "rfcaz"}, {"s42f16", "n"},
        {"s82f16", "n"}, {"u82f16", "n"}, {"s162f16", "nrfcaz"}, {"s162f32", "n"}, {"s322f32", "nrfcaz"},
        {"s322s16", "n"}, {"s322s64", "n"}, {"s642s32", "n"}, {"s642f32", "rfcaz"},
    };
    for (auto row : table) {
        if (!__builtin_strcmp(row.pair, pair)) return row.letters;
    }
    return "";
}

inline void convert(const char* to, Arg dst, const char* from, Arg src, RoundMode mode, int64_t repeat,
                    const UnaryRepeatParams& strides)
{
    constexpr const char* modes[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID"};
    char mnemonic[24], letter = "nrfcazoh"[int(mode)];
    int end = snprintf(mnemonic, sizeof mnemonic, "vconv_%s2%s", from, to);
    const char* pair = mnemonic + sizeof "vconv";
    if (!__builtin_strcmp(pair, "s322f16")) {
        if (!offered<ON_310P, ON_310B>("a Cast from int32_t to half")) return;
        return unary(IS<ON_310B> ? mnemonic : "vconv_deq", dst, src, repeat, strides);
    }
    if (IS<ON_310P> && !__builtin_strcmp(mnemonic, "vconv_s322s16") && letter == 'n') {
        return unary("vcbd_s322s16", dst, src, repeat, strides);
    }
    const char* letters = roundings(pair);
    if (IS_950 && !__builtin_strchr(letters, letter)) {
        ascemu::refuse("on the 950, this Cast from %s to %s with CAST_%s is not emulated", from, to, modes[int(mode)]);
    }
    // A coupled chip has some of A2's conversions, and the emulator refuses the others by their names.
    if (IS_COUPLED && !__builtin_strchr(letters, letter)) {
        ascemu::refuse("this chip has no Cast from %s to %s with CAST_%s, and nor has A2", from, to, modes[int(mode)]);
    }
    if (!*letters) ascemu::refuse("A2 has no Cast from %s to %s; go by way of half or float", from, to);
    if (!__builtin_strchr(letters, letter)) {
        ascemu::refuse("on A2, a Cast from %s to %s has no CAST_%s; try CAST_%s", from, to, modes[int(mode)],
                       modes[*letters != 'n']);
    }
    if (letter != 'n') mnemonic[end] = letter, mnemonic[end + 1] = 0;
    unary(mnemonic, dst, src, repeat, strides);
}

}  // namespace emu

template <class T, class U, bool SETS_MASK = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, emu::Mask mask, int64_t repeat,
          const UnaryRepeatParams& strides)
{
    mask.set(SETS_MASK, min(emu::LANES<T>, emu::LANES<U>));
    emu::convert(emu::short_name<PrimT<T>>(), dst.pointer(), emu::short_name<PrimT<U>>(), src.pointer(), mode, repeat,
                 strides);
}

template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count)
{
    for (emu::Parts parts(count, min(emu::LANES<T>, emu::LANES<U>)); parts.next();) {
        Cast<T, U, false>(parts.of(dst), parts.of(src), mode, 0, parts.repeat, emu::DENSE_UNARY<T, U>);
    }
}

struct VdeqInfo {
    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};

    VdeqInfo() {}
    VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[])
    {
        for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
            vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signs[i];
        }
    }
};

namespace emu {
inline void set_scale(Arg value)
{
    if (offered<ON_310P>("SetDeqScale")) on_vector("set_deqscale", {value});
}

template <class U>
bool has_dequant(const char* call)
{
    return offered<ON_310P>(call) && (sizeof(PrimT<U>) == 2 || offered("dequantising int32_t"));
}
}  // namespace emu

inline void SetDeqScale(half scale) { emu::set_scale(scale); }
inline void SetDeqScale(float scale, int16_t offset, bool isSigned)
{
    emu::set_scale(emu::deq_word(scale, offset, isSigned));
}

template <class T>
void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info)
{
    for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
        table.SetValue(i, emu::deq_word(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
    }
    emu::set_scale(table.GetPhyAddr() / 32);
}

#define ASCEMU_DEQUANT(Name)                                                                                          \
    template <class T, class U, bool SETS_MASK = true, bool HAS_TABLE = true, bool IS_HIGH = true>                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Mask mask, int64_t repeat,                   \
              const UnaryRepeatParams& strides)                                                                       \
    {                                                                                                                 \
        constexpr const char* to_byte[2][2] = {{"vconv_deqs162b8l", "vconv_deqs162b8h"},                              \
                                               {"vconv_vdeqs162b8l", "vconv_vdeqs162b8h"}};                           \
        if (!emu::has_dequant<U>(#Name)) return;                                                                      \
        mask.set(SETS_MASK, min(emu::LANES<T>, emu::LANES<U>));                                                       \
        if (emu::IS<emu::ON_310P>) {                                                                                  \
            return emu::tracked(HAS_TABLE ? "vconv_vdeqs162b8" : "vconv_deqs162b8",                                   \
                                {dst.pointer(), src.pointer(), repeat, strides.dstBlkStride, strides.srcBlkStride,    \
                                 strides.dstRepStride, strides.srcRepStride, 0, 0, IS_HIGH});                         \
        }                                                                                                             \
        emu::unary(sizeof(PrimT<U>) == 4 ? "vconv_deq" : to_byte[HAS_TABLE][IS_HIGH], dst.pointer(), src.pointer(),   \
                   repeat, strides);                                                                                  \
    }                                                                                                                 \
    template <class T, class U, bool HAS_TABLE = true, bool IS_HIGH = true>                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count)                                   \
    {                                                                                                                 \
        if (!emu::has_dequant<U>(#Name)) return;                                                                      \
        emu::Counted counted(count);                                                                                  \
        Name<T, U, false, HAS_TABLE, IS_HIGH>(dst, src, 0, 1, {1, 1, sizeof(PrimT<U>) == 4 ? 4 : 8, 8});              \
    }
ASCEMU_DEQUANT(CastDequant)
ASCEMU_DEQUANT(CastDeq)
#undef ASCEMU_DEQUANT

namespace emu {

// The 310P has an instruction for this. Elsewhere the sums pass through the scratch area, 32 repeats at a time.
inline void add_deq_relu(half* dst, int32_t* src0, int32_t* src1, int64_t repeat, const BinaryRepeatParams& p)
{
    if (!offered<ON_310P>("AddDeqRelu")) return;
    if (IS<ON_310P>) return binary("vadddeqrelu", dst, src0, src1, repeat, p);
    constexpr int64_t most = TMP_UB_SIZE / 256;
    int32_t* sums = scratch<int32_t>().pointer();
    for (int64_t done = 0; done < repeat; done += most) {
        int64_t now = min(most, repeat - done);
        half* out = dst + done * p.dstRepStride * 16;
        binary("vadd", sums, src0 + done * p.src0RepStride * 8, src1 + done * p.src1RepStride * 8, now,
               {1, p.src0BlkStride, p.src1BlkStride, 8, p.src0RepStride, p.src1RepStride});
        barrier(PIPE_V);
        unary("vconv_deq", out, sums, now, {p.dstBlkStride, 1, p.dstRepStride, 8});
        barrier(PIPE_V);
        unary("vrelu", out, out, now, {p.dstBlkStride, p.dstBlkStride, p.dstRepStride, p.dstRepStride});
        barrier(PIPE_V);
    }
}

}  // namespace emu

template <class T, class U, bool SETS_MASK = true>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, emu::Mask mask,
                int64_t repeat, const BinaryRepeatParams& p)
{
    mask.set(SETS_MASK, emu::LANES<U>);
    emu::add_deq_relu(dst.pointer(), src0.pointer(), src1.pointer(), emu::narrowed<uint8_t>("repeat", repeat), p);
}

template <bool SETS_MASK>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0, const LocalTensor<int32_t>& src1,
                emu::Mask mask, int64_t repeat, const BinaryRepeatParams& p)
{
    AddDeqRelu<half, int32_t, SETS_MASK>(dst, src0, src1, mask, repeat, p);
}

template <class T, class U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count)
{
    if (emu::IS<emu::ON_310P>) {
        emu::Counted counted(count);
        return emu::add_deq_relu(dst.pointer(), src0.pointer(), src1.pointer(), 1, emu::DENSE_BINARY<T, U>);
    }
    int32_t whole = count / 64 * 64;
    emu::Mask(64).set();
    emu::add_deq_relu(dst.pointer(), src0.pointer(), src1.pointer(), count / 64, emu::DENSE_BINARY<T, U>);
    AddDeqRelu(dst[whole], src0[whole], src1[whole], count - whole, count > whole, emu::DENSE_BINARY<T, U>);
    ResetMask();
}

}  // namespace AscendC
