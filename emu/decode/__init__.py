"""From a statement to the log. Each step is done once and then reused, which is what makes the engine quick.

| term | what it is | one for each |
| --- | --- | --- |
| `Site` | a statement in this launch | statement |
| `Call` | a site with its operands' values, but for GM addresses and scalar data | distinct values |
| `Op` | a call under a mode, with its effect: footprints, a function and a cost | distinct mode that matters to it |
| `Entry` | an op as a core has dispatched it, with its late operands and its number | execution |
"""
