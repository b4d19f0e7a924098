// The vendor's header has only the tiling structs of the high-level library, which is not emulated.
#pragma once
