; c = a * b + bias in bf16, summed in f32: matmul with another type.

.equ    BF16, 1
.include "matmul.s"
