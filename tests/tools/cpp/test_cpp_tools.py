"""`coverage`, `sweep`, `fix` and `hunt`, on a C++ kernel and on an operator's folder."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import ascemu

KERNEL = Path(__file__).parent / "programs" / "hunted.asc"
RAMP = Path(__file__).parent / "projects" / "ramp"
ENTRY, HEADER = RAMP / "op_kernel" / "ramp.cpp", RAMP / "op_kernel" / "tile.h"
ONE_LENGTH, WRAPPED_REPEAT, NO_ROUNDS, UNORDERED, HANG = range(1, 6)
HALF_TAIL, NO_BLOCKS = 2, 3
TENSORS = "--arg", "x=f16[n]", "--arg", "z=f16[n]"
JSON = "--json", "report.json"

pytestmark = pytest.mark.usefixtures("compiler")


def line(path, comment):
    return next(n for n, text in enumerate(path.read_text().splitlines(), 1) if text.endswith(f"// {comment}"))


def arguments(n, fault):
    return {"x": -np.ones(n, "f2"), "z": np.zeros(n, "f2"), "n": n, "fault": fault}


class TestLines:
    def test_run_names_those_that_never_ran(self, command):
        done = command("run", KERNEL, *TENSORS, "--arg", "n=128", "--arg", "fault=0")
        assert f"hunted.asc: line {line(KERNEL, 'in pieces')} never ran" in done.out

    def test_each_counts_once_for_each_time_that_it_runs(self):
        lines = ascemu.run(ascemu.load(RAMP), {"x": np.ones(5 * 1024, "f4")}).lines
        counts = {comment: lines[str(ENTRY)][line(ENTRY, comment)] for comment in ("loops", "tail", "floats", "halves")}
        # Each of two blocks tests the loop once more than it goes round. The other key's line is in no build.
        assert counts == {"loops": 5 + 2, "tail": 0, "floats": 5, "halves": 0}
        assert lines[str(HEADER)][line(HEADER, "stores")] == 5

    def test_coverage_lists_an_operator(self, command):
        done = command("coverage", RAMP, "--arg", "x=f32[1024]", "--format", "line")
        assert done.out == "".join(
            f"{ENTRY}:{line(ENTRY, it)}: note: this line never ran\n" for it in ("tail", "halves")
        )

    def test_what_follows_a_hang_has_not_run(self, command):
        lines = ascemu.run(ascemu.load(KERNEL), arguments(128, HANG)).lines[str(KERNEL)]
        assert lines[line(KERNEL, "hangs")] == 1 and not lines.get(line(KERNEL, "stores"))
        done = command("coverage", KERNEL, *TENSORS, "--arg", "n=128", "--arg", f"fault={HANG}")
        assert done.status == 1 and "a core did not finish" in done.out


class TestSweep:
    def test_shapes_follow_a_parameter(self, command):
        done = command("sweep", KERNEL, *TENSORS, "--arg", "n=1,63,64", "--arg", f"fault={NO_ROUNDS}", "-j", 1, *JSON)
        assert [point["status"] for point in done.report["points"]] == ["error", "error", "ok"]
        again = shlex.split(done.out.partition("shown for: ascemu ")[2].partition("\n")[0])
        assert command(*again).status == 1

    def test_an_operator_takes_types_and_free_sizes(self, command):
        options = "--arg", "x=f32[rows,700],f16[rows,700]", "--arg", "rows=1,2", "--arg", f"fault={HALF_TAIL}"
        done = command("sweep", RAMP, *options, "-j", 1, *JSON)
        assert [point["status"] for point in done.report["points"]] == ["ok", "ok", "ok", "error"]
        assert all(count for lines in done.report["coverage"].values() for count in lines.values())

    def test_from_python_with_a_check(self):
        def is_right(given, result):
            return (result.outputs["y"] == 2 * given["x"]).all()

        assert ascemu.sweep(RAMP, {"x": np.ones(70, "f4"), "fault": [0, HALF_TAIL]}, check=is_right, jobs=1).ok

    @pytest.mark.parametrize(
        ("options", "cause"), [(["--blocks", "1,2"], "chooses its blocks"), (["--arg", "q=1,2"], "'q'")]
    )
    def test_a_slip_is_refused_first(self, command, options, cause):
        done = command("sweep", RAMP, "--arg", "x=f32[8]", *options)
        assert done.status == 2 and cause in done.err and not done.out


class TestFix:
    @pytest.mark.parametrize("ending", ["\r\n", "\r"])
    def test_the_source_is_edited_in_its_own_style(self, command, ending):
        Path("k.asc").write_bytes(KERNEL.read_text().replace("\n", ending).encode())
        options = "k.asc", *TENSORS, "--arg", "n=128", "--arg", f"fault={UNORDERED}"
        assert command("fix", *options, "--write").status == command("run", *options).status == 0
        # The body of the `if` has no braces, so commas keep the new calls in it.
        flags = "".join(f"        {verb}_flag(PIPE_MTE2, PIPE_V, EVENT_ID0),\n" for verb in ("set", "wait"))
        expected = KERNEL.read_text().replace("        vabs(xs, xs, r", f"{flags}        vabs(xs, xs, r")
        assert Path("k.asc").read_bytes() == expected.replace("\n", ending).encode()

    def test_a_header_of_an_operator_is_edited_only_when_asked(self, command):
        header = shutil.copytree(RAMP, Path("ramp")) / "op_kernel" / "tile.h"
        options = "ramp", "--arg", "x=f16[1025]", "--arg", f"fault={HALF_TAIL}"
        assert "+    AscendC::SetFlag<AscendC::HardEvent::V_MTE3>" in command("fix", *options).out
        assert "must change too" in command("fix", *options, "-o", "copy.cpp").err
        assert header.read_text() == HEADER.read_text()
        assert command("fix", *options, "-w").status == command("run", *options, "--replay", 1).status == 0

    def test_from_python(self):
        mended = ascemu.fix(KERNEL, arguments(128, UNORDERED))
        assert mended.ok and "set_flag(PIPE_MTE2" in mended.text and (mended.after.outputs["z"] == 1).all()
        found = ascemu.needless(KERNEL, arguments(128, 0))
        assert [[at.line for at in each.lines] for each in found] == [[line(KERNEL, "needless")]]


class TestHunt:
    @pytest.mark.parametrize(("fault", "smallest"), [(ONE_LENGTH, 23171), (NO_ROUNDS, 1)])
    def test_sizes_are_learnt_and_faults_found(self, command, fault, smallest):
        done = command("hunt", KERNEL, "--arg", "n=1..30000", "--arg", f"fault={fault}", "--runs", 40, *JSON)
        tensor = f"f16[{smallest}]"
        assert [it["args"] for it in done.report["failures"]] == [
            {"x": tensor, "z": tensor, "n": smallest, "fault": fault}
        ]
        assert command(*shlex.split(done.out.partition(": ascemu ")[2].partition("\n")[0])).status == 1

    @pytest.mark.parametrize("back", ["-16", "0u - 16"])
    def test_a_tensor_of_unknown_size_still_has_a_start_but_no_reference(self, tmp_path, back):
        # No size is a multiple of n, and at n = 77 the store starts 16 elements ahead of z, or wraps round.
        moved = KERNEL.read_text().replace("(__gm__ half*)z,", f"(__gm__ half*)z + (n == 77 ? {back} : 16),")
        (path := tmp_path / "k.asc").write_text(moved)
        given = {"n": range(1, 1000), "fault": 0}
        assert [failure.args["n"] for failure in ascemu.hunt(path, given, runs=30).failures] == [77]
        with pytest.raises(ascemu.InputError, match="needs the size of z"):
            ascemu.hunt(path, given, reference=lambda x: abs(x))

    def test_a_repeat_count_that_wraps_shows_against_the_reference(self):
        given = {"n": range(1, 90_000), "fault": WRAPPED_REPEAT, "x": "f16[n]", "z": "f16[n]"}
        found = ascemu.hunt(KERNEL, given, reference=lambda x: abs(x), runs=20)
        assert [failure.args["n"] for failure in found.failures] == [255 * 128 + 1]

    @pytest.mark.parametrize(
        ("fault", "smallest", "code"),
        [(ONE_LENGTH, "f32[23171]", "race"), (HALF_TAIL, "f16[1025]", "race"), (NO_BLOCKS, "f32[1]", "launch")],
    )
    def test_an_operator_is_varied_through_its_tiling(self, command, fault, smallest, code):
        done = command("hunt", RAMP, "--arg", f"fault={fault}", "--runs", 40, *JSON)
        (failure,) = done.report["failures"]
        assert (done.status, failure["args"]["x"], failure["diagnostics"][0]["code"]) == (1, smallest, code)

    def test_a_type_that_does_not_compile_is_no_refusal(self, command):
        entry = shutil.copytree(RAMP, Path("ramp")) / "op_kernel" / "ramp.cpp"
        entry.write_text(ENTRY.read_text() + 'static_assert(sizeof(DTYPE_X) == 4, "floats only");\n')
        done = command("hunt", "ramp", "--arg", "x=any[64]")
        assert done.status == 2 and "floats only" in done.out + done.err and "x=f16[64]" in done.out + done.err

    def test_a_tiling_may_refuse_a_shape(self, command):
        Path("golden.py").write_text("def reference(x, fault):\n    return x * (2 + fault)\n")
        done = command("hunt", RAMP, "--arg", "x=any[2,1..20000]", "--reference", "golden.py", "--runs", 12)
        assert done.status == 0 and "refused: the tiling of Ramp failed" in done.out and "types: f32; f16" in done.out
