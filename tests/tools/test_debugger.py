"""The debugger from Python."""

import os
import signal

import numpy as np
import pytest

import ascemu
from ascemu import Debugger, InputError, layouts

LOOP = """\
.param  n, u32, 3
.input  x, f16, 3, 128
.output z, f16, 3, 128
.equ    BYTES, 256
.buffer xs, ub, BYTES
.buffer zs, ub, BYTES, slots=2
.reg    i, where
.macro  handoff from, to
        set_flag  from, to, 0           ; set
        wait_flag from, to, 0           ; wait
.endm
        mov     i, 0                    ; first
again:  mov     where, i * BYTES + 0    ; top
        copy_gm_to_ubuf xs, x + where, len_burst=8      ; load
        handoff MTE2, V                 ; loaded
        call    double                  ; call
        handoff V, MTE3                 ; doubled
        copy_ubuf_to_gm z + where, zs[i & 1], len_burst=8       ; store
        handoff MTE3, MTE2              ; stored
        add     i, i, 1                 ; count
        blt     i, n, again             ; branch
        halt
double: vadd.f16 zs[i & 1], xs, xs      ; sum
        ret                             ; return
"""
LINE = {text.rpartition("; ")[2]: number for number, text in enumerate(LOOP.split("\n"), 1) if "; " in text}
X = np.arange(384, dtype=np.float16).reshape(3, 128)


@pytest.fixture
def loop():
    return Debugger(ascemu.assemble(LOOP), {"x": X})


def debug(source, args=None, **options):
    return Debugger(ascemu.assemble(source), args, **options)


def name(stop):
    return stop.location.text.rpartition("; ")[2]


def test_a_run_ends_as_the_normal_one_does(loop):
    stop = loop.run()
    assert (stop.reason, stop.cycle) == ("finished", loop.result.cycles)
    assert (loop.outputs["z"] == 2 * X).all()
    with pytest.raises(InputError, match="the run is over"):
        loop.resume()


def test_next_passes_over_macros_and_calls(loop):
    expected = "top load loaded call doubled store stored count branch top"
    assert [name(loop.next()) for _ in range(10)] == expected.split()
    assert [name(loop.reverse_next()) for _ in range(9)] == expected.split()[-2::-1]
    assert name(loop.next(3)) == "call"


def test_step_enters_them_and_finish_leaves(loop):
    expected = ["top", "load", "loaded", "set", "wait", "call", "sum", "return", "doubled", "set"]
    assert [name(loop.step()) for _ in range(10)] == expected
    assert [at.line for at in loop.backtrace] == [LINE["doubled"], LINE["set"]]
    assert name(loop.finish()) == "store"
    assert [name(loop.reverse_step()) for _ in range(4)] == ["wait", "set", "return", "sum"]
    assert [at.line for at in loop.backtrace] == [LINE["call"], LINE["sum"]]
    assert name(loop.finish()) == "doubled"
    with pytest.raises(InputError, match="nothing to finish"):
        loop.finish()


def test_stepi_shows_the_statements_of_a_line():
    debugger = debug("mov x1, 5\nmov x2, (x1 + 1) * x1\nmov x3, 1")
    assert [debugger.stepi().location.line for _ in range(3)] == [2, 2, 3]
    assert (debugger.evaluate("$0"), debugger.registers["x2"], debugger.cycle) == (6, 30, 3)
    assert debugger.reverse_stepi().location.line == 2
    assert (debugger.registers["x2"], debugger.cycle) == (0, 2)
    assert debugger.reverse_stepi(9).reason == "start"


def test_each_copy_of_a_repeated_line_is_a_step():
    debugger = debug(".rept 3\nadd x1, x1, 1\n.endr\nhalt")
    assert [(debugger.step().location.line, debugger.evaluate("x1")) for _ in range(3)] == [(2, 1), (2, 2), (4, 3)]
    assert debugger.step().reason == "ended"


@pytest.mark.parametrize(
    ("where", "line", "count"),
    [(LINE["load"], "load", 3), ("again", "top", 3), (1, "set", 9), ("handoff", "loaded", 9), ("vadd", "sum", 3)],
)
def test_places_to_break_at(loop, where, line, count):
    point = loop.break_at(where)
    assert name(loop.run()) == line
    while loop.resume().reason == "breakpoint":
        pass
    assert point.hits == count


