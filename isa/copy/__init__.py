"""Burst copies between global memory, UB and L1."""

from . import atomics, blocks, nd2nz, padded

INSTRUCTIONS = (*blocks.INSTRUCTIONS, *padded.INSTRUCTIONS, *nd2nz.INSTRUCTIONS, *atomics.INSTRUCTIONS)
