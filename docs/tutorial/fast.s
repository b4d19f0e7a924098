; y = max(2 * x, 0) in f16, on every core, double-buffered.
.default TILE, 2048                     ; bytes
.param  n, u32, 48 * 65536
.input  x, f16, n
.output y, f16, n
.require n * 2 % TILE == 0, "n must fill whole tiles"
.blocks VECTOR_CORES
.buffer xs, ub, TILE, slots=2
.buffer ys, ub, TILE, slots=2
.reg    at, step, slot

        get_block_idx at                ; the blocks take the tiles in turn
        get_block_num step
        mul     at, at, TILE
        mul     step, step, TILE
        bge     at, n * 2, done
.rept 2, i                              ; both slots of both buffers start free
        set_flag V, MTE2, i
        set_flag MTE3, V, i
.endr
next:   wait_flag V, MTE2, slot
        copy_gm_to_ubuf xs[slot], x + at, len_burst=TILE / 32
        set_flag  MTE2, V, slot
        wait_flag MTE2, V, slot
        wait_flag MTE3, V, slot
        vmuls.f16 ys[slot], xs[slot], 2, repeat=TILE / 256
        set_flag  V, MTE2, slot
        pipe_barrier V
        vrelu.f16 ys[slot], ys[slot], repeat=TILE / 256
        set_flag  V, MTE3, slot
        wait_flag V, MTE3, slot
        copy_ubuf_to_gm y + at, ys[slot], len_burst=TILE / 32
        set_flag  MTE3, V, slot
        xor     slot, slot, 1
        add     at, at, step
        blt     at, n * 2, next
.rept 2, i                              ; no flag may outlive the kernel
        wait_flag V, MTE2, i
        wait_flag MTE3, V, i
.endr
done:
