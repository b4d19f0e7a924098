; vadd.f32 of 16 repeats with both sources in the same bank groups, 2000 back to back; the figure is 2000
; times the published 32.03 cycles per instruction. The source gives no addresses, so these are chosen to
; match. The destination is rewritten without a barrier, as in the measurement.
.kernel vadd_f32_stream_same_groups
.equ ROUNDS, 2000

.aiv
again:
        vadd.f32 0x10000, 0, 0x4000, 16, 1, 1, 1, 8, 8, 8
        add x1, x1, 1
        blt x1, ROUNDS, again
