// The C API's calls that are new or different on the 950's cube core. c_api/cube.h includes this, after its macros.
#pragma once

// With 5 more arguments it copies blocks, and with 7 a window of fractals.
inline void asc_copy_gm2l1(void* dst, const void* src, uint32_t count, uint32_t length, uint32_t pad_mode,
                           uint64_t src_stride, uint32_t dst_stride)
{
    asc_emu::on_cube("copy_gm_to_cbuf_v2", {dst, src, 0, count, length, pad_mode, 0, src_stride, dst_stride});
}

inline void asc_copy_gm2l1(void* dst, const void* src, uint32_t m_start, uint32_t k_start, uint32_t dst_stride,
                           uint32_t m_step, uint32_t k_step, uint8_t decompression, asc_emu::Arg cache)
{
    asc_emu::on_cube("load_gm_to_cbuf_2dv2", {(uint8_t*)dst, (uint8_t*)src, m_start, k_start, dst_stride, m_step,
                                              k_step, 0, decompression, cache});
}

ASCEMU_PASSED(asc_copy_gm2l1_align, == 8, "copy_gm_to_cbuf_align_v2", 0)
ASCEMU_PASSED(asc_copy_gm2l1_nd2nz, == 6, "copy_gm_to_cbuf_multi_nd2nz", 0)
ASCEMU_PASSED(asc_copy_gm2l1_dn2nz, == 6, "copy_gm_to_cbuf_multi_dn2nz", 0)
ASCEMU_PASSED(asc_copy_l12ub, == 5, "copy_cbuf_to_ubuf")
ASCEMU_PASSED(asc_mmad_mx, >= 7, "mad_mx")

#define ASCEMU_WINDOW(name, mnemonic, transposes)                                                              \
    template <class T>                                                                                         \
    void name(T* dst, T* src, uint32_t m_start, uint32_t k_start, uint32_t m_step, uint32_t k_step,            \
              int32_t src_stride, uint32_t dst_stride)                                                         \
    {                                                                                                          \
        asc_emu::on_cube(asc_emu::IS_INT4<T> ? mnemonic "_s4" : mnemonic,                                      \
                         {dst, src, m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes});    \
    }
#define ASCEMU_INTO(name, mnemonic)                                                                            \
    ASCEMU_WINDOW(name, mnemonic, false)                                                                       \
    ASCEMU_WINDOW(name##_transpose, mnemonic, true)                                                            \
    inline void name##_mx(uint64_t dst, const void* src, uint32_t x_start, uint32_t y_start, uint32_t x_step,  \
                          uint32_t y_step, uint32_t src_stride, uint32_t dst_stride)                           \
    {                                                                                                          \
        asc_emu::on_cube(mnemonic "_mx", {dst, src, x_start, y_start, x_step, y_step, src_stride, dst_stride}); \
    }                                                                                                          \
    ASCEMU_SYNCED(name##_transpose)                                                                            \
    ASCEMU_SYNCED(name##_mx)
ASCEMU_INTO(asc_copy_l12l0a, "load_cbuf_to_ca")
ASCEMU_INTO(asc_copy_l12l0b, "load_cbuf_to_cb")
#undef ASCEMU_INTO
#undef ASCEMU_WINDOW

template <class T>
void asc_copy_l12l0b_trans(T* dst, T* src, uint32_t start, uint32_t repeat, uint32_t src_stride, uint32_t dst_gap,
                           uint32_t dst_fractal_gap, uint32_t src_fractal_gap)
{
    asc_emu::on_cube(asc_emu::IS_INT4<T> ? "load_cbuf_to_cb_transpose_s4" : "load_cbuf_to_cb_transpose",
                     {dst, src, start, repeat, src_stride, dst_gap, 0, dst_fractal_gap, src_fractal_gap});
}
ASCEMU_SYNCED(asc_copy_l12l0b_trans)

// The source's type says how a bias is widened.
template <class T>
void asc_copy_l12bt(uint64_t dst, T* src, uint16_t widens, uint32_t count, uint32_t length, uint32_t src_gap,
                    uint32_t dst_gap)
{
    asc_emu::on_cube("copy_cbuf_to_bt", {dst, src, widens, count, length, src_gap, dst_gap});
}

// `between` are the parameters that follow the strides, in brackets.
#define ASCEMU_UNBRACKETED(...) __VA_ARGS__
#define ASCEMU_STORE(name, mnemonic, between, ...)                                                                    \
    template <class T, class U>                                                                                       \
    void name(T* dst, U* src, uint32_t n, uint32_t m, uint32_t dst_stride, uint32_t src_stride,                       \
              ASCEMU_UNBRACKETED between, uint8_t clip, uint8_t unit_flag, uint64_t quant, uint8_t relu, bool splits, \
              bool is_row_major, uint64_t quant_post, uint8_t relu_post, bool clip_post, uint8_t elementwise,         \
              bool antiquant, bool c0_pad, bool broadcast, bool is_column_major)                                      \
    {                                                                                                                 \
        asc_emu::on_cube(asc_emu::IS_INT4<T> ? mnemonic "_s4" : mnemonic,                                             \
                         {dst, src, 0, n, m, dst_stride, src_stride, __VA_ARGS__, clip, unit_flag, quant, relu,       \
                          splits, is_row_major, quant_post, relu_post, clip_post, 0, elementwise, antiquant, 0,       \
                          c0_pad, 0, broadcast, is_column_major});                                                    \
    }
ASCEMU_STORE(asc_copy_l0c2gm, "copy_matrix_cc_to_gm", (asc_emu::Arg cache), cache)
ASCEMU_STORE(asc_copy_l0c2l1, "copy_matrix_cc_to_cbuf", (asc_emu::Arg cache), cache)
ASCEMU_STORE(asc_copy_l0c2ub, "copy_matrix_cc_to_ub", (uint8_t halves, bool sub_block), halves, sub_block)
#undef ASCEMU_STORE
#undef ASCEMU_UNBRACKETED

// Its shorter form.
template <class T, class U, class... Rest>
void asc_copy_l0c2l1(T* dst, U* src, uint32_t n, uint32_t m, uint32_t dst_stride, uint32_t src_stride, Rest... rest)
    requires(sizeof...(Rest) == 12)
{
    asc_copy_l0c2l1(dst, src, n, m, dst_stride, src_stride, 0, rest..., false, false);
}
ASCEMU_SYNCED(asc_copy_l0c2gm)
ASCEMU_SYNCED(asc_copy_l0c2l1)
ASCEMU_SYNCED(asc_copy_l0c2ub)

ASCEMU_SETTER(asc_set_gm2l1_pad, on_cube, "set_pad_val_outtol1")
ASCEMU_SETTER(asc_set_gm2l1_nz_para, on_cube, "set_mte2_nz_para")
ASCEMU_SETTER(asc_set_l0c2gm_channel_para, on_cube, "set_channel_para")
ASCEMU_SETTER(asc_set_l0c2gm_relu_alpha, on_cube, "set_relu_alpha")
ASCEMU_SETTER(asc_set_l0c2gm_quant_post, on_cube, "set_quant_post")
ASCEMU_SETTER(asc_set_l12l0_padding_val, on_cube, "set_padding_b")
ASCEMU_SETTER(asc_set_l3d_rpt_b, on_cube, "set_l3d_rpt_b")

inline void asc_set_l0c2gm_nz2nd(int64_t count, int64_t src_stride, int64_t dst_stride)
{
    asc_emu::set_matrices(count, src_stride, dst_stride);
}

inline void asc_enable_hif8() { asc_emu::set_ctrl_bit(45, true); }
inline void asc_enable_fp8() { asc_emu::set_ctrl_bit(45, false); }
