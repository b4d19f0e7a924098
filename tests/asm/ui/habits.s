#define TILE 1024
.input  a, half, 8                   ; error at half: write f16
.input  b, bfloat16_t, 8             ; error: write bf16
.param  c, uint32                    ; error: write u32
.param  d, float64                   ; error: it can be f16, bf16
.input  e, f16[8]                    ; error at f16[8]: dimensions follow the type after commas
.equ    BYTES = 2048                 ; error: write .equ BYTES, VALUE
.buffer ys, __ubuf__, 32             ; error: write ub
.buffer zs, l2, 32                   ; error: it can be ub, l1
.buffer xs, ub, 256
.text                                ; error: leave it out
        mov x1, TILE                 ; error at TILE: #define does nothing
        mov r1, BYTES                ; error at r1: x0 to x31
top:    li x1, 5                     ; error at li: write mov rd, a
        bnez x1, top                 ; error: write bne a, 0, label
        ld.ub.u8 x1, 4(x2)           ; error at (: an address is a sum
        vadd.half xs, xs, xs         ; error: write .f16
        vadd.uint8 xs, xs, xs        ; error: it takes .f16, .f32
        vabs.f16 xs, xs, repeat:2    ; error: NAME=VALUE
        vconv.f32.f16 xs, xs         ; error at vconv: ascemu isa vconv lists them
        GetBlockIdx x1               ; error: did you mean get_block_idx?
        DataCopy(xs, xs, 128)        ; error at DataCopy: Ascend C runs with ascemu exec
        AscendC::Add(xs, xs, xs, 8)  ; error: Ascend C runs with ascemu exec
        set_flag(V, MTE3, 8)         ; error at 8: 0 to 7
        ret 0                        ; error: 1 is given
        vabs.f16((__ubuf__ half *)xs, xs)  ; error: leave out the cast
        mov x1, (uint64_t)8          ; error: leave out the cast
        mov x1, QuantMode_t::NoQuant ; error: write plain NoQuant
        pipe_barrier "V"             ; error: a pipe is needed here, not a string
