; 10000 rounds of vadd on 256 f16 elements, each call switching the mask to counter mode and back as the
; vendor's library does. The barriers stand for those the vendor's compiler is taken to insert; the flags
; around the loop are added for correctness.
.kernel vadd_counter_loop
.input x, f16, 256
.input y, f16, 256
.output z, f16, 256
.buffer xs, ub, 512, at=0
.buffer ys, ub, 512, at=512
.buffer zs, ub, 512, at=1024
.equ ROUNDS, 10000

.aiv
        copy_gm_to_ubuf xs, x, 0, 1, 16, 0, 0
        copy_gm_to_ubuf ys, y, 0, 1, 16, 0, 0
        set_flag MTE2, V, 0
        wait_flag MTE2, V, 0
again:
        set_mask_count
        set_vector_mask 0, 256
        vadd.f16 zs, xs, ys, 1, 1, 1, 1, 8, 8, 8
        pipe_barrier PIPE_V
        set_mask_norm
        set_vector_mask -1, -1
        add x1, x1, 1
        blt x1, ROUNDS, again
        set_flag V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z, zs, 0, 1, 16, 0, 0
