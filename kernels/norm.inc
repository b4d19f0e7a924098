; What LayerNorm and RMSNorm share. V has no bf16 arithmetic, so a tile of rows is widened to f32 in `work`, normalised
; there, and rounded once on its way out. That already overlaps loads and stores with the arithmetic, so a second slot
; would gain nothing.

.include "rows.inc"

.param  rows, u32, 960
.param  cols, u32, 1024
.param  eps, f32, 1e-5
.input  x, bf16, rows, cols
.input  gamma, bf16, cols
.output y, bf16, rows, cols
.blocks VECTOR_CORES

.default TILE, 8192                     ; elements
.assert TILE % 16 == 0 && TILE <= 8192, "TILE must be a multiple of 16, and at most 8192"
.require cols > 0, "a row needs at least one element"
.require cols <= TILE, "a row must fit in a tile: cols may be at most TILE, which is 8192 by default"

.buffer xs, ub, TILE * 2, at=BANKS0
.buffer gammas, ub, TILE * 4, at=xs + sizeof(xs)
.buffer work, ub, TILE * 4, at=BANKS1 + HALF_ROW
.buffer ys, ub, TILE * 2, at=work + sizeof(work)
.buffer spare, ub, TILE * 4, at=BANKS2
.buffer means, ub, MAX_HEIGHT * 32
.buffer divisor, ub, 32

.reg    row, end, full_height

.macro  start_rows idle
        take_share row, end, rows, idle
        enter_counter_mode
        queue   loads, MTE2, V, slots=1
        queue   stores, V, MTE3, slots=1
        mov     width, cols
        mov     pitch, align(cols, 16) * 4      ; a copy starts each row of bf16 on a new block
        min     full_height, TILE * 4 / pitch, MAX_HEIGHT
        set_vector_mask 0, 8
        vector_dup.f32 divisor, f32(cols)
.endm

; Widen a tensor of one weight for each column, by way of a place that is not in use yet.
.macro  load_weights weights, tensor, staging
        copy_gm_to_ubuf_align_b16 staging, tensor, len_burst=cols * 2
        handoff MTE2, V
        set_vector_mask 0, cols
        vconv_bf162f32 weights, staging
.endm

; work = the next rows of x
.macro  load_rows
        min     height, end - row, full_height
        allocate loads
        copy_gm_to_ubuf_align_b16 xs, x + row * cols * 2, n_burst=height, len_burst=cols * 2
        enqueue loads
        dequeue loads
        set_vector_mask 0, height * pitch / 4
        pipe_barrier V                  ; the last tile may still be on its way out of work
        vconv_bf162f32 work, xs
        free    loads
.endm

; means = the mean of each row. A division, unlike a product with 1 / cols, is exact for a constant row.
.macro  row_means src
        row_sums means, src
        set_vector_mask 0, height * 8
        vdiv.f32 means, means, divisor, src1_block_stride=0, src1_repeat_stride=0
        pipe_barrier V
.endm

; work /= sqrt(mean(work^2) + eps)
.macro  divide_by_rms
        set_vector_mask 0, height * pitch / 4
        pipe_barrier V
        vmul.f32 spare, work, work
        row_means spare
        vadds.f32 means, means, eps
        pipe_barrier V
        vsqrt.f32 means, means          ; vrsqrt would give only 8 bits
        pipe_barrier V
        with_numbers vdiv, work, work, means
.endm

; Store work in y, and go to `next` while there are rows left.
.macro  store_rows next
        allocate stores
        set_vector_mask 0, height * pitch / 4
        vconv_f322bf16r ys, work
        enqueue stores
        dequeue stores
        copy_ubuf_to_gm_align_b16 y + row * cols * 2, ys, n_burst=height, len_burst=cols * 2
        free    stores
        add     row, row, height
        blt     row, end, next
.endm

.macro  finish_rows
        close   loads
        close   stores
        leave_counter_mode
.endm
