; The timed region of the bank-conflict sample: 1000 vadd.f32 of 64 repeats, with the result written over the
; second source. Published as 2390 ticks of the 50 MHz system counter, 36 cycles each at the inferred 1800
; MHz. The barrier stands for the one the vendor's compiler is taken to insert.
.kernel bank_in_place
.equ SRC0, 0x0
.equ SRC1, 0x10100
.equ DST, 0x10100
.equ ROUNDS, 1000

.aiv
again:
        vadd.f32 DST, SRC0, SRC1, 64, 1, 1, 1, 8, 8, 8
        pipe_barrier PIPE_V
        add x1, x1, 1
        blt x1, ROUNDS, again
