; 20 cube cores each sweep their own 16 MiB twenty times in 256 KiB copies to L1; together that is more than
; L2 holds. The destination is rewritten without a barrier, as in the measurement.
.kernel gm_to_l1_all_cores
.blocks 20
.input x, f16, 167772160
.equ ROUNDS, 1280

.aic
        get_block_idx x2
        shl x2, x2, 24
again:
        and x3, x1, 63
        shl x3, x3, 18
        add x3, x3, x2
        copy_gm_to_cbuf 0, x + x3, 0, 1, 8192, 0, 0, 0
        add x1, x1, 1
        blt x1, ROUNDS, again
