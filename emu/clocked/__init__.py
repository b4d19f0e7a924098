"""The driver for replays and the debugger, in which the scheduler decides what happens next."""
