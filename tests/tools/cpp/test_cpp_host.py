"""The host's calls. What each waits for is as the vendor's runtime reference states it."""

import resource

import pytest


@pytest.fixture
def host(execute):
    return lambda *arguments: execute("streams.asc", *arguments)


def labels(ran, code):
    return [line.rpartition("// ")[2] for line in ran.lines(code)]


def test_what_is_ordered_or_shares_nothing_is_clean(host):
    ran = host("clean")
    assert (ran.status, ran.findings, ran.out) == (0, [], "0\n1\n")


@pytest.mark.parametrize(
    ("scenario", "lines", "shared"),
    [
        ("no wait", ["write", "fetch"], "0 to 255 of device"),
        ("wrong wait", ["write", "fetch"], "0 to 255"),
        ("default stream", ["write", "read"], "0 to 255"),
        ("contexts", ["write", "read"], "0 to 255"),
        ("early record", ["write", "read"], "0 to 255"),
        ("reset", ["write", "read"], "0 to 255"),
        ("forced", ["write", "fetch"], "0 to 255"),
        ("early free", ["read", "release"], "0 to 255"),
        ("late input", ["send", "read"], "0 to 255"),
        ("early look", ["receive", "look"], "0 to 0 of pinned"),
        ("early change", ["send", "change"], "4 to 4 of pinned"),
        ("early host free", ["send", "host free"], "0 to 255 of pinned"),
        ("memset", ["read", "memset"], "252 to 255"),
        ("atomics", ["atomics", "atomics"], "0 to 255"),
        ("line", ["line", "line"], "0 to 3"),
    ],
)
def test_a_race_names_both_host_lines(host, scenario, lines, shared):
    ran = host(scenario)
    assert (ran.status, len(ran.findings), labels(ran, "stream-race")) == (1, 1, lines)
    assert f"both touch bytes {shared}" in ran.err


@pytest.mark.parametrize("scenario", ["default stream", "early look"])
def test_a_race_can_be_waived(host, scenario):
    assert host(scenario, "--waive", "stream-race").status == 0


def test_launches_that_meet_starve_each_other_unless_they_start_at_once(host):
    four_cores = "--set", "chip.groups=2"
    assert "starve" in host("starve", *four_cores).findings[0]["message"]
    assert host("starve").findings == host("batch", *four_cores).findings == []


@pytest.mark.parametrize(
    ("scenario", "code", "lines"),
    [
        ("launch after free", "out-of-bounds", ["kernel", "release"]),
        ("copy after free", "out-of-bounds", ["release", "fetch"]),
        ("double free", "suspicious-operand", ["release", "release"]),
    ],
)
def test_freed_memory_is_named_with_its_free(host, scenario, code, lines):
    ran = host(scenario)
    assert (labels(ran, code), "device, which was freed at streams.asc:" in ran.err) == (lines, True)


def test_an_exact_allocation_has_no_spare_block(host):
    assert labels(host("exact"), "out-of-bounds") == ["kernel"]


def test_bytes_that_nothing_wrote_are_a_warning_and_a_poison_when_dirty(host):
    ran = host("gaps")
    assert (ran.status, ran.out, labels(ran, "unwritten-output")) == (0, "1 0\n", ["fresh", "fetch"])
    assert "nothing wrote 128 of the bytes 32 to 255 of fresh" in ran.err
    assert host("gaps", "--dirty").out.endswith("nan\n")


def test_a_copy_within_the_device_defines_nothing(host):
    assert [d["message"] for d in host("moved gaps").findings] == ["nothing wrote bytes 32 to 63 of device"]
    ran = host("moved undefined")
    assert labels(ran, "uninitialized-read") == ["kernel", "fetch"]
    assert (
        "help: look for a load that is shorter" in ran.err and "note: this is harmless if they are padding" in ran.err
    )


def test_a_huge_allocation_costs_only_what_is_touched(host):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    ran = host("huge", "--dirty")
    assert ran.out.replace("-", "") == "1 nan\nnan\n"
    assert f"nothing wrote bytes {(3 << 30) + 4} to {(3 << 30) + 255} of x" in ran.err
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 1 << 20  # KiB


def test_leaks_are_reported_on_request(host):
    assert host("leak").findings == []
    assert labels(host("leak", "--leaks"), "memory-leak") == ["fresh"]


def test_every_trap_is_printed(host):
    lines = [line for line in host("traps").err.splitlines() if line.startswith("error[trap]")]
    assert [line[-1] for line in lines] == ["1", "1", "5", "6"]


def test_refused_calls_give_the_runtimes_statuses(host):
    assert host("statuses").out == "500001 107001 207000 100000 100000 0"
