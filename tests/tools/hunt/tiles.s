; z = |x|, in tiles. FAULT plants one fault; 0 is none.
.default FAULT, 0
.equ    RAGGED_TAIL, 1
.equ    IDLE_BLOCK, 2
.equ    NO_ROUNDS, 3
.equ    REPEAT_256, 4
.equ    DROPPED_TAIL, 5
.equ    ENDLESS, 6

.param  n, u32, 16384
.input  x, f16, n
.output z, f16, n
.blocks 4
.equ    TILE, FAULT == REPEAT_256 ? 40960 : 1024
.buffer xs, ub, TILE * 2
.reg    block, share, at, end, count

.if     FAULT == NO_ROUNDS
        copy_gm_to_ubuf_align_b16 xs, x, len_burst=2
        beq     n, 0, next              ; as if a loop's barrier had ordered this load
        pipe_barrier ALL
next:   vabs.f16 xs, xs
        pipe_barrier ALL
.endif
        get_block_idx block
        mov     share, align(ceildiv(n, 4), 128)
        mul     at, block, share
        min     end, at + share, n
.if     FAULT == DROPPED_TAIL
        min     end, end, max(n / 128 * 128, min(n, 3000))
.endif
.if     FAULT != IDLE_BLOCK
        bge     at, end, done
.endif
tile:   min     count, end - at, TILE
.if     FAULT == RAGGED_TAIL
        copy_gm_to_ubuf xs, x + at * 2, len_burst=ceildiv(count, 16)
.else
        copy_gm_to_ubuf_align_b16 xs, x + at * 2, len_burst=count * 2
.endif
        pipe_barrier ALL
        vabs.f16 xs, xs, repeat=ceildiv(count, 128)
        pipe_barrier ALL
        copy_ubuf_to_gm_align_b16 z + at * 2, xs, len_burst=count * 2
        pipe_barrier ALL
        add     at, at, TILE
        blt     at, end, tile
.if     FAULT == ENDLESS
spin:   beq     n % 64, 37, spin
.endif
done:
