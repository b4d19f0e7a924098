; y = GELU(x) in f16, by the tanh approximation, computed in f32.
;
; With u = sqrt(2 / pi) * (x + 0.044715 x^3), the usual x * (1 + tanh(u)) / 2 equals x / (1 + exp(-2u)), which takes
; fewer steps and does not cancel for negative x.

.include "activation.inc"

.equ    LINEAR, -2 * sqrt(2 / 3.141592653589793)
.equ    CUBIC, LINEAR * 0.044715

.macro  gelu dst, src
        vconv_f162f32 a, src
        pipe_barrier V
        vmuls.f32 b, a, CUBIC
        pipe_barrier V
        vmul.f32  b, b, a
        pipe_barrier V
        vadds.f32 b, b, LINEAR
        pipe_barrier V
        vmul.f32  b, b, a               ; -2u
        pipe_barrier V
        vexp.f32  b, b
        pipe_barrier V
        vadds.f32 b, b, 1
        pipe_barrier V
        vdiv.f32  a, a, b
        pipe_barrier V
        vconv_f322f16r dst, a
.endm

        activation gelu
