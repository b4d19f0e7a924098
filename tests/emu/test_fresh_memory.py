import numpy as np
import pytest
from ascemu.emu.memory.pages import PIECE, filled

import ascemu
from ascemu.emu import Device, How, Pattern, Usage


@pytest.mark.parametrize("dtype", ["f16", "bf16", "f32"])
def test_a_dirty_run_starts_outputs_and_workspaces_as_nan(dtype):
    kernel = ascemu.assemble(f'.output z, {dtype}, 64\n.workspace w, u8, 8\nld.gm.u8 x1, w\nprintf "%d", x1')
    dirty, clean = ascemu.run(kernel, dirty=True), ascemu.run(kernel)
    assert (dirty.stdout, clean.stdout) == ("255", "0")
    assert np.isnan(dirty.outputs["z"].astype(np.float32)).all()
    assert not clean.outputs["z"].any()


def test_the_pieces_of_a_large_filled_array_do_not_share_their_writes():
    array = filled(5 * PIECE + 3, 7)
    array[PIECE + 1] = 9
    assert (len(array), array[1::PIECE].tolist(), array[-1]) == (5 * PIECE + 3, [7, 9, 7, 7, 7, 7], 7)


def test_a_copy_keeps_bytes_unwritten():
    device = Device()
    source, target = device.allocate("source", 100), device.allocate("target", 200)
    device.write(source + 10, bytes(20))
    device.write(target, bytes(200))
    assert device.unwritten(source + 5, 90).tolist() == [[5, 10], [30, 95]]
    device.copy(target + 100, source, 50)
    assert device.unwritten(target + 1, 199).tolist() == [[100, 110], [130, 150]]


def test_usages_clash_on_the_very_bytes_that_they_share():
    def comb(how, first):
        return Usage("x", 0, how, [Pattern(np.array([[0, 4], [16, 20]]), np.array([first, first + 64]))])

    assert comb(How.WRITE, 0).clash(comb(How.WRITE, 4)) is None
    assert comb(How.WRITE, 0).clash(comb(How.READ, 19)).tolist() == [[19, 20], [83, 84]]
    assert comb(How.WRITE_BACK, 0).clash(comb(How.READ, 0)) is None
