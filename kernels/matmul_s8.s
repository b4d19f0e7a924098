; c = (a * transposed(w) + bias) * scale, from s8 to f16: a quantised linear layer.
;
; The tiling is that of matmul.s, twice as deep for the same bytes. Sums are exact, in s32, and the store dequantises
; them on its way out. w has a row for each column of c, which is the order that L0B wants.
;
; A scale is the fixpipe's 64-bit word, whose low half is an f32 of which the last 13 bits are dropped. In NumPy:
; scales.astype(np.float32).view(np.uint32).astype(np.uint64).

.include "cube.inc"

.param  m, u32, 768
.param  k, u32, 1024
.param  n, u32, 1024
.input  a, s8, m, k
.input  w, s8, n, k
.input  bias, s32, n
.input  scale, u64, n
.output c, f16, m, n
.blocks CUBE_CORES
.require k > 0, "k must be at least 1"
.require k <= MAX_PITCH, "k may be at most 65535, the longest row that a load can step over"

.default TILE_M, 128
.default TILE_N, 256
.default PANEL, 512
.default SLICE, 128
.default SLOTS, 2
.assert (TILE_M | TILE_N) % 16 == 0 && SLICE % 32 == 0, "TILE_M and TILE_N must be multiples of 16, and SLICE of 32"
.assert PANEL % SLICE == 0, "PANEL must be a multiple of SLICE"

.buffer a_panel, l1, TILE_M * PANEL, slots=SLOTS
.buffer w_panel, l1, TILE_N * PANEL, slots=SLOTS
.buffer bias_panel, l1, TILE_N * 4, slots=SLOTS
.buffer scale_row, l1, TILE_N * 8
.buffer a_slice, l0a, TILE_M * SLICE, slots=SLOTS
.buffer w_slice, l0b, TILE_N * SLICE, slots=SLOTS
.buffer bias_table, bt, TILE_N * 4
.buffer scale_table, fb, TILE_N * 8
.buffer acc, l0c, TILE_M * TILE_N * 4

.reg    tile, tiles, blocks, across
.reg    row, col, rows, cols            ; the tile's place in c, and its size
.reg    panel, panel_depth, panel_slot  ; where the panel starts along k
.reg    slice, depth, slice_slot        ; where the slice starts in its panel
.reg    first, last                     ; 1 for the tile's first and last slice

.aic
        get_block_idx tile
        get_block_num blocks
        mov     across, ceildiv(n, TILE_N)
        mul     tiles, ceildiv(m, TILE_M), across
        bge     tile, tiles, done

        reset_cube
        set_fpc scale_table / 128 << 8  ; where stores find their scales
        queue   panels, MTE2, MTE1, slots=SLOTS
        queue   slices, MTE1, M, slots=SLOTS
        queue   biases, MTE1, M, first_id=SLOTS, slots=1
        queue   scales, MTE2, FIX, slots=1
        mov     panel_slot, 0
        mov     slice_slot, 0

next_tile:
        mul     row, tile / across, TILE_M
        mul     col, tile % across, TILE_N
        min     rows, m - row, TILE_M
        min     cols, n - col, TILE_N
        mov     panel, 0
        mov     first, 1

next_panel:
        min     panel_depth, k - panel, PANEL
        allocate panels, panel_slot
        gm_to_l1.s8 a_panel[panel_slot], a + row * k + panel, rows, panel_depth, k
        gm_to_l1.s8 w_panel[panel_slot], w + col * k + panel, cols, panel_depth, k
        beq     first, 0, loaded
        words_to_l1 bias_panel[panel_slot], bias + col * 4, cols
loaded: enqueue panels, panel_slot
        dequeue panels, panel_slot
        mov     slice, 0

        beq     first, 0, next_slice
        allocate biases
        copy_cbuf_to_bt bias_table, bias_panel[panel_slot], len_burst=ceildiv(cols, 16)
        enqueue biases
        dequeue biases

next_slice:
        min     depth, panel_depth - slice, SLICE
        mov     last, panel + slice + depth == k
        allocate slices, slice_slot
        l1_to_l0a.s8 a_slice[slice_slot], a_panel[panel_slot], rows, depth, slice
        l1_to_l0b_as_is.s8 w_slice[slice_slot], w_panel[panel_slot], cols, depth, slice
        enqueue slices, slice_slot

        dequeue slices, slice_slot
        accumulate.s32.s8 acc, a_slice[slice_slot], w_slice[slice_slot], rows, depth, cols, first, last
        free    slices, slice_slot
        beq     first, 0, summed
        free    biases
        mov     first, 0
summed: rotate  slice_slot, SLOTS
        add     slice, slice, SLICE
        blt     slice, panel_depth, next_slice

        free    panels, panel_slot
        rotate  panel_slot, SLOTS
        add     panel, panel, PANEL
        blt     panel, k, next_panel

        ; FIX fills its own table, and keeps no order between that and a store.
        allocate scales
        words_to_l1 scale_row, scale + col * 8, cols * 2
        enqueue scales
        dequeue scales
        pipe_barrier FIX                ; the last tile's store has read the old scales
        copy_cbuf_to_fbuf scale_table, scale_row, len_burst=ceildiv(cols, 16)
        free    scales
        pipe_barrier FIX                ; the new ones have arrived
        l0c_to_gm.f16.s32 c + (row * n + col) * 2, acc, rows, cols, n, VDEQF16, unit=3
        add     tile, tile, blocks
        blt     tile, tiles, next_tile

        close   panels
        close   slices
        close   biases
        close   scales
done:
