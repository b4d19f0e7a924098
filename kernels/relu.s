; y = max(x, 0) in f16.

.include "activation.inc"

.macro  relu dst, src
        vrelu.f16 dst, src
.endm

        activation relu
