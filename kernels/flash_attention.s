; Flash attention in f16, with cube and vector cores overlapped by a round.
;
; The stages are those of flash_attention_serial.s, in attention.inc. But each core starts the next round before it
; finishes this one, so it has work to do while the other kind prepares what it would have waited for:
;
;       cube    score 0   score 1   blend 0   score 2   blend 1    ...
;       vector            weigh 0   weigh 1   gather 0  weigh 2    gather 1

.include "attention.inc"

.aic
        first_tile done
        open_cube
each_tile:
        load_queries
        score   0
        mov     round, 0
each_round:
        bge     round + 1, rounds, finish_round
        score   round + 1
finish_round:
        blend   round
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
        weigh   0
        mov     round, 0
each_round:
        bge     round + 1, rounds, finish_round
        weigh   round + 1
finish_round:
        gather  round
        add     round, round, 1
        blt     round, rounds, each_round
        store_result
        next_tile each_tile
        close_vector
done:
