# Generated from the definitions in isa/ by `python -m ascemu.tools.reference docs`.
# ruff: noqa
# fmt: off
# mypy: disable-error-code="overload-cannot-match"
from contextlib import AbstractContextManager
from typing import Generic, TypeVar, overload

from .values import Expr, Label, LaneReg, Reg, Type, Value as V

_F = TypeVar("_F")

def python_name(mnemonic: str) -> str: ...

class _Typed(Generic[_F]):
    def __getitem__(self, types: Type | tuple[Type, ...]) -> _F: ...

class _cvt_types(_Typed[_F]): bf16_f32: _F; f16_f32: _F; f32_bf16: _F; f32_f16: _F; f32_s32: _F; f32_s64: _F; f32_u32: _F; f32_u64: _F; s32_f32: _F; s64_f32: _F; u32_f32: _F; u64_f32: _F
class _ld_ub_types(_Typed[_F]): bf16: _F; f16: _F; f32: _F; s16: _F; s32: _F; s64: _F; s8: _F; u16: _F; u32: _F; u64: _F; u8: _F
class _st_atomic_types(_Typed[_F]): bf16: _F; f16: _F; f32: _F; s16: _F; s32: _F; s8: _F
class _fetch_add_types(_Typed[_F]): f32: _F; s32: _F; s64: _F; u32: _F; u64: _F
class _fetch_exch_types(_Typed[_F]): u32: _F; u64: _F
class _vaddrelu_types(_Typed[_F]): f16: _F; f32: _F; s16: _F
class _vmla_types(_Typed[_F]): f16: _F; f32: _F; f32_f16: _F; s16: _F; s32: _F; u16: _F; u32: _F
class _vmaddrelu_types(_Typed[_F]): f16: _F; f32: _F
class _vrelu_types(_Typed[_F]): f16: _F; f32: _F; s32: _F
class _vcmpv_eq_types(_Typed[_F]): f16: _F; f32: _F; s32: _F; u8_f16: _F; u8_f32: _F; u8_s32: _F
class _vcmpvs_eq_types(_Typed[_F]): f16: _F; f32: _F; s16: _F; s32: _F; u16: _F; u32: _F; u8_f16: _F; u8_f32: _F; u8_s16: _F; u8_s32: _F; u8_u16: _F; u8_u32: _F
class _vcmpv_ne_types(_Typed[_F]): f16: _F; f32: _F; u8_f16: _F; u8_f32: _F
class _vreducev2_types(_Typed[_F]): bf16: _F; f16: _F; f32: _F; s16: _F; s32: _F; u16: _F; u32: _F
class _vreduce_types(_Typed[_F]): f16: _F; f32: _F; s16: _F; s32: _F; u16: _F; u32: _F
class _vgather_types(_Typed[_F]): bf16: _F; bf16_u32: _F; f16: _F; f16_u32: _F; f32: _F; f32_u32: _F; s16: _F; s16_u32: _F; s32: _F; s32_u32: _F; s8: _F; s8_u32: _F; u16: _F; u16_u32: _F; u32: _F; u32_u32: _F; u8: _F; u8_u32: _F
class _vtranspose_types(_Typed[_F]): bf16: _F; f16: _F; s16: _F; u16: _F
class _v4dtrans_types(_Typed[_F]): f16: _F; f32: _F; s16: _F; s32: _F; s8: _F; u16: _F; u32: _F; u8: _F
class _vbi_types(_Typed[_F]): f16: _F
class _copy_gm_to_cbuf_multi_nd2nz_types(_Typed[_F]): bf16: _F; e1m2: _F; e2m1: _F; e4m3: _F; e5m2: _F; e8m0: _F; f16: _F; f32: _F; hif8: _F; s16: _F; s32: _F; s4: _F; s64: _F; s8: _F; u16: _F; u32: _F; u64: _F; u8: _F
class _copy_gm_to_ubuf_align_types(_Typed[_F]): bf16: _F; f16: _F; f32: _F; s16: _F; s32: _F; s8: _F; u16: _F; u32: _F; u8: _F
class _copy_matrix_cc_to_gm_b4_types(_Typed[_F]): f32: _F; s32: _F
class _load_gm_to_cbuf_2dv2_types(_Typed[_F]): bf16: _F; e4m3: _F; e5m2: _F; e8m0: _F; f16: _F; f32: _F; hif8: _F; s16: _F; s32: _F; s8: _F; u16: _F; u32: _F; u8: _F
class _mad_mx_types(_Typed[_F]): f32_e1m2: _F; f32_e1m2_e1m2: _F; f32_e1m2_e2m1: _F; f32_e2m1: _F; f32_e2m1_e1m2: _F; f32_e2m1_e2m1: _F; f32_e4m3: _F; f32_e4m3_e4m3: _F; f32_e4m3_e5m2: _F; f32_e5m2: _F; f32_e5m2_e4m3: _F; f32_e5m2_e5m2: _F
class _copy_matrix_cc_to_ubuf_types(_Typed[_F]): f16: _F; f16_f32: _F; f16_s32: _F; f32: _F; s16: _F; s16_s32: _F; s32: _F; s8_s32: _F; u16: _F; u32: _F; u8_s32: _F
class _img2col_cbuf_to_ca_types(_Typed[_F]): f16: _F; s8: _F; u8: _F
class _pstu_types(_Typed[_F]): u16: _F; u32: _F
class _vusqz_types(_Typed[_F]): s16: _F; s32: _F; s8: _F; u16: _F; u32: _F; u8: _F
class _vneg_types(_Typed[_F]): f16: _F; f32: _F; s16: _F; s32: _F; s8: _F
class _vmod_types(_Typed[_F]): s16: _F; s32: _F; u16: _F; u32: _F
class _vxor_types(_Typed[_F]): bf16: _F; e1m2: _F; e2m1: _F; e4m3: _F; e5m2: _F; e8m0: _F; f16: _F; f32: _F; hif8: _F; s16: _F; s32: _F; s4: _F; s8: _F; u16: _F; u32: _F; u8: _F
class _vmull_types(_Typed[_F]): s32: _F; u32: _F
class _vexpdif_types(_Typed[_F]): f32: _F; f32_f16: _F
class _vmulscvt_types(_Typed[_F]): f16_f32: _F
class _vcvt_types(_Typed[_F]): bf16_e1m2: _F; bf16_e2m1: _F; bf16_f16: _F; bf16_f32: _F; e1m2_bf16: _F; e2m1_bf16: _F; e4m3_f32: _F; e5m2_f32: _F; f16_bf16: _F; f16_f32: _F; f16_hif8: _F; f16_s16: _F; f16_s8: _F; f16_u8: _F; f32_bf16: _F; f32_e4m3: _F; f32_e5m2: _F; f32_f16: _F; f32_hif8: _F; f32_s16: _F; f32_s32: _F; f32_s64: _F; hif8_f16: _F; hif8_f32: _F; s16_f16: _F; s16_f32: _F; s16_s32: _F; s16_s8: _F; s16_u32: _F; s32_bf16: _F; s32_f16: _F; s32_f32: _F; s32_s16: _F; s32_s64: _F; s32_s8: _F; s64_f32: _F; s64_s32: _F; s8_f16: _F; u16_s32: _F; u16_u32: _F; u16_u8: _F; u32_s16: _F; u32_u16: _F; u32_u8: _F; u8_f16: _F; u8_s16: _F; u8_s32: _F; u8_u16: _F; u8_u32: _F
class _vtrc_types(_Typed[_F]): bf16: _F; f16: _F; f32: _F
class _vpack_types(_Typed[_F]): u16_s32: _F; u16_u32: _F; u32_s64: _F; u32_u64: _F; u8_s16: _F; u8_u16: _F
class _vunpack_types(_Typed[_F]): s16_s8: _F; s32_s16: _F; s64_s32: _F; u16_u8: _F; u32_u16: _F; u64_u32: _F
class _redux_add_types(_Typed[_F]): f32: _F; s32: _F; u32: _F
class _atomic_and_gm_types(_Typed[_F]): s32: _F; s64: _F; u32: _F; u64: _F
class _atomic_inc_ub_types(_Typed[_F]): u32: _F

class _mov:
    def __call__(self, rd: Reg, a: V) -> None: ...
class _add:
    def __call__(self, rd: Reg, a: V, b: V) -> None: ...
class _sel:
    def __call__(self, rd: Reg, a: V, b: V, c: V) -> None: ...
class _beq:
    def __call__(self, a: V, b: V, target: Label) -> None: ...
class _jmp:
    def __call__(self, target: Label) -> None: ...
class _ret:
    def __call__(self) -> None: ...
class _ld_ub:
    def __call__(self, rd: Reg, address: V) -> None: ...
class _st_ub:
    def __call__(self, address: V, value: V) -> None: ...
class _ld_dev:
    def __call__(self, rd: Reg, address: V, offset: V = 0) -> None: ...
class _st_dev:
    def __call__(self, value: V, address: V, offset: V = 0) -> None: ...
class _st_atomic:
    def __call__(self, value: V, address: V) -> None: ...
class _set_st_atomic_cfg:
    def __call__(self, type: V, op: V = 0) -> None: ...
class _get_st_atomic_cfg:
    def __call__(self, rd: Reg) -> None: ...
class _dcci:
    def __call__(self, address: V, entire: V = 0, type: V = 0) -> None: ...
class _dsb:
    def __call__(self, kind: V = 0) -> None: ...
class _dc_preload:
    def __call__(self, address: V, offset: V = 0) -> None: ...
class _preload:
    def __call__(self, address: V, n: V = 0) -> None: ...
class _set_ffts_base_addr:
    def __call__(self, address: V) -> None: ...
class _printf:
    def __call__(self, format: str, *values: V) -> None: ...
class _assert_:
    def __call__(self, condition: V, format: str = 'the condition is false', *values: V) -> None: ...
class _dump_gm:
    def __call__(self, address: V, count: V, label: str = '', columns: V = 8) -> None: ...
class _fetch_add:
    def __call__(self, rd: Reg, address: V, value: V) -> None: ...
class _fetch_cas:
    def __call__(self, rd: Reg, address: V, compare: V, value: V) -> None: ...
class _set_flag:
    def __call__(self, src: V, dst: V, id: V) -> None: ...
class _hset_flag:
    def __call__(self, src: V, dst: V, id: V, memory: V, virtual: V = 0) -> None: ...
class _pipe_barrier:
    def __call__(self, pipe: V) -> None: ...
class _ffts_cross_core_sync:
    def __call__(self, pipe: V, config: V) -> None: ...
class _wait_flag_dev:
    @overload
    def __call__(self, id: V) -> None: ...
    @overload
    def __call__(self, pipe: V, id: V) -> None: ...
class _get_buf:
    def __call__(self, pipe: V, id: V, mode: V = 0) -> None: ...
class _set_intra_block:
    def __call__(self, pipe: V, id: V) -> None: ...
class _set_vector_mask:
    def __call__(self, mask1: V, mask0: V) -> None: ...
class _set_vector_mask_dup:
    def __call__(self, mask: V) -> None: ...
class _set_ctrl:
    def __call__(self, value: V) -> None: ...
class _set_deqscale_f16:
    def __call__(self, scale: V) -> None: ...
class _vadd:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vadd_bf16:
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vaddrelu:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0) -> None: ...
class _vmla:
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0) -> None: ...
class _vmaddrelu:
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None) -> None: ...
class _vadds:
    @overload
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, value: V, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vadds_bf16:
    def __call__(self, dst: LaneReg, src: LaneReg, value: V, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vmaxs:
    @overload
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, value: V, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vaxpy_f32_f16:
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
class _vlrelu:
    @overload
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, value: V, mask: LaneReg, mode: V = ..., /) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0) -> None: ...
class _vshl:
    @overload
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vshr:
    @overload
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None, round: V = 0) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vabs:
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vabs_s16:
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
class _vabs_s32:
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vrec:
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
class _vcmp_eq:
    @overload
    def __call__(self, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V = 8, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, /) -> None: ...
class _vcmp_eq_bf16:
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, /) -> None: ...
class _vcmpv_eq:
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V = 8, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None) -> None: ...
class _vcmpvs_eq:
    def __call__(self, dst: V, src: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V = 8, src_repeat_stride: V | None = None) -> None: ...
class _set_cmpmask:
    def __call__(self, src: V) -> None: ...
class _get_cmpmask:
    def __call__(self, dst: V) -> None: ...
class _vsel:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None, mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, /) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None, mode: V = 0, repeat_stride_mode: V = 0, stride_size_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None) -> None: ...
class _vcadd:
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None, mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None) -> None: ...
class _vcgadd:
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vcmax:
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None, order: V = 0) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0, order: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None) -> None: ...
class _vcmax_f32:
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None, order: V = 0) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_repeat_stride: V = 1, src_block_stride: V = 1, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0, order: V = 0) -> None: ...
class _vreducev2:
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, src0_block_stride: V = 1, pattern_mode: V = 0, src0_repeat_stride: V | None = None, src1_repeat_stride: V = 0) -> None: ...
class _vreduce:
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, pattern_mode: V = 0, dst_repeat_stride: V = 8, src0_repeat_stride: V | None = None, src1_repeat_stride: V = 0) -> None: ...
class _vconv_f162s16r:
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0) -> None: ...
class _vaddreluconv_f322f16:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None, h: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1, dst_block_stride: V = 1, src0_block_stride: V = 1, src1_block_stride: V = 1, dst_repeat_stride: V | None = None, src0_repeat_stride: V | None = None, src1_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0, h: V = 0) -> None: ...
class _vector_dup:
    def __call__(self, dst: V, scalar: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V = 8) -> None: ...
class _vbrcb:
    def __call__(self, dst: V, src: V, dst_block_stride: V = 1, dst_repeat_stride: V | None = None, repeat: V = 1) -> None: ...
class _vgather:
    def __call__(self, dst: V, src: V, offset_addr: V, dst_repeat_stride: V | None = None, repeat: V = 1) -> None: ...
class _vgatherb:
    @overload
    def __call__(self, dst: V, src: V, offset_addr: V, dst_repeat_stride: V | None = None, dst_block_stride: V = 1, repeat: V = 1) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, base: V, index: LaneReg, mask: LaneReg, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, base: V, index: LaneReg, /) -> None: ...
class _vgatherb_bf16_u32:
    def __call__(self, dst: V, src: V, offset_addr: V, dst_repeat_stride: V | None = None, dst_block_stride: V = 1, repeat: V = 1) -> None: ...
class _vgatherb_e1m2:
    @overload
    def __call__(self, dst: LaneReg, base: V, index: LaneReg, mask: LaneReg, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, base: V, index: LaneReg, /) -> None: ...
class _vtranspose:
    def __call__(self, dst: V, src: V) -> None: ...
class _set_va_reg_sb:
    def __call__(self, va: V, addr0: V, addr1: V, addr2: V, addr3: V, addr4: V, addr5: V, addr6: V, addr7: V) -> None: ...
class _vld_va_reg:
    def __call__(self, va: V, src: V, part: V = 0) -> None: ...
class _scatter_vnchwconv_b16:
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_stride: V = 0, src_stride: V = 0) -> None: ...
class _scatter_vnchwconv_b8:
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_stride: V = 0, src_stride: V = 0, dst_high_half: V = 0, src_high_half: V = 0) -> None: ...
class _vbitsort:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, repeat: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, repeat: V = 1) -> None: ...
class _vmrgsort4:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, src2: V, src3: V, repeat: V = 1, len0: V = 0, len1: V = 0, len2: V = 0, len3: V = 0, exhausted: V = 0, valid: V = 15) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, src2: V, src3: V, lengths: V, config: V) -> None: ...
class _vconcat:
    def __call__(self, dst: V, src: V, repeat: V = 1, field: V = 4) -> None: ...
class _vcbd_s322s16:
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0) -> None: ...
class _vconv_deqs162b8:
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0, high_half: V = 0) -> None: ...
class _vpadding:
    def __call__(self, dst: V, src: V, repeat: V = 1, dst_block_stride: V = 1, src_block_stride: V = 1, dst_repeat_stride: V | None = None, src_repeat_stride: V | None = None, repeat_stride_mode: V = 0, stride_size_mode: V = 0, pad_mode: V = 0, right: V = 0) -> None: ...
class _v4dtrans:
    def __call__(self, dst: V, src: V, pixels: V, channels: V, to_planes: V = 0) -> None: ...
class _vbi:
    def __call__(self, dst: V, src0: V, src1: V, terms: V, weighs_blocks: V, dst_block_stride: V, dst_offset: V, sums: V) -> None: ...
class _set_cmpmask_u32:
    def __call__(self, word: V) -> None: ...
class _copy_gm_to_ubuf:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config: V) -> None: ...
class _copy_ubuf_to_gm:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0, byte_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0, byte_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config: V, byte_mode: V = 0) -> None: ...
class _copy_ubuf_to_ubuf:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
class _copy_gm_to_cbuf:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0, pad_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0, pad_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config: V, pad_mode: V = 0) -> None: ...
class _copy_gm_to_ubuf_align_b8:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, left_padding: V = 0, right_padding: V = 0, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, left_padding: V = 0, right_padding: V = 0, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config: V, gap_config: V) -> None: ...
class _copy_gm_to_cbuf_multi_nd2nz_b8:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, nd_num: V = 1, *, n_value: V, d_value: V, src_nd_matrix_stride: V = 0, src_d_value: V | None = None, dst_nz_c0_stride: V | None = None, dst_nz_n_stride: V = 1, dst_nz_matrix_stride: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, nd_num: V, n_value: V, d_value: V, src_nd_matrix_stride: V = 0, src_d_value: V | None = None, dst_nz_c0_stride: V | None = None, dst_nz_n_stride: V = 1, dst_nz_matrix_stride: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, xm: V, xt: V) -> None: ...
class _copy_gm_to_ubuf_align_v2:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, left_padding: V = 0, right_padding: V = 0, constant_padding: V = 0, l2_cache_ctl: V = 0, src_stride: V | None = None, dst_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, left_padding: V = 0, right_padding: V = 0, constant_padding: V = 0, l2_cache_ctl: V = 0, src_stride: V | None = None, dst_stride: V | None = None) -> None: ...
class _copy_ubuf_to_gm_align_v2:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, l2_cache_ctl: V = 0, dst_stride: V | None = None, src_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, l2_cache_ctl: V = 0, dst_stride: V | None = None, src_stride: V | None = None) -> None: ...
class _nddma_out_to_ub_b8:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, loop0_size: V, loop1_size: V = 1, loop2_size: V = 1, loop3_size: V = 1, loop4_size: V = 1, loop0_left: V = 0, loop0_right: V = 0, constant_padding: V = 0, l2_cache_ctl: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, loop0_size: V, loop1_size: V = 1, loop2_size: V = 1, loop3_size: V = 1, loop4_size: V = 1, loop0_left: V = 0, loop0_right: V = 0, constant_padding: V = 0, l2_cache_ctl: V = 0) -> None: ...
class _copy_gm_to_cbuf_multi_nd2nz:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, src_stride: V, l2_cache_ctl: V = 0, n_value: V, d_value: V, src_matrix_stride: V = 0, small_c0: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, src_stride: V, l2_cache_ctl: V, n_value: V, d_value: V, src_matrix_stride: V = 0, small_c0: V = 0) -> None: ...
class _copy_gm_to_cbuf_v2:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, pad_mode: V = 0, l2_cache_ctl: V = 0, src_stride: V | None = None, dst_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, pad_mode: V = 0, l2_cache_ctl: V = 0, src_stride: V | None = None, dst_stride: V | None = None) -> None: ...
class _copy_ubuf_to_cbuf:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
class _copy_gm_to_ubuf_align:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, left_padding: V = 0, right_padding: V = 0, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, left_padding: V = 0, right_padding: V = 0, src_gap: V = 0, dst_gap: V = 0) -> None: ...
class _load_cbuf_to_ca:
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V = 0, sid: V = 0, transpose: V = 0, addr_cal_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, sid: V = 0, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V = 0, k_start: V = 0, *, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V, k_start: V, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config0: V, config1: V, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V = 0, transpose: V = 0, addr_cal_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, sid: V = 0, transpose: V = 0, addr_cal_mode: V = 0) -> None: ...
class _load_cbuf_to_ca_bf16:
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V = 0, sid: V = 0, transpose: V = 0, addr_cal_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, sid: V = 0, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V = 0, k_start: V = 0, *, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V, k_start: V, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config0: V, config1: V, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V = 0, transpose: V = 0, addr_cal_mode: V = 0) -> None: ...
class _load_cbuf_to_ca_e4m3:
    @overload
    def __call__(self, dst: V, src: V, m_start: V = 0, k_start: V = 0, *, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V, k_start: V, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config0: V, config1: V, transpose: V = 0) -> None: ...
class _load_cbuf_to_ca_s4:
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V = 0, sid: V = 0, transpose: V = 0, addr_cal_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, sid: V = 0, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V = 0, k_start: V = 0, *, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V, k_start: V, m_step: V, k_step: V, src_stride: V | None = None, dst_stride: V | None = None, transpose: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config0: V, config1: V, transpose: V = 0) -> None: ...
class _load_gm_to_ca:
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V = 0, sid: V = 0, addr_cal_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, sid: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, sid: V = 0, addr_cal_mode: V = 0) -> None: ...
class _load_gm_to_ca_bf16:
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V = 0, sid: V = 0, addr_cal_mode: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, base_idx: V = 0, repeat: V = 1, src_stride: V = 1, sid: V = 0) -> None: ...
class _load_cbuf_to_ca_transpose:
    def __call__(self, dst: V, src: V, index_id: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V | None = None, addr_mode: V = 0, dst_frac_gap: V = 0) -> None: ...
class _load_cbuf_to_cb_transpose:
    @overload
    def __call__(self, dst: V, src: V, index_id: V = 0, repeat: V = 1, src_stride: V = 1, dst_gap: V | None = None, addr_mode: V = 0, dst_frac_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, index_id: V = 0, repeat: V = 1, *, src_stride: V, dst_gap: V, addr_mode: V = 0, dst_frac_gap: V = 0, src_frac_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, index_id: V, repeat: V, src_stride: V, dst_gap: V, addr_mode: V = 0, dst_frac_gap: V = 0, src_frac_gap: V = 0) -> None: ...
class _load_cbuf_to_cb_transpose_e4m3:
    @overload
    def __call__(self, dst: V, src: V, index_id: V = 0, repeat: V = 1, *, src_stride: V, dst_gap: V, addr_mode: V = 0, dst_frac_gap: V = 0, src_frac_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, index_id: V, repeat: V, src_stride: V, dst_gap: V, addr_mode: V = 0, dst_frac_gap: V = 0, src_frac_gap: V = 0) -> None: ...
class _load_cbuf_to_cb_sp:
    def __call__(self, dst: V, src: V, start_id: V = 0, repeat: V = 1) -> None: ...
class _create_cbuf_matrix:
    @overload
    def __call__(self, dst: V, config: V, value: V) -> None: ...
    @overload
    def __call__(self, dst: V, repeat: V, value: V) -> None: ...
class _create_cbuf_matrix_bf16:
    def __call__(self, dst: V, config: V, value: V) -> None: ...
class _set_l1_2d:
    def __call__(self, dst: V, config: V) -> None: ...
