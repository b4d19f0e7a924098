; z = x + y in the 950's registers, on 64 cores, double-buffered.
.kernel register_add
.chip   950pr
.blocks 64
.equ    TILE, 32768                     ; bytes
.equ    SHARE, 8 * TILE                 ; bytes a block
.input  x, f32, 64 * SHARE / 4
.input  y, f32, 64 * SHARE / 4
.output z, f32, 64 * SHARE / 4
.buffer xs, ub, TILE, slots=2
.buffer ys, ub, TILE, slots=2

        get_block_idx x1
        mul     x1, x1, SHARE           ; offset of the next tile
        add     x2, x1, SHARE
next:   get_buf MTE2, x3, 0             ; x3 is the slot in use
        copy_gm_to_ubuf_align_v2.f32 xs[x3], x + x1, len_burst=TILE
        copy_gm_to_ubuf_align_v2.f32 ys[x3], y + x1, len_burst=TILE
        rls_buf MTE2, x3, 0
        get_buf V, x3, 0
.vf
        mov     x4, TILE / 4
        vloop   x5, TILE / 256
        plt_b32   p0, x4, POST_UPDATE
        vlds.f32  v0, xs[x3], x5 * 64, NORM
        vlds.f32  v1, ys[x3], x5 * 64, NORM
        vadd.f32  v2, v0, v1, p0
        vsts.f32  v2, xs[x3], x5 * 64, NORM_B32, p0
        endloop
.endvf
        rls_buf V, x3, 0
        get_buf MTE3, x3, 0
        copy_ubuf_to_gm_align_v2.f32 z + x1, xs[x3], len_burst=TILE
        rls_buf MTE3, x3, 0
        xor     x3, x3, 1
        add     x1, x1, TILE
        blt     x1, x2, next
