; 8192 x 8192 f16 from ND to NZ on 48 vector cores, in double-buffered tiles of 144 x 128. vcopy writes the
; eight blocks of a repeat PITCH blocks apart, which for 144 is all in one bank group.
.kernel nd2nz
.blocks 48
.input x, f16, 67108864
.output z, f16, 67108864
.equ PITCH, 144
.buffer nd0, ub, 36864, at=0
.buffer nd1, ub, 36864, at=36864
.buffer nz0, ub, 256 * PITCH, at=73728
.buffer nz1, ub, 256 * PITCH, at=73728 + 256 * PITCH

.aiv
        get_block_idx x1
        shr x2, x1, 3                   ; six bands of rows: three of 10 tiles, three of 9
        and x3, x1, 7                   ; eight bands of 1024 columns
        min x4, x2, 3
        mul x5, x2, 9
        add x5, x5, x4
        mul x5, x5, 144                 ; first row of the next tiles
        add x6, x5, 9 * 144             ; row where this block ends
        bge x2, 3, split
        add x6, x6, 144
split:
        set_flag V, MTE2, 0
        set_flag MTE3, V, 0
        set_flag V, MTE2, 1
        set_flag MTE3, V, 1
rows:
        sub x7, 8192, x5
        min x7, x7, 144                 ; rows in these tiles
        mov x8, x5 * 16384 + x3 * 2048
        mov x9, (x5 + x3 * 64 * 8192) * 32
        sub x10, PITCH, x7
        sub x11, 8192, x7
        mov x12, 0
pair:
        wait_flag V, MTE2, 0
        copy_gm_to_ubuf nd0, x + x8, 0, x7, 8, 504, 0
        set_flag MTE2, V, 0
        wait_flag MTE2, V, 0
        wait_flag MTE3, V, 0
        set_vector_mask -1, -1
        vcopy.u16 nz0, nd0, x7, PITCH, 1, 1, 8
        set_flag V, MTE2, 0
        set_flag V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z + x9, nz0, 0, 8, x7, x10, x11
        set_flag MTE3, V, 0
        add x8, x8, 256
        add x9, x9, 8 * 8192 * 32
        wait_flag V, MTE2, 1
        copy_gm_to_ubuf nd1, x + x8, 0, x7, 8, 504, 0
        set_flag MTE2, V, 1
        wait_flag MTE2, V, 1
        wait_flag MTE3, V, 1
        set_vector_mask -1, -1
        vcopy.u16 nz1, nd1, x7, PITCH, 1, 1, 8
        set_flag V, MTE2, 1
        set_flag V, MTE3, 1
        wait_flag V, MTE3, 1
        copy_ubuf_to_gm z + x9, nz1, 0, 8, x7, x10, x11
        set_flag MTE3, V, 1
        add x8, x8, 256
        add x9, x9, 8 * 8192 * 32
        add x12, x12, 1
        blt x12, 4, pair
        add x5, x5, 144
        blt x5, x6, rows
        wait_flag V, MTE2, 0
        wait_flag MTE3, V, 0
        wait_flag V, MTE2, 1
        wait_flag MTE3, V, 1
