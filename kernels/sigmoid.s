; y = 1 / (1 + exp(-x)) in f16, computed in f32.

.include "activation.inc"

; V does not wait for its own results, so a barrier stands between every two steps that depend on each other.
.macro  sigmoid dst, src
        vconv_f162f32 a, src
        vector_dup.f32 b, 1
        pipe_barrier V
        vmuls.f32 a, a, -1
        pipe_barrier V
        vexp.f32  a, a                  ; an overflow does no harm: 1 / inf is 0
        pipe_barrier V
        vadds.f32 a, a, 1
        pipe_barrier V
        vdiv.f32  a, b, a               ; vrec would give only 8 bits
        pipe_barrier V
        vconv_f322f16r dst, a
.endm

        activation sigmoid
