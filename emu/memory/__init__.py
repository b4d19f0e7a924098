"""Bytes, and which of them are undefined: global memory, a core's own memories, and its scalar cache."""
