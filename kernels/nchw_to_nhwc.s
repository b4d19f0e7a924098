; Move the channels of f16 images from the second axis to the last.
;
; Each image is a matrix of c channels by h * w pixels, which is transposed tile by tile, 16 x 16 elements at a time.
; At the edges V also moves whatever lies beyond the tile, and the store leaves that behind.

.include "vector.inc"

.param  n, u32, 12
.param  c, u32, 128
.param  h, u32, 32
.param  w, u32, 32
.input  x, f16, n, c, h, w
.output y, f16, n, h, w, c
.blocks VECTOR_CORES
.require h * w < 1 << 31 && c < 1 << 31, "h * w and c must be below 2^31, or the gaps of a copy overflow"

.default TILE_CHANNELS, 32
.default TILE_PIXELS, 256
.default SLOTS, 2
.assert TILE_CHANNELS % 16 == 0 && TILE_PIXELS % 16 == 0, "a tile's sides must be multiples of 16"

; Blocks from row to row. An odd number puts the 16 rows of a transpose in 16 different groups of banks.
.equ    X_PITCH, TILE_PIXELS / 16 | 1
.equ    Y_PITCH, TILE_CHANNELS / 16 | 1
.buffer xs, ub, TILE_CHANNELS * X_PITCH * 32, slots=SLOTS, at=BANKS0
.buffer ys, ub, TILE_PIXELS * Y_PITCH * 32, slots=SLOTS, at=BANKS1
.assert SLOTS * sizeof(xs) <= BANKS1, "the slots of xs must fit in 64 KiB"

.reg    area, across, down, tile, end, image, channel, pixel, channels, pixels, squares, strip, base, slot

; Point a VA register at 8 rows, from `address` on.
.macro  point va, address, pitch
        mov     base, address
        .set    STEP, pitch * 32
        set_va_reg_sb va, base, base + STEP, base + 2 * STEP, base + 3 * STEP, \
                base + 4 * STEP, base + 5 * STEP, base + 6 * STEP, base + 7 * STEP
.endm

        mul     area, h, w
        mov     across, ceildiv(area, TILE_PIXELS)
        mov     down, ceildiv(c, TILE_CHANNELS)
        take_share tile, end, n * across * down, done
        set_atomic_none                 ; an earlier kernel may have left it on; the transpose ignores the mask
        queue   loads, MTE2, V, slots=SLOTS
        queue   stores, V, MTE3, slots=SLOTS
        mov     slot, 0

next:   mov     image, tile / down / across
        mov     pixel, tile / down % across * TILE_PIXELS
        mov     channel, tile % down * TILE_CHANNELS
        min     pixels, area - pixel, TILE_PIXELS
        min     channels, c - channel, TILE_CHANNELS
        mov     squares, ceildiv(pixels, 16)

        allocate loads, slot
        copy_gm_to_ubuf_align_b16 xs[slot], x + ((image * c + channel) * area + pixel) * 2, \
                n_burst=channels, len_burst=pixels * 2, src_gap=(area - pixels) * 2, dst_gap=X_PITCH - squares
        enqueue loads, slot

        ; One instruction turns a strip of 16 channels, a square in each repeat.
        dequeue loads, slot
        allocate stores, slot
        mov     strip, 0
turn:   point   VA0, ys[slot] + strip * 32, Y_PITCH
        point   VA1, base + 8 * Y_PITCH * 32, Y_PITCH
        point   VA2, xs[slot] + strip * 16 * X_PITCH * 32, X_PITCH
        point   VA3, base + 8 * X_PITCH * 32, X_PITCH
        ; With a single repeat the hardware adds the strides before it starts, so they must then be 0.
        scatter_vnchwconv_b16 VA0, VA2, squares, dst_stride=(squares > 1) * 16 * Y_PITCH, src_stride=squares > 1
        add     strip, strip, 1
        blt     strip * 16, channels, turn
        free    loads, slot
        enqueue stores, slot

        dequeue stores, slot
        copy_ubuf_to_gm_align_b16 y + ((image * area + pixel) * c + channel) * 2, ys[slot], \
                n_burst=pixels, len_burst=channels * 2, src_gap=Y_PITCH - strip, dst_gap=(c - channels) * 2
        free    stores, slot

        rotate  slot, SLOTS
        add     tile, tile, 1
        blt     tile, end, next

        close   loads
        close   stores
done:
