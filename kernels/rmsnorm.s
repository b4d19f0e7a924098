; RMSNorm of each row in bf16, computed in f32, for rows of up to 8192 elements.
;
; y = x / sqrt(mean(x^2) + eps) * gamma

.include "norm.inc"

        start_rows done
        load_weights gammas, gamma, spare

tile:   load_rows
        divide_by_rms
        with_vector vmul, work, work, gammas
        store_rows tile

        finish_rows
done:
