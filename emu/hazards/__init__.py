"""Hazards, found by happens-before and so whatever the timing.

Two accesses *conflict* when they share a byte and one of them writes. They are *ordered* when a chain of flags,
barriers, signals or polls leads from the end of one to the start of the other. A conflict that is not ordered is a
race, even if this run's timing would never show it. Only the path that a run takes is checked.

| module | job |
| --- | --- |
| `clocks` | vector clocks, and what each core knows of the others |
| `pipes` | the order within a core: flags, locks, barriers and the unit flag |
| `signals`, `polls` | the order between cores |
| `regions`, `races` | conflicts in on-chip memory |
| `peer_races` | the same where a core writes the memory of another |
| `copy_caches` | stale bytes in the cache of a copy engine |
| `visits`, `contention`, `gm_races` | conflicts in global memory, and stale cache lines |
| `lock_use` | gets and releases that do not pair up |
| `deadlock`, `state` | what is wrong when a core stops or ends |
| `findings`, `wording`, `fixes/` | the reports |
| `checker` | all that a launch's cores share |
"""
