; vcadd.f16 of 8 repeats, 2000 back to back; the figure is 2000 times the published 56.10 cycles per
; instruction. The source gives no addresses, so these are chosen to match. The destination is rewritten
; without a barrier, as in the measurement.
.kernel vcadd_f16_stream
.equ ROUNDS, 2000

.aiv
again:
        vcadd.f16 0x10000, 0, 8, 1, 1, 8, 0
        add x1, x1, 1
        blt x1, ROUNDS, again
