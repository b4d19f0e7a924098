; z = x + y, with each step of the vendor's tuning sample as a switch.
.kernel add
.default TILE, 8192
.default SLOTS, 1
.default BYPASS, 0
.default SKEW, 0                ; bytes that keep ys out of the bank groups of xs
.param  n, u32
.input  x, f16, n
.input  y, f16, n
.output z, f16, n
.buffer xs, ub, TILE, slots=SLOTS, at=0
.buffer ys, ub, TILE, slots=SLOTS, at=0x10000 + SKEW
.buffer zs, ub, TILE, slots=SLOTS, at=0x20000

        get_block_idx x1
        get_block_num x2
        mul     x1, x1, TILE
        mul     x2, x2, TILE
        set_flag MTE3, MTE2, 0
        set_flag MTE3, MTE2, 1
tile:   wait_flag MTE3, MTE2, x3
        copy_gm_to_ubuf xs[x3], x + x1 + BYPASS * L2_BYPASS, len_burst=TILE / 32
        copy_gm_to_ubuf ys[x3], y + x1 + BYPASS * L2_BYPASS, len_burst=TILE / 32
        set_flag  MTE2, V, x3
        wait_flag MTE2, V, x3
        vadd.f16  zs[x3], xs[x3], ys[x3], TILE / 256
        set_flag  V, MTE3, x3
        wait_flag V, MTE3, x3
        copy_ubuf_to_gm z + x1, zs[x3], len_burst=TILE / 32
        set_flag MTE3, MTE2, x3
        xor     x3, x3, SLOTS - 1
        add     x1, x1, x2
        blt     x1, n * 2, tile
        wait_flag MTE3, MTE2, 0
        wait_flag MTE3, MTE2, 1
