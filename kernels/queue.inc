; Queues: how one pipe hands buffers to another and gets them back, as Ascend C's TQue does.
;
;       .buffer xs, ub, 4096, slots=2
;       queue    loads, MTE2, V         ; once, before the loop: every slot starts free
; next: allocate loads, slot            ; MTE2 waits until V is done with the slot's old data
;       ...                             ; fill xs[slot]
;       enqueue  loads, slot
;       dequeue  loads, slot            ; V waits until the slot is full
;       ...                             ; use xs[slot]
;       free     loads, slot
;       rotate   slot
;       ...                             ; branch to next
;       close    loads                  ; once, after the loop, even if it never ran
;
; A queue is only flags, so it may guard any number of buffers that fill together. It takes the ids from `first_id` to
; `first_id + slots - 1` in both directions between its pipes: give two queues on the same pipes different ones. A slot
; is a register or a constant, and each queue needs a name of its own, also across .aic and .aiv.

.equ    QUEUE_ALLOCATE, 0
.equ    QUEUE_ENQUEUE,  1
.equ    QUEUE_DEQUEUE,  2
.equ    QUEUE_FREE,     3
.equ    QUEUE_CLOSE,    4

.macro  queue name, producer, consumer, first_id=0, slots=2
        .assert slots >= 1 && first_id + slots <= 8, "a queue needs an id for each slot, and the ids are 0 to 7"
        ; The queue's name becomes a macro, which remembers its pipes and ids.
        .macro  name queue_step, queue_slot
        .if     queue_step == QUEUE_ALLOCATE
                wait_flag consumer, producer, first_id + queue_slot
        .elif   queue_step == QUEUE_ENQUEUE
                set_flag  producer, consumer, first_id + queue_slot
        .elif   queue_step == QUEUE_DEQUEUE
                wait_flag producer, consumer, first_id + queue_slot
        .elif   queue_step == QUEUE_FREE
                set_flag  consumer, producer, first_id + queue_slot
        .else
                .rept   slots, i
                wait_flag consumer, producer, first_id + i
                .endr
        .endif
        .endm
        .rept   slots, i
                set_flag  consumer, producer, first_id + i
        .endr
.endm

; The producer waits until the slot is free.
.macro  allocate name, slot=0
        name    QUEUE_ALLOCATE, slot
.endm

; The producer has filled the slot.
.macro  enqueue name, slot=0
        name    QUEUE_ENQUEUE, slot
.endm

; The consumer waits until the slot is full.
.macro  dequeue name, slot=0
        name    QUEUE_DEQUEUE, slot
.endm

; The consumer is done with the slot.
.macro  free name, slot=0
        name    QUEUE_FREE, slot
.endm

; Take back every slot. A flag that is left set would release a wait of the next kernel too early.
.macro  close name
        name    QUEUE_CLOSE, 0
.endm

; Move a register on to the next slot.
.macro  rotate slot, slots=2
        .if     slots == 2
                xor     slot, slot, 1
        .elif   slots > 2
                rem     slot, slot + 1, slots
        .endif
.endm

; Without a queue: what follows on `to` waits for all that came before on `from`. No queue on these pipes may own the id.
.macro  handoff from, to, id=7
        set_flag  from, to, id
        wait_flag from, to, id
.endm
