; y = max(2 * x, 0) in f16, on one core, a tile at a time.
.default TILE, 2048                     ; bytes
.param  n, u32, 48 * 65536
.input  x, f16, n
.output y, f16, n
.require n * 2 % TILE == 0, "n must fill whole tiles"
.buffer xs, ub, TILE
.buffer ys, ub, TILE
.reg    at

next:   copy_gm_to_ubuf xs, x + at, len_burst=TILE / 32
        vmuls.f16 ys, xs, 2, repeat=TILE / 256
        vrelu.f16 ys, ys, repeat=TILE / 256
        copy_ubuf_to_gm y + at, ys, len_burst=TILE / 32
        add     at, at, TILE
        blt     at, n * 2, next
