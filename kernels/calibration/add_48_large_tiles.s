; z = x + y over 8192 x 8192 f16 on 48 cores in 32 KiB tiles, one buffer each. Load, add and store run in
; turn: the published pipe times add up to the core time, although the sample's present source lets loads
; overlap the store.
.kernel add_48_large_tiles
.blocks 48
.input x, f16, 67108864
.input y, f16, 67108864
.output z, f16, 67108864
.buffer xs, ub, 32768, at=0x0
.buffer ys, ub, 32768, at=0x8000
.buffer zs, ub, 32768, at=0x10000
.equ TILE, 32768

.aiv
        get_block_idx x1
        min x2, x1, 32                  ; the first 32 blocks take 171 rows, the others 170
        mul x3, x1, 170
        add x3, x3, x2
        mul x3, x3, 16384               ; byte offset of the next tile
        add x4, x3, 170 * 16384         ; byte offset where this block ends
        bge x1, 32, split
        add x4, x4, 16384
split:
        set_flag MTE3, MTE2, 0
again:
        sub x5, x4, x3
        min x5, x5, TILE
        shr x6, x5, 5
        shr x7, x5, 1
        wait_flag MTE3, MTE2, 0
        copy_gm_to_ubuf xs, x + x3, 0, 1, x6, 0, 0
        copy_gm_to_ubuf ys, y + x3, 0, 1, x6, 0, 0
        set_flag MTE2, V, 0
        wait_flag MTE2, V, 0
        set_mask_count
        set_vector_mask 0, x7
        vadd.f16 zs, xs, ys, 1, 1, 1, 1, 8, 8, 8
        set_mask_norm
        set_vector_mask -1, -1
        set_flag V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z + x3, zs, 0, 1, x6, 0, 0
        set_flag MTE3, MTE2, 0
        add x3, x3, TILE
        blt x3, x4, again
        wait_flag MTE3, MTE2, 0
