; z = x + y on 48 cores, double-buffered.
.kernel add
.blocks 48
.default TILE, 32768                    ; bytes
.default TILES, 84
.equ    SHARE, TILES * TILE             ; bytes a block
.input  x, f16, 48 * SHARE / 2
.input  y, f16, 48 * SHARE / 2
.output z, f16, 48 * SHARE / 2
.buffer xs, ub, 2 * TILE
.buffer ys, ub, 2 * TILE
.buffer zs, ub, 2 * TILE

        get_block_idx x1
        mul     x1, x1, SHARE           ; offset of the next tile
        add     x2, x1, SHARE
        set_flag V, MTE2, 0
        set_flag V, MTE2, 1
        set_flag MTE3, V, 0
        set_flag MTE3, V, 1
next:   mul     x4, x3, TILE            ; x3 is the half in use
        wait_flag V, MTE2, x3
        copy_gm_to_ubuf xs + x4, x + x1, 0, 1, TILE / 32, 0, 0
        copy_gm_to_ubuf ys + x4, y + x1, 0, 1, TILE / 32, 0, 0
        set_flag  MTE2, V, x3
        wait_flag MTE2, V, x3
        wait_flag MTE3, V, x3
        vadd.f16  zs + x4, xs + x4, ys + x4, TILE / 256, 1, 1, 1, 8, 8, 8
        set_flag  V, MTE2, x3
        set_flag  V, MTE3, x3
        wait_flag V, MTE3, x3
        copy_ubuf_to_gm z + x1, zs + x4, 0, 1, TILE / 32, 0, 0
        set_flag  MTE3, V, x3
        xor     x3, x3, 1
        add     x1, x1, TILE
        blt     x1, x2, next
        wait_flag V, MTE2, 0
        wait_flag V, MTE2, 1
        wait_flag MTE3, V, 0
        wait_flag MTE3, V, 1
