// The C API's calls on a cube core.
#pragma once
#include "c_api/copies.h"

union asc_fill_value_config {
    uint64_t config = 0;
    struct { uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15; };
};

union asc_load3d_v2_config {
    uint64_t config = 1 << 16;
    struct { uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1; };
};

// The instruction takes the low field as the width. These are the vendor's names.
union asc_l13d_fmatrix_config {
    uint64_t config = 0;
    struct {
        uint16_t l1_height, l1_width;
        uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
    };
};

#if __NPU_ARCH__ != 3510
#define ASCEMU_PADDED(n) ASCEMU_SYNCED_BURSTS(asc_copy_gm2l1_pad##n, on_cube, "copy_gm_to_cbuf", PAD_MODE##n)
ASCEMU_PADDED(1) ASCEMU_PADDED(2) ASCEMU_PADDED(3) ASCEMU_PADDED(4)
ASCEMU_PADDED(5) ASCEMU_PADDED(6) ASCEMU_PADDED(7) ASCEMU_PADDED(8)
ASCEMU_SYNCED_BURSTS(asc_copy_l12gm, on_cube, "copy_cbuf_to_gm")
ASCEMU_BURSTS(asc_copy_gm2l1, on_cube, "copy_gm_to_cbuf", PAD_NONE)

// The two-dimensional loads. Typed pointers select this form of asc_copy_gm2l1, as in the vendor's header.
#define ASCEMU_FRACTALS(name, mnemonic, ...)                                                                          \
    template <class T>                                                                                                \
    void name(T* dst, T* src, uint32_t start, uint32_t repeat, uint32_t src_stride, uint32_t dst_gap)                 \
        requires(!std::is_void_v<T>)                                                                                  \
    {                                                                                                                 \
        asc_emu::on_cube(asc_emu::IS_INT4<T> ? mnemonic "_s4" : mnemonic,                                             \
                         {dst, src, start, repeat, src_stride, dst_gap, 0, __VA_ARGS__});                             \
    }
ASCEMU_FRACTALS(asc_copy_gm2l1, "load_gm_to_cbuf", 0)
ASCEMU_FRACTALS(asc_copy_gm2l0a, "load_gm_to_ca", 0)
ASCEMU_FRACTALS(asc_copy_gm2l0b, "load_gm_to_cb", 0)
ASCEMU_FRACTALS(asc_copy_l12l0a, "load_cbuf_to_ca", false, 0)
ASCEMU_FRACTALS(asc_copy_l12l0b, "load_cbuf_to_cb", false, 0)
ASCEMU_SYNCED(asc_copy_gm2l0a)
ASCEMU_SYNCED(asc_copy_gm2l0b)
#endif

// Calls that pass COUNT more arguments on after two pointers and any fixed operands.
#define ASCEMU_PASSED(name, COUNT, mnemonic, ...)                                      \
    template <class T, class U, class... Rest>                                         \
    void name(T* dst, U* src, Rest... rest) requires(sizeof...(Rest) COUNT)            \
    {                                                                                  \
        asc_emu::on_cube(mnemonic, {dst, src, __VA_OPT__(__VA_ARGS__, ) rest...});     \
    }                                                                                  \
    ASCEMU_SYNCED(name)
#if __NPU_ARCH__ == 3510
#include "c_api/a5/cube.h"
#else
ASCEMU_PASSED(asc_copy_l12l0a_trans, == 6, "load_cbuf_to_ca_transpose")
ASCEMU_PASSED(asc_copy_l12l0b_trans, == 6,
              asc_emu::IS_INT4<T> ? "load_cbuf_to_cb_transpose_s4" : "load_cbuf_to_cb_transpose")
ASCEMU_PASSED(asc_copy_gm2l1_nd2nz, == 8,
              asc_emu::by_width<T>("copy_gm_to_cbuf_multi_nd2nz_b8", "copy_gm_to_cbuf_multi_nd2nz_b16",
                                   "copy_gm_to_cbuf_multi_nd2nz_b32s"),
              0)
ASCEMU_PASSED(asc_copy_l0c2gm, == 9, asc_emu::IS_INT4<T> ? "copy_matrix_cc_to_gm_b4" : "copy_matrix_cc_to_gm", 0)
ASCEMU_PASSED(asc_copy_l0c2l1, == 9, asc_emu::IS_INT4<T> ? "copy_matrix_cc_to_cbuf_b4" : "copy_matrix_cc_to_cbuf", 0)
#endif
ASCEMU_PASSED(asc_copy_l12l0a, == 15, asc_emu::IS_INT4<T> ? "img2colv2_cbuf_to_ca_s4" : "img2colv2_cbuf_to_ca")
ASCEMU_PASSED(asc_copy_l12l0b, == 15, "img2colv2_cbuf_to_cb")
ASCEMU_PASSED(asc_mmad, >= 8, "mad")
ASCEMU_PASSED(asc_mmad_s4, >= 8, "mad_s4")
ASCEMU_PASSED(asc_mmad_sparse, == 7, "mad_sp")

inline void asc_copy_l12l0b_sparse(int8_t* dst, int8_t* src, int8_t* indices, uint32_t start, uint32_t repeat)
{
    asc_emu::on_cube("load_cbuf_to_cb_sp", {dst, (uint64_t)src | (uint64_t)indices << 32, start, repeat});
}

inline void asc_copy_l12bt(uint64_t dst, void* src, uint16_t widens, uint32_t count, uint32_t length, uint32_t src_gap,
                           uint32_t dst_gap)
{
    asc_emu::on_cube("copy_cbuf_to_bt", {dst, src, widens, count, length, src_gap, dst_gap});
}

inline void asc_copy_l12fb(void* dst, void* src, uint32_t count, uint32_t length, uint32_t src_gap, uint32_t dst_gap)
{
    asc_emu::on_cube("copy_cbuf_to_fbuf", {dst, src, count, length, src_gap, dst_gap});
}

// The vendor's versions divide by 32 too, although these bursts count in units of 64 and 128 bytes.
inline void asc_copy_l12bt(uint64_t dst, void* src, uint32_t size)
{
    asc_copy_l12bt(dst, src, 0, 1, asc_emu::blocks_in(size, asc_emu::on_cube), 0, 0);
}
inline void asc_copy_l12fb(void* dst, void* src, uint32_t size)
{
    asc_copy_l12fb(dst, src, 1, asc_emu::blocks_in(size, asc_emu::on_cube), 0, 0);
}

#define ASCEMU_FILL(name, mnemonic)                                                                 \
    template <class T>                                                                              \
    void name(void* dst, T value, const asc_fill_value_config& shape)                               \
    {                                                                                               \
        static_assert(!std::is_floating_point_v<T> || sizeof(T) == 2,                               \
                      "the value is a half, a bfloat16_t or a uint32_t");                           \
        using Value = std::conditional_t<std::is_integral_v<T>, uint32_t, T>;                       \
        asc_emu::on_cube(mnemonic, {(uint32_t*)dst, shape.config, asc_emu::word_of(Value(value))}); \
    }                                                                                               \
    ASCEMU_SYNCED(name)
ASCEMU_FILL(asc_fill_l1, "create_cbuf_matrix")
ASCEMU_FILL(asc_fill_l0a, "create_ca_matrix")
ASCEMU_FILL(asc_fill_l0b, "create_cb_matrix")

ASCEMU_SYNCED(asc_copy_gm2l1)
ASCEMU_SYNCED(asc_copy_l12l0b_sparse)
ASCEMU_SYNCED(asc_copy_l12bt)
ASCEMU_SYNCED(asc_copy_l12fb)

inline void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& image)
{
    asc_emu::on_cube("set_fmatrix", {image.config});
}
inline void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& image)
{
    asc_emu::on_cube("set_fmatrix_b", {image.config});
}
inline void asc_set_l13d_rpt(const asc_load3d_v2_config& repeats) { asc_emu::on_cube("set_l3d_rpt", {repeats.config}); }
inline void asc_set_l13d_size(uint64_t bytes) { asc_emu::on_cube("set_l1_3d_size", {bytes}); }

// A value that is not 16 bits wide is a byte, to be doubled.
template <class T>
void asc_set_l13d_padding(T value)
{
    uint64_t bits = asc_emu::to_bits(value);
    asc_emu::on_cube("set_padding", {sizeof(T) == 2 ? bits : bits << 8 | (bits & 0xff)});
}

inline void asc_set_l0c_copy_prequant(uint64_t config) { asc_emu::on_cube("set_quant_pre", {config}); }
inline void asc_set_l0c2gm_lrelu_alpha(float alpha) { asc_emu::on_cube("set_lrelu_alpha", {alpha}); }
inline void asc_set_l0c_copy_params(int64_t count, int64_t src_stride, int64_t dst_stride)
{
    asc_emu::set_matrices(count, src_stride, dst_stride);
}

namespace AscendC::emu {
inline uint64_t fpc;
}
inline void asc_set_l0c2gm_config(uint8_t relu, uint8_t quant, bool clears_unit_flags)
{
    asc_emu::on_cube("set_fpc", {asc_emu::fpc = relu | quant << 8 | uint64_t(clears_unit_flags) << 63});
}
inline uint64_t asc_get_l0c2gm_relu() { return asc_emu::fpc & 0xff; }
inline uint64_t asc_get_l0c2gm_prequant() { return asc_emu::fpc >> 8 & 0xff; }
inline uint64_t asc_get_l0c2gm_unitflag() { return asc_emu::fpc >> 63; }

inline void asc_enable_hf32() { asc_emu::set_ctrl_bit(asc_emu::HF32_BIT, true); }
inline void asc_set_fp32_mode() { asc_emu::set_ctrl_bit(asc_emu::HF32_BIT, false); }
inline void asc_enable_hf32_trans(uint32_t mode) { asc_emu::set_ctrl_bit(asc_emu::HF32_ROUNDING_BIT, mode); }
inline void asc_set_mmad_direction_m() { asc_emu::set_ctrl_bit(asc_emu::MAD_DIRECTION_BIT, false); }
inline void asc_set_mmad_direction_n() { asc_emu::set_ctrl_bit(asc_emu::MAD_DIRECTION_BIT, true); }
