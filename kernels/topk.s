; The k greatest elements of each row in f32, with their indices, for rows of any length and k up to 2048.
;
; Results are in descending order. Equal values come by rising index, and NaN counts as the greatest. Each tile of a row
; is sorted into records of a value and an index, and its head is merged into the best k so far.
; A row stays on one core.

.include "vector.inc"

.param  rows, u32, 48
.param  n, u32, 5000
.param  k, u32, min(n, 32)
.input  x, f32, rows, n
.output values, f32, rows, k
.output indices, u32, rows, k
.blocks VECTOR_CORES

.default TILE, 512                      ; elements; 2048 takes one more round of merges, but fewer into the best k
.default SLOTS, 2
.equ    MAX_K, 2048
.equ    RECORD, 8                       ; bytes
.equ    EVEN, 1                         ; patterns of vreducev2
.equ    ODD, 2
.assert TILE == 32 || TILE == 128 || TILE == 512 || TILE == 2048, "TILE must be 32, 128, 512 or 2048"
.require k >= 1 && k <= n, "k must be from 1 to n"
.require k <= MAX_K, "k may be at most 2048"

.buffer xs, ub, TILE * 4, slots=SLOTS
.buffer ramp, ub, TILE * 4              ; 0, 1, 2, ...
.buffer positions, ub, TILE * 4
; A merge cannot work in place, so these two go back and forth between their slots.
.buffer runs, ub, TILE * RECORD, slots=2
.buffer best, ub, (MAX_K + TILE) * RECORD, slots=2
.buffer top_values, ub, MAX_K * 4
.buffer top_indices, ub, MAX_K * 4

.reg    row, end, column, count, padded, length, held, slot, run_side, best_side

        take_share row, end, rows, done
        enter_counter_mode
        queue   loads, MTE2, V, slots=SLOTS
        queue   stores, V, MTE3, slots=1
        mov     slot, 0
        mov     best_side, 0
        set_mov_pad_val f32_bits(-inf)

        ; No instruction counts, so write one block of the ramp by hand and keep doubling it.
.rept   8, i
        st.ub.u32 ramp + i * 4, i
.endr
        handoff S, V
        mov     length, 8
double: set_vector_mask 0, length
        vadds.s32 ramp + length * 4, ramp, length
        pipe_barrier V
        mul     length, length, 2
        blt     length, TILE, double

next_row:
        mov     column, 0
        mov     held, 0                 ; records in best

tile:   min     count, n - column, TILE
        allocate loads, slot
        copy_gm_to_ubuf_align_b32 xs[slot], x + (row * n + column) * 4, len_burst=count * 4, right_padding=-count & 7
        enqueue loads, slot

        ; Merges take four equal runs, so pad with -inf to 32 times a power of 4. The sort is stable, which keeps the
        ; padding behind any -inf of the row's own.
        mov     padded, count <= 32 ? 32 : count <= 128 ? 128 : count <= 512 ? 512 : 2048
        dequeue loads, slot
        mov     length, align(count, 8)         ; the copy has padded this far
        beq     length, padded, sort
        set_vector_mask 0, padded - length
        vector_dup.f32 xs[slot] + length * 4, -inf

sort:   set_vector_mask 0, padded
        vadds.s32 positions, ramp, column
        pipe_barrier V
        vbitsort.f32 runs[0], xs[slot], positions, repeat=padded / 32
        pipe_barrier V
        free    loads, slot
        mov     run_side, 0
        mov     length, 32
        beq     length, padded, sorted

.equ    RUN0, runs[run_side]
.equ    RUN1, RUN0 + length * RECORD
.equ    RUN2, RUN1 + length * RECORD
.equ    RUN3, RUN2 + length * RECORD
merge:  vmrgsort4.f32 runs[run_side ^ 1], RUN0, RUN1, RUN2, RUN3, repeat=padded / (4 * length), \
                len0=length, len1=length, len2=length, len3=length
        pipe_barrier V
        xor     run_side, run_side, 1
        mul     length, length, 4
        blt     length, padded, merge

        ; Only the tile's first k can matter. A tie goes to the first list, which holds the lower indices.
sorted: min     count, count, k
        beq     held, 0, first
        vmrgsort4.f32 best[best_side ^ 1], best[best_side], RUN0, 0, 0, len0=held, len1=count, valid=0b11
        jmp     kept
first:  copy_ubuf_to_ubuf best[best_side ^ 1], RUN0, len_burst=ceildiv(count * RECORD, 32)
kept:   pipe_barrier V
        xor     best_side, best_side, 1
        min     held, held + count, k
        rotate  slot, SLOTS
        add     column, column, TILE
        blt     column, n, tile

        ; Take the records apart.
        allocate stores
        set_vector_mask 0, k * 2
        vreducev2.f32 top_values, best[best_side], 0, pattern_mode=EVEN
        vreducev2.u32 top_indices, best[best_side], 0, pattern_mode=ODD
        enqueue stores
        dequeue stores
        copy_ubuf_to_gm_align_b32 values + row * k * 4, top_values, len_burst=k * 4
        copy_ubuf_to_gm_align_b32 indices + row * k * 4, top_indices, len_burst=k * 4
        free    stores

        add     row, row, 1
        blt     row, end, next_row

        close   loads
        close   stores
        leave_counter_mode
done:
