"""Vector functions. To the rest of the engine, one is a single instruction with a footprint, a cost and a way to run.

Its scalar code depends only on its arguments, so all of that is done once for each set of them:

1. `trace` runs the scalar code, and lists the instructions on registers. C++ sends such a list itself.
2. `graph` makes their steps into nodes over values that are written once, and works out all that data does not decide.
3. `needs` goes back from the stores, to the bytes of each value that matter.
4. `order` checks the accesses to UB against each other, and gives each node the first level at which it can run.
5. `program` puts the nodes of one step and one level into a batch. So a loop's passes are one array operation, unless
   each needs the one before.

Where data decides an address or a store's mask, steps 1 and 2 are first *rehearsed* on each core's memory.
"""

from .lowering import lower, rehearsed
from .trace import Issued, Trace

__all__ = ["Issued", "Trace", "lower", "rehearsed"]
