; 2-D convolution of NHWC images in f16, with bias, through img2col.
;
; A convolution is a matrix product (read matmul.s first) whose left matrix has a row for each output pixel, holding
; all that its window sees. That matrix is never stored: img2col cuts slices of it straight from the image in L1.
;
; A tile is a run of output pixels of one image, for some of the filters. Its panels hold the band of image rows under
; those pixels, and the filters, for as many planes of 16 channels as fit.

.include "cube.inc"

.param  batch, u32, 6
.param  height, u32, 32
.param  width, u32, 32
.param  channels, u32, 64
.param  filters, u32, 128
.param  kh, u32, 3
.param  kw, u32, 3
.param  stride, u32, 1
.param  dilation, u32, 1
.param  pad_h, u32, dilation * (kh - 1) / 2     ; zeros on each side; by default an odd window keeps the size
.param  pad_w, u32, dilation * (kw - 1) / 2

.equ    TAPS, kh * kw
.equ    SPAN_H, dilation * (kh - 1) + 1         ; pixels that a window reaches over
.equ    SPAN_W, dilation * (kw - 1) + 1
.equ    OUT_H, (height + 2 * pad_h - SPAN_H) / stride + 1
.equ    OUT_W, (width + 2 * pad_w - SPAN_W) / stride + 1

.input  x, f16, batch, height, width, channels
.input  w, f16, filters, kh, kw, channels
.input  bias, f32, filters
.output y, f16, batch, OUT_H, OUT_W, filters
.blocks CUBE_CORES

.default TILE_M, 256                    ; output pixels
.default TILE_N, 128                    ; filters, if a plane of that many fits
.default SLICE, 64
.default BAND_BYTES, 108 * 1024
.default FILTER_BYTES, 144 * 1024
.default SLOTS, 2
.assert (TILE_M | TILE_N | SLICE) % 16 == 0, "TILE_M, TILE_N and SLICE must be multiples of 16"

; The most image rows under one tile, whose pixels may start anywhere in an output row.
.equ    MAX_BAND, min(ceildiv(TILE_M - 1, OUT_W) * stride + SPAN_H, height)

.require min(height, width, channels, kh, kw) > 0, "an image and a window need at least one pixel and one channel"
.require stride > 0 && stride <= 63, "the stride must be 1 to 63"
.require dilation > 0 && max(dilation, kh, kw, pad_h, pad_w) <= 255, \
        "the dilation must be 1 to 255, and the window and the padding at most 255"
.require pad_h < SPAN_H && pad_w < SPAN_W, "the padding must be less than the window"
.require SPAN_H <= height + 2 * pad_h && SPAN_W <= width + 2 * pad_w, "the window must fit in the padded image"
.require TAPS * FRACTAL <= FILTER_BYTES, "the window is too large: 512 * kh * kw may be at most FILTER_BYTES"
.require TAPS * channels <= MAX_PITCH, "kh * kw * channels may be at most 65535"
.require MAX_BAND * width * 32 <= BAND_BYTES, \
        "the image is too wide: the rows under a tile, at 32 bytes a pixel, must fit in BAND_BYTES"

.buffer band, l1, BAND_BYTES, slots=SLOTS
.buffer w_panel, l1, FILTER_BYTES, slots=SLOTS
.buffer bias_panel, l1, TILE_N * 4, slots=SLOTS
.buffer x_slice, l0a, TILE_M * SLICE * 2, slots=SLOTS
.buffer w_slice, l0b, SLICE * TILE_N * 2, slots=SLOTS
.buffer bias_table, bt, TILE_N * 4
.buffer acc, l0c, TILE_M * TILE_N * 4

.reg    tile, blocks, out_w, pixels, tile_n, down, across
.reg    image, pixel, filter, rows, cols        ; the tile's place in y, and its size
.reg    top, bottom, band_pixels                ; the band's image rows, padding included, and its real pixels
.reg    channel, panel_channels, max_channels, panel_depth, panel_slot
.reg    slice, depth, slice_slot
.reg    first, last                             ; 1 for the tile's first and last slice

.aic
        get_block_idx tile
        get_block_num blocks
        mov     out_w, OUT_W
        mul     pixels, OUT_H, out_w
        min     tile_n, FILTER_BYTES / (TAPS * FRACTAL) * 16, TILE_N
        mov     down, ceildiv(pixels, TILE_M)
        mov     across, ceildiv(filters, tile_n)
        bge     tile, batch * down * across, done

        reset_cube
        set_padding 0
        queue   panels, MTE2, MTE1, slots=SLOTS
        queue   slices, MTE1, M, slots=SLOTS
        queue   biases, MTE1, M, first_id=SLOTS, slots=1
        mov     panel_slot, 0
        mov     slice_slot, 0

next_tile:
        div     image, tile / across, down
        mul     pixel, tile / across % down, TILE_M
        mul     filter, tile % across, tile_n
        min     rows, pixels - pixel, TILE_M
        min     cols, filters - filter, tile_n

        ; To img2col the band is a whole image, padded above or below only where it sticks out of the real one.
        sub     top, pixel / out_w * stride, pad_h
        sub     bottom, (pixel + rows - 1) / out_w * stride + SPAN_H, pad_h
        mul     band_pixels, min(bottom, height) - max(top, 0), width
        set_fmatrix fmatrix(width, band_pixels / width, pad_w, pad_w, max(-top, 0), max(bottom - height, 0))
        mul     max_channels, min(BAND_BYTES / 32 / band_pixels, FILTER_BYTES / 32 / (TAPS * align(cols, 16))), 16
        ; Whole multiples of 64 if that many fit, since a load is slow unless it starts on a multiple of 128 bytes.
        mov     max_channels, max_channels > 64 ? max_channels / 64 * 64 : max_channels
        mov     channel, 0
        mov     first, 1

next_panel:
        min     panel_channels, channels - channel, max_channels
        mul     panel_depth, align(panel_channels, 16), TAPS
        allocate panels, panel_slot
        ; Both loads fill a ragged last plane with zeros. The second takes each tap as a matrix of its own, and
        ; interleaves them in the order of img2col's columns: plane, tap, channel.
        copy_gm_to_cbuf_multi_nd2nz_b16 band[panel_slot], \
                x + ((image * height + max(top, 0)) * width * channels + channel) * 2, \
                n_value=band_pixels, d_value=panel_channels, src_d_value=channels, dst_nz_c0_stride=band_pixels
        copy_gm_to_cbuf_multi_nd2nz_b16 w_panel[panel_slot], w + (filter * TAPS * channels + channel) * 2, \
                nd_num=TAPS, src_nd_matrix_stride=channels, dst_nz_matrix_stride=align(cols, 16) * 16, \
                n_value=cols, d_value=panel_channels, src_d_value=TAPS * channels, \
                dst_nz_c0_stride=TAPS * align(cols, 16)
        beq     first, 0, loaded
        words_to_l1 bias_panel[panel_slot], bias + filter * 4, cols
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
        mov     last, slice + depth == panel_depth && channel + panel_channels == channels
        allocate slices, slice_slot
        img2colv2_cbuf_to_ca.f16 x_slice[slice_slot], band[panel_slot], size_channel=align(panel_channels, 16), \
                pos_m=pixel % out_w, step_m=rows, pos_k=slice, step_k=depth, \
                wk=kw, hk=kh, stride_w=stride, stride_h=stride, dilation_w=dilation, dilation_h=dilation
        l1_to_l0b_as_is.f16 w_slice[slice_slot], w_panel[panel_slot], cols, depth, slice
        enqueue slices, slice_slot

        dequeue slices, slice_slot
        accumulate.f32.f16 acc, x_slice[slice_slot], w_slice[slice_slot], rows, depth, cols, first, last
        free    slices, slice_slot
        beq     first, 0, summed
        free    biases
        mov     first, 0
summed: rotate  slice_slot, SLOTS
        add     slice, slice, SLICE
        blt     slice, panel_depth, next_slice

        free    panels, panel_slot
        rotate  panel_slot, SLOTS
        add     channel, channel, panel_channels
        blt     channel, channels, next_panel

        l0c_to_gm.f16.f32 y + ((image * pixels + pixel) * filters + filter) * 2, acc, rows, cols, filters, F322F16, \
                unit=3
        add     tile, tile, blocks
        blt     tile, batch * down * across, next_tile

        close   panels
        close   slices
        close   biases
done:
