; z = x + y in f16, double-buffered.
;
; Three pipes work at once: MTE2 loads a tile, V adds the one before, and MTE3 stores the one before that. The hardware
; does not order them, so flags must. Each buffer has two slots, and a slot's number is the id of its flags.
; `set_flag A, B, id` fires once A has finished all before it; `wait_flag A, B, id` holds B until then.

.param  n, u32, 1000000
.input  x, f16, n
.input  y, f16, n
.output z, f16, n
.blocks VECTOR_CORES

.default TILE, 4096                     ; elements
.default SLOTS, 2
.assert TILE % 16 == 0, "TILE must be a multiple of 16, since a copy fills whole 32-byte blocks"

; V is fastest when its operands lie in different banks: 64 KiB apart, and the sources 256 bytes out of step.
.buffer xs, ub, TILE * 2, slots=SLOTS, at=0
.buffer ys, ub, TILE * 2, slots=SLOTS, at=0x10000 + 256
.buffer zs, ub, TILE * 2, slots=SLOTS, at=0x20000
.assert SLOTS * TILE * 2 <= 0x10000 - 256, "the slots of a buffer must fit in 64 KiB less 256 bytes"

.reg    block, blocks, share, start, end, count, slot

        ; This block adds the elements from start to end. Shares are whole 512-byte lines of global memory.
        get_block_idx block
        get_block_num blocks
        mov     share, align(ceildiv(n, blocks), 256)
        mul     start, block, share
        min     end, start + share, n
        bge     start, end, done

        set_atomic_none                 ; an earlier kernel may have left it on
        set_mask_count                  ; the mask is now a number of elements, so the last tile may be short
        mov     slot, 0
.rept   SLOTS, i                        ; every slot starts free
        set_flag  V, MTE2, i
        set_flag  MTE3, V, i
.endr

tile:   min     count, end - start, TILE

        ; Load.
        wait_flag V, MTE2, slot         ; until V has read the slot's last tile
        copy_gm_to_ubuf_align_b16 xs[slot], x + start * 2, len_burst=count * 2
        copy_gm_to_ubuf_align_b16 ys[slot], y + start * 2, len_burst=count * 2
        set_flag  MTE2, V, slot

        ; Add.
        wait_flag MTE2, V, slot         ; until x and y have arrived
        wait_flag MTE3, V, slot         ; until the slot's last sums have left
        set_vector_mask 0, count
        vadd.f16  zs[slot], xs[slot], ys[slot]
        set_flag  V, MTE2, slot
        set_flag  V, MTE3, slot

        ; Store.
        wait_flag V, MTE3, slot         ; until the sums are ready
        copy_ubuf_to_gm_align_b16 z + start * 2, zs[slot], len_burst=count * 2
        set_flag  MTE3, V, slot

        rem     slot, slot + 1, SLOTS
        add     start, start, TILE
        blt     start, end, tile

.rept   SLOTS, i                        ; flags and the mask outlive the kernel, so leave them as they were
        wait_flag V, MTE2, i
        wait_flag MTE3, V, i
.endr
        set_mask_norm
        set_vector_mask -1, -1
done:
