; The stages of flash attention, o = softmax(q * transposed(k) * scale) * v. Its two kernels differ only in their order.
;
; A block takes a tile of 128 queries and meets the keys in rounds, so that the whole matrix of scores never exists:
;
;       cube    score     scores = keys * transposed(queries)
;       vector  weigh     weights = exp(scores - the maximum so far)
;       cube    blend     part = transposed(weights) * values
;       vector  gather    result = result * exp(old maximum - new maximum) + part
;
; Scores have a row for each key. Each vector core takes 64 queries, one for each lane, so maxima and sums over the keys
; are plain element-wise instructions. Lanes without a query work on junk, which is never stored.
;
; Cube and vector cores share no memory on the chip. Each stage leaves its output in a workspace and sends a signal.
; None is needed to free a slot: the signals of the later stages have shown that it was read before it comes round.

.include "cube.inc"

.param  heads, u32, 12                  ; of all sequences in the batch
.param  queries, u32, 256
.param  keys, u32, 384
.param  dim, u32, 64
.param  scale, f32, 0                   ; 0 stands for 1 / sqrt(dim)
.input  q, f16, heads, queries, dim
.input  k, f16, heads, keys, dim
.input  v, f16, heads, keys, dim
.output o, f16, heads, queries, dim
.blocks CUBE_CORES

.default TILE_KEYS, 128
.default MAX_DIM, 128
.equ    LANES, 64
.equ    TILE_QUERIES, 2 * LANES
.equ    WIDEST, max(TILE_KEYS, MAX_DIM)
.assert TILE_KEYS % 16 == 0 && MAX_DIM % LANES == 0, "TILE_KEYS must be a multiple of 16, and MAX_DIM of 64"
.require keys > 0, "there must be at least one key"
.require dim > 0 && dim <= MAX_DIM, "dim must be 1 to MAX_DIM, which is 128 by default"

; Two slots for each block that works. Rounds use them in turn.
.workspace scores, f32, CUBE_CORES, 2, TILE_KEYS, TILE_QUERIES
.workspace weights, f16, CUBE_CORES, 2, TILE_KEYS, TILE_QUERIES
.workspace parts, f32, CUBE_CORES, 2, TILE_QUERIES, MAX_DIM
.equ    SCORES, scores + place * TILE_KEYS * TILE_QUERIES * 4
.equ    WEIGHTS, weights + place * TILE_KEYS * TILE_QUERIES * 2
.equ    PARTS, parts + place * TILE_QUERIES * MAX_DIM * 4

; Signals. In mode 2 the cube core's goes to both vector cores, and theirs arrives once both have sent it.
.equ    SCORED, 0
.equ    WEIGHED, 1
.equ    BLENDED, 2
.macro  signal pipe, id
        ffts_cross_core_sync pipe, cross_core_config(2, id)
.endm

.reg    block, blocks, tile, tiles, rounds, round
.reg    head, query, tile_queries       ; the tile
.reg    key, round_keys, place          ; the round, and its slot of the workspaces
.reg    pitch                           ; dim in whole repeats: the elements in a row of a part
.reg    slot                            ; cube core
.reg    lane0, factor, column           ; vector cores

; Both kinds of core walk the same tiles and rounds. Blocks beyond the core count have no workspace, and rest.
.macro  first_tile idle
        get_block_idx block
        get_block_num blocks
        min     blocks, blocks, CUBE_CORES
        mul     tiles, heads, ceildiv(queries, TILE_QUERIES)
        bge     block, min(blocks, tiles), idle
        mov     tile, block
        mov     rounds, ceildiv(keys, TILE_KEYS)
        mov     pitch, align(dim, LANES)
.endm

.macro  next_tile again
        add     tile, tile, blocks
        blt     tile, tiles, again
.endm

.macro  locate_tile
        div     head, tile, ceildiv(queries, TILE_QUERIES)
        mul     query, tile % ceildiv(queries, TILE_QUERIES), TILE_QUERIES
        min     tile_queries, queries - query, TILE_QUERIES
.endm

.macro  locate_round number
        mul     key, number, TILE_KEYS
        min     round_keys, keys - key, TILE_KEYS
        add     place, block * 2, number & 1
.endm

; ---- The cube core. Each product is a single mad, and takes the next slot at every level.

.buffer q_tile, l1, TILE_QUERIES * MAX_DIM * 2
.buffer kv_tile, l1, TILE_KEYS * MAX_DIM * 2, slots=2
.buffer weight_tile, l1, TILE_KEYS * TILE_QUERIES * 2, slots=2
.buffer left, l0a, TILE_KEYS * max(MAX_DIM, TILE_QUERIES) * 2, slots=2
.buffer right, l0b, MAX_DIM * max(TILE_KEYS, TILE_QUERIES) * 2, slots=2
.buffer product, l0c, TILE_QUERIES * WIDEST * 4, slots=2

.macro  open_cube
        reset_cube
        queue   tiles_in, MTE2, MTE1
        queue   queries_in, MTE2, MTE1, first_id=2, slots=1
        queue   operands, MTE1, M
        queue   products, M, FIX
        mov     slot, 0
.endm

.macro  close_cube
        close   tiles_in
        close   queries_in
        close   operands
        close   products
.endm

.macro  load_queries
        locate_tile
        allocate queries_in
        gm_to_l1.f16 q_tile, q + (head * queries + query) * dim * 2, tile_queries, dim, dim
        enqueue queries_in
        dequeue queries_in
.endm

.macro  free_queries
        free    queries_in
.endm

; Multiply what MTE1 has just moved, store it, and tell the vector cores.
.macro  multiply_into dst, dst_pitch, rows, depth, cols, id
        free    tiles_in, slot
        enqueue operands, slot
        dequeue operands, slot
        allocate products, slot
        mad.f32.f16 product[slot], left[slot], right[slot], align(rows, 16), depth, cols
        free    operands, slot
        enqueue products, slot
        dequeue products, slot
        l0c_to_gm.f32.f32 dst, product[slot], rows, cols, dst_pitch, NoQuant
        free    products, slot
        signal  FIX, id
        rotate  slot
.endm

.macro  score number
        locate_round number
        allocate tiles_in, slot
        gm_to_l1.f16 kv_tile[slot], k + (head * keys + key) * dim * 2, round_keys, dim, dim
        enqueue tiles_in, slot
        dequeue tiles_in, slot
        allocate operands, slot
        l1_to_l0a.f16 left[slot], kv_tile[slot], round_keys, dim
        l1_to_l0b_as_is.f16 right[slot], q_tile, tile_queries, dim
        multiply_into SCORES, TILE_QUERIES, round_keys, dim, tile_queries, SCORED
.endm

.macro  blend number
        locate_round number
        allocate tiles_in, slot
        gm_to_l1.f16 kv_tile[slot], v + (head * keys + key) * dim * 2, round_keys, dim, dim
        wait_flag_dev WEIGHED           ; only now, so that the values load meanwhile
        gm_to_l1.f16 weight_tile[slot], WEIGHTS, round_keys, tile_queries, TILE_QUERIES
        enqueue tiles_in, slot
        dequeue tiles_in, slot
        allocate operands, slot
        l1_to_l0a.f16 left[slot], weight_tile[slot], round_keys, tile_queries, transposed=1
        l1_to_l0b.f16 right[slot], kv_tile[slot], round_keys, dim, round_keys
        multiply_into PARTS, pitch, tile_queries, round_keys, dim, BLENDED
.endm

; ---- The vector cores, in counter mode. One slot is enough here: a stage's data moves while V runs the other stage.

.buffer score_rows, ub, TILE_KEYS * LANES * 4
.buffer weight_rows, ub, TILE_KEYS * LANES * 2
.buffer part, ub, LANES * MAX_DIM * 4
.buffer result, ub, LANES * MAX_DIM * 4
.buffer rounded, ub, LANES * MAX_DIM * 2
; A number for each query.
.buffer peak, ub, LANES * 4             ; the maximum so far
.buffer total, ub, LANES * 4            ; the sum of the weights so far
.buffer decay, ub, LANES * 4, slots=2   ; what a round's rise of the maximum does to all earlier weights
.buffer spread, ub, LANES * 32

.macro  open_vector
        set_atomic_none
        set_mask_count
        queue   scores_in, MTE2, V, slots=1
        queue   parts_in, MTE2, V, first_id=1, slots=1
        queue   weights_out, V, MTE3, slots=1
        queue   results_out, V, MTE3, first_id=1, slots=1
        get_subblockid lane0
        mul     lane0, lane0, LANES     ; this core's first query in a tile
        mov     factor, scale != 0 ? scale : 1 / sqrt(f32(dim))
.endm

.macro  close_vector
        close   scores_in
        close   parts_in
        close   weights_out
        close   results_out
        set_mask_norm
        set_vector_mask -1, -1
.endm

.macro  clear_result
        locate_tile
        set_vector_mask 0, LANES
        vector_dup.f32 peak, -inf
        vector_dup.f32 total, 0
        set_vector_mask 0, LANES * pitch
        vector_dup.f32 result, 0
        pipe_barrier V
.endm

.macro  weigh number
        locate_round number
        wait_flag_dev SCORED
        allocate scores_in
        copy_gm_to_ubuf score_rows, SCORES + lane0 * 4, n_burst=round_keys, len_burst=8, src_gap=8
        enqueue scores_in
        dequeue scores_in

        set_vector_mask 0, LANES
        vcopy.f32 decay[place & 1], peak
        set_vector_mask 0, round_keys * LANES
        vmuls.f32 score_rows, score_rows, factor
        pipe_barrier V
        ; With repeat strides of 0, each repeat takes up the last one's result.
        vmax.f32 peak, score_rows, peak, dst_repeat_stride=0, src1_repeat_stride=0
        pipe_barrier V
        vsub.f32 score_rows, score_rows, peak, src1_repeat_stride=0
        pipe_barrier V
        vexp.f32 score_rows, score_rows
        pipe_barrier V
        allocate weights_out
        vconv_f322f16 weight_rows, score_rows
        enqueue weights_out
        dequeue weights_out
        copy_ubuf_to_gm WEIGHTS + lane0 * 2, weight_rows, n_burst=round_keys, len_burst=4, dst_gap=4
        free    weights_out
        signal  MTE3, WEIGHED

        ; The cube core does not need the sums, so they come after its signal.
        set_vector_mask 0, LANES
        vsub.f32 decay[place & 1], decay[place & 1], peak
        pipe_barrier V
        vexp.f32 decay[place & 1], decay[place & 1]
        pipe_barrier V
        vmul.f32 total, total, decay[place & 1]
        pipe_barrier V
        set_vector_mask 0, round_keys * LANES
        vadd.f32 total, score_rows, total, dst_repeat_stride=0, src1_repeat_stride=0
        free    scores_in
        pipe_barrier V
.endm

; result[i][j] = op(result[i][j], numbers[i]). Here queries are rows, so each number is spread over a block, which then
; serves for 64 columns at a time.
.macro  with_each_query op, numbers
        vbrcb.f32 spread, numbers, repeat=LANES / 8
        pipe_barrier V
        set_vector_mask 0, LANES * LANES
        mov     column, 0
strip:  op.f32  result + column * 4, result + column * 4, spread, dst_repeat_stride=pitch / 8, \
                src0_repeat_stride=pitch / 8, src1_block_stride=0, src1_repeat_stride=1
        add     column, column, LANES
        blt     column, pitch, strip
        pipe_barrier V
        set_vector_mask 0, LANES * pitch
.endm

.macro  gather number
        locate_round number
        with_each_query vmul, decay[place & 1]
        wait_flag_dev BLENDED
        allocate parts_in
        copy_gm_to_ubuf part, PARTS + lane0 * pitch * 4, len_burst=LANES * pitch / 8
        enqueue parts_in
        dequeue parts_in
        vadd.f32 result, result, part
        free    parts_in
        pipe_barrier V
.endm

.macro  store_result
        with_each_query vdiv, total
        allocate results_out
        vconv_f322f16 rounded, result
        pipe_barrier V                  ; before the next tile clears the result
        enqueue results_out
        dequeue results_out
        ble     tile_queries, lane0, stored
        copy_ubuf_to_gm_align_b16 o + (head * queries + query + lane0) * dim * 2, rounded, \
                n_burst=min(tile_queries - lane0, LANES), len_burst=dim * 2, src_gap=(pitch - dim) / 16
stored: free    results_out
.endm
