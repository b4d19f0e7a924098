; z = x + y in f32, double-buffered with the queue macros.
;
; This is add.s with its flags given names.

.include "vector.inc"

.param  n, u32, 500000
.input  x, f32, n
.input  y, f32, n
.output z, f32, n
.blocks VECTOR_CORES

.default TILE, 2048                     ; elements
.default SLOTS, 2
.assert TILE % 8 == 0, "TILE must be a multiple of 8, since a copy fills whole 32-byte blocks"

.buffer xs, ub, TILE * 4, slots=SLOTS, at=BANKS0
.buffer ys, ub, TILE * 4, slots=SLOTS, at=BANKS1 + HALF_ROW
.buffer zs, ub, TILE * 4, slots=SLOTS, at=BANKS2
.assert SLOTS * TILE * 4 <= BANKS1 - HALF_ROW, "the slots of a buffer must fit in 64 KiB less 256 bytes"

.reg    start, end, count, slot

        take_share start, end, n, done, unit=128        ; whole 512-byte lines of global memory
        enter_counter_mode
        queue   loads, MTE2, V, slots=SLOTS
        queue   stores, V, MTE3, slots=SLOTS
        mov     slot, 0

tile:   min     count, end - start, TILE

        allocate loads, slot
        copy_gm_to_ubuf_align_b32 xs[slot], x + start * 4, len_burst=count * 4
        copy_gm_to_ubuf_align_b32 ys[slot], y + start * 4, len_burst=count * 4
        enqueue loads, slot

        dequeue loads, slot
        allocate stores, slot
        set_vector_mask 0, count
        vadd.f32 zs[slot], xs[slot], ys[slot]
        free    loads, slot
        enqueue stores, slot

        dequeue stores, slot
        copy_ubuf_to_gm_align_b32 z + start * 4, zs[slot], len_burst=count * 4
        free    stores, slot

        rotate  slot, SLOTS
        add     start, start, TILE
        blt     start, end, tile

        close   loads
        close   stores
        leave_counter_mode
done:
