; z = x + y over 8192 x 8192 f16 on one core in 8 KiB tiles, one buffer each. The next loads wait for the add
; and overlap the store.
.kernel add_one_core
.input x, f16, 67108864
.input y, f16, 67108864
.output z, f16, 67108864
.buffer xs, ub, 32768, at=0x0
.buffer ys, ub, 32768, at=0x8000
.buffer zs, ub, 32768, at=0x10000
.equ TILE, 8192

.aiv
        set_flag V, MTE2, 0
        set_flag MTE3, V, 0
again:
        wait_flag V, MTE2, 0
        copy_gm_to_ubuf xs, x + x3, 0, 1, TILE / 32, 0, 0
        copy_gm_to_ubuf ys, y + x3, 0, 1, TILE / 32, 0, 0
        set_flag MTE2, V, 0
        wait_flag MTE2, V, 0
        wait_flag MTE3, V, 0
        set_mask_count
        set_vector_mask 0, TILE / 2
        vadd.f16 zs, xs, ys, 1, 1, 1, 1, 8, 8, 8
        set_mask_norm
        set_vector_mask -1, -1
        set_flag V, MTE2, 0
        set_flag V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z + x3, zs, 0, 1, TILE / 32, 0, 0
        set_flag MTE3, V, 0
        add x3, x3, TILE
        blt x3, 67108864 * 2, again
        wait_flag V, MTE2, 0
        wait_flag MTE3, V, 0
