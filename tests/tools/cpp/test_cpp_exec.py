import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = Path(__file__).parent / "programs"


def running_from_cache():
    cache, found = os.environ["ASCEMU_CACHE"], []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(entry / "exe").startswith(cache) and os.readlink(entry / "cwd") == os.getcwd():
                found.append(entry.name)
        except OSError:
            continue
    return found


def test_a_program_runs_and_keeps_standard_output(execute):
    ran = execute("vector.asc", "scale")
    assert (ran.status, ran.out, ran.findings) == (0, "start\n186 189 192 195 \nstatus 0\n", [])
    (launch,) = ran.report["launches"]
    assert (launch["kernel"], launch["blocks"], len(launch["cores"])) == ("scale", 2, 2)
    assert "scalar C++ time is an estimate" in ran.err


def test_json_on_standard_output_is_alone_there(execute):
    ran = execute("vector.asc", "greet", "--json", "-", "--chip", "910b4")
    assert json.loads(ran.out)["launches"][0]["chip"] == "910b4"
    assert "start\nblock 0" in ran.err


def test_printf_reads_each_value_by_its_type_and_comes_in_order(execute):
    lines = execute("vector.asc", "greet").out.splitlines()
    assert lines[:3] == ["start", *(f"block {i} of 2: 2.5% done {1 << 40}" for i in range(2))]
    assert lines[3:] == ["x f32[4]:", "     0: 0.0 1.0 2.0 3.0", "status 0"]


def test_a_race_names_the_users_lines_and_its_fix_mends_it(execute, command):
    ran = execute("vector.asc", "race")
    assert ran.status == 1
    assert [line.partition("(")[0] for line in ran.lines("race")] == ["copy_gm_to_ubuf", "vmuls"]
    (race,) = ran.findings
    source = Path("vector.asc").read_text().split("\n")
    assert source[race["locations"][1]["caller"]["line"] - 1].strip() == "triple(data, repeat);"
    texts = [edit["text"] for edit in race["fix"]]
    assert texts == [f"    {verb}_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);" for verb in ("set", "wait")]

    at = race["fix"][0]["before_line"] - 1
    Path("vector.asc").write_text("\n".join(source[:at] + texts + source[at:]))
    assert command("exec", "vector.asc", "--", "race").status == 0


def test_the_fixes_of_a_loop_order_it_both_ways_and_keep_a_body_without_braces(execute, command):
    source = (PROGRAMS / "unordered.asc").read_text().split("\n")
    ran = execute("unordered.asc")
    texts, verbs = [edit["text"].strip() for edit in ran.findings[0]["fix"]], ("Set", "Wait")
    assert texts == [f"{verb}Flag<HardEvent::{pair}>(EVENT_ID0);" for pair in ("V_MTE2", "MTE2_V") for verb in verbs]
    assert ran.findings[-1]["help"].endswith("end with SetMaskNorm")

    for edit in sorted((edit for d in ran.findings for edit in d["fix"]), key=lambda edit: edit["before_line"])[::-1]:
        source.insert(edit["before_line"] - 1, edit["text"])
    Path("unordered.asc").write_text("\n".join(source))
    assert command("exec", "unordered.asc")[:2] == (0, "508 510 \n")


def test_a_constant_nan_has_the_sign_that_the_vendors_compiler_gives_it(execute):
    assert execute("vector.asc", "nan").out.splitlines()[1] == "ffc00000"  # sorts pad with it


def test_a_waived_finding_is_not_reported(execute):
    ran = execute("vector.asc", "race", "--waive", "race")
    assert (ran.status, ran.findings) == (0, [])


def test_an_argument_narrows_as_in_the_vendors_prototype(execute):
    ran = execute("vector.asc", "256")
    assert "0 1 2 \n" in ran.out  # uint8_t(256) repeats
    assert ran.lines("suspicious-operand")[0].startswith("vmuls")
    assert ran.status == 0


def test_undefined_bytes_that_the_host_copies_back_are_a_warning(execute):
    ran = execute("vector.asc", "padded")
    assert ran.status == 0
    assert ran.lines("uninitialized-read")[-1].startswith("aclrtMemcpy")
    assert any(line.startswith("copy_ubuf_to_gm") for line in ran.lines("uninitialized-read"))


def test_cores_meet_by_polling(execute):
    ran = execute("vector.asc", "handshake")
    assert (ran.status, ran.out.splitlines()[1], ran.findings) == (0, "42 ", [])


def test_a_poll_that_no_one_answers_is_a_deadlock(execute):
    ran = execute("vector.asc", "silence")
    assert ran.lines("deadlock") == ["while (ld_dev(words, 0) == 0) {"]
    assert not running_from_cache()


def test_a_plain_load_is_a_poll_only_while_its_loop_stands_still(execute):
    assert execute("vector.asc", "fault 10").lines("deadlock")[0].startswith("if (how == 10)")
    assert execute("vector.asc", "fault 11").findings == []


@pytest.mark.parametrize(
    ("how", "code", "words"),
    [
        (0, "scalar-fault", "null pointer"),
        (1, "scalar-fault", "division by zero"),
        (2, "instruction-limit", "endless loop"),
        (3, "instruction-limit", "limit"),
        (4, "trap", "zero > 0: zero is 0"),
    ],
)
def test_a_failing_kernel_is_stopped_at_its_line(execute, how, code, words):
    ran = execute("vector.asc", f"fault {how}", "--timeout", 1, "--instruction-limit", 5000)
    assert ran.status == 1
    assert ran.lines(code)[0].startswith(f"if (how == {how})")
    assert words in ran.err
    assert "status 507015" in ran.out
    assert not running_from_cache()


@pytest.mark.parametrize(
    ("scenario", "words", "line"),
    [
        ("fault 5", "vscatter is not available on A2", "how == 5"),
        ("fault 6", "its pointers have f16 and f32", "how == 6"),
        ("fault 7", "set_fmatrix needs a cube core", "how == 7"),
        ("no blocks", "launched on 0 blocks", "<<<0,"),
    ],
)
def test_what_the_device_cannot_do_is_refused(execute, scenario, words, line):
    ran = execute("vector.asc", scenario)
    assert (ran.status, words in ran.err, line in ran.err) == (2, True, True)
    assert not running_from_cache()


@pytest.mark.parametrize(
    ("scenario", "code", "words"),
    [
        ("fault 8", "out-of-bounds", "device"),
        ("host pointer", "out-of-bounds", "not into device memory"),
        ("peek", "crash", "dereferenced a pointer into device memory"),
        ("overrun", "out-of-bounds", "4 bytes past the end of device"),
    ],
)
def test_wrong_pointers_are_explained(execute, scenario, code, words):
    ran = execute("vector.asc", scenario)
    assert (ran.status, ran.findings[0]["code"]) == (1, code)
    assert words in ran.findings[0]["message"]
    assert ran.findings[0]["locations"][0]["file"] in ("vector.asc", "host.h")


def test_the_padding_of_an_allocation_is_usable_with_a_warning(execute):
    ran = execute("vector.asc", "fault 9")
    assert (ran.status, ran.out.splitlines()[1]) == (0, "5 ")
    assert ran.lines("suspicious-operand")[0].startswith("if (how == 9)")
    assert "bytes 284 to 287 of device_2, which has 256 bytes" in ran.err


def test_a_trace_a_report_and_a_profile_show_the_cpp_lines(execute):
    ran = execute("vector.asc", "scale", "--trace", "trace.json", "--report", "report.html", "--profile")
    texts = [ran.err, Path("trace.json").read_text(), Path("report.html").read_text()]
    assert ran.status == 0
    assert all("copy_gm_to_ubuf(data, x + block_idx * N" in text for text in texts)


def test_a_failing_program_gives_status_1(execute):
    ran = execute("vector.asc", "fail")
    assert (ran.status, ran.report["exit_status"]) == (1, 3)