def test_a_built_kernel_stops_at_its_python_line():
    k = ascemu.Builder("fill")
    k.vector_dup.f16(k.buffer("xs", "ub", 256), 3)
    debugger = Debugger(k.build())
    debugger.break_at("vector_dup")
    assert debugger.run().location.text.strip().startswith("k.vector_dup.f16(")
    debugger.complete()
    assert debugger.read("xs").tolist() == [3] * 128


def test_conditions_and_temporary_breakpoints(loop):
    loop.break_at(LINE["first"], temporary=True)
    loop.break_at("double", condition="where == (n - 1) * BYTES && block == 0")
    assert name(loop.run()) == "first"
    assert (name(loop.resume()), loop.evaluate("i"), len(loop.points)) == ("sum", 2, 1)
    loop.delete()
    loop.break_at(condition="i == 1")
    assert name(loop.run()) == "branch"
    assert loop.resume().reason == "finished"
    with pytest.raises(InputError, match="no symbol wher; did you mean where"):
        loop.break_at("double", condition="0 && wher")


def test_breaking_on_a_core():
    debugger = debug("get_block_idx x1\nadd x1, x1, 1\nhalt", blocks=60)
    debugger.break_at(3, core="block7")
    debugger.break_at(core=55)
    assert (debugger.run().core, debugger.evaluate("x1")) == ("block7.aiv", 8)
    stop = debugger.resume()
    assert (stop.core, stop.cycle) == ("block55.aiv", 3)
    with pytest.raises(InputError, match="there is no core '60'"):
        debugger.select(60)


def test_other_cores_breakpoints_do_not_interrupt_a_step():
    debugger = debug("mov x1, 1\nmov x1, 2\nmov x1, 3", blocks=4)
    debugger.break_at(2)
    debugger.run()
    stop = debugger.next()
    assert (stop.reason, stop.core, stop.location.line) == ("step", "block0.aiv", 3)
    debugger.select(2)
    assert debugger.next().reason == "ended"


def test_cycles_forwards_and_backwards():
    debugger = debug("again: add x1, x1, 1\nblt x1, 100, again")
    debugger.break_at(cycle=41)
    assert (debugger.run().cycle, debugger.evaluate("x1")) == (41, 21)
    assert (debugger.tick(10).cycle, debugger.evaluate("x1")) == (51, 26)
    assert (debugger.reverse_resume().cycle, debugger.evaluate("x1")) == (41, 21)
    assert (debugger.tick(-20).cycle, debugger.evaluate("x1")) == (21, 11)
    assert debugger.goto(1000).reason == "finished"


def test_results_arrive_when_an_instruction_completes(loop):
    loop.until(LINE["loaded"])
    (load,) = loop.who("xs").pending
    assert loop.read("xs").mask.all()
    stop = loop.complete(LINE["load"])
    assert (stop.reason, stop.tasks) == ("complete", [load])
    assert loop.read("xs").tolist() == X[0].tolist()
    loop.tick(-1)
    assert loop.read("xs").mask.all()
    loop.restart()
    loop.until(LINE["call"])
    assert [task.statement.name for task in loop.complete().tasks] == ["vadd.f16"]
    assert loop.read("zs[0]").tolist() == (2 * X[0]).tolist()
    assert loop.read("z").mask.all()
    loop.drain()
    assert loop.read("z").tolist() == (2 * X).tolist()


def test_queues_and_flags(loop):
    loop.until(LINE["doubled"])
    lines = {pipe: [task.statement.location.line for task in tasks] for pipe, tasks in loop.queues.items()}
    assert lines == {"S": [], "V": [LINE["wait"], LINE["sum"]], "MTE2": [LINE["load"], LINE["set"]], "MTE3": []}
    wait, add = loop.queues["V"]
    assert "for the flag MTE2 to V, id 0" in loop.status(wait)
    assert loop.status(add) == "queued"
    debugger = debug("set_flag V, MTE2, 3\nset_flag S, V, 1\npipe_barrier ALL\nwait_flag V, MTE2, 3\nhalt")
    debugger.until(4)
    assert {str(flag): count for flag, count in debugger.core.flags.items()} == {
        "V to MTE2, id 3": 1,
        "S to V, id 1": 1,
    }
    debugger.complete()
    assert sorted(debugger.core.flags.values()) == [0, 1]


def test_watching_bytes_both_ways(loop):
    loop.watch("zs[0] + 2", dtype="f16")
    changes = [(hit.old.tolist(), hit.new.tolist()) for stop in (loop.run(), loop.resume()) for hit in stop.hits]
    assert changes == [([None], [2]), ([2], [2 * 257])]
    assert loop.resume().reason == "finished"
    loop.reverse_resume()
    (hit,) = loop.reverse_resume().hits
    assert (hit.new.tolist(), hit.task.statement.location.line, loop.evaluate("f16(zs + 2)")) == ([2], LINE["sum"], 2)
    assert loop.reverse_resume().reason == "start"


def test_watching_a_register_and_an_element(loop):
    loop.watch("where")
    loop.watch("z[2, 1]")
    hits = [stop.hits[0] for stop in (loop.run(), loop.resume(), loop.resume())]
    assert [(hit.old, hit.new) for hit in hits[:2]] == [(0, 256), (256, 512)]
    assert hits[2].new.tolist() == [514]


def test_who_wrote_each_byte():
    source = """\
        .inout z, u32, 32
        .blocks 2
        .buffer a, ub, 512
        vector_dup.u16 a, 1
        pipe_barrier ALL
        st.ub.u16 a + 4, 2
        get_block_idx x1
        st.gm.u32 z + x1 * 64, 7
        halt
    """
    debugger = debug(source, {"z": np.zeros(32, np.uint32)})
    debugger.break_at(9, core=1)
    debugger.run()
    last, unwritten, pending = debugger.who("a", 300)
    assert [(write.task.pipe.name, write.spans.tolist()) for write in last] == [
        ("S", [[4, 6]]),
        ("V", [[0, 4], [6, 256]]),
    ]
    assert (unwritten, pending) == (44, [])
    (store,) = debugger.who("z[16]").pending
    assert "scalar cache" in debugger.status(store)
    debugger.resume()
    assert [write.task for write in debugger.who("z[16]").last] == [store]
    assert store.core == 1


def test_matrices_come_out_of_their_fractals():
    rng = np.random.default_rng(0)
    a, b = rng.integers(-4, 5, (32, 48)).astype(np.float16), rng.integers(-4, 5, (48, 32)).astype(np.float16)
    source = """
        .input a, f16, 32 * 48
        .input b, f16, 32 * 48
        .aic
        copy_gm_to_cbuf 0, a, 0, 1, 96, 0, 0, 0
        copy_gm_to_cbuf 4096, b, 0, 1, 96, 0, 0, 0
        pipe_barrier ALL
        load_cbuf_to_ca.f16 0, 0, 0, 6, 1, 0, 0, 0, 0
        load_cbuf_to_cb.f16 0, 4096, 0, 6, 1, 0, 0, 0, 0
        pipe_barrier ALL
        mad.f32.f16 0, 0, 0, 32, 48, 32, 0, 0, 0, 0, 0, 0, 1
    """
    debugger = debug(source, {"a": layouts.nd_to_zz(a).ravel(), "b": layouts.nd_to_zn(b).ravel()})
    debugger.run()
    assert debugger.read("l0a", (32, 48)).tolist() == a.tolist()
    assert debugger.read("l1 + 4096", (48, 32), layout="zn").tolist() == b.tolist()
    assert debugger.read("l0b", (48, 32)).tolist() == b.tolist()
    assert debugger.read("l0c", (32, 32)).tolist() == (a.astype(np.float32) @ b).tolist()
    assert debugger.read("l0c", (32, 48)).mask.sum(0).tolist() == [0] * 32 + [32] * 16
    with pytest.raises(InputError, match="has no UB"):
        debugger.read("ub", 1)


def test_a_corner_of_a_tensor(loop):
    assert loop.read("x[1, 4]", (2, 3)).tolist() == X[1:, 4:7].tolist()
    assert loop.read("x", (2, 3), layout="nd").tolist() == [[0, 1, 2], [3, 4, 5]]


def test_a_finding_stops_at_the_rounds_that_race():
    debugger = debug(LOOP.replace("handoff MTE3, MTE2", "dump.ub.f16 xs, 1"), {"x": X})
    number = [found.lines for found in debugger.findings].index([LINE["sum"], LINE["load"]]) + 1
    debugger.break_on_finding(number)
    assert [(name(debugger.resume()), debugger.evaluate("i")) for _ in range(2)] == [("sum", 0), ("load", 1)]
    assert debugger.resume().reason == "finished"


