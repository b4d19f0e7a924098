; One cube core streams 320 MiB from HBM to L1 in 256 KiB copies. The destination is rewritten without a
; barrier, as in the measurement.
.kernel gm_to_l1_one_core
.input x, f16, 167772160
.equ ROUNDS, 1280

.aic
again:
        copy_gm_to_cbuf 0, x + x2, 0, 1, 8192, 0, 0, 0
        add x2, x2, 262144
        add x1, x1, 1
        blt x1, ROUNDS, again
