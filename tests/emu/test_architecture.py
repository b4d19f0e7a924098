"""The engine takes a generation's facts from the chip, so a made-up architecture changes what it finds."""

from dataclasses import replace

import numpy as np
import pytest

import ascemu
from ascemu.isa import AIC, AIV, InputError, Pipe, load_chip

A2 = load_chip()


def chip_with(vector=None, **facts):
    cores = {AIC: A2.arch.cores[AIC], AIV: replace(A2.arch.cores[AIV], **(vector or {}))}
    return replace(A2, arch=replace(A2.arch, cores=cores, **facts))


def run(source, chip, args=None, **options):
    return ascemu.run(ascemu.assemble(source, chip=chip), args, chip=chip, **options)


def codes(result):
    return [found.code for found in result.diagnostics]


def test_false_sharing_goes_by_the_cache_line():
    source = ".inout x, u8, 256\n.blocks 2\nget_block_idx x1\nst.gm.u8 x + x1 * 64, 1"
    args = {"x": np.zeros(256, np.uint8)}
    assert codes(run(source, A2, args)) == []
    assert codes(run(source, chip_with(cache_line=128), args)) == ["cross-core-race"]


def test_a_fix_uses_only_flags_that_the_core_has():
    source = ".input x, f16, 128\ncopy_gm_to_ubuf 0, x, len_burst=8\nvabs.f16 256, 0"
    flags = A2.arch.cores[AIV].flags - {(Pipe.MTE2, Pipe.V)}
    (race,) = run(source, chip_with({"flags": flags}), {"x": np.zeros(128, np.float16)}).diagnostics
    hops = [(sync.flag.src, sync.flag.dst) for sync in race.syncs.values()]
    assert hops == [(Pipe.MTE2, Pipe.MTE3)] * 2 + [(Pipe.MTE3, Pipe.V)] * 2


def test_an_event_id_at_run_time_must_exist():
    source = "mov x1, 5\nset_flag V, MTE3, x1\nwait_flag V, MTE3, x1"
    assert codes(run(source, A2)) == []
    assert set(codes(run(source, chip_with({"event_ids": 4})))) == {"operand-range"}


@pytest.mark.parametrize("replay", [None, 0])
def test_a_block_has_the_cores_of_one_group(replay):
    source = '.aic\nhalt\n.aiv\nget_subblockid x1\nprintf "%d", x1'
    assert run(source, A2, replay=replay).stdout == "01"
    assert run(source, chip_with({"per_group": 1}), replay=replay).stdout == "0"


def test_a_counter_holds_what_the_architecture_says():
    source = "ffts_cross_core_sync MTE3, cross_core_config(0, 1)\n" * 3 + "wait_flag_dev 1\n" * 3
    assert codes(run(source, A2)) == []
    assert codes(run(source, chip_with(signal_limit=2))) == ["flag-double-set"]


def test_a_kernel_runs_only_on_its_own_architecture():
    with pytest.raises(InputError, match="assembled for A2/A3"):
        ascemu.run(ascemu.assemble("halt"), chip=chip_with())
