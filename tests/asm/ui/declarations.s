.param  n, u32
.param  n, u32                  ; error at n: already defined
.param  k, int                  ; error at int: there is no type int
.param  small, u8, 256          ; error: u8 holds 0 to 255
.param  loop, u8, loop + 1      ; error: depends on itself
.input  x1, f16, 8              ; error: x1 is a register
.input  y, f16, x2              ; error: only on parameters and constants
.output z, f16, -1              ; error: at least 0
.blocks 0                       ; error: at least 1
.mix    3                       ; error: 1 or 2
.bufer  typo, ub, 32            ; error: did you mean .buffer?
.buffer a, gm, 32               ; error: declared with .input
.buffer b, ub, n                ; error: known only at run time
.buffer c, ub, 32, at=8         ; error: a multiple of 32
.buffer d, ub, 32, slot=2       ; error: did you mean slots?
.buffer e, ub, 200000           ; error: e takes 200,000 bytes
.equ    A, B
.equ    B, A + 1                ; error: in terms of itself
.equ    C 4                     ; error: is a comma missing
.equ    D, 1 / 0                ; error: division by zero
.assert 1 > 2, "too small"      ; error: too small
.assert n > 2                   ; error: .require checks parameters
; None of these is reported again.
        mov x1, k + typo + a + b + c + d + e + A + B + C + D
        ld.ub.u8 x1, d[1]
