; What a skipped block or a missing file might have defined is not reported as unknown.
.if LATER                       ; error at LATER: not defined at this point
.equ    N, 1
.endif
.equ    LATER, 1
.include "missing.inc"          ; error: cannot find 'missing.inc'
.rept x1                        ; error: must be a constant
.endr
.macro  one a
.endm
        one                     ; error: needs its operand a
        helper N
        mov x1, N
