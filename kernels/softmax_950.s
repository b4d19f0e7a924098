; Softmax of each row in f32, in the registers of the 950, for rows of any length.
;
; y = exp(x - max) / sum(exp(x - max)). Taking off the row's maximum changes nothing but keeps exp from overflowing.
; Rows that fit a tile are read once, several at a time. Longer ones are read twice, in pieces.
; Buffer locks order the pipes, as in add_950.s.

.chip   950pr

.param  rows, u32, 960
.param  cols, u32, 1000
.input  x, f32, rows, cols
.output y, f32, rows, cols
.blocks VECTOR_CORES
.require cols > 0, "a row needs at least one element"

.default TILE, 4096                     ; elements
.equ    LANES, 64                       ; in a register
.assert TILE % LANES == 0, "TILE must be a multiple of 64, since a load fills a whole register"
.equ    LOWEST, -3.4028234e38           ; the least finite f32

.buffer xs, ub, TILE * 4, slots=2
.buffer ys, ub, TILE * 4, slots=2
.buffer peak, ub, 32                    ; for a long row: the maximum and the sum so far
.buffer total, ub, 32
.equ    INPUTS, 0                       ; the first of two locks, one for each slot
.equ    RESULTS, 2

.reg    block, blocks, share, row, end, column, slot
.reg    height, width, pitch            ; the tile has `height` rows of `width` elements, `pitch` elements apart
.reg    line, pass, left

.macro  load
        get_buf MTE2, INPUTS + slot, 0
        copy_gm_to_ubuf_align_v2.f32 xs[slot], x + (row * cols + column) * 4, n_burst=height, len_burst=width * 4, \
                src_stride=cols * 4, dst_stride=pitch * 4
        rls_buf MTE2, INPUTS + slot, 0
.endm

.macro  store
        get_buf MTE3, RESULTS + slot, 0
        copy_ubuf_to_gm_align_v2.f32 y + (row * cols + column) * 4, ys[slot], n_burst=height, len_burst=width * 4, \
                src_stride=pitch * 4, dst_stride=cols * 4
        rls_buf MTE3, RESULTS + slot, 0
.endm

; The macros below work on the row at element `first` of the tile. p0 has every lane on, and every lane of v0 has the
; maximum, and of v1 the sum.

; Open a loop that brings the row into v2, with p1 as its lanes.
.macro  along first
        mov     left, width
        vloop   pass, ceildiv(width, LANES)
        plt_b32 p1, left, POST_UPDATE
        vlds.f32 v2, xs[slot], first + pass * LANES, NORM
.endm

.macro  raise_maximum first
        along   first
        vmax.f32 v0, v0, v2, p1, MODE_MERGING
        endloop
        vcmax.f32 v0, v0, p0
        vdup.f32 v0, v0, p0, POS_LOWEST
.endm

.macro  find_sum first
        vbr.f32 v1, 0
        along   first
        vexpdif.f32 v2, v2, v0, p1, PART_EVEN
        vadd.f32 v1, v1, v2, p0         ; the lanes that were off are zero
        endloop
        vcadd.f32 v1, v1, p0
        vdup.f32 v1, v1, p0, POS_LOWEST
.endm

.macro  normalize first
        along   first
        vexpdif.f32 v2, v2, v0, p1, PART_EVEN
        vdiv.f32 v2, v2, v1, p1
        vsts.f32 v2, ys[slot], first + pass * LANES, NORM_B32, p1
        endloop
.endm

        get_block_idx block
        get_block_num blocks
        mov     share, ceildiv(rows, blocks)
        mul     row, block, share
        min     end, row + share, rows
        bge     row, end, done

        set_atomic_none                 ; an earlier kernel may have left it on
        mov     slot, 0
        mov     column, 0
        min     width, cols, TILE
        mov     pitch, align(width, 8)
        blt     width, cols, long

short:  min     height, end - row, TILE / pitch
        load
        get_buf V, INPUTS + slot, 0
        get_buf V, RESULTS + slot, 0
.vf
        pset_b32 p0, PAT_ALL
        vloop   line, height
        vbr.f32 v0, LOWEST
        raise_maximum line * pitch
        find_sum line * pitch
        normalize line * pitch
        endloop
.endvf
        rls_buf V, INPUTS + slot, 0
        rls_buf V, RESULTS + slot, 0
        store
        xor     slot, slot, 1
        add     row, row, height
        blt     row, end, short
        jmp     done

long:   mov     height, 1
        mov     column, 0
.vf
        pset_b32 p0, PAT_ALL
        vbr.f32 v0, LOWEST
        vbr.f32 v1, 0
        vsts.f32 v0, peak, 0, ONEPT_B32, p0
        vsts.f32 v1, total, 0, ONEPT_B32, p0
.endvf

scan:   min     width, cols - column, TILE
        load
        get_buf V, INPUTS + slot, 0
.vf
        pset_b32 p0, PAT_ALL
        vlds.f32 v3, peak, 0, BRC_B32
        vlds.f32 v4, total, 0, BRC_B32
        vmov.f32 v0, v3
        raise_maximum 0
        find_sum 0
        vexpdif.f32 v3, v3, v0, p0, PART_EVEN
        vmula.f32 v1, v3, v4, p0        ; the earlier sum shrinks as the maximum grows
        vsts.f32 v0, peak, 0, ONEPT_B32, p0
        vsts.f32 v1, total, 0, ONEPT_B32, p0
.endvf
        rls_buf V, INPUTS + slot, 0
        xor     slot, slot, 1
        add     column, column, TILE
        blt     column, cols, scan

        mov     column, 0
piece:  min     width, cols - column, TILE
        load
        get_buf V, INPUTS + slot, 0
        get_buf V, RESULTS + slot, 0
.vf
        vlds.f32 v0, peak, 0, BRC_B32
        vlds.f32 v1, total, 0, BRC_B32
        normalize 0
.endvf
        rls_buf V, INPUTS + slot, 0
        rls_buf V, RESULTS + slot, 0
        store
        xor     slot, slot, 1
        add     column, column, TILE
        blt     column, cols, piece

        add     row, row, 1
        blt     row, end, long
done:
