; z = x + y in f16, on the 310P, the 910A and the 310B.
;
; It is add.s for chips whose copies move only whole blocks of 32 bytes. A last, partial block would reach past the
; tensors, so it is moved back until it ends where they do. That writes a few sums twice, and so the block of the
; launch that owns the last whole one does it, after that one has been stored.

.chip   310p3
.include "vector.inc"

.param  n, u32, 1000000
.input  x, f16, n
.input  y, f16, n
.output z, f16, n
.blocks VECTOR_CORES
.require n >= 16, "n must be at least 16, which is one block of 32 bytes"

.default TILE, 8192                     ; elements
.assert TILE % 128 == 0, "TILE must be a multiple of 128, which is one repeat of vadd"

.buffer xs, ub, TILE * 2, slots=2, at=BANKS0
.buffer ys, ub, TILE * 2, slots=2, at=BANKS1 + HALF_ROW
.buffer zs, ub, TILE * 2, slots=2, at=BANKS2

.reg    start, end, count, slot

        take_share start, end, n - n % 16, done, 256
        set_atomic_none
        set_mask_norm
        set_vector_mask -1, -1
        queue   loads, MTE2, V
        queue   stores, V, MTE3
        mov     slot, 0

tile:   min     count, end - start, TILE
        allocate loads, slot
        copy_gm_to_ubuf xs[slot], x + start * 2, len_burst=count / 16
        copy_gm_to_ubuf ys[slot], y + start * 2, len_burst=count / 16
        enqueue loads, slot

        ; The last repeat may add more than was loaded, but those sums are never stored.
        dequeue loads, slot
        allocate stores, slot
        vadd.f16 zs[slot], xs[slot], ys[slot], ceildiv(count, 128)
        free    loads, slot
        enqueue stores, slot

        dequeue stores, slot
        copy_ubuf_to_gm z + start * 2, zs[slot], len_burst=count / 16
        free    stores, slot

        rotate  slot
        add     start, start, TILE
        blt     start, end, tile

        beq     end, n, finish
        bge     n - end, 16, finish
        pipe_barrier MTE3
        sub     start, n, 16
        mov     end, n
        jmp     tile

finish: close   loads
        close   stores
done:
