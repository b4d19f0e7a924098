"""Ordering on the 950."""

from . import sync

INSTRUCTIONS = sync.INSTRUCTIONS
