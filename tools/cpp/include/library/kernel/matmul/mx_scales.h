// The scales of an MX product on their way from GM. Each panel has its own behind it in L1.
//
// Two scales, for 64 elements along K, are moved as one element of 16 bits. A fractal of those is then just the block
// that the cube wants, with a pair for each of 16 rows of A or columns of B.
#pragma once
#include "loads.h"

namespace AscendC::emu::mm {

// In L1, for a panel of so many rows or columns.
inline uint32_t scale_bytes(uint32_t count, uint32_t depth) { return count * depth / MX_DEPTH * 2; }

inline void load_scale_panel(uint32_t to, MxScales from, Piece piece)
{
    uint32_t pairs = piece.depth / MX_DEPTH;
    uint64_t across = piece.first, along = piece.k / MX_DEPTH;
    uint64_t start = from.address + 2 * (from.is_k_inner ? across * from.pitch + along : along * from.pitch + across);
    issue("set_mte2_nz_para", {1 | 1 << 16 | uint64_t(pairs) << 32});
    issue(from.is_k_inner ? "copy_gm_to_cbuf_multi_dn2nz" : "copy_gm_to_cbuf_multi_nd2nz",
          {(uint16_t*)uint64_t(to), (uint16_t*)start, 0, 2 * uint64_t(from.pitch), 0, pairs, piece.count, 0, 0});
}

// For the slice at `to` in L0A or L0B, whose piece counts from the start of its panel.
inline void load_scale_slice(const char* mnemonic, uint64_t to, uint32_t from, uint32_t panel_depth, Piece slice)
{
    uint32_t pairs = slice.depth / MX_DEPTH;
    issue(mnemonic, {to / 16, (uint8_t*)uint64_t(from), 0, slice.k / MX_DEPTH, slice.count / 16, pairs,
                     panel_depth / MX_DEPTH, pairs});
}

}  // namespace AscendC::emu::mm
