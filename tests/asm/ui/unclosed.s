.macro  m
.if 1
.endm                           ; error: the .if of line 2 needs its .endif
