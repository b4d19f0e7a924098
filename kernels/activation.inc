; The frame of an activation: y = f(x) for n elements of f16, double-buffered. A kernel writes f as a macro that takes
; a destination and a source, and passes its name to `activation`.

.include "vector.inc"

.param  n, u32, 1000000
.input  x, f16, n
.output y, f16, n
.blocks VECTOR_CORES

.default TILE, 4096                     ; elements
.default SLOTS, 2
.assert TILE % 16 == 0, "TILE must be a multiple of 16, since a copy fills whole 32-byte blocks"

.buffer xs, ub, TILE * 2, slots=SLOTS, at=BANKS0
.buffer ys, ub, TILE * 2, slots=SLOTS
.assert SLOTS * sizeof(xs) <= BANKS1, "the slots of xs must fit in 64 KiB"
; Two tiles of f32 for the function's own use.
.buffer a, ub, TILE * 4, at=BANKS1
.buffer b, ub, TILE * 4, at=BANKS2 + HALF_ROW

.reg    start, end, count, slot

.macro  activation function
        take_share start, end, n, done, unit=256        ; whole 512-byte lines of global memory
        enter_counter_mode
        queue   loads, MTE2, V, slots=SLOTS
        queue   stores, V, MTE3, slots=SLOTS
        mov     slot, 0

tile:   min     count, end - start, TILE

        allocate loads, slot
        copy_gm_to_ubuf_align_b16 xs[slot], x + start * 2, len_burst=count * 2
        enqueue loads, slot

        dequeue loads, slot
        allocate stores, slot
        set_vector_mask 0, count
        pipe_barrier V                  ; the last tile may still be using a and b
        function ys[slot], xs[slot]
        free    loads, slot
        enqueue stores, slot

        dequeue stores, slot
        copy_ubuf_to_gm_align_b16 y + start * 2, ys[slot], len_burst=count * 2
        free    stores, slot

        rotate  slot, SLOTS
        add     start, start, TILE
        blt     start, end, tile

        close   loads
        close   stores
        leave_counter_mode
done:
.endm
