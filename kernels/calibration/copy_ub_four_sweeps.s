; 48 vector cores read a 12288 x 12288 f16 matrix into UB in tiles of 64 x 1024, four times over; it is larger
; than L2. The destination is rewritten without a barrier, as in the measurement.
.kernel copy_ub_four_sweeps
.blocks 48
.equ N, 12288
.equ COLS, 1024
.equ ROWS, 256
.input x, f16, 150994944

.aiv
        get_block_idx x1
        mul x1, x1, ROWS
        add x2, x1, ROWS
sweep:
        mov x3, x1
rows:
        mov x4, 0
        mov x6, (x3 * N + x4) * 2
columns:
        copy_gm_to_ubuf_align_b16 0, x + x6, 0, 64, COLS * 2, 0, 0, (N - COLS) * 2, 0
        add x6, x6, COLS * 2
        add x4, x4, COLS
        blt x4, N, columns
        add x3, x3, 64
        blt x3, x2, rows
        add x10, x10, 1
        blt x10, 4, sweep
