; LayerNorm of each row in bf16, computed in f32, for rows of up to 8192 elements.
;
; y = (x - mean) / sqrt(variance + eps) * gamma + beta. The variance is taken after the mean is gone, because
; mean(x^2) - mean^2 loses every digit when the mean is large.

.include "norm.inc"

.input  beta, bf16, cols
.buffer betas, ub, TILE * 4, at=spare + sizeof(spare)

        start_rows done
        load_weights gammas, gamma, spare
        load_weights betas, beta, spare + TILE * 2

tile:   load_rows
        row_means work
        with_numbers vsub, work, work, means
        divide_by_rms
        with_vector vmul, work, work, gammas
        with_vector vadd, work, work, betas
        store_rows tile

        finish_rows
done:
