; Uses most of the language. The listing and mutation tests start from it.
.kernel everything
.param  n, u32
.param  tiles, u32, ceildiv(n, TILE)
.param  alpha, f32, 0.1
.param  mask, u64, 0xffffffffffffffff
.input  x, f16, n
.output z, f16, n > 8 ? n : 8, 2
.workspace w, f32, min(n, 64) * 2 - 1
.blocks max(tiles / 4, 1)
.require n % 16 == 0 && alpha > 0, "n is a \"whole\" number of blocks"
.default TILE, 128
.equ    BYTES, TILE * sizeof(f16)
.buffer xs, ub, BYTES, slots=2
.buffer zs, ub, 96, slots=3, align=512
.buffer view, ub, 32, at=xs + 32
.buffer stage, l1, 1024
.reg    i, left
.reg    total, x9
.assert BYTES % 32 == 0, "whole blocks"

.macro  pass from, to, id=0
        set_flag  from, to, id
        wait_flag from, to, id
.endm

.macro  scale.T dst, src, by
        beq     n, 0, skip
        vmuls.T dst, src, by, repeat=1
skip:
.endm

.aiv
        mov     left, n ? tiles / n : -1
next:   copy_gm_to_ubuf xs[i & 1], x + i * BYTES, len_burst=sizeof(xs) / 32
        pass    MTE2, V, i & 1
        scale.f16 zs[2] - 32, xs[i & 1], alpha     ; waive: race, missing-barrier
        scale.f32 zs, view, -alpha / n
.rept 2, k
.if k
        vector_dup.f16 zs[k], -inf
.else
        vector_dup.f16 zs[k], i ? alpha : bits(0x7e01)
.endif
.endr
.loc "model.py", 12
        set_vector_mask 0, mask
        st.gm.s16 w + 2, -2
.loc
        add     i, i, 1
        blt     i, tiles, next
        printf  "%d\t%f %hf\n", total, n, 1e-3
        call    .Lend
.aic
        copy_gm_to_cbuf stage, x, 0, 1, 8, 0, 0, PAD_NONE
        ffts_cross_core_sync MTE2, cross_core_config(2, x1)
.aiv
.Lend:  ret
