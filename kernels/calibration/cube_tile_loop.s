; 960 single-buffered rounds of the whole cube path on one core: two 128 x 128 f16 tiles to L1, on to L0A and
; L0B, one mad, and the f32 result to GM. The flags are those of the vendor's queues. Inputs are 2 MiB, read
; 30 times.
.kernel cube_tile_loop
.input a, f16, 524288
.input b, f16, 524288
.output c, f32, 16384
.buffer a1, l1, 32768, at=0
.buffer b1, l1, 32768, at=32768
.buffer a0, l0a, 32768
.buffer b0, l0b, 32768
.buffer c0, l0c, 65536
.equ ROUNDS, 960

.aic
        set_flag MTE1, MTE2, 0
        set_flag MTE1, MTE2, 1
        set_flag M, MTE1, 0
        set_flag M, MTE1, 1
        set_flag FIX, M, 0
again:
        and x2, x1, 31
        shl x3, x2, 8
        shl x4, x2, 15
        wait_flag MTE1, MTE2, 0
        wait_flag MTE1, MTE2, 1
        copy_gm_to_cbuf_multi_nd2nz_b16 a1, a + x3, 0, 1, 128, 128, 0, 4096, 128, 1, 0
        copy_gm_to_cbuf_multi_nd2nz_b16 b1, b + x4, 0, 1, 128, 128, 0, 128, 128, 1, 0
        set_flag MTE2, MTE1, 0
        set_flag MTE2, MTE1, 1
        wait_flag MTE2, MTE1, 0
        wait_flag M, MTE1, 0
        load_cbuf_to_ca.f16 a0 + 0, a1 + 0, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 4096, a1 + 512, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 8192, a1 + 1024, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 12288, a1 + 1536, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 16384, a1 + 2048, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 20480, a1 + 2560, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 24576, a1 + 3072, 0, 8, 8, 0, 0, 0, 0
        load_cbuf_to_ca.f16 a0 + 28672, a1 + 3584, 0, 8, 8, 0, 0, 0, 0
        set_flag MTE1, M, 0
        set_flag MTE1, MTE2, 0
        wait_flag MTE2, MTE1, 1
        wait_flag M, MTE1, 1
        load_cbuf_to_cb.f16 b0 + 0, b1 + 0, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 4096, b1 + 512, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 8192, b1 + 1024, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 12288, b1 + 1536, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 16384, b1 + 2048, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 20480, b1 + 2560, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 24576, b1 + 3072, 0, 8, 8, 0, 0, 1, 0
        load_cbuf_to_cb.f16 b0 + 28672, b1 + 3584, 0, 8, 8, 0, 0, 1, 0
        set_flag MTE1, M, 1
        set_flag MTE1, MTE2, 1
        wait_flag MTE1, M, 0
        wait_flag MTE1, M, 1
        wait_flag FIX, M, 0
        mad.f32.f16 c0, a0, b0, 128, 128, 128, 0, 0, 0, 0, 0, 0, 1
        set_flag M, FIX, 0
        set_flag M, MTE1, 0
        set_flag M, MTE1, 1
        wait_flag M, FIX, 0
        set_nd_para 1
        pipe_barrier PIPE_FIX
        copy_matrix_cc_to_gm.f32 c, c0, 0, 128, 128, 128, 128, 0, 0, 0, 0, 1
        set_flag FIX, M, 0
        add x1, x1, 1
        blt x1, ROUNDS, again
        wait_flag MTE1, MTE2, 0
        wait_flag MTE1, MTE2, 1
        wait_flag M, MTE1, 0
        wait_flag M, MTE1, 1
        wait_flag FIX, M, 0
