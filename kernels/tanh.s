; y = tanh(x) in f16, computed in f32 as (e - 1) / (e + 1) with e = exp(2x).

.include "activation.inc"

.macro  tanh dst, src
        vconv_f162f32 a, src
        pipe_barrier V
        vmins.f32 a, a, 10              ; the result is 1 by then, and inf / inf would be NaN
        pipe_barrier V
        vmuls.f32 a, a, 2
        pipe_barrier V
        vexp.f32  a, a
        pipe_barrier V
        vadds.f32 b, a, 1
        pipe_barrier V
        vadds.f32 a, a, -1              ; near 0 this cancels, but f32 has the bits to spare
        pipe_barrier V
        vdiv.f32  a, a, b
        pipe_barrier V
        vconv_f322f16r dst, a
.endm

        activation tanh
