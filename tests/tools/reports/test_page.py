"""The report in Chromium and in Firefox, at 1280 x 720. Set ASCEMU_BROWSER to choose the program of the first."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cli import cli as command_line
from ascemu.tools.reports.page import page
from click.testing import CliRunner

import ascemu
from ascemu import Profile

from .browsers import HEIGHT, WIDTH, Chromium, Firefox, started
from .reader import Reader

MARKUP = "</script><img src=x onerror=alert(1)><!-- {style} &amp;"
RACE = f"""\
.loc "{MARKUP}", 1, "{MARKUP}"
.workspace w, f16, 4096
.buffer xs, ub, 8192
vector_dup.f16 xs, 1, 32 ; {MARKUP}
copy_ubuf_to_gm w, xs, len_burst=256
"""
# The four copies are under way together, and only the second is read too early.
RACE_AMONG_COPIES = """\
.input x, f16, 2048
.buffer xs, ub, 1024, slots=4
.buffer zs, ub, 1024
next:   copy_gm_to_ubuf xs[x1], x + x1 * 1024, len_burst=32
        add x1, x1, 1
        blt x1, 4, next
        vabs.f16 zs, xs[1], 4
"""
# The cube core hangs at its first line, and V at a wait with an instruction behind it.
DEADLOCK = """\
.aic
        wait_flag_dev 3
.aiv
        vector_dup.f16 0, 1, 32
        wait_flag MTE2, V, 5
        vabs.f16 x1 + 256, 0
        pipe_barrier PIPE_ALL
        vexp.f16 0, 0
"""
TWO_CALLERS = """\
.macro fill at, repeats
        vector_dup.f16 at, 1, repeats
.endm
        fill 0, 200
        fill 0x10000, 100