class _copy_cbuf_to_bt:
    @overload
    def __call__(self, dst: V, src: V, conv_control: V = 0, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, conv_control: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
class _copy_cbuf_to_fbuf:
    @overload
    def __call__(self, dst: V, src: V, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0) -> None: ...
class _img2colv2_cbuf_to_ca:
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V = 0, pos_m: V = 0, stride_w: V = 1, stride_h: V = 1, wk: V = 1, hk: V = 1, dilation_w: V = 1, dilation_h: V = 1, filter_w: V = 0, filter_h: V = 0, transpose: V = 0, fmatrix_ctrl: V = 0, *, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V, pos_m: V, stride_w: V, stride_h: V, wk: V, hk: V, dilation_w: V, dilation_h: V, filter_w: V, filter_h: V, transpose: V, fmatrix_ctrl: V, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config0: V, config1: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V = 0, pos_m: V = 0, stride_w: V = 1, stride_h: V = 1, wk: V = 1, hk: V = 1, dilation_w: V = 1, dilation_h: V = 1, transpose: V = 0, *, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V, pos_m: V, stride_w: V, stride_h: V, wk: V, hk: V, dilation_w: V, dilation_h: V, transpose: V, size_channel: V) -> None: ...
class _img2colv2_cbuf_to_ca_bf16:
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V = 0, pos_m: V = 0, stride_w: V = 1, stride_h: V = 1, wk: V = 1, hk: V = 1, dilation_w: V = 1, dilation_h: V = 1, filter_w: V = 0, filter_h: V = 0, transpose: V = 0, fmatrix_ctrl: V = 0, *, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V, pos_m: V, stride_w: V, stride_h: V, wk: V, hk: V, dilation_w: V, dilation_h: V, filter_w: V, filter_h: V, transpose: V, fmatrix_ctrl: V, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, config0: V, config1: V) -> None: ...
class _img2colv2_cbuf_to_ca_s4:
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V = 0, pos_m: V = 0, stride_w: V = 1, stride_h: V = 1, wk: V = 1, hk: V = 1, dilation_w: V = 1, dilation_h: V = 1, filter_w: V = 0, filter_h: V = 0, transpose: V = 0, fmatrix_ctrl: V = 0, *, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V, pos_m: V, stride_w: V, stride_h: V, wk: V, hk: V, dilation_w: V, dilation_h: V, filter_w: V, filter_h: V, transpose: V, fmatrix_ctrl: V, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V = 0, pos_m: V = 0, stride_w: V = 1, stride_h: V = 1, wk: V = 1, hk: V = 1, dilation_w: V = 1, dilation_h: V = 1, transpose: V = 0, *, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V, pos_m: V, stride_w: V, stride_h: V, wk: V, hk: V, dilation_w: V, dilation_h: V, transpose: V, size_channel: V) -> None: ...
class _mad:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, unit_flag: V = 0, k_direction_align: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, bt_addr: V, m: V, k: V, n: V, unit_flag: V = 0, k_direction_align: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, feat_offset: V = 0, smask_offset: V = 0, unit_flag: V = 0, k_direction_align: V = 0, is_weight_offset: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, bt_addr: V, m: V, k: V, n: V, feat_offset: V = 0, smask_offset: V = 0, unit_flag: V = 0, k_direction_align: V = 0, is_weight_offset: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, config: V) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, unit_flag: V = 0, disable_gemv: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, bt_addr: V, m: V, k: V, n: V, unit_flag: V = 0, disable_gemv: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
class _mad_f16:
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, cmatrix_init_val: V = 1) -> None: ...
class _mad_f32_e4m3:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, unit_flag: V = 0, disable_gemv: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, bt_addr: V, m: V, k: V, n: V, unit_flag: V = 0, disable_gemv: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, config: V) -> None: ...
class _mad_s4:
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, unit_flag: V = 0, k_direction_align: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, bt_addr: V, m: V, k: V, n: V, unit_flag: V = 0, k_direction_align: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, feat_offset: V = 0, smask_offset: V = 0, unit_flag: V = 0, k_direction_align: V = 0, is_weight_offset: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, bt_addr: V, m: V, k: V, n: V, feat_offset: V = 0, smask_offset: V = 0, unit_flag: V = 0, k_direction_align: V = 0, is_weight_offset: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, cmatrix_init_val: V = 1) -> None: ...
    @overload
    def __call__(self, dst: V, src0: V, src1: V, config: V) -> None: ...
class _mad_sp:
    def __call__(self, dst: V, src0: V, src1: V, m: V, k: V, n: V, unit_flag: V = 0, cmatrix_source: V = 0, cmatrix_init_val: V = 1) -> None: ...
class _copy_matrix_cc_to_gm:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, xm: V, xt: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, l2_cache_ctl: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, l2_cache_ctl: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
class _copy_matrix_cc_to_gm_bf16_s32:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, l2_cache_ctl: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, l2_cache_ctl: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, xm: V, xt: V) -> None: ...
class _copy_matrix_cc_to_gm_s16_s32:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, xm: V, xt: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
class _copy_matrix_cc_to_cbuf_bf16_s32:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, l2_cache_ctl: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, l2_cache_ctl: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
class _load_cbuf_to_ca_mx:
    @overload
    def __call__(self, dst: V, src: V, x_start: V = 0, y_start: V = 0, *, x_step: V, y_step: V, src_stride: V | None = None, dst_stride: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, x_start: V, y_start: V, x_step: V, y_step: V, src_stride: V | None = None, dst_stride: V | None = None) -> None: ...
class _load_gm_to_cbuf_2dv2:
    @overload
    def __call__(self, dst: V, src: V, m_start: V = 0, k_start: V = 0, dst_stride: V | None = None, *, m_step: V, k_step: V, sid: V = 0, decomp_mode: V = 0, l2_cache_ctl: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, m_start: V, k_start: V, dst_stride: V, m_step: V, k_step: V, sid: V = 0, decomp_mode: V = 0, l2_cache_ctl: V = 0) -> None: ...
class _copy_matrix_cc_to_ub:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, dual_dst_ctl: V = 0, sub_block_id: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, dual_dst_ctl: V = 0, sub_block_id: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
class _copy_matrix_cc_to_ub_bf16_s32:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, dual_dst_ctl: V = 0, sub_block_id: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, dual_dst_ctl: V = 0, sub_block_id: V = 0, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, loop_enhance_en: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, loop_enhance_merge_en: V = 0, c0_pad_en: V = 0, wino_post_en: V = 0, broadcast_en: V = 0, nz2dn_en: V = 0) -> None: ...
class _copy_matrix_cc_to_ub_s16_s32:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, *, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_size: V, m_size: V, dst_stride: V | None = None, src_stride: V | None = None, clip_relu_pre: V = 0, unit_flag: V = 0, quant_pre: V | None = None, relu_pre: V = 0, channel_split: V = 0, nz2nd_en: V = 0, quant_post: V = 0, relu_post: V = 0, clip_relu_post: V = 0, eltwise_op: V = 0, eltwise_antq_en: V = 0, c0_pad_en: V = 0) -> None: ...
class _copy_matrix_cc_to_ubuf:
    @overload
    def __call__(self, dst: V, src: V, sid: V = 0, n_burst: V = 1, *, len_burst: V, src_gap: V = 0, dst_gap: V = 0, mode: V | None = None) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, sid: V, n_burst: V, len_burst: V, src_gap: V = 0, dst_gap: V = 0, mode: V | None = None) -> None: ...
class _img2col_cbuf_to_ca:
    def __call__(self, dst: V, src: V, fetch_w: V = 0, fetch_h: V = 0, left_top_w: V = 0, left_top_h: V = 0, c1_index: V = 0, stride_w: V = 1, stride_h: V = 1, wk: V = 1, hk: V = 1, dilation_w: V = 1, dilation_h: V = 1, jump_stride: V = 1, repeat_mode: V = 0, repeat: V = 1, c_size: V = 0) -> None: ...
class _img2colv2_cbuf_to_ub:
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V = 0, pos_m: V = 0, stride_w: V = 1, stride_h: V = 1, wk: V = 1, hk: V = 1, dilation_w: V = 1, dilation_h: V = 1, transpose: V = 0, *, size_channel: V) -> None: ...
    @overload
    def __call__(self, dst: V, src: V, step_k: V, step_m: V, pos_k: V, pos_m: V, stride_w: V, stride_h: V, wk: V, hk: V, dilation_w: V, dilation_h: V, transpose: V, size_channel: V) -> None: ...
class _mem_bar:
    def __call__(self, kind: V, /) -> None: ...
class _pset_b8:
    def __call__(self, dst: LaneReg, pattern: V, /) -> None: ...
class _plt_b8:
    def __call__(self, dst: LaneReg, count: V, post: V, /) -> None: ...
class _pintlv_b8:
    def __call__(self, dst0: LaneReg, dst1: LaneReg, src0: LaneReg, src1: LaneReg, /) -> None: ...
class _movp_b16:
    def __call__(self, dst: LaneReg, /) -> None: ...
class _pnot:
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, /) -> None: ...
class _pmov:
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, /) -> None: ...
class _ppack:
    def __call__(self, dst: LaneReg, src: LaneReg, half: V, /) -> None: ...
class _movvp:
    def __call__(self, dst: LaneReg, src: LaneReg, part: V, /) -> None: ...
class _plds:
    def __call__(self, dst: LaneReg, base: V, offset: V, dist: V, post: V = ..., /) -> None: ...
class _pld:
    def __call__(self, dst: LaneReg, base: V, offset: LaneReg, dist: V, /) -> None: ...
class _psts:
    def __call__(self, src: LaneReg, base: V, offset: V, dist: V, post: V = ..., /) -> None: ...
class _pst:
    def __call__(self, src: LaneReg, base: V, offset: LaneReg, dist: V, /) -> None: ...
class _pstu:
    def __call__(self, stream: LaneReg, src: LaneReg, base: V, post: V = ..., /) -> None: ...
class _vag_b8:
    @overload
    def __call__(self, dst: LaneReg, stride0: V, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, stride0: V, stride1: V, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, stride0: V, stride1: V, stride2: V, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, stride0: V, stride1: V, stride2: V, stride3: V, /) -> None: ...
class _vlds:
    @overload
    def __call__(self, dst: LaneReg, base: V, offset: V, dist: V, post: V = ..., /) -> None: ...
    @overload
    def __call__(self, dst0: LaneReg, dst1: LaneReg, base: V, offset: V, dist: V, post: V = ..., /) -> None: ...
class _vld:
    @overload
    def __call__(self, dst: LaneReg, base: V, offset: LaneReg, dist: V, /) -> None: ...
    @overload
    def __call__(self, dst0: LaneReg, dst1: LaneReg, base: V, offset: LaneReg, dist: V, /) -> None: ...
class _vsldb:
    def __call__(self, dst: LaneReg, base: V, strides: V, mask: LaneReg, post: V = ..., /) -> None: ...
class _vsts:
    @overload
    def __call__(self, src: LaneReg, base: V, offset: V, dist: V, mask: LaneReg, post: V = ..., /) -> None: ...
    @overload
    def __call__(self, src0: LaneReg, src1: LaneReg, base: V, offset: V, dist: V, mask: LaneReg, /) -> None: ...
class _vst:
    @overload
    def __call__(self, src: LaneReg, base: V, offset: LaneReg, dist: V, mask: LaneReg, /) -> None: ...
    @overload
    def __call__(self, src0: LaneReg, src1: LaneReg, base: V, offset: LaneReg, dist: V, mask: LaneReg, /) -> None: ...
class _vsstb:
    def __call__(self, src: LaneReg, base: V, strides: V, mask: LaneReg, post: V = ..., /) -> None: ...
class _vldas:
    def __call__(self, stream: LaneReg, base: V, /) -> None: ...
class _vlda:
    def __call__(self, stream: LaneReg, base: V, offset: LaneReg, /) -> None: ...
class _vldus:
    @overload
    def __call__(self, dst: LaneReg, stream: LaneReg, base: V, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, stream: LaneReg, base: V, offset: V, post: V, /) -> None: ...
class _vldu:
    def __call__(self, dst: LaneReg, stream: LaneReg, offset: LaneReg, base: V, increment: V, /) -> None: ...
class _vstus:
    def __call__(self, stream: LaneReg, count: V, src: LaneReg, base: V, post: V = ..., /) -> None: ...
class _vstu:
    def __call__(self, stream: LaneReg, offset: LaneReg, src: LaneReg, base: V, post: V, /) -> None: ...
class _vstas:
    def __call__(self, stream: LaneReg, base: V, offset: V, post: V = ..., /) -> None: ...
class _vgather2:
    def __call__(self, dst: LaneReg, base: V, index: LaneReg, mask: LaneReg, /) -> None: ...
class _vscatter:
    @overload
    def __call__(self, src: LaneReg, base: V, index: LaneReg, mask: LaneReg, /) -> None: ...
    @overload
    def __call__(self, offsets: V, src: V, offset_addr: V, src_repeat_stride: V | None = None, repeat: V = 1) -> None: ...
class _vscatter_e4m3:
    def __call__(self, src: LaneReg, base: V, index: LaneReg, mask: LaneReg, /) -> None: ...
class _vscatter_u32_bf16:
    def __call__(self, offsets: V, src: V, offset_addr: V, src_repeat_stride: V | None = None, repeat: V = 1) -> None: ...
class _vsqz:
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, store: V = ..., /) -> None: ...
class _vusqz:
    def __call__(self, dst: LaneReg, mask: LaneReg, /) -> None: ...
class _vstur:
    def __call__(self, stream: LaneReg, src: LaneReg, base: V, post: V, /) -> None: ...
class _sprclr:
    def __call__(self, register: V, /) -> None: ...
class _sprsts:
    def __call__(self, register: V, base: V, offset: V, post: V = ..., /) -> None: ...
class _vmull:
    def __call__(self, low: LaneReg, high: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, /) -> None: ...
class _vaddc:
    def __call__(self, carry: LaneReg, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, /) -> None: ...
class _vaddcs:
    def __call__(self, carry: LaneReg, dst: LaneReg, src0: LaneReg, src1: LaneReg, carry_in: LaneReg, mask: LaneReg, /) -> None: ...
class _vexpdif:
    def __call__(self, dst: LaneReg, src0: LaneReg, src1: LaneReg, mask: LaneReg, part: V, /) -> None: ...
class _vmulscvt:
    def __call__(self, dst: LaneReg, src: LaneReg, value: V, mask: LaneReg, part: V, /) -> None: ...
class _vcmps_eq:
    def __call__(self, dst: LaneReg, src: LaneReg, value: V, mask: LaneReg, /) -> None: ...
class _vcvt:
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, rounding: V = ..., saturation: V = ..., part: V = ..., quarter: V = ..., mode: V = ..., /) -> None: ...
class _vtrc:
    def __call__(self, dst: LaneReg, src: LaneReg, rounding: V, mask: LaneReg, mode: V = ..., /) -> None: ...
class _dhistv2:
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, bins: V, /) -> None: ...
class _vbr:
    def __call__(self, dst: LaneReg, value: V, /) -> None: ...
class _vdup:
    @overload
    def __call__(self, dst: LaneReg, value: V, mask: LaneReg, mode: V = ..., /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, position: V = ..., mode: V = ..., /) -> None: ...
class _vci:
    def __call__(self, dst: LaneReg, value: V, order: V = ..., /) -> None: ...
class _vmov:
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, /) -> None: ...
    @overload
    def __call__(self, dst: LaneReg, src: LaneReg, mask: LaneReg, mode: V = ..., /) -> None: ...
class _vselr:
    def __call__(self, dst: LaneReg, src: LaneReg, index: LaneReg, /) -> None: ...
class _vpack:
    def __call__(self, dst: LaneReg, src: LaneReg, half: V, mode: V = ..., /) -> None: ...
class _shuffle_idx:
    def __call__(self, rd: Reg, a: V, b: V, width: V = 32) -> None: ...

class _vadd_mixed(_Typed[_vadd]): bf16: _vadd_bf16; f16: _vadd; f32: _vadd; s16: _vadd; s32: _vadd; s8: _vadd_bf16; u16: _vadd_bf16; u32: _vadd_bf16; u8: _vadd_bf16
class _vdiv_mixed(_Typed[_vadd]): f16: _vadd; f32: _vadd; s16: _vadd_bf16; s32: _vadd_bf16; u16: _vadd_bf16; u32: _vadd_bf16
class _vand_mixed(_Typed[_vadd]): bf16: _vadd_bf16; e1m2: _vadd_bf16; e2m1: _vadd_bf16; e4m3: _vadd_bf16; e5m2: _vadd_bf16; e8m0: _vadd_bf16; f16: _vadd_bf16; f32: _vadd_bf16; hif8: _vadd_bf16; s16: _vadd; s32: _vadd_bf16; s4: _vadd_bf16; s8: _vadd_bf16; u16: _vadd; u32: _vadd_bf16; u8: _vadd_bf16
class _vmadd_mixed(_Typed[_vadd]): bf16: _vadd_bf16; f16: _vadd; f32: _vadd
class _vadds_mixed(_Typed[_vadds]): bf16: _vadds_bf16; f16: _vadds; f32: _vadds; s16: _vadds; s32: _vadds; s8: _vadds_bf16; u16: _vadds_bf16; u32: _vadds_bf16; u8: _vadds_bf16
class _vmaxs_mixed(_Typed[_vmaxs]): bf16: _vadds_bf16; f16: _vmaxs; f32: _vmaxs; s16: _vmaxs; s32: _vmaxs; s8: _vadds_bf16; u16: _vadds_bf16; u32: _vadds_bf16; u8: _vadds_bf16
class _vaxpy_mixed(_Typed[_vadds]): f16: _vadds; f32: _vadds; f32_f16: _vaxpy_f32_f16
class _vshl_mixed(_Typed[_vshl]): s16: _vshl; s32: _vshl; s8: _vadd_bf16; u16: _vshl; u32: _vshl; u8: _vadd_bf16
class _vshr_mixed(_Typed[_vshr]): s16: _vshr; s32: _vshr; s8: _vadd_bf16; u16: _vshr; u32: _vshr; u8: _vadd_bf16
class _vabs_mixed(_Typed[_vabs]): f16: _vabs; f32: _vabs; s16: _vabs_s16; s32: _vabs_s32; s8: _vabs_s32
class _vnot_mixed(_Typed[_vabs]): bf16: _vabs_s32; e1m2: _vabs_s32; e2m1: _vabs_s32; e4m3: _vabs_s32; e5m2: _vabs_s32; e8m0: _vabs_s32; f16: _vabs_s32; f32: _vabs_s32; hif8: _vabs_s32; s16: _vabs; s32: _vabs_s32; s4: _vabs_s32; s8: _vabs_s32; u16: _vabs; u32: _vabs_s32; u8: _vabs_s32
class _vcmp_eq_mixed(_Typed[_vcmp_eq]): bf16: _vcmp_eq_bf16; f16: _vcmp_eq; f32: _vcmp_eq; s16: _vcmp_eq_bf16; s32: _vcmp_eq_bf16; s8: _vcmp_eq_bf16; u16: _vcmp_eq; u32: _vcmp_eq_bf16; u8: _vcmp_eq_bf16
class _vsel_mixed(_Typed[_vsel]): bf16: _vcmp_eq_bf16; e1m2: _vcmp_eq_bf16; e2m1: _vcmp_eq_bf16; e4m3: _vcmp_eq_bf16; e5m2: _vcmp_eq_bf16; e8m0: _vcmp_eq_bf16; f16: _vsel; f32: _vsel; hif8: _vcmp_eq_bf16; s16: _vcmp_eq_bf16; s32: _vcmp_eq_bf16; s4: _vcmp_eq_bf16; s8: _vcmp_eq_bf16; u16: _vcmp_eq_bf16; u32: _vcmp_eq_bf16; u8: _vcmp_eq_bf16
class _vcadd_mixed(_Typed[_vcadd]): f16: _vcadd; f32: _vcadd; s32: _vabs_s32; s32_s16: _vabs_s32; u32: _vabs_s32; u32_u16: _vabs_s32
class _vcgadd_mixed(_Typed[_vcgadd]): f16: _vcgadd; f32: _vcgadd; s32: _vabs_s32; s32_s16: _vabs_s32; u32: _vabs_s32; u32_u16: _vabs_s32
class _vcmax_mixed(_Typed[_vcmax]): f16: _vcmax; f32: _vcmax_f32; s16: _vabs_s32; s32: _vabs_s32; u16: _vabs_s32; u32: _vabs_s32
class _vcgmax_mixed(_Typed[_vcgadd]): f16: _vcgadd; f32: _vcgadd; s16: _vabs_s32; s32: _vabs_s32; u16: _vabs_s32; u32: _vabs_s32
class _vgatherb_mixed(_Typed[_vgatherb]): bf16: _vgatherb; bf16_u32: _vgatherb_bf16_u32; e1m2: _vgatherb_e1m2; e2m1: _vgatherb_e1m2; e4m3: _vgatherb_e1m2; e5m2: _vgatherb_e1m2; e8m0: _vgatherb_e1m2; f16: _vgatherb; f16_u32: _vgatherb_bf16_u32; f32: _vgatherb; f32_u32: _vgatherb_bf16_u32; hif8: _vgatherb_e1m2; s16: _vgatherb; s16_u32: _vgatherb_bf16_u32; s32: _vgatherb; s32_u32: _vgatherb_bf16_u32; s4: _vgatherb_e1m2; s64: _vgatherb_e1m2; s8: _vgatherb_e1m2; u16: _vgatherb; u16_u32: _vgatherb_bf16_u32; u32: _vgatherb; u32_u32: _vgatherb_bf16_u32; u64: _vgatherb_e1m2; u8: _vgatherb_e1m2
class _copy_gm_to_ubuf_align_v2_mixed(_Typed[_copy_gm_to_ubuf_align_v2], _copy_gm_to_ubuf_align_v2): bf16: _copy_gm_to_ubuf_align_v2; e1m2: _copy_gm_to_ubuf_align_v2; e2m1: _copy_gm_to_ubuf_align_v2; e4m3: _copy_gm_to_ubuf_align_v2; e5m2: _copy_gm_to_ubuf_align_v2; e8m0: _copy_gm_to_ubuf_align_v2; f16: _copy_gm_to_ubuf_align_v2; f32: _copy_gm_to_ubuf_align_v2; hif8: _copy_gm_to_ubuf_align_v2; s16: _copy_gm_to_ubuf_align_v2; s32: _copy_gm_to_ubuf_align_v2; s4: _copy_gm_to_ubuf_align_v2; s64: _copy_gm_to_ubuf_align_v2; s8: _copy_gm_to_ubuf_align_v2; u16: _copy_gm_to_ubuf_align_v2; u32: _copy_gm_to_ubuf_align_v2; u64: _copy_gm_to_ubuf_align_v2; u8: _copy_gm_to_ubuf_align_v2
class _copy_ubuf_to_gm_align_v2_mixed(_Typed[_copy_ubuf_to_gm_align_v2], _copy_ubuf_to_gm_align_v2): bf16: _copy_ubuf_to_gm_align_v2; e1m2: _copy_ubuf_to_gm_align_v2; e2m1: _copy_ubuf_to_gm_align_v2; e4m3: _copy_ubuf_to_gm_align_v2; e5m2: _copy_ubuf_to_gm_align_v2; e8m0: _copy_ubuf_to_gm_align_v2; f16: _copy_ubuf_to_gm_align_v2; f32: _copy_ubuf_to_gm_align_v2; hif8: _copy_ubuf_to_gm_align_v2; s16: _copy_ubuf_to_gm_align_v2; s32: _copy_ubuf_to_gm_align_v2; s4: _copy_ubuf_to_gm_align_v2; s64: _copy_ubuf_to_gm_align_v2; s8: _copy_ubuf_to_gm_align_v2; u16: _copy_ubuf_to_gm_align_v2; u32: _copy_ubuf_to_gm_align_v2; u64: _copy_ubuf_to_gm_align_v2; u8: _copy_ubuf_to_gm_align_v2
class _load_cbuf_to_ca_mixed(_Typed[_load_cbuf_to_ca]): bf16: _load_cbuf_to_ca_bf16; e4m3: _load_cbuf_to_ca_e4m3; e5m2: _load_cbuf_to_ca_e4m3; e8m0: _load_cbuf_to_ca_e4m3; f16: _load_cbuf_to_ca; f32: _load_cbuf_to_ca_bf16; hif8: _load_cbuf_to_ca_e4m3; s16: _load_cbuf_to_ca; s32: _load_cbuf_to_ca_bf16; s8: _load_cbuf_to_ca; u16: _load_cbuf_to_ca; u32: _load_cbuf_to_ca_bf16; u8: _load_cbuf_to_ca
class _load_gm_to_ca_mixed(_Typed[_load_gm_to_ca]): bf16: _load_gm_to_ca_bf16; f16: _load_gm_to_ca; f32: _load_gm_to_ca_bf16; s16: _load_gm_to_ca; s32: _load_gm_to_ca_bf16; s8: _load_gm_to_ca; u16: _load_gm_to_ca; u32: _load_gm_to_ca_bf16; u8: _load_gm_to_ca
class _load_cbuf_to_cb_transpose_mixed(_Typed[_load_cbuf_to_cb_transpose]): bf16: _load_cbuf_to_cb_transpose; e4m3: _load_cbuf_to_cb_transpose_e4m3; e5m2: _load_cbuf_to_cb_transpose_e4m3; e8m0: _load_cbuf_to_cb_transpose_e4m3; f16: _load_cbuf_to_cb_transpose; f32: _load_cbuf_to_cb_transpose; hif8: _load_cbuf_to_cb_transpose_e4m3; s16: _load_cbuf_to_cb_transpose; s32: _load_cbuf_to_cb_transpose; s8: _load_cbuf_to_cb_transpose; u16: _load_cbuf_to_cb_transpose; u32: _load_cbuf_to_cb_transpose; u8: _load_cbuf_to_cb_transpose
class _create_cbuf_matrix_mixed(_Typed[_create_cbuf_matrix]): bf16: _create_cbuf_matrix_bf16; f16: _create_cbuf_matrix; f32: _create_cbuf_matrix_bf16; s16: _create_cbuf_matrix; s32: _create_cbuf_matrix_bf16; u16: _create_cbuf_matrix; u32: _create_cbuf_matrix_bf16
class _copy_cbuf_to_bt_mixed(_Typed[_copy_cbuf_to_bt], _copy_cbuf_to_bt): bf16: _copy_cbuf_to_bt; f16: _copy_cbuf_to_bt; f32: _copy_cbuf_to_bt; s32: _copy_cbuf_to_bt
class _img2colv2_cbuf_to_ca_mixed(_Typed[_img2colv2_cbuf_to_ca]): bf16: _img2colv2_cbuf_to_ca_bf16; e4m3: _img2colv2_cbuf_to_ca_bf16; e5m2: _img2colv2_cbuf_to_ca_bf16; e8m0: _img2colv2_cbuf_to_ca_bf16; f16: _img2colv2_cbuf_to_ca; f32: _img2colv2_cbuf_to_ca_bf16; hif8: _img2colv2_cbuf_to_ca_bf16; s16: _img2colv2_cbuf_to_ca_bf16; s32: _img2colv2_cbuf_to_ca_bf16; s8: _img2colv2_cbuf_to_ca; u16: _img2colv2_cbuf_to_ca_bf16; u32: _img2colv2_cbuf_to_ca_bf16; u8: _img2colv2_cbuf_to_ca
class _img2colv2_cbuf_to_cb_mixed(_Typed[_img2colv2_cbuf_to_ca]): bf16: _img2colv2_cbuf_to_ca_bf16; e4m3: _img2colv2_cbuf_to_ca_bf16; e5m2: _img2colv2_cbuf_to_ca_bf16; e8m0: _img2colv2_cbuf_to_ca_bf16; f16: _img2colv2_cbuf_to_ca; f32: _img2colv2_cbuf_to_ca_bf16; hif8: _img2colv2_cbuf_to_ca_bf16; s16: _img2colv2_cbuf_to_ca_bf16; s32: _img2colv2_cbuf_to_ca_bf16; s8: _img2colv2_cbuf_to_ca_bf16; u16: _img2colv2_cbuf_to_ca_bf16; u32: _img2colv2_cbuf_to_ca_bf16; u8: _img2colv2_cbuf_to_ca_bf16
class _mad_mixed(_Typed[_mad]): f16: _mad_f16; f16_f16: _mad_f16; f32: _mad; f32_bf16: _mad; f32_e4m3: _mad_f32_e4m3; f32_e4m3_e4m3: _mad_f32_e4m3; f32_e4m3_e5m2: _mad_f32_e4m3; f32_e5m2: _mad_f32_e4m3; f32_e5m2_e4m3: _mad_f32_e4m3; f32_e5m2_e5m2: _mad_f32_e4m3; f32_f16: _mad; f32_hif8: _mad_f32_e4m3; f32_hif8_hif8: _mad_f32_e4m3; s32_s8: _mad; s32_u8: _mad_f16; s32_u8_s8: _mad_f16; u32_u8: _mad_f16
class _copy_matrix_cc_to_gm_mixed(_Typed[_copy_matrix_cc_to_gm]): bf16_f32: _copy_matrix_cc_to_gm; bf16_s32: _copy_matrix_cc_to_gm_bf16_s32; e4m3_f32: _copy_matrix_cc_to_gm_bf16_s32; f16_f32: _copy_matrix_cc_to_gm; f16_s32: _copy_matrix_cc_to_gm; f32: _copy_matrix_cc_to_gm; hif8_f32: _copy_matrix_cc_to_gm_bf16_s32; s16_s32: _copy_matrix_cc_to_gm_s16_s32; s32: _copy_matrix_cc_to_gm; s8_f32: _copy_matrix_cc_to_gm; s8_s32: _copy_matrix_cc_to_gm; u8_f32: _copy_matrix_cc_to_gm; u8_s32: _copy_matrix_cc_to_gm
class _copy_matrix_cc_to_cbuf_mixed(_Typed[_copy_matrix_cc_to_gm]): bf16_f32: _copy_matrix_cc_to_gm; bf16_s32: _copy_matrix_cc_to_cbuf_bf16_s32; e4m3_f32: _copy_matrix_cc_to_cbuf_bf16_s32; f16_f32: _copy_matrix_cc_to_gm; f16_s32: _copy_matrix_cc_to_gm; f32: _copy_matrix_cc_to_cbuf_bf16_s32; hif8_f32: _copy_matrix_cc_to_cbuf_bf16_s32; s16_s32: _copy_matrix_cc_to_gm_s16_s32; s32: _copy_matrix_cc_to_cbuf_bf16_s32; s8_f32: _copy_matrix_cc_to_gm; s8_s32: _copy_matrix_cc_to_gm; u8_f32: _copy_matrix_cc_to_gm; u8_s32: _copy_matrix_cc_to_gm
class _copy_matrix_cc_to_ub_mixed(_Typed[_copy_matrix_cc_to_ub]): bf16_f32: _copy_matrix_cc_to_ub; bf16_s32: _copy_matrix_cc_to_ub_bf16_s32; e4m3_f32: _copy_matrix_cc_to_ub_bf16_s32; f16_f32: _copy_matrix_cc_to_ub; f16_s32: _copy_matrix_cc_to_ub; f32: _copy_matrix_cc_to_ub; hif8_f32: _copy_matrix_cc_to_ub_bf16_s32; s16_s32: _copy_matrix_cc_to_ub_s16_s32; s32: _copy_matrix_cc_to_ub; s8_f32: _copy_matrix_cc_to_ub; s8_s32: _copy_matrix_cc_to_ub; u8_f32: _copy_matrix_cc_to_ub; u8_s32: _copy_matrix_cc_to_ub
class _vscatter_mixed(_Typed[_vscatter]): bf16: _vscatter; e4m3: _vscatter_e4m3; e5m2: _vscatter_e4m3; e8m0: _vscatter_e4m3; f16: _vscatter; f32: _vscatter; hif8: _vscatter_e4m3; s16: _vscatter; s32: _vscatter; s8: _vscatter; u16: _vscatter; u32: _vscatter; u32_bf16: _vscatter_u32_bf16; u32_f16: _vscatter_u32_bf16; u32_f32: _vscatter_u32_bf16; u32_s16: _vscatter_u32_bf16; u32_s32: _vscatter_u32_bf16; u32_s8: _vscatter_u32_bf16; u32_u16: _vscatter_u32_bf16; u32_u32: _vscatter_u32_bf16; u32_u8: _vscatter_u32_bf16; u8: _vscatter
class _vcvt_s42s16_mixed(_Typed[_vcvt], _vcvt): s16_s4: _vcvt
class _vcvt_s42f16_mixed(_Typed[_vcvt], _vcvt): f16_s4: _vcvt
class _vcvt_s42bf16_mixed(_Typed[_vcvt], _vcvt): bf16_s4: _vcvt
class _vcvt_s162s4_mixed(_Typed[_vcvt], _vcvt): s4_s16: _vcvt
class _vcvt_f162s4_mixed(_Typed[_vcvt], _vcvt): s4_f16: _vcvt
class _dhistv2_mixed(_Typed[_dhistv2], _dhistv2): u16_u8: _dhistv2

class Mnemonics:
    # scalar
    mov: _mov; fneg: _mov; fabs: _mov; fsqrt: _mov
    add: _add; sub: _add; mul: _add; div: _add
    rem: _add; divu: _add; remu: _add; and_: _add
    or_: _add; xor: _add; shl: _add; shr: _add
    shru: _add; min: _add; max: _add; seq: _add
    sne: _add; slt: _add; sle: _add; sgt: _add
    sge: _add; sltu: _add; sleu: _add; sgtu: _add
    sgeu: _add; fadd: _add; fsub: _add; fmul: _add
    fdiv: _add; fmin: _add; fmax: _add; feq: _add
    fne: _add; flt: _add; fle: _add; fgt: _add
    fge: _add
    sel: _sel
    cvt: _cvt_types[_mov]
    beq: _beq; bne: _beq; blt: _beq; ble: _beq
    bgt: _beq; bge: _beq; bltu: _beq; bleu: _beq
    bgtu: _beq; bgeu: _beq
    jmp: _jmp; call: _jmp
    ret: _ret; halt: _ret; trap: _ret
    ld_ub: _ld_ub_types[_ld_ub]; ld_gm: _ld_ub_types[_ld_ub]
    st_ub: _ld_ub_types[_st_ub]; st_gm: _ld_ub_types[_st_ub]
    ld_dev: _ld_ub_types[_ld_dev]
    st_dev: _ld_ub_types[_st_dev]
    st_atomic: _st_atomic_types[_st_atomic]
    set_st_atomic_cfg: _set_st_atomic_cfg
    get_st_atomic_cfg: _get_st_atomic_cfg; get_block_idx: _get_st_atomic_cfg; get_block_num: _get_st_atomic_cfg; get_subblockid: _get_st_atomic_cfg
    get_subblockdim: _get_st_atomic_cfg; get_coreid: _get_st_atomic_cfg; get_sys_cnt: _get_st_atomic_cfg
    dcci: _dcci
    dsb: _dsb
    dc_preload: _dc_preload
    preload: _preload
    set_ffts_base_addr: _set_ffts_base_addr
    printf: _printf
    assert_: _assert_
    dump_gm: _ld_ub_types[_dump_gm]; dump_ub: _ld_ub_types[_dump_gm]; dump_l1: _ld_ub_types[_dump_gm]; dump_l0a: _ld_ub_types[_dump_gm]
    dump_l0b: _ld_ub_types[_dump_gm]; dump_l0c: _ld_ub_types[_dump_gm]; dump_bt: _ld_ub_types[_dump_gm]; dump_fb: _ld_ub_types[_dump_gm]
    fetch_add: _fetch_add_types[_fetch_add]; fetch_max: _fetch_add_types[_fetch_add]; fetch_min: _fetch_add_types[_fetch_add]
    fetch_exch: _fetch_exch_types[_fetch_add]
    fetch_cas: _fetch_exch_types[_fetch_cas]
    # sync
    set_flag: _set_flag; wait_flag: _set_flag
    hset_flag: _hset_flag; hwait_flag: _hset_flag
    pipe_barrier: _pipe_barrier
    ffts_cross_core_sync: _ffts_cross_core_sync
    wait_flag_dev: _wait_flag_dev
    get_buf: _get_buf; rls_buf: _get_buf
    set_intra_block: _set_intra_block; wait_intra_block: _set_intra_block
    # vector
    set_vector_mask: _set_vector_mask
    set_vector_mask_dup: _set_vector_mask_dup
    set_mask_count: _ret; set_mask_norm: _ret
    set_ctrl: _set_ctrl; set_deqscale: _set_ctrl
    get_ctrl: _get_st_atomic_cfg; get_acc_val: _get_st_atomic_cfg; get_max_min_cnt: _get_st_atomic_cfg; get_rsvd_cnt: _get_st_atomic_cfg
    get_vms4_sr: _get_st_atomic_cfg
    set_deqscale_f16: _set_deqscale_f16
    vadd: _vadd_mixed; vsub: _vadd_mixed; vmul: _vadd_mixed; vmax: _vadd_mixed
    vmin: _vadd_mixed
    vdiv: _vdiv_mixed
    vand: _vand_mixed; vor: _vand_mixed
    vaddrelu: _vaddrelu_types[_vaddrelu]; vsubrelu: _vaddrelu_types[_vaddrelu]
    vmla: _vmla_types[_vmla]
    vmadd: _vmadd_mixed
    vmaddrelu: _vmaddrelu_types[_vmaddrelu]
    vadds: _vadds_mixed; vmuls: _vadds_mixed
    vmaxs: _vmaxs_mixed; vmins: _vmaxs_mixed
    vaxpy: _vaxpy_mixed
    vlrelu: _vmaddrelu_types[_vlrelu]
    vshl: _vshl_mixed
    vshr: _vshr_mixed
    vabs: _vabs_mixed
    vrelu: _vrelu_types[_vabs]
    vnot: _vnot_mixed
    vexp: _vmaddrelu_types[_vabs]; vln: _vmaddrelu_types[_vabs]; vsqrt: _vmaddrelu_types[_vabs]
    vrec: _vmaddrelu_types[_vrec]; vrsqrt: _vmaddrelu_types[_vrec]
    vcmp_eq: _vcmp_eq_mixed; vcmp_ne: _vcmp_eq_mixed; vcmp_lt: _vcmp_eq_mixed; vcmp_le: _vcmp_eq_mixed
    vcmp_gt: _vcmp_eq_mixed; vcmp_ge: _vcmp_eq_mixed
    vcmpv_eq: _vcmpv_eq_types[_vcmpv_eq]
    vcmpvs_eq: _vcmpvs_eq_types[_vcmpvs_eq]; vcmpvs_ne: _vcmpvs_eq_types[_vcmpvs_eq]; vcmpvs_lt: _vcmpvs_eq_types[_vcmpvs_eq]; vcmpvs_le: _vcmpvs_eq_types[_vcmpvs_eq]
    vcmpvs_gt: _vcmpvs_eq_types[_vcmpvs_eq]; vcmpvs_ge: _vcmpvs_eq_types[_vcmpvs_eq]
    vcmpv_ne: _vcmpv_ne_types[_vcmpv_eq]; vcmpv_lt: _vcmpv_ne_types[_vcmpv_eq]; vcmpv_le: _vcmpv_ne_types[_vcmpv_eq]; vcmpv_gt: _vcmpv_ne_types[_vcmpv_eq]
    vcmpv_ge: _vcmpv_ne_types[_vcmpv_eq]
    set_cmpmask: _set_cmpmask
    get_cmpmask: _get_cmpmask
    vsel: _vsel_mixed
    vcadd: _vcadd_mixed
    vcgadd: _vcgadd_mixed
    vcpadd: _vmaddrelu_types[_vcgadd]
    vcmax: _vcmax_mixed; vcmin: _vcmax_mixed
    vcgmax: _vcgmax_mixed; vcgmin: _vcgmax_mixed
    vreducev2: _vreducev2_types[_vreducev2]
    vreduce: _vreduce_types[_vreduce]
    vconv_f322f16: _vrec; vconv_f322f16r: _vrec; vconv_f322f16a: _vrec; vconv_f322f16f: _vrec
    vconv_f322f16c: _vrec; vconv_f322f16z: _vrec; vconv_f322f16o: _vrec; vconv_f322bf16r: _vrec
    vconv_f322bf16a: _vrec; vconv_f322bf16f: _vrec; vconv_f322bf16c: _vrec; vconv_f322bf16z: _vrec
    vconv_f322bf16o: _vrec; vconv_f322f32r: _vrec; vconv_f322f32a: _vrec; vconv_f322f32f: _vrec
    vconv_f322f32c: _vrec; vconv_f322f32z: _vrec; vconv_f322s16: _vrec; vconv_f322s16r: _vrec
    vconv_f322s16a: _vrec; vconv_f322s16f: _vrec; vconv_f322s16c: _vrec; vconv_f322s16z: _vrec
    vconv_f322s32r: _vrec; vconv_f322s32a: _vrec; vconv_f322s32f: _vrec; vconv_f322s32c: _vrec
    vconv_f322s32z: _vrec; vconv_f322s64r: _vrec; vconv_f322s64a: _vrec; vconv_f322s64f: _vrec
    vconv_f322s64c: _vrec; vconv_f322s64z: _vrec; vconv_f162f32: _vrec; vconv_f162s32r: _vrec
    vconv_f162s32a: _vrec; vconv_f162s32f: _vrec; vconv_f162s32c: _vrec; vconv_f162s32z: _vrec
    vconv_f162s16a: _vrec; vconv_f162s16f: _vrec; vconv_f162s16c: _vrec; vconv_f162s16z: _vrec
    vconv_f162s8: _vrec; vconv_f162s8r: _vrec; vconv_f162s8a: _vrec; vconv_f162s8f: _vrec
    vconv_f162s8c: _vrec; vconv_f162s8z: _vrec; vconv_f162u8: _vrec; vconv_f162u8r: _vrec
    vconv_f162u8a: _vrec; vconv_f162u8f: _vrec; vconv_f162u8c: _vrec; vconv_f162u8z: _vrec
    vconv_f162s4r: _vrec; vconv_f162s4a: _vrec; vconv_f162s4f: _vrec; vconv_f162s4c: _vrec
    vconv_f162s4z: _vrec; vconv_bf162f32: _vrec; vconv_bf162s32r: _vrec; vconv_bf162s32a: _vrec
    vconv_bf162s32f: _vrec; vconv_bf162s32c: _vrec; vconv_bf162s32z: _vrec; vconv_s42f16: _vrec
    vconv_s82f16: _vrec; vconv_u82f16: _vrec; vconv_s162f16r: _vrec; vconv_s162f16a: _vrec
    vconv_s162f16f: _vrec; vconv_s162f16c: _vrec; vconv_s162f16z: _vrec; vconv_s162f32: _vrec
    vconv_s322f32: _vrec; vconv_s322f32r: _vrec; vconv_s322f32a: _vrec; vconv_s322f32f: _vrec
    vconv_s322f32c: _vrec; vconv_s322f32z: _vrec; vconv_s322s16: _vrec; vconv_s322s64: _vrec
    vconv_s642s32: _vrec; vconv_s642f32r: _vrec; vconv_s642f32a: _vrec; vconv_s642f32f: _vrec
    vconv_s642f32c: _vrec; vconv_s642f32z: _vrec; vconv_deq: _vrec; vconv_deqs162b8l: _vrec
    vconv_deqs162b8h: _vrec; vconv_vdeqs162b8l: _vrec; vconv_vdeqs162b8h: _vrec; vconv_s322f16: _vrec
    vconv_f162s16r: _vconv_f162s16r; vconv_f162s4: _vconv_f162s16r; vconv_s162f16: _vconv_f162s16r
    vmulconv_f162s8: _vmla; vmulconv_f162u8: _vmla; vadddeqrelu: _vmla
    vaddreluconv_f322f16: _vaddreluconv_f322f16; vaddreluconv_f162s8: _vaddreluconv_f322f16; vaddreluconv_s162s8: _vaddreluconv_f322f16; vsubreluconv_f322f16: _vaddreluconv_f322f16
    vsubreluconv_f162s8: _vaddreluconv_f322f16; vsubreluconv_s162s8: _vaddreluconv_f322f16
    vector_dup: _vreducev2_types[_vector_dup]
    vcopy: _vreducev2_types[_vrec]
    vbrcb: _vreducev2_types[_vbrcb]
    vgather: _vgather_types[_vgather]
    vgatherb: _vgatherb_mixed
    vtranspose: _vtranspose_types[_vtranspose]
    set_va_reg_sb: _set_va_reg_sb
    vld_va_reg: _vld_va_reg
    scatter_vnchwconv_b16: _scatter_vnchwconv_b16; scatter_vnchwconv_b32: _scatter_vnchwconv_b16
    scatter_vnchwconv_b8: _scatter_vnchwconv_b8
    vbitsort: _vmaddrelu_types[_vbitsort]
    vmrgsort4: _vmaddrelu_types[_vmrgsort4]
    vconcat: _vmaddrelu_types[_vconcat]; vextract: _vmaddrelu_types[_vconcat]
    vcbd_s322s16: _vcbd_s322s16
    vconv_deqs162b8: _vconv_deqs162b8; vconv_vdeqs162b8: _vconv_deqs162b8
    vpadding: _vreduce_types[_vpadding]
    v4dtrans: _v4dtrans_types[_v4dtrans]
    vbi: _vbi_types[_vbi]
    set_cmpmask_u32: _set_cmpmask_u32
    # copy
    copy_gm_to_ubuf: _copy_gm_to_ubuf; copy_cbuf_to_gm: _copy_gm_to_ubuf
    copy_ubuf_to_gm: _copy_ubuf_to_gm
    copy_ubuf_to_ubuf: _copy_ubuf_to_ubuf
    copy_gm_to_cbuf: _copy_gm_to_cbuf
    set_padding: _set_ctrl; set_mov_pad_val: _set_ctrl; set_loop_size_outtoub: _set_ctrl; set_loop1_stride_outtoub: _set_ctrl
    set_loop2_stride_outtoub: _set_ctrl; set_loop_size_outtol1: _set_ctrl; set_loop1_stride_outtol1: _set_ctrl; set_loop2_stride_outtol1: _set_ctrl
    set_loop_size_ubtoout: _set_ctrl; set_loop1_stride_ubtoout: _set_ctrl; set_loop2_stride_ubtoout: _set_ctrl; set_pad_val_outtoub: _set_ctrl
    set_pad_val_outtol1: _set_ctrl; set_loop0_stride_nddma: _set_ctrl; set_loop1_stride_nddma: _set_ctrl; set_loop2_stride_nddma: _set_ctrl
    set_loop3_stride_nddma: _set_ctrl; set_loop4_stride_nddma: _set_ctrl; set_pad_cnt_nddma: _set_ctrl; set_pad_val_nddma: _set_ctrl
    set_mte2_nz_para: _set_ctrl
    copy_gm_to_ubuf_align_b8: _copy_gm_to_ubuf_align_b8; copy_ubuf_to_gm_align_b8: _copy_gm_to_ubuf_align_b8; copy_gm_to_ubuf_align_b16: _copy_gm_to_ubuf_align_b8; copy_ubuf_to_gm_align_b16: _copy_gm_to_ubuf_align_b8
    copy_gm_to_ubuf_align_b32: _copy_gm_to_ubuf_align_b8; copy_ubuf_to_gm_align_b32: _copy_gm_to_ubuf_align_b8
    copy_gm_to_cbuf_multi_nd2nz_b8: _copy_gm_to_cbuf_multi_nd2nz_b8; copy_gm_to_cbuf_multi_nd2nz_b16: _copy_gm_to_cbuf_multi_nd2nz_b8; copy_gm_to_cbuf_multi_nd2nz_b32s: _copy_gm_to_cbuf_multi_nd2nz_b8
    set_atomic_f32: _ret; set_atomic_f16: _ret; set_atomic_s16: _ret; set_atomic_s32: _ret
    set_atomic_s8: _ret; set_atomic_bf16: _ret; set_atomic_add: _ret; set_atomic_max: _ret
    set_atomic_min: _ret; set_atomic_none: _ret; nd_dma_dci: _ret
    copy_gm_to_ubuf_align_v2: _copy_gm_to_ubuf_align_v2_mixed; copy_gm_to_cbuf_align_v2: _copy_gm_to_ubuf_align_v2_mixed
    copy_ubuf_to_gm_align_v2: _copy_ubuf_to_gm_align_v2_mixed
    nddma_out_to_ub_b8: _nddma_out_to_ub_b8; nddma_out_to_ub_b16: _nddma_out_to_ub_b8; nddma_out_to_ub_b32: _nddma_out_to_ub_b8
    copy_gm_to_cbuf_multi_nd2nz: _copy_gm_to_cbuf_multi_nd2nz_types[_copy_gm_to_cbuf_multi_nd2nz]; copy_gm_to_cbuf_multi_dn2nz: _copy_gm_to_cbuf_multi_nd2nz_types[_copy_gm_to_cbuf_multi_nd2nz]
    copy_gm_to_cbuf_v2: _copy_gm_to_cbuf_v2
    copy_ubuf_to_cbuf: _copy_ubuf_to_cbuf; copy_cbuf_to_ubuf: _copy_ubuf_to_cbuf
    copy_gm_to_ubuf_align: _copy_gm_to_ubuf_align_types[_copy_gm_to_ubuf_align]
    copy_ubuf_to_gm_align: _copy_gm_to_ubuf_align_types[_copy_ubuf_to_cbuf]
    # cube
    load_cbuf_to_ca: _load_cbuf_to_ca_mixed; load_cbuf_to_cb: _load_cbuf_to_ca_mixed
    load_cbuf_to_ca_s4: _load_cbuf_to_ca_s4; load_cbuf_to_cb_s4: _load_cbuf_to_ca_s4
    load_gm_to_ca: _load_gm_to_ca_mixed; load_gm_to_cb: _load_gm_to_ca_mixed; load_gm_to_cbuf: _load_gm_to_ca_mixed
    load_gm_to_ca_s4: _load_gm_to_ca_bf16; load_gm_to_cb_s4: _load_gm_to_ca_bf16; load_gm_to_cbuf_s4: _load_gm_to_ca_bf16
    load_cbuf_to_ca_transpose: _copy_gm_to_ubuf_align_types[_load_cbuf_to_ca_transpose]
    load_cbuf_to_cb_transpose: _load_cbuf_to_cb_transpose_mixed
    load_cbuf_to_cb_transpose_s4: _load_cbuf_to_cb_transpose
    load_cbuf_to_cb_sp: _load_cbuf_to_cb_sp
    create_cbuf_matrix: _create_cbuf_matrix_mixed; create_ca_matrix: _create_cbuf_matrix_mixed; create_cb_matrix: _create_cbuf_matrix_mixed
    create_cbuf_matrix_h: _create_cbuf_matrix_bf16; create_cbuf_matrix_bf16: _create_cbuf_matrix_bf16; create_cbuf_matrix_ui: _create_cbuf_matrix_bf16; create_ca_matrix_h: _create_cbuf_matrix_bf16
    create_ca_matrix_bf16: _create_cbuf_matrix_bf16; create_ca_matrix_ui: _create_cbuf_matrix_bf16; create_cb_matrix_h: _create_cbuf_matrix_bf16; create_cb_matrix_bf16: _create_cbuf_matrix_bf16
    create_cb_matrix_ui: _create_cbuf_matrix_bf16
    set_l1_2d: _vreducev2_types[_set_l1_2d]; set_l0a_2d: _vreducev2_types[_set_l1_2d]; set_l0b_2d: _vreducev2_types[_set_l1_2d]
    set_l0_set_value_h: _set_ctrl; set_l0_set_value_bf16: _set_ctrl; set_l0_set_value_ui: _set_ctrl; set_fmatrix: _set_ctrl
    set_fmatrix_b: _set_ctrl; set_l3d_rpt: _set_ctrl; set_l1_3d_size: _set_ctrl; set_nd_para: _set_ctrl
    set_quant_pre: _set_ctrl; set_lrelu_alpha: _set_ctrl; set_fpc: _set_ctrl; set_mte2_src_para: _set_ctrl
    set_l3d_rpt_b: _set_ctrl; set_padding_b: _set_ctrl; set_loop3_para: _set_ctrl; set_channel_para: _set_ctrl
    set_relu_alpha: _set_ctrl
    copy_cbuf_to_bt: _copy_cbuf_to_bt_mixed
    copy_cbuf_to_fbuf: _copy_cbuf_to_fbuf
    img2colv2_cbuf_to_ca: _img2colv2_cbuf_to_ca_mixed
    img2colv2_cbuf_to_ca_s4: _img2colv2_cbuf_to_ca_s4
    img2colv2_cbuf_to_cb: _img2colv2_cbuf_to_cb_mixed
    mad: _mad_mixed
    mad_s4: _mad_s4
    mad_sp: _mad_sp
    copy_matrix_cc_to_gm: _copy_matrix_cc_to_gm_mixed
    copy_matrix_cc_to_cbuf: _copy_matrix_cc_to_cbuf_mixed
    copy_matrix_cc_to_gm_b4: _copy_matrix_cc_to_gm_b4_types[_copy_matrix_cc_to_gm_s16_s32]; copy_matrix_cc_to_cbuf_b4: _copy_matrix_cc_to_gm_b4_types[_copy_matrix_cc_to_gm_s16_s32]
    load_cbuf_to_ca_mx: _load_cbuf_to_ca_mx; load_cbuf_to_cb_mx: _load_cbuf_to_ca_mx
    load_gm_to_cbuf_2dv2: _load_gm_to_cbuf_2dv2_types[_load_gm_to_cbuf_2dv2]
    load_gm_to_cbuf_2dv2_s4: _load_gm_to_cbuf_2dv2
    mad_mx: _mad_mx_types[_mad_f32_e4m3]
    copy_matrix_cc_to_gm_s4: _copy_matrix_cc_to_gm_b4_types[_copy_matrix_cc_to_cbuf_bf16_s32]; copy_matrix_cc_to_cbuf_s4: _copy_matrix_cc_to_gm_b4_types[_copy_matrix_cc_to_cbuf_bf16_s32]
    copy_matrix_cc_to_ub: _copy_matrix_cc_to_ub_mixed
    copy_matrix_cc_to_ub_s4: _copy_matrix_cc_to_gm_b4_types[_copy_matrix_cc_to_ub_bf16_s32]
    copy_matrix_cc_to_ubuf: _copy_matrix_cc_to_ubuf_types[_copy_matrix_cc_to_ubuf]; copy_vector_cc_to_ubuf: _copy_matrix_cc_to_ubuf_types[_copy_matrix_cc_to_ubuf]
    copy_matrix_ubuf_to_cc: _vmla_types[_copy_matrix_cc_to_ubuf]; copy_vector_ubuf_to_cc: _vmla_types[_copy_matrix_cc_to_ubuf]
    broadcast_ub_to_cc: _vrelu_types[_copy_cbuf_to_fbuf]
    img2col_cbuf_to_ca: _img2col_cbuf_to_ca_types[_img2col_cbuf_to_ca]; img2col_cbuf_to_ub: _img2col_cbuf_to_ca_types[_img2col_cbuf_to_ca]
    img2col_cbuf_to_cb: _vbi_types[_img2col_cbuf_to_ca]
    img2colv2_cbuf_to_ub: _img2col_cbuf_to_ca_types[_img2colv2_cbuf_to_ub]
    # register
    mem_bar: _mem_bar
    pset_b8: _pset_b8; pge_b8: _pset_b8; pset_b16: _pset_b8; pge_b16: _pset_b8
    pset_b32: _pset_b8; pge_b32: _pset_b8
    plt_b8: _plt_b8; plt_b16: _plt_b8; plt_b32: _plt_b8
    pintlv_b8: _pintlv_b8; pdintlv_b8: _pintlv_b8; pintlv_b16: _pintlv_b8; pdintlv_b16: _pintlv_b8
    pintlv_b32: _pintlv_b8; pdintlv_b32: _pintlv_b8
    movp_b16: _movp_b16; movp_b32: _movp_b16
    pand: _vcmp_eq_bf16; por: _vcmp_eq_bf16; pxor: _vcmp_eq_bf16; psel: _vcmp_eq_bf16
    pnot: _pnot
    pmov: _pmov
    ppack: _ppack; punpack: _ppack
    movvp: _vreducev2_types[_movvp]
    plds: _plds
    pld: _pld
    psts: _psts
    pst: _pst
    pstu: _pstu_types[_pstu]
    vag_b8: _vag_b8; vag_b16: _vag_b8; vag_b32: _vag_b8
    vlds: _copy_gm_to_cbuf_multi_nd2nz_types[_vlds]
    vld: _copy_gm_to_cbuf_multi_nd2nz_types[_vld]
    vsldb: _copy_gm_to_cbuf_multi_nd2nz_types[_vsldb]
    vsts: _copy_gm_to_cbuf_multi_nd2nz_types[_vsts]
    vst: _copy_gm_to_cbuf_multi_nd2nz_types[_vst]
    vsstb: _copy_gm_to_cbuf_multi_nd2nz_types[_vsstb]
    vldas: _copy_gm_to_cbuf_multi_nd2nz_types[_vldas]; vstar: _copy_gm_to_cbuf_multi_nd2nz_types[_vldas]
    vlda: _copy_gm_to_cbuf_multi_nd2nz_types[_vlda]; vsta: _copy_gm_to_cbuf_multi_nd2nz_types[_vlda]
    vldus: _copy_gm_to_cbuf_multi_nd2nz_types[_vldus]
    vldu: _copy_gm_to_cbuf_multi_nd2nz_types[_vldu]
    vstus: _copy_gm_to_cbuf_multi_nd2nz_types[_vstus]
    vstu: _copy_gm_to_cbuf_multi_nd2nz_types[_vstu]
    vstas: _copy_gm_to_cbuf_multi_nd2nz_types[_vstas]
    vgather2: _load_gm_to_cbuf_2dv2_types[_vgather2]; vgather2_bc: _load_gm_to_cbuf_2dv2_types[_vgather2]
    vscatter: _vscatter_mixed
    vsqz: _load_gm_to_cbuf_2dv2_types[_vsqz]
    vusqz: _vusqz_types[_vusqz]
    vstur: _copy_gm_to_cbuf_multi_nd2nz_types[_vstur]
    sprclr: _sprclr
    sprsts: _sprsts
    get_ar: _get_st_atomic_cfg
    vneg: _vneg_types[_vabs_s32]
    vmod: _vmod_types[_vadd_bf16]
    vxor: _vxor_types[_vadd_bf16]
    vprelu: _vmaddrelu_types[_vadd_bf16]; vabsdif: _vmaddrelu_types[_vadd_bf16]
    vmull: _vmull_types[_vmull]
    vaddc: _vmull_types[_vaddc]; vsubc: _vmull_types[_vaddc]
    vaddcs: _vmull_types[_vaddcs]; vsubcs: _vmull_types[_vaddcs]
    vshls: _vusqz_types[_vadds_bf16]; vshrs: _vusqz_types[_vadds_bf16]
    vmula: _vreducev2_types[_vadd_bf16]
    vexpdif: _vexpdif_types[_vexpdif]
    vmulscvt: _vmulscvt_types[_vmulscvt]
    vcmps_eq: _copy_gm_to_ubuf_align_types[_vcmps_eq]; vcmps_ne: _copy_gm_to_ubuf_align_types[_vcmps_eq]; vcmps_lt: _copy_gm_to_ubuf_align_types[_vcmps_eq]; vcmps_le: _copy_gm_to_ubuf_align_types[_vcmps_eq]
    vcmps_gt: _copy_gm_to_ubuf_align_types[_vcmps_eq]; vcmps_ge: _copy_gm_to_ubuf_align_types[_vcmps_eq]
    vcvt: _vcvt_types[_vcvt]
    vcvt_s42s16: _vcvt_s42s16_mixed
    vcvt_s42f16: _vcvt_s42f16_mixed
    vcvt_s42bf16: _vcvt_s42bf16_mixed
    vcvt_s162s4: _vcvt_s162s4_mixed
    vcvt_f162s4: _vcvt_f162s4_mixed
    vtrc: _vtrc_types[_vtrc]
    dhistv2: _dhistv2_mixed; chistv2: _dhistv2_mixed
    vbr: _vxor_types[_vbr]
    vdup: _vxor_types[_vdup]
    vci: _v4dtrans_types[_vci]
    vmov: _vxor_types[_vmov]
    vselr: _vxor_types[_vselr]
    vintlv: _vxor_types[_pintlv_b8]; vdintlv: _vxor_types[_pintlv_b8]
    vpack: _vpack_types[_vpack]
    vunpack: _vunpack_types[_ppack]
    # simt
    get_tid_x: _get_st_atomic_cfg; get_tid_y: _get_st_atomic_cfg; get_tid_z: _get_st_atomic_cfg; get_block_dim_x: _get_st_atomic_cfg
    get_block_dim_y: _get_st_atomic_cfg; get_block_dim_z: _get_st_atomic_cfg; get_laneid: _get_st_atomic_cfg; get_activemask: _get_st_atomic_cfg
    syncthreads: _ret; threadfence: _ret; threadfence_block: _ret
    vote_ballot: _mov; vote_any: _mov; vote_all: _mov; fexp: _mov
    flog: _mov; fsin: _mov; fcos: _mov; ftanh: _mov
    ffloor: _mov; fceil: _mov; frint: _mov; popc: _mov
    shuffle_idx: _shuffle_idx; shuffle_up: _shuffle_idx; shuffle_down: _shuffle_idx; shuffle_bfly: _shuffle_idx
    redux_add: _redux_add_types[_mov]; redux_max: _redux_add_types[_mov]; redux_min: _redux_add_types[_mov]
    atomic_add_gm: _fetch_add_types[_fetch_add]; atomic_sub_gm: _fetch_add_types[_fetch_add]; atomic_exch_gm: _fetch_add_types[_fetch_add]; atomic_max_gm: _fetch_add_types[_fetch_add]
    atomic_min_gm: _fetch_add_types[_fetch_add]
    atomic_add_ub: _redux_add_types[_fetch_add]; atomic_sub_ub: _redux_add_types[_fetch_add]; atomic_exch_ub: _redux_add_types[_fetch_add]; atomic_max_ub: _redux_add_types[_fetch_add]
    atomic_min_ub: _redux_add_types[_fetch_add]
    atomic_and_gm: _atomic_and_gm_types[_fetch_add]; atomic_or_gm: _atomic_and_gm_types[_fetch_add]; atomic_xor_gm: _atomic_and_gm_types[_fetch_add]
    atomic_and_ub: _vmull_types[_fetch_add]; atomic_or_ub: _vmull_types[_fetch_add]; atomic_xor_ub: _vmull_types[_fetch_add]
    atomic_inc_gm: _fetch_exch_types[_fetch_add]; atomic_dec_gm: _fetch_exch_types[_fetch_add]
    atomic_inc_ub: _atomic_inc_ub_types[_fetch_add]; atomic_dec_ub: _atomic_inc_ub_types[_fetch_add]
    atomic_cas_gm: _fetch_add_types[_fetch_cas]
    atomic_cas_ub: _redux_add_types[_fetch_cas]
    fpow: _add
    ffma: _sel
    def vf(self) -> AbstractContextManager[None]: ...
    def simt(self, x: V, y: V = 1, z: V = 1) -> AbstractContextManager[None]: ...
    v: tuple[LaneReg, ...]; p: tuple[LaneReg, ...]; a: tuple[LaneReg, ...]; ul: tuple[LaneReg, ...]
    us: tuple[LaneReg, ...]
    # constants and packed words
    PIPE_S: Expr; PIPE_V: Expr; PIPE_M: Expr; PIPE_MTE1: Expr
    PIPE_MTE2: Expr; PIPE_MTE3: Expr; PIPE_ALL: Expr; PIPE_FIX: Expr
    EVENT_ID0: Expr; EVENT_ID1: Expr; EVENT_ID2: Expr; EVENT_ID3: Expr
    EVENT_ID4: Expr; EVENT_ID5: Expr; EVENT_ID6: Expr; EVENT_ID7: Expr
    VA0: Expr; VA1: Expr; VA2: Expr; VA3: Expr
    VA4: Expr; VA5: Expr; VA6: Expr; VA7: Expr
    L128: Expr; H128: Expr; VALUE_INDEX: Expr; INDEX_VALUE: Expr
    ONLY_VALUE: Expr; ONLY_INDEX: Expr; SINGLE_CACHE_LINE: Expr; ENTIRE_DATA_CACHE: Expr
    CACHELINE_ALL: Expr; CACHELINE_UB: Expr; CACHELINE_OUT: Expr; CACHELINE_ATOMIC: Expr
    DSB_ALL: Expr; DSB_DDR: Expr; DSB_UB: Expr; DSB_SEQ: Expr
    ATOMIC_NONE: Expr; ATOMIC_F32: Expr; ATOMIC_F16: Expr; ATOMIC_S16: Expr
    ATOMIC_S32: Expr; ATOMIC_S8: Expr; ATOMIC_BF16: Expr; ATOMIC_SUM: Expr
    BM_DISABLE: Expr; BM_ENABLE: Expr; PAD_NONE: Expr; PAD_MODE1: Expr
    PAD_MODE2: Expr; PAD_MODE3: Expr; PAD_MODE4: Expr; PAD_MODE5: Expr
    PAD_MODE6: Expr; PAD_MODE7: Expr; PAD_MODE8: Expr; L1: Expr
    L0A: Expr; L0B: Expr; L0C: Expr; UB: Expr
    BT: Expr; inc: Expr; dec: Expr; false: Expr
    true: Expr; NoQuant: Expr; F322F16: Expr; F322BF16: Expr
    REQ8: Expr; DEQF16: Expr; SHIFTS322S16: Expr; REQ4: Expr
    QF322B8_PRE: Expr; QF322S4_PRE: Expr; VREQ8: Expr; VDEQF16: Expr
    VSHIFTS322S16: Expr; VREQ4: Expr; VQF322B8_PRE: Expr; VQF322S4_PRE: Expr
    L2_BYPASS: Expr; VECTOR_CORES: Expr; CUBE_CORES: Expr; QF322HIF8_PRE: Expr
    QF322FP8_PRE: Expr; QF322F32_PRE: Expr; QF322F16_PRE: Expr; QF322BF16_PRE: Expr
    QS322BF16_PRE: Expr; VQF322HIF8_PRE: Expr; VQF322FP8_PRE: Expr; VQF322F32_PRE: Expr
    VQF322F16_PRE: Expr; VQF322BF16_PRE: Expr; VQS322BF16_PRE: Expr; VQF322HIF8_PRE_HYBRID: Expr
    QF322HIF8_PRE_HYBRID: Expr; NoConv: Expr; VV_ALL: Expr; VST_VLD: Expr
    VLD_VST: Expr; VST_VST: Expr; VS_ALL: Expr; VST_LD: Expr
    VLD_ST: Expr; VST_ST: Expr; SV_ALL: Expr; ST_VLD: Expr
    LD_VST: Expr; ST_VST: Expr; PAT_ALL: Expr; PAT_VL1: Expr
    PAT_VL2: Expr; PAT_VL3: Expr; PAT_VL4: Expr; PAT_VL8: Expr
    PAT_VL16: Expr; PAT_VL32: Expr; PAT_VL64: Expr; PAT_VL128: Expr
    PAT_M3: Expr; PAT_M4: Expr; PAT_H: Expr; PAT_Q: Expr
    PAT_ALLF: Expr; NO_POST_UPDATE: Expr; POST_UPDATE: Expr; LOWER: Expr
    HIGHER: Expr; NORM: Expr; BRC_B8: Expr; BRC_B16: Expr
    BRC_B32: Expr; US_B8: Expr; US_B16: Expr; DS_B8: Expr
    DS_B16: Expr; BDINTLV: Expr; DINTLV_B8: Expr; DINTLV_B16: Expr
    UNPK_B8: Expr; UNPK_B16: Expr; BLK: Expr; E2B_B16: Expr
    E2B_B32: Expr; UNPK_B32: Expr; DINTLV_B32: Expr; UNPK4_B8: Expr
    SPLT4CHN_B8: Expr; SPLT2CHN_B8: Expr; SPLT2CHN_B16: Expr; US: Expr
    DS: Expr; PK: Expr; NORM_B8: Expr; NORM_B16: Expr
    NORM_B32: Expr; ONEPT_B8: Expr; ONEPT_B16: Expr; ONEPT_B32: Expr
    PK_B16: Expr; PK_B32: Expr; INTLV_B8: Expr; INTLV_B16: Expr
    PK_B64: Expr; INTLV_B32: Expr; PK4_B32: Expr; MRG4CHN_B8: Expr
    MRG2CHN_B8: Expr; MRG2CHN_B16: Expr; MODE_NO_STORED: Expr; MODE_STORED: Expr
    SPR_AR: Expr; MODE_UNKNOWN: Expr; MODE_MERGING: Expr; MODE_ZEROING: Expr
    MODE_MERGING_SRC0: Expr; PART_EVEN: Expr; PART_ODD: Expr; ROUND_R: Expr
    ROUND_A: Expr; ROUND_F: Expr; ROUND_C: Expr; ROUND_Z: Expr
    ROUND_O: Expr; ROUND_H: Expr; RS_DISABLE: Expr; RS_ENABLE: Expr
    PART_P0: Expr; PART_P1: Expr; PART_P2: Expr; PART_P3: Expr
    Bin_N0: Expr; Bin_N1: Expr; POS_LOWEST: Expr; POS_HIGHEST: Expr
    INC_ORDER: Expr; DEC_ORDER: Expr; CRMODE_NONE: Expr; CRMODE_F32toF16_NONE: Expr
    CRMODE_F32toF16_RELU: Expr; CRMODE_S32toF16_NONE: Expr; CRMODE_F16toF32_NONE: Expr; CRMODE_NONE_RELU: Expr
    CRMODE_F16_MUL: Expr; CRMODE_S32toF16_DEQSCALE_SPR: Expr; CRMODE_DEQSCALE_VDEQ8: Expr; CRMODE_DEQSCALE_DEQ8: Expr
    CRMODE_DEQSCALE_VDEQ16: Expr; CRMODE_DEQSCALE_DEQ16: Expr; CRMODE_DEQSCALE_VDEQS16: Expr; CRMODE_DEQSCALE_DEQS16: Expr
    CSIZE0: Expr; CSIZE1: Expr
    def fmatrix(self, w: V = 0, h: V = 0, left: V = 0, right: V = 0, top: V = 0, bottom: V = 0) -> Expr: ...
    def merge_lengths(self, len0: V = 0, len1: V = 0, len2: V = 0, len3: V = 0) -> Expr: ...
    def merge_config(self, repeat: V = 0, valid: V = 0, exhausted: V = 0) -> Expr: ...
    def nd_para(self, nd_num: V = 0, src_nd_stride: V = 0, dst_nd_stride: V = 0) -> Expr: ...
    def fill_config(self, repeat: V = 0, block_num: V = 0, dst_gap: V = 0) -> Expr: ...
    def l3d_rpt(self, rpt_stride: V = 0, rpt_times: V = 0, rpt_mode: V = 0) -> Expr: ...
    def loop3_para(self, matrices: V = 0, src_stride: V = 0, dst_stride: V = 0) -> Expr: ...
    def cross_core_config(self, mode: V = 0, id: V = 0) -> Expr: ...
    def loop_sizes(self, inner: V = 0, outer: V = 0) -> Expr: ...
    def loop_strides(self, gm: V = 0, on_chip: V = 0) -> Expr: ...
    def nddma_strides(self, src: V = 0, dst: V = 0) -> Expr: ...
    def nddma_pads(self, left1: V = 0, right1: V = 0, left2: V = 0, right2: V = 0, left3: V = 0, right3: V = 0, left4: V = 0, right4: V = 0) -> Expr: ...
    def nz_para(self, matrices: V = 0, n_stride: V = 0, c0_stride: V = 0, matrix_stride: V = 0) -> Expr: ...
