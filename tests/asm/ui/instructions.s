.equ    N, 32768
.param  alpha, f32
.input  x, f16, 128
.buffer xs, ub, 256, slots=2
        vaddd.f16 xs, xs, xs                 ; error at vaddd: did you mean vadd
        vadd xs, xs, xs                      ; error at vadd: needs a type suffix
        vadd.u8 xs, xs, xs                   ; error: does not take the type .u8
        add.s32 x1, x1, 1                    ; error: takes no type suffix
        ld.l1.u8 x1, 0                       ; error: there are ld.ub, ld.gm
        copy_ubuf_to_cbuf 0, 0               ; error: another chip generation
        mad.f32.f16 0, 0, 0, 16, 16, 16      ; error: put it after .aic
        vadd.f16 xs, xs, xs, N / 128         ; error at N / 128: N is 32768 (line 1)
        vadd.f16 xs, xs                      ; error: needs its operand src1
        vadd.f16 xs, xs, xs, repeats=2       ; error at repeats: did you mean repeat?
        vadd.f16 xs, xs, xs, 1, repeat=2     ; error: given twice
        vadd.f16 dst=xs, xs, xs              ; error: cannot follow one with a name
        vadd.f16 xs, x + 32, xs              ; error at x: src0 is an address in ub, but x is a tensor in gm
        vadd.f16 xs[2], xs, xs               ; error at xs[2]: xs has slots 0 to 1
        vmuls.f16 xs, xs, alpha * 2          ; error: gives an f32, but this operand is f16
        mov x1, (x2 + 1) * 0.5               ; error: mixes integer arithmetic
        vmuls.f32 xs, xs, x * 0.5            ; error at x: x is an address
        mov x1, 1, 2, 3                      ; error at 2, 3: at most 2 operands
        mov N, 1                             ; error at N: must be a register
        mov x32, 1                           ; error: x0 to x31
        mov x1, 4 + xss                      ; error at xss: did you mean xs?
        mov x1, celdiv(4, 2)                 ; error at celdiv: did you mean ceildiv?
        mov x1, x2 / (N - N)                 ; error: division by zero
        mov x1, 1 << 64                      ; error: a shift count is 0 to 63
        mov x1, cross_core_config(0, 16)     ; error: id is 16
        add x1, x1, 1.5                      ; error: an integer is needed
        st.ub.s8 0, 256                      ; error: does not fit in the 8 bits
        st.ub.s32 0, 0.5                     ; error: not a whole number
        set_flag V, V, 0                     ; error: pipe_barrier PIPE_V
        set_flag V, MTE4, 0                  ; error at MTE4: the pipes are
        printf "%d"                          ; error: takes 1 value, but is given 0
again:  jmp agian                            ; error at agian: did you mean again?
again:  halt                                 ; error at again: already defined
.aic
        jmp again                            ; error: not in the code of the cube core
