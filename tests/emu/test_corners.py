"""Corners of the emulator: polls of unusual shapes, what a hang leaves behind, and runs that are driven or stopped."""

import re

import numpy as np
import pytest

import ascemu
from ascemu.emu import options as run_options

HEAD = """
.inout  word, u32, 256
.inout  data, u32, 256
.buffer xs, ub, 512
.buffer ys, ub, 512
.macro  sync from, to
        set_flag  from, to, 0
        wait_flag from, to, 0
.endm
.macro  dawdle rounds
        mov x20, 0
more:   pipe_barrier V
        add x20, x20, 1
        blt x20, rounds, more
.endm
        get_block_idx x1
"""

# A comment with ! and a code marks each line of a finding.
KERNELS = """
== a poll that passes in every round of an outer loop
        st_dev.u32 1, word
outer:  add x3, x3, 1
spin:   ld_dev.u32 x2, word
        beq x2, 0, spin
        blt x3, 9, outer

== a table is scanned again and again
outer:  mov x4, 0
scan:   ld.gm.u32 x2, word + x4 * 4
        bne x2, 0, skip
        add x5, x5, 1
skip:   add x4, x4, 1
        blt x4, 4, scan
        add x3, x3, 1
        blt x3, 9, outer

== a routine that polls is called again and again
        st_dev.u32 1, word
.rept 9
        call await
.endr
        halt
await:  ld_dev.u32 x2, word
        beq x2, 0, await
        ret

== a loop counts its rounds in global memory
again:  ld_dev.u32 x2, word
        bne x2, 0, done
        ld_dev.u32 x2, data
        add x2, x2, 1
        st_dev.u32 x2, data
        blt x2, 9, again
done:

== a loop counts its rounds in a vector
        vector_dup.s32 xs, 0
again:  pipe_barrier V
        vadds.s32 xs, xs, 1
        pipe_barrier V
        vshr.s32 ys, xs, 4
        sync V, S
        ld_dev.u32 x3, word
        bne x3, 0, done
        ld_dev.u32 x3, word + 4
        bne x3, 0, done
        ld.ub.u32 x2, ys
        beq x2, 0, again
done:

== the branch is in a routine
.blocks 2
        bne x1, 0, spin
        dawdle 3000
        st_dev.u32 7, data
        st_dev.u32 1, word
        halt
spin:   call look
        beq x3, 0, spin
        ld_dev.u32 x2, data
        halt
look:   ld_dev.u32 x2, word
        beq x2, 0, back
        mov x3, 1
back:   ret

== a retry loop hangs, although its inner loop ends
retry:  mov x3, 1
        mov x4, 0
scan:   ld_dev.u32 x2, word + x4 * 4 ; ! deadlock
        bne x2, 0, skip ; ! deadlock
        mov x3, 0
skip:   add x4, x4, 1
        blt x4, 4, scan
        beq x3, 0, retry

== a loop hangs, although it counts its rounds for later
spin:   add x3, x3, 1
        ld_dev.u32 x2, word ; ! deadlock
        beq x2, 0, spin ; ! deadlock
        st_dev.u32 x3, data

== a poll that has ended has no part in a later hang
.blocks 2
        bne x1, 0, first
        st_dev.u32 1, word
        dawdle 3000
        st_dev.u32 2, word
        halt
first:  ld_dev.u32 x2, word
        beq x2, 0, first
second: ld_dev.u32 x2, data ; ! deadlock
        beq x2, 0, second ; ! deadlock

== the copy is left out of the loop
        copy_gm_to_ubuf xs, word, len_burst=1
        sync MTE2, S
spin:   ld.ub.u32 x2, xs ; ! deadlock
        beq x2, 0, spin ; ! deadlock

== the polled word is out of bounds
spin:   ld_dev.u32 x2, word + 1024 + x1 ; ! deadlock out-of-bounds
        beq x2, 0, spin ; ! deadlock

== either of two words in one line ends the wait
.blocks 2
        bne x1, 0, spin
.rept 3
        dawdle 3000
.endr
        st_dev.u32 1, word + 8
        halt
spin:   dcci word, 0
.rept 3, i
        ld.gm.u32 x2, word + 4 * i
        bne x2, 0, done
.endr
        jmp spin
done:

== two cores hand one cached word back and forth
.blocks 2
spin:   dcci word, 0
        ld.gm.u32 x2, word
        bne x2, x3 + x1, spin
        st.gm.u32 word, x2 + 1
        dcci word, 0
        add x3, x3, 2
        blt x3, 8, spin

== a message shares the line of its ready word
.blocks 2
        bne x1, 0, spin
        st.gm.u32 word + 4, 7
        st.gm.u32 word, 1
        dcci word, 0
        halt
spin:   dcci word, 0
        ld.gm.u32 x2, word
        beq x2, 0, spin
        ld.gm.u32 x2, word + 4

== but a poll vouches for no other line
.blocks 2
        bne x1, 0, wait
        dawdle 3000
        st_dev.u32 7, data ; ! stale-cache
        st_dev.u32 1, word
        halt
wait:   ld.gm.u32 x2, data + 4
spin:   dcci word, 0
        ld.gm.u32 x2, word
        beq x2, 0, spin
        ld.gm.u32 x2, data ; ! stale-cache

== an answer shows that the question has landed
.blocks 2
        vector_dup.u32 xs, 1
        sync V, MTE3
        bne x1, 0, spin
        copy_ubuf_to_gm word, xs, len_burst=1
wait:   ld_dev.u32 x2, data
        beq x2, 0, wait
        copy_ubuf_to_gm word, xs, len_burst=1
        halt
spin:   ld_dev.u32 x2, word
        beq x2, 0, spin
        st_dev.u32 1, data

== rounds of a software barrier that sums in a vector
.blocks 6
round:  add x3, x3, 1
        dawdle 1 + (x1 + x3) % 6 * 150
        vector_dup.s32 xs, x3
        sync V, MTE3
        copy_ubuf_to_gm data + (x3 & 1) * 512 + x1 * 32, xs, len_burst=1
        pipe_barrier ALL
        copy_ubuf_to_gm word + x1 * 32, xs, len_burst=1
        pipe_barrier ALL
spin:   copy_gm_to_ubuf ys, word, len_burst=6
        sync MTE2, V
        set_vector_mask 0, 255
.rept 5, i
        vmin.s32 ys, ys, ys + 32 + 32 * i
        pipe_barrier V
.endr
        set_vector_mask -1, -1
        sync V, S
        ld.ub.s32 x2, ys
        blt x2, x3, spin
        copy_gm_to_ubuf 2048, data + (x3 & 1) * 512, len_burst=6
        pipe_barrier ALL
        blt x3, 5, round

== a slot is set and cleared in turn
.blocks 2
        vector_dup.u32 xs, 1 - x1
round:  pipe_barrier ALL
spin:   copy_gm_to_ubuf ys, word, len_burst=1
        sync MTE2, S
        ld.ub.u32 x2, ys
        bne x2, x1, spin
        copy_ubuf_to_gm data, xs, len_burst=1
        pipe_barrier ALL
        copy_ubuf_to_gm word, xs, len_burst=1
        add x3, x3, 1
        blt x3, 5, round

== a chain through more blocks than cores, with the clock
.blocks 100
        get_coreid x5
spin:   get_sys_cnt x6
        ld_dev.u32 x2, word
        blt x2, x1, spin
        get_sys_cnt x7
        assert x7 >= x6 && x5 < 48
        st_dev.u32 x1 + 1, word

== a wait with a timeout
spin:   ld_dev.u32 x2, word
        bne x2, 0, done
        get_sys_cnt x3
        blt x3, 100, spin
done:

== a result register says nothing of earlier stores
        vector_dup.f32 xs, 1
        pipe_barrier V
        vcadd.f32 1024, xs, mode=1
        st.ub.u32 ys, 1 ; ! race
        get_acc_val x2
        add x2, x2, 1
        vabs.f16 2048, ys ; ! race

== each set that is left is named
        set_flag V, MTE2, 0 ; ! flag-left-set flag-double-set
        set_flag V, MTE2, 0 ; ! flag-left-set flag-double-set
"""
KERNELS = dict(part.split("\n", 1) for part in KERNELS.split("\n== ")[1:])


def run(text, **options):
    args = {name: np.zeros(256, np.uint32) for name in ("word", "data")}
    return ascemu.run(ascemu.assemble(HEAD + text), args, instruction_limit=100_000, **options)


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("name", KERNELS)
def test_the_marked_findings_and_no_others(name, shortcuts):
    lines = enumerate((HEAD + KERNELS[name]).split("\n"), 1)
    wanted = {(code, number) for number, line in lines for code in " ".join(re.findall("; ! (.*)", line)).split()}
    result = run(KERNELS[name], share_work=shortcuts, batch_data=shortcuts, share_time=shortcuts)
    assert {(found.code, line) for found in result.diagnostics for line in found.lines} == wanted


def test_output_past_the_limit_is_dropped_with_one_notice(monkeypatch):
    monkeypatch.setattr(run_options, "STDOUT_LIMIT", 4)
    stdout = ascemu.run(ascemu.assemble('.rept 5\nprintf "ab"\n.endr')).stdout
    assert re.fullmatch(r"abab\n\[output past \d+ MiB is dropped\]\n", stdout)
