"""The cache of translations, and builds for other chips."""

import os
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.toolchain import translation
from ascemu.tools.cpp.toolchain.build import Builder
from ascemu.tools.cpp.toolchain.compiler import Compiler
from ascemu.tools.cpp.toolchain.recipe import Recipe
from ascemu.tools.cpp.toolchain.target import target_of

from ascemu.isa import load_chip
from ascemu.tools import cpp


@pytest.fixture
def runs(compiler, monkeypatch):
    """The arguments of each run of g++ from here on."""
    seen, run = [], Compiler.run
    monkeypatch.setattr(Compiler, "run", lambda self, *given: seen.append(given[0]) or run(self, *given))
    return seen


@pytest.fixture
def translated(runs, tmp_path, monkeypatch):
    """Writes some files, and gives what main.cpp then becomes."""
    monkeypatch.chdir(tmp_path)
    for folder in ("early", "late"):
        os.mkdir(folder)

    def call(files=None, **defines):
        for name, text in (files or {}).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text + "\n")
        runs.clear()
        return Builder(Recipe(["main.cpp"], ["early", "late"], defines=defines), load_chip()).units[0].texts[None]

    return call


def test_a_second_load_runs_no_compiler_and_no_rewrite(runs, monkeypatch):
    path = Path(__file__).parent / "programs" / "kernels.cpp"
    first = cpp.load(path, "shift<half>")
    runs.clear()
    monkeypatch.delattr(translation, "rewrite")
    second = cpp.load(path, "shift<half>")
    assert runs == []
    assert (second.program.executables, second.program.kernels) == (first.program.executables, first.program.kernels)


def test_an_edit_is_seen_though_size_and_time_stay(translated, runs):
    assert "int old;" in translated(
        {"main.cpp": '#include "a.h"', "late/a.h": '#include "b.h"', "late/b.h": "int old;"}
    )
    assert "int old;" in translated({"unrelated.h": ""}) and runs == []
    before = os.stat("late/b.h")
    Path("late/b.h").write_text("int now;\n")
    os.utime("late/b.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "int now;" in translated()


@pytest.mark.parametrize(
    ("source", "new"),
    [
        ("#include <sub/a.h>", "early/sub/a.h"),
        ('#include "sub/a.h"', "sub/a.h"),
        ("#include <stddef.h>", "late/stddef.h"),
        ("#include <stdint.h>", "late/stdint.h"),
        ("#define NAME <sub/a.h>\n#include NAME", "early/sub/a.h"),
        ("#if __has_include(<b.h>)\nint found;\n#endif", "late/b.h"),
        ("#define HAS(x) __has_include(<x.h>)\n#if HAS(b)\nint found;\n#endif", "late/b.h"),
    ],
)
def test_a_new_header_is_seen_and_so_is_its_removal(translated, source, new):
    assert "int found;" not in translated({"main.cpp": source, "late/sub/a.h": ""})
    assert "int found;" in translated({new: "int found;"})
    os.remove(new)
    assert "int found;" not in translated()


def test_macros_and_the_environment_are_in_the_key(translated, monkeypatch):
    source = "int x = N;\n#if __has_include(<b.h>)\nint found;\n#endif"
    assert "x = 1;" in translated({"main.cpp": source, "other/b.h": ""}, N=1)
    assert "x = 2;" in translated(N=2)
    monkeypatch.setenv("CPATH", "other")
    assert "int found;" in translated(N=2)


def test_a_header_that_changes_during_a_translation_is_read_again(translated, monkeypatch):
    rewrite = translation.rewrite
    with monkeypatch.context() as patch:
        patch.setattr(translation, "rewrite", lambda *given: Path("a.h").write_text("int now;") and rewrite(*given))
        assert "int old;" in translated({"main.cpp": '#include "a.h"', "a.h": "int old;"})
    assert "int now;" in translated()


def test_the_time_of_day_is_never_cached(translated, runs):
    translated({"main.cpp": "auto now = __TIME__;"})
    translated()
    assert runs


def test_chips_share_a_build_unless_the_headers_differ():
    chip = load_chip()
    assert target_of(chip) == target_of(load_chip("910b4")) == target_of(chip.with_figures({"chip.clock_mhz": 900}))
    assert target_of(chip) != target_of(chip.with_figures({"memory.l0c": 262144}))


SIZES = """
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"
using namespace AscendC;
__global__ __vector__ void big(__gm__ uint32_t* out)
{
    if (out) *out = TOTAL_UB_SIZE;
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 200 << 10);
    Duplicate(buffer.Get<float>()[50 * 1024 - 64], 1.0f, 64);
}
int main()
{
    uint64_t bytes;
    auto platform = platform_ascendc::PlatformAscendCManager::GetInstance();
    platform->GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    printf("%d %d\\n", int(bytes), platform->GetCoreNumAiv());
    big<<<1, nullptr, nullptr>>>(nullptr);
}
"""


def test_a_changed_memory_size_reaches_a_program(compiler, command):
    Path("big.asc").write_text(SIZES)
    ran = command("exec", "big.asc", "--set", "memory.ub=262144")
    assert (ran.status, ran.out) == (0, "261888 48\n")


def test_a_loaded_kernel_is_built_for_the_chip_that_runs_it(runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("big.asc").write_text(SIZES)
    kernel, out = cpp.load("big.asc"), np.zeros(1, np.uint32)
    assert "204800 bytes of 196608" in kernel.run([out]).errors[0].message
    monkeypatch.chdir(tmp_path.parent)
    result = kernel.run([out], chip=load_chip().with_figures({"memory.ub": 262144}))
    assert result.ok and result.outputs["out"][0] == 262144
    runs.clear()
    assert kernel.run([out], chip=load_chip("910b4").with_figures({"memory.ub": 262144})).ok and runs == []
