; One 128 x 128 f32 result goes from L0C to GM (NZ to ND) 1280 times, behind the barrier that the vendor's
; library puts before each.
.kernel fixpipe_loop
.input a, f16, 524288
.input b, f16, 524288
.output c, f32, 16384
.buffer a1, l1, 32768, at=0
.buffer b1, l1, 32768, at=32768
.buffer a0, l0a, 32768
.buffer b0, l0b, 32768
.buffer c0, l0c, 65536
.equ ROUNDS, 1280

.aic
        copy_gm_to_cbuf_multi_nd2nz_b16 a1, a, 0, 1, 128, 128, 0, 4096, 128, 1, 0
        copy_gm_to_cbuf_multi_nd2nz_b16 b1, b, 0, 1, 128, 128, 0, 128, 128, 1, 0
        set_flag MTE2, MTE1, 0
        wait_flag MTE2, MTE1, 0
        load_cbuf_to_ca.f16 a0 + 0, a1 + 0, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 4096, a1 + 512, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 8192, a1 + 1024, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 12288, a1 + 1536, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 16384, a1 + 2048, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 20480, a1 + 2560, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 24576, a1 + 3072, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 28672, a1 + 3584, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_cb.f16 b0 + 0, b1 + 0, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 4096, b1 + 512, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 8192, b1 + 1024, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 12288, b1 + 1536, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 16384, b1 + 2048, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 20480, b1 + 2560, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 24576, b1 + 3072, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 28672, b1 + 3584, 0, 8, 8, 0, 0, 1, 0
        set_flag MTE1, M, 0
        wait_flag MTE1, M, 0
        mad.f32.f16 c0, a0, b0, 128, 128, 128, 0, 0, 0, 0, 0, 0, 1
        set_flag M, FIX, 0
        wait_flag M, FIX, 0
again:
        set_nd_para 1
        pipe_barrier PIPE_FIX
        copy_matrix_cc_to_gm.f32 c, c0, 0, 128, 128, 128, 128, 0, 0, 0, 0, 1
        add x1, x1, 1
        blt x1, ROUNDS, again
