; c = a * b + bias in f16, summed in f32: a tiled matrix product.
;
; Blocks take tiles of c in turn. A tile stays in L0C while four pipes walk along k together:
;
;       MTE2  loads a panel of a and of b, PANEL deep, into L1
;       MTE1  cuts slices, SLICE deep, from the panel before into L0A and L0B
;       M     multiplies the slice before
;       FIX   rounds and stores the tile after its last slice
;
; Every tile reads its own rows of a and columns of b, so the larger it is, the less memory traffic a product costs.
; That is why one tile takes all of L0C, rather than two that take turns.
;
; On the 910b1 the cube is busy for over 80% of the run at m = k = n = 4096. The rest is lost to L2's bandwidth, and to
; a last round of tiles that leaves some cores idle.

.include "cube.inc"

.default BF16, 0                        ; matmul_bf16.s sets this. Loads only move bits, so .f16 serves for both

.param  m, u32, 768
.param  k, u32, 512
.param  n, u32, 1024
.macro  matrices T
.input  a, T, m, k
.input  b, T, k, n
.input  bias, f32, n
.output c, T, m, n
.endm
.if     BF16
        matrices bf16
.else
        matrices f16
.endif
.blocks CUBE_CORES
.require k > 0, "k must be at least 1"
.require k <= MAX_PITCH && n <= MAX_PITCH, "k and n may be at most 65535, the longest row that a load can step over"

.default TILE_M, 128
.default TILE_N, 256
.default PANEL, 256                     ; a row of a's panel is then one whole 512-byte line of L2
.default SLICE, 64
.default SLOTS, 2
.assert (TILE_M | TILE_N | SLICE) % 16 == 0, "TILE_M, TILE_N and SLICE must be multiples of 16"
.assert PANEL % SLICE == 0, "PANEL must be a multiple of SLICE"

.buffer a_panel, l1, TILE_M * PANEL * 2, slots=SLOTS
.buffer b_panel, l1, PANEL * TILE_N * 2, slots=SLOTS
.buffer bias_panel, l1, TILE_N * 4, slots=SLOTS
.buffer a_slice, l0a, TILE_M * SLICE * 2, slots=SLOTS
.buffer b_slice, l0b, SLICE * TILE_N * 2, slots=SLOTS
.buffer bias_table, bt, TILE_N * 4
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
        queue   panels, MTE2, MTE1, slots=SLOTS
        queue   slices, MTE1, M, slots=SLOTS
        queue   biases, MTE1, M, first_id=SLOTS, slots=1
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
        gm_to_l1.f16 a_panel[panel_slot], a + (row * k + panel) * 2, rows, panel_depth, k
        gm_to_l1.f16 b_panel[panel_slot], b + (panel * n + col) * 2, panel_depth, cols, n
        beq     first, 0, loaded
        words_to_l1 bias_panel[panel_slot], bias + col * 4, cols
loaded: enqueue panels, panel_slot
        dequeue panels, panel_slot
        mov     slice, 0

        ; The bias costs no addition: the first product starts from it instead of from zero.
        beq     first, 0, next_slice
        allocate biases
        copy_cbuf_to_bt bias_table, bias_panel[panel_slot], len_burst=ceildiv(cols, 16)
        enqueue biases
        dequeue biases

next_slice:
        min     depth, panel_depth - slice, SLICE
        mov     last, panel + slice + depth == k
        allocate slices, slice_slot
        l1_to_l0a.f16 a_slice[slice_slot], a_panel[panel_slot], rows, depth, slice
        l1_to_l0b.f16 b_slice[slice_slot], b_panel[panel_slot], panel_depth, cols, depth, slice
        enqueue slices, slice_slot

        dequeue slices, slice_slot
.if     BF16
        accumulate.f32.bf16 acc, a_slice[slice_slot], b_slice[slice_slot], rows, depth, cols, first, last
.else
        accumulate.f32.f16 acc, a_slice[slice_slot], b_slice[slice_slot], rows, depth, cols, first, last
.endif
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

.if     BF16
        l0c_to_gm.bf16.f32 c + (row * n + col) * 2, acc, rows, cols, n, F322BF16, unit=3
.else
        l0c_to_gm.f16.f32 c + (row * n + col) * 2, acc, rows, cols, n, F322F16, unit=3
.endif
        add     tile, tile, blocks
        blt     tile, tiles, next_tile

        close   panels
        close   slices
        close   biases
done:
