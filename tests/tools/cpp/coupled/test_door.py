"""Ascend C on coupled cores: one build, barriers by polling, and what a chip lacks. The facts are the vendor's."""

import re
from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.dialect.kinds import Kind
from ascemu.tools.cpp.dialect.left_out import left_out
from ascemu.tools.cpp.dialect.rewrite import rewrite
from ascemu.tools.cpp.dialect.tokens import DialectError
from ascemu.tools.cpp.toolchain.compiler import BuildError

from ascemu.isa import load_chip
from ascemu.tools import cpp

pytestmark = pytest.mark.usefixtures("compiler")


@cache
def program(chip):
    return cpp.load(Path(__file__).with_name("door.asc"), chip=chip)


def launch(case, blocks=1, number=0, chip="310p3"):
    hashed = reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(case.encode()), 0)
    return program(chip).run([np.zeros(2048, "i4"), number, hashed], blocks=blocks, chip=chip)


def clean(*arguments, **options):
    result = launch(*arguments, **options)
    assert result.diagnostics == []
    return result.outputs["memory"]


def obstacles(case, chip):
    """For each, its first word and the chips that it names."""
    with pytest.raises(BuildError) as error:
        launch(case, chip=chip)
    return {(it.message.split(" is not")[0], *re.findall(r"--chip (\w+)", it.help)) for it in error.value.diagnostics}


def test_a_coupled_core_is_neither_kind_and_has_its_own_positions():
    result = launch("facts")
    assert result.outputs["memory"][:7].tolist() == [0, 2002, 1, 2, 1, 1, 1]
    warnings = [(found.severity, found.help.split()[-1]) for found in result.diagnostics]
    assert warnings == [("warning", "ASCEND_IS_NOT_AIC"), ("warning", "ASCEND_IS_NOT_AIV")]


@pytest.mark.parametrize("chip", ["310p3", "910a"])
@pytest.mark.parametrize("case", ["sync_all", "pairs"])
def test_a_barrier_by_polling_orders_the_cores(case, chip):
    assert clean(case, 3, chip=chip)[520:560:16].tolist() == [2, 3, 1]


def test_blocks_take_turns():
    assert clean("turns", 3)[512] == 123


@pytest.mark.parametrize("case", ["no_barrier", "wrong_pair"])
def test_without_the_barrier_they_race(case):
    (found,) = launch(case, 3).diagnostics
    assert found.code == "cross-core-race" and "SyncAll" in found.help and "CrossCore" not in found.help


def test_a_barrier_of_more_blocks_than_cores_hangs():
    (found,) = launch("sync_all", 9).diagnostics
    assert found.code == "deadlock" and "1 block never got a core: only 8 run at once" in found.notes


def test_ub_spills_to_l1():
    assert clean("spill")[:9].tolist() == [5] * 8 + [0]


def test_a_fill_ends_in_scalar_stores():
    assert clean("fill")[:12].tolist() == [7] * 11 + [0]


@pytest.mark.parametrize(("flags", "event"), [(2, "M_V"), (1, "V_M")])
def test_a_missing_flag_round_l0c(flags, event):
    assert clean("products", 1, 3, chip="910a").view("f4")[:512:256].tolist() == [8, 16]
    (race,) = (found for found in launch("products", 1, flags, chip="910a").errors if found.code == "race")
    assert [bool(re.search(rf"{event}>\(EVENT_ID[0-3]\)", edit.text)) for edit in race.fix] == [True, True]


def test_padded_tails():
    (found,) = launch("tails", 2).diagnostics
    assert found.code == "cross-core-race" and "multiple of 32 bytes" in found.help


def test_advice_names_a_flush_only_where_there_is_one():
    helps = {chip: launch("stale", 2, chip=chip).diagnostics[0].help for chip in ("310p3", "910a")}
    assert "DataCacheCleanAndInvalid" in helps["310p3"] and "with a copy" in helps["910a"]


def test_one_run_lists_all_that_the_chip_lacks():
    separate = "910b1", "950pr"
    lacked = {(name, *separate) for name in ("SyncAll without workspaces", "CrossCoreSetFlag", "ld_dev")}
    assert obstacles("obstacles", "310p3") == lacked | {("the 310P has no bf16", *separate, "310b1")}
    assert ("an event id above 3", *separate, "310p3", "310b1") in obstacles("obstacles", "910a")


def test_a_call_that_goes_through_the_end_of_ub_warns_of_a_buffer_there():
    (found,) = launch("full_ub").diagnostics
    assert found.severity == "warning" and f"overwrites UB from byte {248 * 1024} on" in found.message


def test_scalars_have_no_bf16_either():
    assert obstacles("scalar_bf16", "310p3") == {("bfloat16_t", "910b1", "950pr", "310b1")}


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("//\n#ifdef __DAV_VEC__\nwork();\n#endif", [2]),
        ("#if A\n#elif defined(__DAV_CUBE__)\nwork();\n#else\n#endif", [2]),
        ("#ifndef __DAV_VEC__\nreturn;\n#endif", [1]),
        ("#ifdef __DAV_C220_VEC__\nwork();\n#endif", [1]),
        ("#ifdef __DAV_C220_VEC__\nwork();\n#else\nother();\n#endif", []),
        ("#if !defined(__DAV_CUBE__)\nwork();\n#endif", []),
        ("#ifdef __DAV_CUBE__\nreturn;\n#endif", []),
        ("#if __NPU_ARCH__ == 2201\n#ifdef __DAV_VEC__\nwork();\n#endif\n#endif", []),
    ],
)
def test_which_tests_of_macros_lose_work(source, lines):
    assert [line for _, line in left_out(source)] == lines


def test_a_kernel_that_loses_its_work_to_a_macro_is_not_clean(tmp_path):
    (path := tmp_path / "k.asc").write_text(
        "__global__ void k(__gm__ int* z) {\n#ifdef __DAV_VEC__\n*z = 1;\n#endif\n}"
    )
    (found,) = cpp.load(path, chip="310p3").run([np.zeros(1, "i4")], blocks=2, chip="310p3").diagnostics
    assert found.severity == "warning" and "__DAV_VEC__" in found.message and "k.asc:2 is left out" in found.message


def test_queues_have_four_ids_on_the_910a():
    assert launch("five_buffers").diagnostics == []
    assert [name for name, *_ in obstacles("five_buffers", "910a")] == ["a fifth event id in use at once"]


def test_the_extra_vector_cores_are_refused():
    source = "__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE); }"
    with pytest.raises(DialectError, match="extra vector cores"):
        rewrite(source, Kind.MIX, load_chip("310p3").arch)