def test_a_fault_stops_at_its_round():
    debugger = debug(LOOP, {"x": X, "n": 4})
    debugger.break_on_finding("out-of-bounds")
    assert (name(debugger.run()), debugger.evaluate("i")) == ("load", 3)


def test_a_trap_stops_the_run():
    debugger = debug('get_block_idx x1\nassert x1 != 2, "it is %d", x1', blocks=3)
    stop = debugger.run()
    assert (stop.reason, stop.core, stop.location.line) == ("trap", "block2.aiv", 2)
    assert stop.message == "assertion failed: it is 2"
    assert debugger.resume().message == "aborted"


def test_a_poll_that_never_ends_is_a_hang():
    debugger = debug(".input w, u32, 16\nagain: dcci w, 0, 2\nld.gm.u32 x1, w\nbeq x1, 0, again", {"w": [0] * 16})
    assert debugger.run().reason == "hang"


def test_the_instruction_limit_stops_an_endless_loop():
    debugger = debug("again: add x1, x1, 1\njmp again", instruction_limit=100)
    assert (debugger.run().reason, debugger.evaluate("x1")) == ("limit", 50)


def test_ctrl_c_leaves_the_run_whole():
    debugger = debug('again: add x1, x1, 1\nprintf "."\nblt x1, 9, again')
    debugger.on_output = lambda text: debugger.evaluate("x1") == 4 and os.kill(os.getpid(), signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        debugger.run()
    assert debugger.evaluate("x1") == 4
    assert (debugger.resume().reason, debugger.stdout) == ("finished", "." * 9)


def test_going_back_leaves_the_callers_arrays_alone():
    kernel = ascemu.assemble(".inout z, u32, 1\nld.gm.u32 x1, z\nst.gm.u32 z, x1 + 1")
    for given in (np.array([4], np.uint32), ascemu.Device().array(np.array([4], np.uint32))):
        debugger = Debugger(kernel, {"z": given})
        debugger.run()
        debugger.run()
        assert (debugger.outputs["z"].tolist(), np.asarray(given).tolist()) == ([5], [4])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3 << 1", 14), ("-7 / 2", -3), ("-7 % 2", -1), ("~0", -1), ("!5", 0), ("010", 10), ("1 / 4.0", 0.25),
        ("0 && 1 / 0", 0), ("n > 2 ? BYTES : 1 / 0", 256), ("0x7fffffffffffffff + 1", -(1 << 63)), ("zs[1] - zs", 256),
        ("x[1, 2] + 1", 131), ("f16(x + 6)", 3), ("sizeof(x)", 768), ("align(5, 4)", 8), ("u8(257)", 1),
        ("$mask >> 120", 255), ("PIPE_V", 1), ("0xffffffffffffffff > 0", 1), ("-inf < 1_0", 1),
        ("1 +\n\t2", 3), ("0 ? 1 : 0 ? 2 : 3", 3), ("1+" * 39 + "1", 40), ("(" * 39 + "1" + ")" * 39, 1),
        ("(" + "1+" * 30 + "1)" + "+1" * 30, 61),
    ],
)  # fmt: skip
def test_expressions(loop, text, value):
    assert loop.evaluate(text) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 +", "ends where a value"), ("i = 1", "compare with =="), ("1 / 0", "division by zero"),
        ("print(1)", "no function print"), ("'a'", "where a value"), ("(" * 99 + "1", "operators deep"),
        ("1+" * 99 + "1", "operators deep"), ("1" * 2000, "1000 characters"), ("f16(xs)", "undefined data"),
        ("zs[2]", "no slot 2"), ("x[3, 0]", "no element"), ("1.5 & 1", "whole number"), ("0xg", "not a number"),
        ("$acc_val", "nothing has written"), ("f16(x + 768)", "not within x"),
        ("1+" * 40 + "1", "operators deep"), ("-" * 40 + "1", "operators deep"), ("1?1:" * 40 + "1", "operators deep"),
        ("(1", r"ends where '\)'"), ("x[1, 2", "ends where ']'"), ("1 ? 2", "ends where ':'"),
        ("1 2", "has '2' where an operator"), ("*xs", "to read memory"), ('"a"', "not the string"),
        ("abs(a=1)", "has '='"), ("", "ends where a value"), ("min()", "two arguments"),
        ("1, 2", "has ',' where an operator"),
    ],
)  # fmt: skip
def test_wrong_expressions(loop, text, message):
    with pytest.raises(InputError, match=message):
        loop.evaluate(text)
