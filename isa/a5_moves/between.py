"""Copies between the L1 of a group's cube core and the UB of one of its vector cores."""

from typing import Annotated

from ..copy.blocks import BlockCopy
from ..costs import PathCost
from ..effects import Step, Work
from ..form import Context, Instruction, bits
from ..machine import AIC, AIV, Pipe
from ..patterns import BLOCK, L1

SubBlock = Annotated[int, bits(1, "the vector core whose UB is written")]


class UbToL1(BlockCopy):
    dst: L1

    def copy(self, at: Context) -> Work:
        src, dst = self.sides()
        return Work([Step((src,), dst.on_peer(0))], PathCost("ub_to_l1", BLOCK * self.len_burst * self.n_burst))


class L1ToUb(BlockCopy):
    src: L1
    sid: SubBlock = 0

    def copy(self, at: Context) -> Work:
        src, dst = self.sides()
        return Work([Step((src,), dst.on_peer(self.sid))], PathCost("l1_to_ub", BLOCK * self.len_burst * self.n_burst))


INSTRUCTIONS = (
    Instruction(
        "copy_ubuf_to_cbuf", (UbToL1,), Pipe.MTE3, (AIV,),
        "copy n_burst runs of len_burst blocks from UB to the L1 of the group's cube core",
        "get_subblockid x1\ncopy_ubuf_to_cbuf x1 * 256, 0, 0, 2, 3, 1, 0\n.aic\nhalt",
    ),
    Instruction(
        "copy_cbuf_to_ubuf", (L1ToUb,), Pipe.MTE1, (AIC,),
        "copy n_burst runs of len_burst blocks from L1 to the UB of the group's vector core number sid",
        "copy_cbuf_to_ubuf 0, 0, 1, 2, 3, 1, 0\n.aiv\nhalt",
    ),
)  # fmt: skip
