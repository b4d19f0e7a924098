; Many instructions on little data. Each block has a tile length of its own, so no two can share their work.
.blocks 4
.default ROUNDS, 5000
.workspace w, f32, 4, 256
.buffer ws, ub, 1024

        get_block_idx x1
        mul     x2, x1, 1024
        add     x1, x1, 1
        vector_dup.f32 ws, 0, 4
next:   set_flag  V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm w + x2, ws, len_burst=x1 * 8
        set_flag  MTE3, V, 0
        wait_flag MTE3, V, 0
        vadds.f32 ws, ws, 1, x1
        add     x3, x3, 1
        blt     x3, ROUNDS, next
