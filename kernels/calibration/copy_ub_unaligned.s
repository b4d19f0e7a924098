; 48 vector cores read a 12288 x 12287 f16 matrix into UB in tiles of 64 x 1024. The rows are not aligned. The
; destination is rewritten without a barrier, as in the measurement.
.kernel copy_ub_unaligned
.blocks 48
.equ N, 12287
.equ COLS, 1024
.equ ROWS, 256
.input x, f16, 150982656

.aiv
        get_block_idx x1
        mul x1, x1, ROWS
        add x2, x1, ROWS
        mov x3, x1
rows:
        mov x4, 0
        mov x6, (x3 * N + x4) * 2
columns:
        sub x7, N, x4
        min x7, x7, COLS
        copy_gm_to_ubuf_align_b16 0, x + x6, 0, 64, x7 * 2, 0, 0, (N - x7) * 2, 0
        add x6, x6, COLS * 2
        add x4, x4, COLS
        blt x4, N, columns
        add x3, x3, 64
        blt x3, x2, rows
