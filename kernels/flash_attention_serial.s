; Flash attention in f16, with cube and vector cores in turn.
;
; Each stage needs the one before, which runs on the other kind of core. So one kind always waits; flash_attention.s
; mends that. The stages are in attention.inc.

.include "attention.inc"

.aic
        first_tile done
        open_cube
each_tile:
        load_queries
        mov     round, 0
each_round:
        score   round
        blend   round                   ; waits for this round's weights
        add     round, round, 1
        blt     round, rounds, each_round
        free_queries
        next_tile each_tile
        close_cube
done:

.aiv
        first_tile done
        open_vector
each_tile:
        clear_result
        mov     round, 0
each_round:
        weigh   round                   ; waits for this round's scores
        gather  round                   ; waits for this round's part
        add     round, round, 1
        blt     round, rounds, each_round
        store_result
        next_tile each_tile
        close_vector
done:
