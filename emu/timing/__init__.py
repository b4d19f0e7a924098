"""Time: a second reader of the log, which affects no value but that of the chip's own counter.

A `Pipeline` times one core: its dispatch, and the pipes that this feeds. An instruction *occupies* its pipe for some
cycles, and its result is complete a *latency* later. The `Scheduler` takes the pipelines' turns at what they share, in
order of time: global memory, cross-core signals, and the cores that later blocks wait for.
"""
