; z = x + y in f16, single-buffered: a load must wait until the tile before it has been added.

.default SLOTS, 1
.include "add.s"
