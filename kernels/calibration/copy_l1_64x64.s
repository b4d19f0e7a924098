; 24 cube cores read a 12288 x 12288 f16 matrix into L1 (ND to NZ) in tiles of 64 x 64. The destination is
; rewritten without a barrier, as in the measurement.
.kernel copy_l1_64x64
.blocks 24
.equ N, 12288
.equ COLS, 64
.equ ROWS, 512
.input x, f16, 150994944

.aic
        get_block_idx x1
        mul x1, x1, ROWS
        add x2, x1, ROWS
        mov x3, x1
rows:
        mov x4, 0
        mov x6, (x3 * N + x4) * 2
columns:
        copy_gm_to_cbuf_multi_nd2nz_b16 0, x + x6, 0, 1, 64, COLS, 0, N, 64, 1, 0
        add x6, x6, COLS * 2
        add x4, x4, COLS
        blt x4, N, columns
        add x3, x3, 64
        blt x3, x2, rows
