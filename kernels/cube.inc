; What the cube kernels share: the way of a matrix from global memory through L1 and L0, and back.
;
; The cube works on fractals of 16 lines of 32 bytes. L1 holds a matrix as columns of fractals (zN), L0A wants it as
; rows of them (zZ), and L0B wants a line to run along k (nZ). Sizes below count elements and may be ragged: the rest
; of a fractal is junk that never reaches a stored result.

.include "queue.inc"

.equ    FRACTAL, 512                    ; bytes
.equ    MAX_PITCH, 65535                ; elements from row to row that a load can step

; Modes outlive a kernel, so set those that matter.
.macro  reset_cube
        set_atomic_none
        set_nd_para nd_para(1)          ; a row-major store moves this many matrices
.endm

; Load rows x cols of a row-major matrix whose rows are `pitch` elements apart.
.macro  gm_to_l1.T dst, src, rows, cols, pitch
        .if     sizeof(T) == 1
        copy_gm_to_cbuf_multi_nd2nz_b8 dst, src, n_value=rows, d_value=cols, src_d_value=pitch
        .else
        copy_gm_to_cbuf_multi_nd2nz_b16 dst, src, n_value=rows, d_value=cols, src_d_value=pitch
        .endif
.endm

; Load `count` 32-bit words as they are. Unlike a block copy, this reads nothing past the last.
.macro  words_to_l1 dst, src, count
        copy_gm_to_cbuf_multi_nd2nz_b32s dst, src, n_value=1, d_value=count, dst_nz_c0_stride=1
.endm

; Columns `first` to `first + depth` of an A of `rows` rows. To img2col a matrix in L1 is an image one pixel high, so
; with a 1 x 1 window one instruction reorders all the fractals.
.macro  l1_to_l0a.T dst, src, rows, depth, first=0, transposed=0
        set_fmatrix fmatrix(align(rows, 16), 1)
        img2colv2_cbuf_to_ca.T dst, src, step_m=align(rows, 16), pos_k=first, step_k=align(depth, 32 / sizeof(T)), \
                size_channel=first + align(depth, 32 / sizeof(T)), transpose=transposed
.endm

; Rows `first` to `first + depth` of a 16-bit B that was loaded as rows x cols, which is k x n.
.macro  l1_to_l0b.T dst, src, rows, cols, depth, first=0
        set_fmatrix fmatrix(align(rows, 16), 1)
        img2colv2_cbuf_to_cb.T dst, src, pos_m=first, step_m=align(depth, 16), step_k=align(cols, 16), \
                size_channel=align(cols, 16)
.endm

; The same for a B of `cols` columns that was loaded as n x k. That is already the order of L0B.
.macro  l1_to_l0b_as_is.T dst, src, cols, depth, first=0
        load_cbuf_to_cb.T dst, src + first * sizeof(T) * align(cols, 16), \
                repeat=ceildiv(cols, 16) * ceildiv(depth * sizeof(T), 32)
.endm

; One step along k: acc = (first ? the bias table : acc) + left * right.
;
; Unit flags stand in for a queue between M and FIX. With 2, M waits until FIX has emptied L0C; 3, on the last step,
; also hands it over, fractal by fractal, so that the store starts before the product ends.
.macro  accumulate.ACC.T acc, left, right, rows, depth, cols, first, last
        ; Whole fractals of rows, since m = 1 would mean that A is a plain vector.
        mad.ACC.T acc, left, right, align(rows, 16), depth, cols, unit_flag=2 + last, cmatrix_source=first, \
                cmatrix_init_val=0
        bge     ceildiv(rows, 16) * (cols / 16), 10, large
        pipe_barrier M                  ; a small product may still be under way when the next one starts
large:
.endm

; Store rows x cols of L0C into a row-major matrix. `unit` is 3 after `accumulate`, to hand L0C back.
.macro  l0c_to_gm.T.ACC dst, acc, rows, cols, pitch, conversion, unit=0
        copy_matrix_cc_to_gm.T.ACC dst, acc, n_size=cols, m_size=rows, dst_stride=pitch, unit_flag=unit, \
                quant_pre=conversion, nz2nd_en=1
.endm
