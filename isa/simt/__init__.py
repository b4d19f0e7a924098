"""The 950's threads. The vendor publishes no instructions for them, so these are our scalar ones, and some more."""

from . import atomics, function, maths, warps

INSTRUCTIONS = (*function.INSTRUCTIONS, *warps.INSTRUCTIONS, *atomics.INSTRUCTIONS, *maths.INSTRUCTIONS)
