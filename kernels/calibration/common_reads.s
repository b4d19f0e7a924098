; Every core reads all of a 6144 x 512 f16 matrix past L2, in tiles of 64 columns: 48 vector cores in bands of 128 rows,
; or with TO_L1 24 cube cores in bands of 256. With STAGGER each starts at its own band, and otherwise all ask for the
; same lines at once. The destination is rewritten without a barrier, as in the measurement.
.kernel common_reads
.equ TO_L1, 0
.equ STAGGER, 0
.equ CORES, 48 >> TO_L1
.equ ROWS, 6144 / CORES
.blocks CORES
.input x, f16, 3145728

.if TO_L1
.aic
.else
.aiv
.endif
        get_block_idx x1
        mul x1, x1, STAGGER             ; the band that is read next
        mov x2, 0
bands:
        mul x3, x1, ROWS * 1024
        add x4, x3, 1024
tiles:
.if TO_L1
        copy_gm_to_cbuf_multi_nd2nz_b16 0, x + L2_BYPASS + x3, 0, 1, ROWS, 64, 0, 512, ROWS, 1, 0
.else
        copy_gm_to_ubuf_align_b16 0, x + L2_BYPASS + x3, 0, ROWS, 128, 0, 0, 896, 0
.endif
        add x3, x3, 128
        blt x3, x4, tiles
        add x1, x1, 1
        blt x1, CORES, inside
        mov x1, 0
inside:
        add x2, x2, 1
        blt x2, CORES, bands
