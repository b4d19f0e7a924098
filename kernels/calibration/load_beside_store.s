; One vector core runs 64 KiB loads and 64 KiB stores side by side, each pipe with a barrier after every copy
; and no flag between them. The measurement made 5120 pairs on one buffer; this makes 1280 on two buffers, to
; stay free of races, and the figures are a quarter of the published ones.
.kernel load_beside_store
.input x, f16, 41943040
.output z, f16, 41943040
.buffer inb, ub, 65536, at=0
.buffer outb, ub, 65536, at=0x10000

.aiv
        vector_dup.f32 outb, 0, 128, 1, 1, 8, 8
        vector_dup.f32 outb + 32768, 0, 128, 1, 1, 8, 8
        set_flag V, MTE3, 0
        wait_flag V, MTE3, 0
again:
        copy_gm_to_ubuf inb, x + x1, 0, 1, 2048, 0, 0
        pipe_barrier PIPE_MTE2
        copy_ubuf_to_gm z + x1, outb, 0, 1, 2048, 0, 0
        pipe_barrier PIPE_MTE3
        add x1, x1, 65536
        blt x1, 1280 * 65536, again
