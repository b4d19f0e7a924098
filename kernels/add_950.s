; z = x + y in f16, in the registers of the 950, double-buffered.
;
; Three pipes work at once: MTE2 loads a tile, V adds the one before, and MTE3 stores the one before that. Buffer locks
; order them: `get_buf` holds a pipe until all who took that lock earlier in the program have released it.

.chip   950pr

.param  n, u32, 1000000
.input  x, f16, n
.input  y, f16, n
.output z, f16, n
.blocks VECTOR_CORES

.default TILE, 4096                     ; elements
.equ    LANES, 128                      ; in a register
.assert TILE % LANES == 0, "TILE must be a multiple of 128, since a load fills a whole register"

.buffer xs, ub, TILE * 2, slots=2
.buffer ys, ub, TILE * 2, slots=2
.buffer zs, ub, TILE * 2, slots=2
.equ    INPUTS, 0                       ; the first of two locks, one for each slot
.equ    SUMS, 2

.reg    block, blocks, share, start, end, count, slot, pass, left

        ; This block adds the elements from start to end. Shares are whole 512-byte lines of global memory.
        get_block_idx block
        get_block_num blocks
        mov     share, align(ceildiv(n, blocks), 256)
        mul     start, block, share
        min     end, start + share, n
        bge     start, end, done

        set_atomic_none                 ; an earlier kernel may have left it on
        mov     slot, 0

tile:   min     count, end - start, TILE

        get_buf MTE2, INPUTS + slot, 0
        copy_gm_to_ubuf_align_v2.f16 xs[slot], x + start * 2, len_burst=count * 2
        copy_gm_to_ubuf_align_v2.f16 ys[slot], y + start * 2, len_burst=count * 2
        rls_buf MTE2, INPUTS + slot, 0

        get_buf V, INPUTS + slot, 0
        get_buf V, SUMS + slot, 0
.vf
        mov     left, count
        vloop   pass, ceildiv(count, LANES)
        plt_b16 p0, left, POST_UPDATE   ; the last pass may have fewer lanes on
        vlds.f16 v0, xs[slot], pass * LANES, NORM
        vlds.f16 v1, ys[slot], pass * LANES, NORM
        vadd.f16 v2, v0, v1, p0
        vsts.f16 v2, zs[slot], pass * LANES, NORM_B16, p0
        endloop
.endvf
        rls_buf V, INPUTS + slot, 0
        rls_buf V, SUMS + slot, 0

        get_buf MTE3, SUMS + slot, 0
        copy_ubuf_to_gm_align_v2.f16 z + start * 2, zs[slot], len_burst=count * 2
        rls_buf MTE3, SUMS + slot, 0

        xor     slot, slot, 1
        add     start, start, TILE
        blt     start, end, tile
done:
