"""Queues own their tensors: misuse, stale bytes, bounds, and races that queue calls mend."""

from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.dialect.queue_calls import queue_calls

from ascemu.tools import cpp

SOURCE = Path(__file__).parent / "programs" / "ascendc_queues.asc"
X = np.arange(64, dtype="i4")

pytestmark = pytest.mark.usefixtures("compiler")


@cache
def program():
    return cpp.load(SOURCE)


def launch(case, **options):
    hashed = reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(case.encode()), 0)
    return program().run([X, np.zeros(512, "i4"), hashed], **options)


def only(case, code, **options):
    (found,) = launch(case, **options).diagnostics
    assert found.code == code
    return found


def comments(found):
    return [mark.location.text.partition("// ")[2] for mark in found.marks]


@pytest.mark.parametrize(
    "case",
    ["held_throughout", "reset_takes_back", "fresh_parked", "fresh_lanes", "fresh_elements", "within_bounds",
     "five_records_declared"],
)  # fmt: skip
def test_right_uses_have_no_finding(case):
    assert launch(case).diagnostics == []


class TestOwnership:
    @pytest.mark.parametrize(
        ("case", "words", "lines"),
        [
            ("slice_after_free", "used after FreeTensor", ["free", "use"]),
            ("element_after_reuse", "used after FreeTensor", ["free", "use"]),
            ("enque_after_free", "used after FreeTensor", ["free", "use"]),
            ("double_free", "freed twice", ["free", "use"]),
            ("free_elsewhere", "FreeTensor is given a tensor of another queue", ["take", "give"]),
            ("enque_elsewhere", "EnQue is given a tensor of another queue", ["take", "give"]),
            ("free_of_a_tbuf", "a tensor of a TBuf", ["small", "give"]),
        ],
    )
    def test_misuse_is_an_error_with_both_lines(self, case, words, lines):
        found = only(case, "queue-misuse")
        assert found.is_error and words in found.message and comments(found) == lines

    @pytest.mark.parametrize(("case", "call"), [("free_before_deque", "FreeTensor"), ("enque_twice", "EnQue")])
    def test_a_queued_tensor_needs_its_deque(self, case, call):
        (found,) = (found for found in launch(case).diagnostics if found.code == "queue-misuse")
        assert found.message == f"{call} is given a tensor that is still in its queue"
        assert found.is_error and comments(found) == ["queue", "give"]

    @pytest.mark.parametrize(
        ("case", "words"), [("leak", "never freed"), ("leak_in_pool", "never freed"), ("leak_in_queue", "in its queue")]
    )
    def test_a_leak_is_a_warning(self, case, words):
        (found,) = (found for found in launch(case).diagnostics if found.code == "queue-misuse")
        assert not found.is_error and words in found.message and comments(found)[0] == "take"

    def test_a_pool_has_four_records_by_default(self):
        found = only("five_records", "trap")
        assert "these make 5, and there are 4" in found.message and comments(found) == ["fifth"]


class TestStaleBytes:
    @pytest.mark.parametrize(
        ("case", "second"),
        [
            ("stale_half", [2] * 32 + [1] * 32),
            ("stale_parked", [2] * 32 + [1] * 32),
            ("stale_lanes", [2, 1] * 32),
            ("stale_sum", [2] * 64),
        ],
    )
    def test_they_are_reported_and_keep_their_values(self, case, second):
        result = launch(case)
        (found,) = result.diagnostics
        assert found.code == "uninitialized-read" and "left from an earlier tile" in found.message
        assert "store" in comments(found)
        assert result.outputs["to"][:128].tolist() == [1] * 64 + second

    def test_the_first_reader_is_named(self):
        assert comments(only("stale_sum", "uninitialized-read"))[:2] == ["read", "store"]

    def test_scalar_code_reads_them_too(self):
        found = only("stale_element", "uninitialized-read")
        assert "earlier tile, reach scalar code" in found.message and not found.is_error

    def test_cores_that_part_ways_keep_their_own(self):
        assert "earlier tile" in only("stale_on_one_core", "uninitialized-read", blocks=3).message

    def test_bytes_that_nothing_ever_wrote_are_not_called_stale(self):
        assert "nothing wrote" in only("never_written", "uninitialized-read").message

    @pytest.mark.parametrize("options", [{}, {"replay": 0}])
    def test_both_drivers_follow_them(self, options):
        assert launch("stale_dumped", **options).stdout.count("?") == 4


class TestBounds:
    @pytest.mark.parametrize(
        ("case", "message"),
        [
            ("jump", "dst reaches bytes 128 to 159 of small, which has 64 bytes"),
            ("jump_back", "dst reaches bytes -32 to -1 of next, which has 1024 bytes"),
            ("jump_after_reset", "dst reaches bytes 128 to 159 of small, which has 96 bytes"),
            ("static_overrun", "which has 32 bytes"),
            ("set_past_end", "bytes 64 to 67 of its tensor's buffer, which has 64 bytes"),
            ("get_past_end", "bytes 68 to 71 of its tensor's buffer, which has 64 bytes"),
        ],
    )
    def test_they_follow_the_tensor(self, case, message):
        found = only(case, "suspicious-operand")
        assert message in found.message and not found.is_error

    def test_each_core_has_its_own(self):
        assert only("sizes_by_core", "suspicious-operand", blocks=3).blocks == [1]


class TestAdvice:
    @pytest.mark.parametrize(
        ("case", "cause", "cure"),
        [
            ("result_in_vecin", "a result goes through a VECIN queue", "declare in as a VECOUT queue"),
            ("input_in_vecout", "an input goes through a VECOUT queue", "declare out as a VECIN queue"),
        ],
    )
    def test_a_queue_of_the_wrong_kind(self, case, cause, cure):
        found = only(case, "race")
        assert cause in found.message and cure in found.help and found.fix == []

    def test_work_in_place_keeps_its_flags(self):
        (found,) = (found for found in launch("in_place_in_vecin").diagnostics if "while V may" in found.message)
        assert "TQueBind" in found.help and "HardEvent::V_MTE3" in found.fix[0].text

    @pytest.mark.parametrize(
        ("case", "cause", "calls"),
        [
            ("not_queued", "has not gone through EnQue and DeQue of in", ["in.EnQue(a);", "in.DeQue<int32_t>();"]),
            ("not_dequeued", "its DeQue is missing", ["in.DeQue<int32_t>();"]),
        ],
    )
    def test_missing_calls_are_the_fix(self, case, cause, calls):
        (found,) = (found for found in launch(case).diagnostics if found.code == "race")
        assert cause in found.message and [edit.text.strip() for edit in found.fix] == calls
        assert {edit.before_line for edit in found.fix} == {found.lines[1]}

    @pytest.mark.parametrize(
        ("above", "calls"),
        [
            ("auto t = this->q.template AllocTensor<T>();", ("this->q.EnQue(t)", "this->q.template DeQue<T>()")),
            ("q.AllocTensor<half>(t); if (c) { f(); }", ("q.EnQue(t)", "q.DeQue<half>(t)")),
            ("auto t = q.AllocTensor<T>(); for (;;) {", None),
            ("{ auto t = q.AllocTensor<T>(); }", None),
            ("auto t = other.AllocTensor<T>(), u = q.AllocTensor<T>();", None),
            ("auto t = op.q.AllocTensor<T>();", None),
        ],
    )
    def test_the_calls_are_spelled_as_the_allocation_is(self, above, calls):
        assert queue_calls(f"{{ {above}\nAbs(y, t, 8);", 2, "q") == calls
