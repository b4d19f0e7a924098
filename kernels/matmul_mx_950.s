; c = a * b.T in f32, from fp8 matrices in which each 32 elements along k share a scale (MXFP8), on the 950.
;
; Blocks take tiles of c in turn, and walk along k in panels and slices as matmul.s does. The scales go the same way as
; their matrix: through L1, and on to a store beside L0A or L0B, at the matrix's own address divided by 16.
;
; The cube wants the scales in blocks that hold one pair for each of 16 rows. Taken as 16-bit elements, the pairs are a
; column-major matrix whose fractals are exactly those blocks, so one copy puts them in order.

.chip   950pr
.include "queue.inc"

.param  m, u32, 512
.param  k, u32, 1024
.param  n, u32, 1024
.input  a, e4m3, m, k
.input  b, e4m3, n, k
.input  a_scales, e8m0, m, k / 32
.input  b_scales, e8m0, n, k / 32
.output c, f32, m, n
.blocks CUBE_CORES
.require k > 0 && k % 64 == 0, "k must be a multiple of 64"

.default TILE_M, 256
.default TILE_N, 256
.default PANEL, 256
.default SLICE, 128
.assert (TILE_M | TILE_N) % 16 == 0, "TILE_M and TILE_N must be multiples of 16"
.assert SLICE % 64 == 0 && PANEL % SLICE == 0, "SLICE must be a multiple of 64, and PANEL one of SLICE"

.buffer a_panel, l1, TILE_M * PANEL, slots=2
.buffer b_panel, l1, TILE_N * PANEL, slots=2
.buffer a_panel_scales, l1, TILE_M * PANEL / 32, slots=2
.buffer b_panel_scales, l1, TILE_N * PANEL / 32, slots=2
.buffer a_slice, l0a, TILE_M * SLICE, slots=2
.buffer b_slice, l0b, TILE_N * SLICE, slots=2
.buffer acc, l0c, TILE_M * TILE_N * 4

.reg    tile, tiles, blocks, across
.reg    row, col, rows, cols            ; the tile's place in c, and its size
.reg    panel, panel_depth, panel_slot  ; where the panel starts along k
.reg    slice, depth, slice_slot        ; where the slice starts in its panel

; Load the panel of `count` rows from row `first` of a matrix, and its scales.
.macro  load_panel dst, dst_scales, src, src_scales, first, count
        set_mte2_nz_para nz_para(1, 1, align(count, 16))
        copy_gm_to_cbuf_multi_nd2nz.e4m3 dst, src + first * k + panel, src_stride=k, n_value=count, d_value=panel_depth
        set_mte2_nz_para nz_para(1, 1, PANEL / 64)
        copy_gm_to_cbuf_multi_dn2nz.u16 dst_scales, src_scales + (first * k + panel) / 32, src_stride=k / 32, \
                n_value=panel_depth / 64, d_value=count
.endm

.aic
        get_block_idx tile
        get_block_num blocks
        mov     across, ceildiv(n, TILE_N)
        mul     tiles, ceildiv(m, TILE_M), across
        bge     tile, tiles, done

        set_atomic_none
        set_loop3_para loop3_para(1)    ; a row-major store moves this many matrices
        queue   panels, MTE2, MTE1
        queue   slices, MTE1, M
        mov     panel_slot, 0
        mov     slice_slot, 0

next_tile:
        mul     row, tile / across, TILE_M
        mul     col, tile % across, TILE_N
        min     rows, m - row, TILE_M
        min     cols, n - col, TILE_N
        mov     panel, 0

next_panel:
        min     panel_depth, k - panel, PANEL
        allocate panels, panel_slot
        load_panel a_panel[panel_slot], a_panel_scales[panel_slot], a, a_scales, row, rows
        load_panel b_panel[panel_slot], b_panel_scales[panel_slot], b, b_scales, col, cols
        enqueue panels, panel_slot
        dequeue panels, panel_slot
        mov     slice, 0

next_slice:
        min     depth, panel_depth - slice, SLICE
        allocate slices, slice_slot
        load_cbuf_to_ca.e4m3 a_slice[slice_slot], a_panel[panel_slot], k_start=slice / 32, \
                m_step=ceildiv(rows, 16), k_step=depth / 32
        load_cbuf_to_ca_mx a_slice[slice_slot] / 16, a_panel_scales[panel_slot], y_start=slice / 64, \
                x_step=ceildiv(rows, 16), y_step=depth / 64, src_stride=PANEL / 64
        load_cbuf_to_cb.e4m3 b_slice[slice_slot], b_panel[panel_slot], k_start=slice / 32, \
                m_step=ceildiv(cols, 16), k_step=depth / 32
        load_cbuf_to_cb_mx b_slice[slice_slot] / 16, b_panel_scales[panel_slot], y_start=slice / 64, \
                x_step=ceildiv(cols, 16), y_step=depth / 64, src_stride=PANEL / 64
        enqueue slices, slice_slot

        ; Unit flags stand in for a queue between M and FIX: 2 waits until L0C is empty, and 3 also hands it over.
        dequeue slices, slice_slot
        mad_mx.f32.e4m3 acc, a_slice[slice_slot], b_slice[slice_slot], rows, depth, cols, disable_gemv=1, \
                unit_flag=2 + (panel + slice + depth == k), cmatrix_init_val=panel + slice == 0
        bge     (rows / 16) * (cols / 16), 10, large
        pipe_barrier M                  ; a small product may still be under way when the next one starts
large:  free    slices, slice_slot
        rotate  slice_slot
        add     slice, slice, SLICE
        blt     slice, panel_depth, next_slice

        free    panels, panel_slot
        rotate  panel_slot
        add     panel, panel, PANEL
        blt     panel, k, next_panel

        copy_matrix_cc_to_gm.f32 c + (row * n + col) * 4, acc, n_size=cols, m_size=rows, dst_stride=n, unit_flag=3, \
                nz2nd_en=1
        add     tile, tile, blocks
        blt     tile, tiles, next_tile

        close   panels
        close   slices
done:
