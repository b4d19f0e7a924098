; z = x + y in f32, single-buffered: a load must wait until the tile before it has been added.

.default SLOTS, 1
.include "add_f32.s"
