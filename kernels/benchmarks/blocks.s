; Far more blocks than cores, each of which stores one row.
.default BLOCKS, 4800
.blocks BLOCKS
.output z, f16, BLOCKS, 128
.buffer zs, ub, 256

        get_block_idx x1
        vector_dup.f16 zs, 1
        set_flag  V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z + x1 * 256, zs, len_burst=8
