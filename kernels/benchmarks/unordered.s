; Accesses that nothing orders and that never conflict, so that all of them stay in flight for the checker.
.default COUNT, 1000
.workspace w, f16, COUNT / 2, 16
.buffer source, ub, 32
.buffer rest, ub, COUNT * 16

        set_vector_mask 0, 0xffff
        vector_dup.f16 source, 1
        pipe_barrier ALL
next:   vadds.f16 rest + x1, source, 1
        copy_ubuf_to_gm w + x1, source, len_burst=1
        add     x1, x1, 32
        blt     x1, sizeof(rest), next
