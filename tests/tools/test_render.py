from ascemu.tools.render import render, render_all, render_line

from ascemu.isa import Diagnostic, Edit, Location, Mark

RACE = Diagnostic(
    "race",
    "error",
    "V reads xs while MTE2 may still be writing it",
    [
        Mark(Location("abs.s", 9, "copy_gm_to_ubuf xs, x"), "MTE2 writes", (16, 18)),
        Mark(Location("abs.s", 10, "vabs.f16 zs, xs"), "V reads", (13, 15)),
    ],
    notes=["bytes 0 to 255"],
    help="order them",
    fix=[Edit(10, "    set_flag MTE2, V, 0"), Edit(10, "    wait_flag MTE2, V, 0")],
    count=6,
    blocks=[0, 1, 2],
)


def one(text, columns, **links):
    return Diagnostic("syntax", "error", "wrong", [Mark(Location("k.s", 1, text, **links), "", columns)])


def test_a_finding_in_full():
    assert render(RACE).splitlines() == [
        "error[race]: V reads xs while MTE2 may still be writing it",
        "  --> abs.s:10, block 0 and 2 more, 6 times",
        " 9 | copy_gm_to_ubuf xs, x",
        "   |                 ^^ (1) MTE2 writes",
        "10 | vabs.f16 zs, xs",
        "   |              ^^ (2) V reads",
        "   = note: bytes 0 to 255",
        "   = help: order them",
        "   = fix: before line 10, insert",
        "       set_flag MTE2, V, 0",
        "       wait_flag MTE2, V, 0",
    ]


def test_a_finding_on_one_line():
    assert render_line(RACE) == "abs.s:10: error[race]: V reads xs while MTE2 may still be writing it (with abs.s:9)"


def test_carets_stand_under_tabs_and_wide_characters():
    lines = render(one("\t/* 加法 */\tmov x1，2", (16, 17)), assembly=True).splitlines()
    assert lines[1] == " --> k.s:1:17"
    assert lines[2] == "1 | " + " " * 8 + "/* 加法 */" + " " * 6 + "mov x1，2"
    assert lines[3] == "  | " + " " * 30 + "^^"


def test_a_long_line_is_cut_around_the_carets():
    source, carets = render(one("a" * 5000 + "HERE" + "b" * 5000, (5000, 5004))).splitlines()[2:]
    assert len(source) < 200
    assert source.index("HERE") == carets.index("^^^^")


def test_callers_and_origins_are_shown():
    caller = Location("main.s", 7, "  tile 3")
    text = render(one("mov x1, 2", (0, 3), caller=caller, origin=Location("op.py", 12)))
    assert text.splitlines()[4:] == [
        " ::: main.s:7",
        "7 |   tile 3",
        "  |   ------ expanded from here",
        "  | compiled from op.py:12",
    ]


def test_control_characters_stay_text():
    hostile = one("mov \x1b[2J\x9b\u202e x1", (11, 13))
    for text in (render(hostile), render_line(Diagnostic("trap", "error", "a\x1b]0;b\x07\nc"))):
        assert all(char.isprintable() or char == "\n" for char in text)
    source, carets = render(hostile).splitlines()[2:]
    assert source.rindex("x1") == carets.index("^^")


def test_colour_only_on_request():
    assert "\x1b[31m" in render(RACE, colour=True)
    assert "\x1b" not in render(RACE)


def test_a_flood_is_cut_in_full_but_not_by_line():
    assert render_all([RACE] * 25).endswith("... and 5 more; --format line lists them all")
    assert len(render_all([RACE] * 25, "line").splitlines()) == 25


def test_one_line_names_the_calls_that_led_into_a_macro():
    def meeting(*calls):
        marks = [Mark(Location("q.inc", 3, caller=Location("k.s", line))) for line in calls]
        return render_line(Diagnostic("race", "error", "wrong", marks))

    assert meeting(10, 20) == "q.inc:3: error[race]: wrong (from k.s:20; with q.inc:3 from k.s:10)"
    assert meeting(20, 20) == "q.inc:3: error[race]: wrong (from k.s:20)"
