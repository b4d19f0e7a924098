.macro  fill count
        vector_dup.f16 0, 1, count      ; error at count: repeat is 300
inside:
.endm
.macro  fill                            ; error: already defined
.endm
.macro  add                             ; error: named like an instruction
.endm
.macro  odd 3                           ; error: a name is needed
.endm
        fill 300
        fill 300
        jmp inside                      ; error: local to it
        later                           ; error: before its definition
.macro  later
.endm
.if 1
.error "unsupported tile"               ; error: unsupported tile
.endif
