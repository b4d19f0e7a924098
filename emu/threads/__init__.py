"""SIMT functions. One is a single instruction of the V pipe, which runs to its end at once and leaves a thread log."""
