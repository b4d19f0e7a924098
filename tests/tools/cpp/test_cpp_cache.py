"""Builds that meet a damaged cache, a full disk, a signal or a limit."""

import errno
import os
import resource
import signal
import subprocess
import sys

import pytest
from ascemu.tools.cpp.sources import Sources
from ascemu.tools.cpp.toolchain import cache

from ascemu.isa import InputError


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEMU_CACHE", str(tmp_path / "cache"))
    return cache.folder()


def make(out):
    out.write_text("whole")
    out.chmod(0o700)


@pytest.mark.parametrize(
    "damage", [lambda path: path.write_text("whale"), lambda path: path.write_text(""), lambda path: path.chmod(0o600)]
)
def test_a_damaged_entry_is_made_again(folder, damage):
    damage(cache.cached("", "inputs", make))
    path = cache.cached("", "inputs", make)
    assert path.read_text() == "whole" and os.access(path, os.X_OK)
    assert cache.look_up("", "inputs") == path


def test_a_damaged_header_is_written_again(folder):
    (cache.cached_folder({"a/b.h": "whole"}) / "a/b.h").write_text("")
    assert (cache.cached_folder({"a/b.h": "whole"}) / "a/b.h").read_text() == "whole"


def test_a_full_disk_is_named_whoever_meets_it(compiler, folder):
    def fail(out):
        raise OSError(errno.ENOSPC, "No space left on device")

    def preprocess(out):
        (out.parent / "a.cpp").write_text("int x;")
        out.symlink_to("/dev/full")
        compiler.run(["-E", "a.cpp", "-o", out], Sources(), out.parent)

    for writer in (fail, preprocess):
        with pytest.raises(InputError, match=f"cache {folder} is full"):
            cache.cached(".o", "inputs", writer)
    assert list(folder.iterdir()) == []


def test_only_what_a_dead_build_left_is_cleared(folder):
    (left := folder / "scratch-left").mkdir()
    with cache.scratch_folder() as live:
        cache.cached("", "inputs", make)
        assert live.exists() and not left.exists()


def test_sigterm_stops_the_compiler_and_leaves_nothing(compiler, folder, tmp_path):
    slow, held = tmp_path / "slow", tmp_path / "held"
    os.mkfifo(held)
    slow.write_text(
        f'#!/bin/sh\ncase "$*" in *unit.ii*|*all.cpp*) sleep 90 > {held};; *) {compiler.path} "$@";; esac\n'
    )
    slow.chmod(0o700)
    (tmp_path / "a.cpp").write_text("int main() {}")
    command = [sys.executable, "-m", "ascemu", "exec", tmp_path / "a.cpp"]
    with subprocess.Popen(command, env=os.environ | {"ASCEMU_CXX": str(slow)}) as child, open(held) as pipe:
        child.send_signal(signal.SIGTERM)
        assert child.wait(60) == 143
        assert pipe.read() == ""  # which it says once no `sleep` holds it
    assert list(folder.glob("scratch-*")) == []


def test_a_program_runs_under_a_limit_on_virtual_memory(execute):
    execute("dialect.asc", "twin")
    done = subprocess.run(
        [sys.executable, "-m", "ascemu", "exec", "dialect.asc", "--", "twin"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "30 30 30\n20 30 30\n"), done.stderr
