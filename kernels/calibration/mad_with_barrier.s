; mad of 16 x 16 x 256 (m, k, n), f16 into f32, 1000 times with a barrier after each (inferred from the
; intercept of the table); the figure is 1000 times the published 39.02 cycles per instruction.
.kernel mad_with_barrier
.equ ROUNDS, 1000

.aic
again:
        mad.f32.f16 0, 0, 0, 16, 16, 256, 0, 0, 0, 0, 0, 0, 1
        pipe_barrier PIPE_M
        add x1, x1, 1
        blt x1, ROUNDS, again
