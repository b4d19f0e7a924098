; vadd.f16 of 40 repeats with its sources in different bank groups, 2000 back to back; the figure is 2000
; times the published 40.03 cycles per instruction. The source gives no addresses, so these are chosen to
; match. The destination is rewritten without a barrier, as in the measurement.
.kernel vadd_f16_stream
.equ ROUNDS, 2000

.aiv
again:
        vadd.f16 0x20000, 0, 0x10100, 40, 1, 1, 1, 8, 8, 8
        add x1, x1, 1
        blt x1, ROUNDS, again
