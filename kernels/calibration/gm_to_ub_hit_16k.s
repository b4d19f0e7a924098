; One core copies the same 16 KiB from GM to UB 1024 times, each copy waiting for the one before, so all but
; the first hit in L2. The barrier and the reuse are inferred from the table's intercept and slope.
.kernel gm_to_ub_hit_16k
.input x, f16, 8192
.equ ROUNDS, 1024

.aiv
again:
        copy_gm_to_ubuf 0, x, 0, 1, 512, 0, 0
        pipe_barrier PIPE_MTE2
        add x1, x1, 1
        blt x1, ROUNDS, again
