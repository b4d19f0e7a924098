; c = a * b + bias in f16, summed in f32, on the 310P and the 910A.
;
; These chips have no fixpipe, so the vector pipe puts the bias into L0C and takes the result out, through UB. Their
; copies do not reorder either, so a matrix moves in *strips* of 16 columns, which are 32 bytes wide.
;
; No copy moves less than a strip, and none may reach past a tensor. So the ragged part of k goes first, where more of
; the row follows it, and the last strip of n is moved back until it ends with the row.

.chip   310p3
.include "queue.inc"

.param  m, u32, 512
.param  k, u32, 512
.param  n, u32, 512
.input  a, f16, m, k
.input  b, f16, k, n
.input  bias, f32, n
.output c, f16, m, n
.blocks CUBE_CORES
.require k >= 16 && n >= 16, "k and n must be at least 16, which is one block of 32 bytes"
.require k < 1 << 20 && n < 1 << 20, "k and n must be below 1048576, which is the longest gap of a copy"

.default TILE_M, 128
.default TILE_N, 128
.default DEPTH, 128
.assert (TILE_M | TILE_N | DEPTH) % 16 == 0, "TILE_M, TILE_N and DEPTH must be multiples of 16"
.assert TILE_N >= 32, "TILE_N must be at least 32, so that one tile holds both of the strips that overlap"

.buffer a_panel, l1, TILE_M * DEPTH * 2, slots=2
.buffer b_panel, l1, DEPTH * TILE_N * 2, slots=2
.buffer a_slice, l0a, TILE_M * DEPTH * 2, slots=2
.buffer b_slice, l0b, DEPTH * TILE_N * 2, slots=2
.buffer acc, l0c, TILE_M * TILE_N * 4
.buffer bias_row, ub, TILE_N * 4
.buffer result, ub, TILE_M * TILE_N * 2

.reg    tile, tiles, blocks, across
.reg    row, rows, tall                 ; the tile's first row in c, its rows, and its rows of fractals
.reg    col, strips, last               ; its first column, its strips, and the column at which the last one starts
.reg    done_k, depth, deep, slot, i    ; the step along k, in elements and in fractals

; Load `count` rows of `width` strips in NZ order, with `height` rows from one strip to the next. A copy's gaps are whole
; blocks, so rows of any other `pitch` take copies of their own. The last strip starts at `last_src`.
.macro  load_matrix dst, src, last_src, count, width, pitch, height
        mov     i, 0
        bne     pitch % 16, 0, by_row
by_strip:
        copy_gm_to_cbuf dst + i * height * 32, src + i * 32, 0, count, 1, pitch / 16 - 1, 0
        add     i, i, 1
        blt     i, width, by_strip
        jmp     loaded
by_row: copy_gm_to_cbuf dst + i * 32, src + i * pitch * 2, 0, width - 1, 1, 0, height - 1
        copy_gm_to_cbuf dst + ((width - 1) * height + i) * 32, last_src + i * pitch * 2, len_burst=1
        add     i, i, 1
        blt     i, count, by_row
loaded:
.endm

        get_block_idx tile
        get_block_num blocks
        mov     across, ceildiv(n, TILE_N)
        mul     tiles, ceildiv(m, TILE_M), across
        bge     tile, tiles, done

        set_atomic_none
        queue   panels, MTE2, MTE1
        queue   slices, MTE1, M
        queue   biases, MTE2, V, slots=1
        queue   results, V, MTE3, slots=1
        mov     slot, 0

next_tile:
        mul     row, tile / across, TILE_M
        min     rows, m - row, TILE_M
        mov     tall, ceildiv(rows, 16)
        ; Tiles count from the right, so that the narrow one is on the left.
        sub     last, align(n, 16) - 16, tile % across * TILE_N
        min     strips, last / 16 + 1, TILE_N / 16
        sub     col, last, (strips - 1) * 16
        min     last, last, n - 16

        ; The sums start as the bias.
        allocate biases
        copy_gm_to_ubuf bias_row, bias + col * 4, len_burst=(strips - 1) * 2
        copy_gm_to_ubuf bias_row + (strips - 1) * 64, bias + last * 4, len_burst=2
        enqueue biases
        dequeue biases
        pipe_barrier V                  ; the tile before may still be leaving L0C
        mov     i, 0
start_sums:
        broadcast_ub_to_cc.f32 acc + i * 1024, bias_row, strips, 1, 0, tall - 1
        add     i, i, 1
        blt     i, tall, start_sums
        free    biases
        handoff V, M, 0

        mov     done_k, 0
next_step:
        min     depth, k - done_k, DEPTH
        beq     (k - done_k) % 16, 0, whole
        rem     depth, k, 16
whole:  mov     deep, ceildiv(depth, 16)

        allocate panels, slot
        load_matrix a_panel[slot], a + (row * k + done_k) * 2, a + (row * k + done_k + (deep - 1) * 16) * 2, \
                rows, deep, k, TILE_M
        load_matrix b_panel[slot], b + (done_k * n + col) * 2, b + (done_k * n + last) * 2, depth, strips, n, DEPTH
        enqueue panels, slot

        ; L0A and L0B both take rows of fractals, and those of b are transposed.
        dequeue panels, slot
        allocate slices, slot
        mov     i, 0
feed_a: load_cbuf_to_ca.f16 a_slice[slot] + i * deep * 512, a_panel[slot], i, deep, TILE_M / 16
        add     i, i, 1
        blt     i, tall, feed_a
        mov     i, 0
feed_b: load_cbuf_to_cb.f16 b_slice[slot] + i * strips * 512, b_panel[slot], i, strips, DEPTH / 16, transpose=1
        add     i, i, 1
        blt     i, deep, feed_b
        free    panels, slot
        enqueue slices, slot

        ; Whole fractals of rows, since m = 1 would mean that a is a plain vector.
        dequeue slices, slot
        mad.f32.f16 acc, a_slice[slot], b_slice[slot], tall * 16, depth, strips * 16, 0
        bge     tall * strips, 10, large
        pipe_barrier M                  ; a small product may still be under way when the next one starts
large:  free    slices, slot
        rotate  slot
        add     done_k, done_k, depth
        blt     done_k, k, next_step

        handoff M, V, 0
        allocate results
        copy_matrix_cc_to_ubuf.f16.f32 result, acc, 0, 1, tall * strips, 0, 0, CRMODE_F32toF16_NONE
        enqueue results

        ; The result is still in NZ order, so it is stored as the operands were loaded.
        dequeue results
        mov     i, 0
        bne     n % 16, 0, store_rows
store_strips:
        copy_ubuf_to_gm c + (row * n + col + i * 16) * 2, result + i * tall * 512, 0, rows, 1, 0, n / 16 - 1
        add     i, i, 1
        blt     i, strips, store_strips
        jmp     stored
store_rows:
        copy_ubuf_to_gm c + ((row + i) * n + col) * 2, result + i * 32, 0, strips - 1, 1, tall * 16 - 1, 0
        add     i, i, 1
        blt     i, rows, store_rows
        pipe_barrier MTE3               ; the last strip may overlap the one before
        mov     i, 0
store_last:
        copy_ubuf_to_gm c + ((row + i) * n + last) * 2, result + ((strips - 1) * tall * 16 + i) * 32, len_burst=1
        add     i, i, 1
        blt     i, rows, store_last
stored: free    results

        add     tile, tile, blocks
        blt     tile, tiles, next_tile

        close   panels
        close   slices
        close   biases
        close   results
done:
