; The sum of n elements of f32, over all cores.
;
; Each block sums its share and leaves that in global memory. All meet at a barrier, and block 0 adds up the shares.
; Unlike atomic adds, this needs no zeroed output and rounds the same way in every run.

.include "vector.inc"

.param  n, u32, 1000000
.input  x, f32, n
.output total, f32, 1
.workspace shares, f32, VECTOR_CORES
.blocks VECTOR_CORES

.default TILE, 4096                     ; elements
.default SLOTS, 2
.assert TILE % 8 == 0, "TILE must be a multiple of 8, since a copy fills whole 32-byte blocks"
.require TILE >= VECTOR_CORES, "the shares must fit in a tile"
.equ    ALL_CORES, 0                    ; the mode of the barrier
.equ    BARRIER_ID, 0

.buffer xs, ub, TILE * 4, slots=SLOTS, at=BANKS0
.buffer sums, ub, TILE * 4, at=BANKS1 + HALF_ROW
.assert SLOTS * sizeof(xs) <= BANKS1, "the slots of xs must fit in 64 KiB"

.reg    start, end, count, used, slot

; Store the sum of the first `count` elements of sums. Each round leaves one element for 64.
.macro  store_sum address
round:  set_vector_mask 0, count
        pipe_barrier V
        vcadd.f32 sums, sums
        mov     count, ceildiv(count, 64)
        bgt     count, 1, round
        handoff V, MTE3
        copy_ubuf_to_gm_align_b32 address, sums, len_burst=4
.endm

        ; Blocks can meet only if they all run at once. If there are more than cores, block 0 works alone.
        get_block_idx block
        get_block_num blocks
        sel     blocks, blocks <= VECTOR_CORES, blocks, 1
        bge     block, blocks, done

        ; A block with no elements goes on, with a sum of 0: the barrier waits for every block.
        mov     count, align(ceildiv(n, blocks), 128)
        mul     start, block, count
        min     end, start + count, n
        mov     used, max(min(end - start, TILE), 1)

        enter_counter_mode
        set_vector_mask 0, used
        vector_dup.f32 sums, 0
        queue   loads, MTE2, V, slots=SLOTS
        mov     slot, 0
        bge     start, end, summed

        ; Add tile upon tile, element by element: vadd takes a cycle for each repeat, and vcadd seven.
tile:   min     count, end - start, TILE
        allocate loads, slot
        copy_gm_to_ubuf_align_b32 xs[slot], x + start * 4, len_burst=count * 4
        enqueue loads, slot
        dequeue loads, slot
        set_vector_mask 0, count
        pipe_barrier V
        vadd.f32 sums, sums, xs[slot]
        free    loads, slot
        rotate  slot, SLOTS
        add     start, start, TILE
        blt     start, end, tile

summed: close   loads
        mov     count, used
        beq     blocks, 1, last

        store_sum shares + block * 4
        ffts_cross_core_sync MTE3, cross_core_config(ALL_CORES, BARRIER_ID)     ; sent once the share is stored
        wait_flag_dev BARRIER_ID
        bne     block, 0, finish

        copy_gm_to_ubuf_align_b32 sums, shares, len_burst=blocks * 4
        handoff MTE2, V
        mov     count, blocks
last:   store_sum total

finish: leave_counter_mode
done:
