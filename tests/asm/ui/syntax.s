        mov x1，2                    ; error at ，: a full-width comma (U+FF0C)
loop：  mov x1, 2                    ; error at ：: write the ASCII ':'
        mov x1, （2)                 ; error at （: full-width left parenthesis
        mov x1, 2 ；注释              ; error at ；: full-width semicolon
        mov ｘ1, 2                   ; error at ｘ: write the ASCII 'x'
        mov x1, 2                    ; error: no-break space
        mov x1 200                   ; error at 200: is a comma missing
        mov x1, 2,                   ; error at ,: an operand is missing
        mov, x1, 2                   ; error at ,: no comma goes before
        mov x1, (200 + 3             ; error at 3: a ')' is missing
        mov x1, 200 +                ; error at +: a value is missing
        mov x1, 12ab                 ; error at 12ab: not a number
        mov x1, 0x10000000000000000  ; error: does not fit in 64 bits
        printf 'hello'               ; error at ': double quotes
        printf "\q"                  ; error: the escape \q
        ld.ub.u8 x1, [x2]            ; error at [: without brackets
        N = 4                        ; error at =: .equ NAME, VALUE
        halt ; waive: rase           ; error at rase: did you mean race?
        jmp loop