def test_killing_the_emulator_ends_a_spinning_core(execute):
    execute("vector.asc")
    arguments = [sys.executable, "-m", "ascemu", "exec", "vector.asc", "--timeout", "0", "--", "fault 2"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as emulator:
        while len(running_from_cache()) < 3 and emulator.poll() is None:  # the host, the server and the core
            pass
        emulator.kill()
        assert emulator.stdout.read() == b"start\n"  # it ends only when all who share it are gone


def test_a_mix_kernel_runs_and_its_launch_replays(execute, command):
    a, b = (np.arange(256).reshape(16, 16) % n for n in (7, 5))
    expected = (2 * a @ b.T).ravel().tolist()
    ran = execute("mix.asc", "", "--save-launch", "saved.s")
    assert (ran.status, ran.findings) == (0, [])
    assert [int(word) for word in ran.out.split()] == expected

    replay = shlex.split(ran.err.partition("replay it with: ascemu ")[2])
    assert command(*replay, "--out", "gm_device_3=c.bin").status == 0
    assert np.fromfile("c.bin", np.float32).tolist() == expected


def test_a_saved_launch_keeps_its_race_and_its_lines(execute, command):
    ran = execute("vector.asc", "race", "--save-launch", "saved.s")
    replayed = command(*shlex.split(ran.err.partition("replay it with: ascemu ")[2]), "--json", "report.json")
    origins = [at["origin"] for at in replayed.report["diagnostics"][0]["locations"]]
    assert origins == [{"file": at["file"], "line": at["line"]} for at in ran.findings[0]["locations"]]


def test_a_compile_error_shows_the_users_line(compiler, command):
    Path("bad.asc").write_text("__global__ __vector__ void k()\n{\n    set_flag(PIPE_V, PIPE_MTE4, EVENT_ID0);\n}\n")
    ran = command("exec", "bad.asc")
    assert ran.status == 2
    assert all(words in ran.err for words in ("bad.asc:3", "'PIPE_MTE4' was not declared", "set_flag(PIPE_V,"))


def test_a_utf16_host_file_calls_a_kernel_in_another(compiler, command):
    Path("my kernel.cpp").write_text(
        '__global__ __vector__ void k() { printf("%d\\n", SIZE); }\nvoid go() { k<<<1, 0, nullptr>>>(); }\n'
    )
    Path("main.cpp").write_text(
        "// 主程序\r\n__fp16 min, L1;\r\nvoid go();\r\nint main() { go(); }\r\n", encoding="utf-16"
    )
    assert command("exec", "my kernel.cpp", "main.cpp", "-D", "SIZE=6*7")[:2] == (0, "42\n")
    assert "no main function" in command("exec", "my kernel.cpp", "-D", "SIZE=6*7").err


def test_a_gbk_comment_that_ends_in_the_byte_of_a_backslash(command):
    Path("main.cpp").write_bytes(b"int main() {\n// \x95\x5c\nreturn 0;\nreturn 1; }\n")
    assert command("exec", "main.cpp").status == 0


def test_a_report_never_replaces_a_source(command):
    Path("other.s").write_text("halt\n")
    ran = command("exec", PROGRAMS / "mix.asc", "--json", "other.s")
    assert (ran.status, "would replace a source" in ran.err, Path("other.s").read_text()) == (2, True, "halt\n")


def test_a_missing_compiler_is_named(command, monkeypatch):
    monkeypatch.setenv("ASCEMU_CXX", "no-such-g++")
    ran = command("exec", PROGRAMS / "mix.asc")
    assert ran.status == 2
    assert "no-such-g++" in ran.err or "Linux only" in ran.err


def test_kernels_are_launched_by_name_and_each_file_keeps_its_own_inline_functions(compiler, command):
    kernel = """
struct Tiling { int length; };
struct Op { __aicore__ Op(int n) : n(n SIGN 1) {} __aicore__ inline int Get() { return n SIGN 10; } int n; };
extern "C" __global__ __vector__ void NAME(__gm__ int32_t* out, Tiling tiling, uint64_t big, half scale)
{
    out[16 * block_idx] = Op(tiling.length).Get() * scale + (big & 1);
}"""
    for name, sign in (("plus", "+"), ("minus", "-")):
        Path(f"{name}.cpp").write_text(kernel.replace("NAME", name).replace("SIGN", sign))
    Path("main.cpp").write_text("""
#include <cmath>
#include <iostream>
#include "acl/acl.h"
#include "aclrtlaunch_minus.h"
#include "aclrtlaunch_plus.h"
int main()
{
    void *out, *stream;
    aclrtCreateStream(&stream);
    int length = 100, got[3];
    aclrtMalloc(&out, 192, ACL_MEM_MALLOC_HUGE_FIRST);
    ACLRT_LAUNCH_KERNEL(plus)(3, stream, out, &length, ~0ull, 2);
    ACLRT_LAUNCH_KERNEL(minus)(1, stream, out, &length, 0, 1.0);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy2d(got, 4, out, 64, 4, 3, ACL_MEMCPY_DEVICE_TO_HOST);
    __fp16 h = -2.5;
    std::cout << got[0] << " " << got[2] << " " << h << " " << std::abs(h);
}""")
    assert command("exec", "plus.cpp", "minus.cpp", "main.cpp")[:2] == (0, "89 223 -2.5 2.5")
    assert "no source file defines the kernel minus" in command("exec", "plus.cpp", "main.cpp").err


def test_the_arguments_of_a_launch_convert_to_the_kernels_parameters(execute):
    assert execute("launches.asc")[:2] == (0, "126 7 8 \n")