"""
MASKS = """\
set_vector_mask 0, 0b1011
vector_dup.f16 0, 1, 100
set_vector_mask -1, -1
vector_dup.f32 0x8000, 1, 100
set_mask_count
set_vector_mask 0, 12345
vector_dup.f16 0x10000, 1
set_mask_norm
"""
AA = 4.5
"""The least contrast of text in WCAG 2, level AA."""


@pytest.fixture(scope="module", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def reader(kind, tmp_path_factory):
    with started(kind, tmp_path_factory.mktemp("browser")) as browser:
        yield Reader(browser)


@pytest.fixture(scope="module")
def attention(traced):
    profile = Profile(traced("flash_attention"))
    return profile, page(profile)


@pytest.fixture(scope="module")
def cpp_page(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("there is no g++")
    folder = tmp_path_factory.mktemp("cpp")
    kernel, report = Path(__file__).with_name("scale.asc"), folder / "report.html"
    arguments = ["run", kernel, "--arg", "x=f32[1000]", "--arg", "z=f32[1000]", "--blocks", 1, "--report", report]
    done = CliRunner(env={"ASCEMU_CACHE": str(folder)}).invoke(command_line, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    return report.read_text(encoding="utf-8")


def number(cell):
    return float(cell.rstrip("*").replace(",", "") or 0)


def works(result, pipe):
    return [event for event in result.timeline.events if event.kind == "work" and event.pipe.name == pipe]


def calls(at):
    """A line and its callers, as the page names them."""
    return [f"{Path(at.file).name}:{at.line}", *calls(at.caller)] if at else []


# Stalls.


def test_timeline_and_source_are_linked_both_ways(reader, add):
    result = add(1 << 15, blocks=1)
    reader.open(page(Profile(result)))
    wait = next(e for e in result.timeline.events if e.kind == "flag" and e.pipe.name == "V")
    reader.browser.click(*reader.point("V", (wait.start + wait.end) / 2))
    assert reader.texts(".picked .text", seen=True) == ["wait_flag MTE2, V, x3", "set_flag MTE2, V, x3"]
    assert "flag MTE2>V id 0, set at line 24" in reader.status()

    assert reader.pixels("flag") > 0
    reader.click("#source .text", "vadd.f16")
    # Four adds, each a dispatch, its work, its conflicts and its latency.
    assert reader.status()[:2] == ["Line 26 of add.s", "16 slices"]
    assert reader.pixels("flag") == 0 < reader.pixels("bank-conflict")


def test_every_flag_stall_shows_its_wait_and_its_set_with_their_calls(reader, attention):
    profile, html = attention
    reader.open(html)
    cores = reader("lanes.filter((lane) => timeline.showsLane(lane)).map((lane) => lane.core)")
    names, clicks = [core.name for core in profile.result.cores], []
    for (core, pipe), events in profile.lanes.items():
        done = 0  # a wait stalls its pipe only once the work before it is complete
        for event in events if names[core] in cores else ():
            if event.kind == "flag" and event.end - max(event.start, done) > 1:
                clicks.append((event, [names[core], pipe.name, (max(event.start, done) + event.end) / 2]))
            done = max(done, event.end if event.kind == "work" else 0)
    assert len(clicks) > 40
    found = reader(f"""{[where for _, where in clicks]}.map(([core, pipe, cycle]) => {{
        const lane = lanes.find((it) => it.core === core && it.pipe === pipe);
        const box = $('canvas').getBoundingClientRect();
        timeline.show(cycle - 50, cycle + 50); // since some are thinner than a pixel
        const at = {{ clientX: box.x + timeline.x(cycle), clientY: box.y + timeline.y(lane) + 9 }};
        document.elementFromPoint(at.clientX, at.clientY).dispatchEvent(new MouseEvent('click', at));
        const seen = (selector) => [...document.querySelectorAll(selector)].filter(isSeen).map((it) => it.textContent);
        return ['.chain.first button', '.chain.second button', '.first .picked .text', '.second .picked .text']
            .map(seen);
    }})""")
    for (event, _), (waits, sets, (wait_line,), (set_line,)) in zip(clicks, found, strict=True):
        assert (waits, sets) == (calls(event.statement.location), calls(event.source.statement.location))
        # The steps of a queue, as the kernel's author wrote them, and not the flags in queue.inc.
        steps = tuple(re.match(r"(?:\w+:)?\s*(\w+)", line)[1] for line in (wait_line, set_line))
        assert steps in {("dequeue", "enqueue"), ("allocate", "free"), ("close", "free")}


def test_a_call_in_a_chain_leads_to_its_line(reader, attention):
    reader.open(attention[1])
    reader.click("#worst button", "cube FIX")
    stall = reader.status()
    reader.click(".chain.second button", "queue.inc")
    reader.click(".chain.second button", "flash_attention.s")
    reader.click(".chain.first button", "queue.inc:34")
    shown = reader.texts(".picked .text", seen=True)
    assert shown == ["wait_flag producer, consumer, first_id + queue_slot", "blend round"]
    assert reader.status() == stall and reader("isSeen($('canvas'))")


def test_the_worst_stalls_are_listed_and_the_page_opens_on_the_first(reader, traced):
    # At a cycle a repeat, MTE3 waits for 50 of them, and MTE2 for all 250.
    lines = ["vector_dup.f16 0, 1, 50", "set_flag V, MTE3, 0", "vector_dup.f16 0x8000, 1, 200", "set_flag V, MTE2, 1"]
    lines += ["wait_flag V, MTE3, 0", *[""] * 100, "wait_flag V, MTE2, 1"]
    reader.open(page(Profile(traced("\n".join(lines)))))
    assert reader.texts("#worst button", seen=True) == ["MTE2 at line 106", "MTE3 at line 5"]
    longer, shorter = map(number, reader.texts("#worst .number"))
    assert longer - shorter == pytest.approx(200, abs=2)
    assert reader.texts(".picked .text", seen=True) == ["wait_flag V, MTE2, 1", "set_flag V, MTE2, 1"]
    reader.click("#worst button", "MTE3")
    assert reader.texts(".picked .text", seen=True) == ["wait_flag V, MTE3, 0", "set_flag V, MTE3, 0"]


# Runs that fail.


def test_a_deadlock_shows_its_hung_waits_and_what_never_ran(reader, traced):
    result = traced(DEADLOCK)
    reader.open(page(Profile(result)))
    assert "The kernel hangs" in reader.texts(".failure", seen=True)[0]
    assert list(reader.figures()) == ["hung at cycle", "instructions", "findings"]
    for core, pipe, line, what in (
        ("block0.aic", "S", "wait_flag_dev 3", "cross-core flag 3"),
        ("block0.aiv0", "S", "pipe_barrier PIPE_ALL", "barrier"),
        ("block0.aiv1", "V", "wait_flag MTE2, V, 5", "flag MTE2>V id 5"),
    ):
        reader.browser.click(*reader.point(pipe, result.cycles * 1.1, core))
        assert reader.status()[-1] == f"never ends: {what}" and reader.texts(".picked .text", seen=True) == [line]
    assert reader.pixels("hung") > 1000
    runs = [reader.rows()[line.strip()]["runs"] for line in DEADLOCK.splitlines()[3:]]
    assert runs == ["1", "1", "never", "1", ""]


def test_an_output_that_is_not_as_expected_is_a_finding(reader, cli, add_file):
    x = np.ones(4096, np.float16)
    golden = x + x
    np.save("x.npy", x)
    np.save("right.npy", golden)
    golden[77] = 5
    np.save("wrong.npy", golden)
    run = ("run", "add.s", "--arg", "x=x.npy", "--arg", "y=x.npy", "--report", "r.html", "--expect")
    assert cli(*run, "z=wrong.npy").status == 1
    reader.open(Path("r.html").read_text(encoding="utf-8"))
    assert reader.figures()["findings"] == "1"
    assert reader.texts(".failure", seen=True) == ["The output z differs in 1 of 4,096 elements (f16)."]
    assert reader.texts(".finding pre", seen=True) == ["lane got expected 77 2.0 5.0"]
    assert reader.texts(".picked .text", seen=True)[0].startswith("copy_ubuf_to_gm z")
    assert cli(*run, "z=right.npy").status == 0
    reader.open(Path("r.html").read_text(encoding="utf-8"))
    assert reader.figures().items() >= {"findings": "none", "as expected": "z"}.items()


def test_a_race_is_drawn_between_its_instructions_and_markup_stays_text(reader, traced):
    reader.open(page(Profile(traced(RACE, file=f"{MARKUP}.s"))))
    assert reader("spansOf(data.findings[0]).map(({ lane }) => lane.pipe)") == ["V", "MTE3"]
    assert "both touch bytes 0 to 8191 of xs" in reader.texts(".finding .faint")
    assert reader.texts(".finding pre")[0].startswith("before line 5, insert set_flag PIPE_V, PIPE_MTE3")
    assert reader.pixels("error") > 100
    assert reader.texts(".picked .text") == RACE.splitlines()[3:]
    reader.browser.hover(*reader.point("V", 10))
    assert "vector_dup.f16" in reader.texts("#tip")[0]
    assert reader.texts("#source .path") == [f"{MARKUP}.s", MARKUP]
    assert reader("[document.images.length, document.scripts.length]") == [0, 2]


def test_a_race_between_cores_joins_their_lanes(reader, traced):
    reader.open(page(Profile(traced(RACE.replace("copy_ubuf", "pipe_barrier PIPE_ALL\ncopy_ubuf"), blocks=2))))
    assert reader("spansOf(data.findings[0]).map(({ lane }) => lane.core)") == ["block0.aiv", "block1.aiv"]


def test_a_races_arrow_starts_on_the_copy_that_races(reader, traced):
    reader.open(page(Profile(traced(RACE_AMONG_COPIES, {"x": np.zeros(2048, np.float16)}))))
    starts = reader("""{
        const { pen } = timeline.painter, box = $('canvas').getBoundingClientRect(), found = [];
        pen.moveTo = (x, y) => found.push([box.x + x, box.y + y]);
        timeline.painter.draw();
        delete pen.moveTo;
        return found;
    }""")
    reader.browser.click(*starts[0])
    assert reader.status()[-1].startswith("dst=xs[1], src=x+1024")


def test_show_in_the_timeline_scrolls_there(reader, traced):
    late = "get_block_idx x1\nblt x1, 39, done\n" + RACE + "done:\n"
    reader.open(page(Profile(traced(late, blocks=40))))
    reader.browser.resize(700, HEIGHT)  # which puts the findings below the source
    try:
        reader("{ $('lanes').scrollTop = 0; $('fit').click(); }")
        assert reader.pixels("error") == 0
        reader.click(".finding .show")
        assert reader("isSeen($('canvas'))") and reader.pixels("error") > 100
    finally:
        reader.browser.resize(WIDTH, HEIGHT)


# The selection.


def test_a_link_lights_only_its_own_callers_slices_and_scrolls_to_them(reader, traced):
    result = traced(TWO_CALLERS)
    reader.open(page(Profile(result)))
    first, second = works(result, "V")
    border, _ = reader.point("V", second.start)
    reader.click("#path button", "line 2 from line 5")
    assert reader("isSeen($('canvas'))") and reader.texts(".picked .text", seen=True) != []
    dispatched, _ = reader.point("S", 2)
    lit = [x for x in reader.columns("work") if x > dispatched]
    assert len(lit) > 1000 and min(lit) >= border - 1
    reader.click("#source .text", "vector_dup")
    assert any(dispatched < x < border - 1 for x in reader.columns("work"))


def test_zooming_keeps_the_selection(reader, add):
    result = add(1 << 15, blocks=1)
    reader.open(page(Profile(result)))
    store = works(result, "MTE3")[-1]
    cycle = (store.start + store.free) / 2
    reader.browser.click(*reader.point("MTE3", cycle))
    selected = reader.status()
    assert selected[0] == "copy_ubuf_to_gm, line 29"
    reader.browser.press("w", "w")
    reader.click("#zoom-in")
    start, end = reader.window()
    assert start < cycle < end and end - start == pytest.approx(result.cycles / 8, abs=1)
    reader.browser.click(*reader.point("V", cycle), times=2)
    start, end = reader.window()
    assert start < cycle < end and end - start == pytest.approx(result.cycles / 32, abs=1)
    assert reader.status() == selected


def test_the_wheel_zooms_about_the_pointer_and_dragging_pans(reader, add):
    result = add(1 << 15, blocks=1)
    reader.open(page(Profile(result)))
    x, y = reader.point("V", 2000)
    selected = reader.status()
    reader.browser.control_wheel(x, y, -100)
    assert reader("timeline.to - timeline.from") < 0.8 * result.cycles
    assert reader.point("V", 2000)[0] == pytest.approx(x, abs=2)
    reader.browser.drag(x, y, x - 100)
    assert reader.point("V", 2000)[0] == pytest.approx(x - 100, abs=2)
    assert reader.status() == selected
    reader.click("#fit")
    assert reader.window() == pytest.approx([0, result.cycles], abs=1)


def test_the_keyboard_reaches_slices_and_rows(reader, traced):
    reader.open(page(Profile(traced(TWO_CALLERS))))
    press = reader.browser.press
    reader("$('fit').focus()")
    press("Escape", "Tab", "ArrowRight", "ArrowDown", "Home")
    assert reader.status()[0] == "vector_dup.f16, line 4" and "block0.aiv V busy (work)" in reader.status()[1]
    press("ArrowRight")
    assert reader.status()[0] == "vector_dup.f16, line 5"
    press("End")
    assert "(latency)" in reader.status()[1]
    press("ArrowUp")
    assert "block0.aiv S" in reader.status()[1]
    press("Tab", "Home", "ArrowDown", "Enter")
    assert reader.status()[0] == "Line 2 of k.s" and reader.texts(":focus .text") == ["vector_dup.f16 at, 1, repeats"]
    press("Escape")
    assert reader.status()[0] == "Nothing is selected"


# The figures.


def test_a_cpp_line_that_is_called_once_has_one_run(reader, cpp_page):
    reader.open(cpp_page)
    rows = reader.rows()
    lines = "op.Process();", "Compute();", "Muls(scaled, tile, 2.0f, TILE);"
    assert [rows[line]["runs"] for line in lines] == ["1", "5", "5"]


def test_a_cpp_call_counts_its_callees_in_every_column(reader, cpp_page):
    reader.open(cpp_page)
    rows = reader.rows()
    for column in ("scalar", "busy", "stalled"):
        callees = [number(rows[line][column]) for line in ("CopyIn(i);", "Compute();", "CopyOut(i);")]
        assert number(rows["op.Process();"][column]) == sum(callees) > 0
        body = [row for row in rows.values() if 33 <= int(row["line"]) <= 37]
        assert number(rows["Compute();"][column]) == sum(number(row[column]) for row in body) > 0


def test_a_stall_that_is_longer_than_the_run_is_explained(reader, attention):
    profile, html = attention
    reader.open(html)
    stalled = reader.rows()["blend round"]["stalled"]
    assert number(stalled) > profile.result.cycles and stalled.endswith("*")
    assert reader.texts("#overlap", seen=True)[0].startswith("* longer than the run")
    reader.click("#source .text", "blend round")
    pipes = [number(line.split()[-2]) for line in reader.status() if line.endswith(" stalled")]
    assert sum(pipes) == pytest.approx(number(stalled), abs=len(pipes)) and max(pipes) < profile.result.cycles
    assert any("at the same time" in line for line in reader.status())


def test_the_bound_has_its_reason(reader, traced):
    # V is on the whole path but for the first dispatch: one repeat, and then its latency.
    reader.open(page(Profile(traced("vadd.f16 0x10000, 0, 0x4100, 1\n"))))
    latency = ascemu.load_chip()["vector.vadd.latency"]
    (reason,) = reader.texts("#bound", seen=True)
    assert reason.startswith("Bound by V") and f"{(1 + latency) / (2 + latency):.0%} of the critical path" in reason
    assert f"of that {latency / (1 + latency):.0%} latency" in reason


def test_a_slice_shows_its_mask_or_count(reader, traced):
    result = traced(MASKS)
    reader.open(page(Profile(result)))
    shown = []
    for event in works(result, "V"):
        reader.browser.click(*reader.point("V", (event.start + event.free) / 2))
        shown.append(reader.status()[2])
    assert shown == [
        "300 elements: 100 repeats of 3 of 128 lanes, mask 0xb",
        "6,400 elements: 100 repeats of all 64 lanes",
        "12,345 elements, in counter mode",
    ]


def test_every_panel_is_filled(reader, add):
    reader.open(page(Profile(add())))
    assert reader.texts("#pipes .name") == ["S", "V", "MTE2", "MTE3"]
    assert "copy_gm_to_ubuf" in reader.texts("#path")[0] and "Use more cores" in reader.texts("#advice")[0]
    assert len(reader.texts("#roofline circle")) == 1
    assert reader.texts("#memory button") == ["xs", "ys", "zs"]


# Legibility.


def contrasts(reader, pages):
    """Of all text: as each page opens, with each colour of slice under a label, and with a line selected."""
    found = []
    for html in pages:
        reader.open(html)
        found += reader("[...textContrasts(), ...labelContrasts(() => timeline.painter.draw())]")
    found += reader("""data.causes.flatMap((_, cause) => {
        for (const lane of lanes) lane.cause.fill(cause);
        return labelContrasts(() => timeline.painter.draw());
    })""")
    reader.click("#source .ran")
    return found + reader("[...textContrasts(), ...labelContrasts(() => timeline.painter.draw())]")


def test_all_text_has_enough_contrast_in_light_and_dark(reader, kind, attention, traced, tmp_path):
    pages = [attention[1], page(Profile(traced(RACE))), page(Profile(traced(DEADLOCK)))]
    light = contrasts(reader, pages)
    with started(kind, tmp_path, is_dark=True) as browser:
        assert browser("matchMedia('(prefers-color-scheme: dark)').matches")
        dark = contrasts(Reader(browser), pages)
    for found in (light, dark):
        assert len(found) > 1000 and min(found)[0] >= AA, min(found)


def test_no_path_or_figure_is_cut_off(reader, attention, traced):
    path = "/".join(["a_folder_with_a_long_name"] * 12) + "/kernel.s"
    long = page(Profile(traced(RACE.replace(MARKUP, f"/other/{path}".replace(".s", ".py")), file=path)))
    for html in (attention[1], long):
        reader.open(html)
        assert reader("cutOff()") == []
    assert reader.texts("#source .path")[0] == path


# Extremes.


def test_an_empty_kernel_has_a_page(reader, traced):
    reader.open(page(Profile(traced("; nothing\n"))))
    reader("$('lanes').focus()")
    reader.browser.press("ArrowDown", "w")
    assert reader.figures()["cycles"] == "0"


@pytest.fixture(scope="module")
def long_page(traced):
    result = traced("again: vabs.f16 0x10000, 0, 4\npipe_barrier V\nadd x1, x1, 1\nblt x1, 34000, again\n")
    assert len(result.timeline.events) >= 200_000
    return page(Profile(result))


def test_200000_events_cost_no_more_drawing_than_the_canvas_has_columns(reader, long_page):
    reader.open(long_page)
    reader.browser.press("Escape")
    count = (
        "{ let n = 0; timeline.painter.pen.fillRect = () => n++; timeline.painter.draw(); return n / timeline.width; }"
    )
    assert reader.pixels("drain") > 1000 and reader.texts(".note") == []
    assert reader(count) < 10 and reader("document.querySelectorAll('*').length") < 1000


def test_the_page_says_what_it_leaves_out(reader, add):
    reader.open(page(Profile(add(trace=400)), slice_limit=100))
    recorded, drawn = reader.texts(".note")
    assert "Only the first 400 of" in recorded and "at most 100 slices" in drawn
    assert 90 <= reader("lanes.reduce((sum, lane) => sum + lane.length, 0)") <= 100
