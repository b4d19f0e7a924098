"""The rules are those of the Trace Event Format, and of Perfetto's importer."""

import json
from collections import Counter, defaultdict

import pytest
from ascemu.tools.reports.trace import trace_text


def load(result):
    return json.loads("".join(trace_text(result)))


@pytest.fixture(scope="module", params=["add", "flash_attention"])
def run(request, traced):
    result = traced(request.param, **({"blocks": 5} if request.param == "add" else {}))
    return result, load(result)["traceEvents"]


def test_each_lane_is_named_and_its_slices_never_overlap(run):
    result, events = run
    names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] in ("process_name", "thread_name")}
    lanes = defaultdict(list)
    for event in events:
        assert event["ph"] in "XMsf" and event["ts"] >= 0 and event["name"]
        if event["ph"] == "X":
            assert event["dur"] >= 0
            lanes[event["pid"], event["tid"]] += [event] * (event["dur"] > 0)
    cores = {core.name: core for core in result.cores}
    assert {names[pid, 0] for pid, _ in lanes} == cores.keys()
    for (pid, tid), own in lanes.items():
        for a, b in zip(own, own[1:], strict=False):
            assert a["ts"] + a["dur"] <= b["ts"]
            assert round(a["ts"] * 1000) + round(a["dur"] * 1000) <= round(b["ts"] * 1000)  # in nanoseconds too
        busy = sum(event["dur"] for event in own if event["cat"] == "busy") * result.chip.clock_mhz
        assert busy == pytest.approx(cores[names[pid, 0]].pipes[names[pid, tid]].busy, abs=len(own) + 1)
    end = max(event["ts"] + event.get("dur", 0) for event in events)
    assert end == pytest.approx(result.cycles / result.chip.clock_mhz, abs=0.001)


def test_an_arrow_runs_forward_from_a_set_to_each_wait(run):
    result, events = run
    arrows = defaultdict(dict)
    for event in events:
        if event["ph"] == "X":
            bound = event
        elif event["ph"] in "sf":
            assert [bound[key] for key in ("ts", "pid", "tid", "cat")] == [
                event[k] for k in ("ts", "pid", "tid", "cat")
            ]
            assert arrows[event["id"]].setdefault(event["ph"], bound) is bound
    assert all(list(arrow) == ["s", "f"] and arrow["s"]["ts"] <= arrow["f"]["ts"] for arrow in arrows.values())
    markers = [(event["tid"], event["ts"]) for event in events if event["ph"] == "X" and event["cat"] == "sync"]
    assert len(set(markers)) == len(markers)  # or DevTools would join their arrows
    ran = Counter()
    for kind, code in result.kernel.code.items():
        for statement, count in zip(code, result.counts[kind], strict=True):
            ran[statement.name] += count
    pairs = Counter((arrow["s"]["name"], arrow["f"]["name"]) for arrow in arrows.values())
    assert pairs["set_flag", "wait_flag"] == ran["wait_flag"] > 0
    assert pairs["ffts_cross_core_sync", "wait_flag_dev"] == ran["wait_flag_dev"]


def test_slices_carry_their_line_and_operands(add):
    events = [e for e in load(add(blocks=1, SLOTS=2))["traceEvents"] if e["name"] == "copy_ubuf_to_gm"]
    second = [event["args"] for event in events if "operands" in event["args"]][1]
    assert second["line"].endswith("add.s:29") and second["source"].startswith("copy_ubuf_to_gm z + x1")
    assert second["operands"].startswith("dst=z+8192, src=zs[1],") and second["bytes"] == 8192


def test_a_cut_trace_says_so_and_has_no_loose_arrow(add):
    trace = load(add(trace=400))
    assert "Only the first 400 of" in trace["otherData"]["left_out"]
    starts, ends = ({e["id"] for e in trace["traceEvents"] if e["ph"] == phase} for phase in "sf")
    assert starts == ends != set()
