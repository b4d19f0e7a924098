"""SIMT kernels in C++."""

import pytest


@pytest.fixture
def simt(execute):
    return lambda scenario, *options: execute("simt.asc", scenario, "--chip", "950pr", *options)


def codes(ran):
    return {finding["code"] for finding in ran.findings}


@pytest.mark.parametrize(
    ("scenario", "wanted"),
    [
        ("places", [0, 1, 10, 11, 100, 101, 110, 111, 1000, 1001, 1010, 1011, 1100, 1101, 1110, 1111]),
        ("reverse", list(range(63, 47, -1))),
        # Lane 17: two rounds with 32 and 20 lanes, and a third with the 16 and 10 odd ones.
        ("warps", [21, 17, 19, 16, 7, 1, 0, 496, 31, 2 * 2032 + 1016, 32]),
        ("atomics", [192, -96, 95, -95, 6, 4, 15, 1, 7, 3]),
        ("fence", [10, 4]),
        ("poll", [42, 41, 1]),
        ("chain", [4, 3, 2, 1]),
        ("mixed", [2047]),
        ("maths", [0, 1, 0.5, 3.5, 2048, 2050, 65504, 258, -2, 4, 3, 8, 1, 2]),
    ],
)
def test_correct_kernels_give_their_values_and_no_finding(simt, scenario, wanted):
    ran = simt(scenario)
    assert (ran.status, ran.findings) == (0, [])
    assert [float(word) for word in ran.out.split()][: len(wanted)] == wanted
    assert "SIMT functions a rough" in ran.err


@pytest.mark.parametrize(
    ("scenario", "code", "lines"),
    [
        ("race", "thread-race", ["staged[threadIdx.x + shift] =", "= staged[63 - threadIdx.x]"]),
        ("unheeded", "thread-race", ["out[1 + threadIdx.x] =", "= out[threadIdx.x]"]),
        ("overrun", "out-of-bounds", ["staged[threadIdx.x + shift] ="]),
        ("barrier", "deadlock", ["asc_syncthreads();"]),
        ("no-fence", "cross-core-race", ["parts[blockIdx.x] =", "sum += parts[block]"]),
        ("outside", "out-of-bounds", ["to[threadIdx.x]"]),
        ("unwritten", "uninitialized-read", ["from[threadIdx.x]"]),
        ("blocks", "cross-core-race", ["to[threadIdx.x]", "to[threadIdx.x]"]),
        ("no-flag", "race", ["counts[threadIdx.x] =", "out[0] = counts[2047]"]),
    ],
)
def test_findings_name_the_lines_inside_the_function(simt, scenario, code, lines):
    ran = simt(scenario)
    found = [line for line in ran.lines(code) if any(part in line for part in lines)]
    assert ran.status and len(found) == len(lines)
    assert all(any(part in line for line in found) for part in lines)


def test_the_fix_for_a_race_with_another_pipe_goes_after_the_call(simt):
    (finding,) = simt("no-flag").findings
    assert "PIPE_V, PIPE_S" in finding["fix"][0]["text"]
    assert finding["fix"][0]["before_line"] > finding["locations"][0]["line"] + 5


def test_threads_print_in_order_until_an_assertion_fails(simt):
    ran = simt("speak")
    assert ran.out.startswith("thread 0\nthread 1\n0 ")
    assert ran.lines("trap") == ["assert(threadIdx.x < limit);"]


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("too-many", "1056 threads are started, but __launch_bounds__ allows 1024"),
        ("no-threads", "threadIdx needs threads"),
        ("endless-poll", "threads poll for a value that no thread of their block writes"),
    ],
)
def test_what_cannot_run_is_refused(simt, scenario, message):
    ran = simt(scenario)
    assert ran.status == 2 and message in ran.err


def test_threads_work_between_the_queues_of_ascend_c(execute):
    ran = execute("simt_ascendc.asc", "right", "--chip", "950pr")
    assert (ran.status, ran.findings) == (0, [])
    assert ran.out.split() == [str(root) for root in (*range(7, -1, -1), *range(15, 7, -1))]


def test_a_thread_that_leaves_its_pointers_buffer_draws_a_warning(execute):
    ran = execute("simt_ascendc.asc", "spill", "--chip", "950pr")
    assert codes(ran) == {"suspicious-operand"}
    assert "if (shift) from[at + shift] = to[at];" in ran.lines("suspicious-operand")
    assert "bytes 32 to 35 of its pointer's buffer, which has 32 bytes" in ran.err


def test_a_thread_that_leaves_its_pointers_array_is_out_of_bounds(simt):
    found = simt("spill").findings
    assert [it["code"] for it in found] == ["out-of-bounds"] * 4
    assert [it["message"].split()[4] for it in found] == ["32", "32", "32", "-4"]


def test_functions_wait_in_their_pipe_for_a_flag_that_is_set_later(simt):
    ran = simt("queued")
    assert (ran.status, ran.findings) == (0, []) and ran.out.startswith("7% 14% 42 ")
    assert simt("queued-trap").lines("trap") == ["assert(factor);"]
    assert codes(simt("queued-hang")) == {"deadlock"}


def test_the_same_atomics_serve_scalar_code(execute):
    ran = execute("simt_ascendc.asc", "atomics", "--chip", "950pr")
    assert (ran.status, ran.findings, ran.out.split()) == (0, [], ["4", "30", "-30", "0", "60"])


def test_an_array_bounds_the_instructions_that_start_in_it(simt):
    (found,) = simt("long-store").findings
    assert found["code"] == "suspicious-operand" and "0 to 255 of half_as_long, which has 128" in found["message"]
