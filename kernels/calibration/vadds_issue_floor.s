; vadds.f32 of one repeat, where the three-instruction scalar loop sets the pace, 2000 back to back; the
; figure is 2000 times the published 3.04 cycles per instruction. The source gives no addresses, so these are
; chosen to match. The destination is rewritten without a barrier, as in the measurement.
.kernel vadds_issue_floor
.equ ROUNDS, 2000

.aiv
again:
        vadds.f32 0x10000, 0, 1.0, 1, 1, 1, 8, 8
        add x1, x1, 1
        blt x1, ROUNDS, again
