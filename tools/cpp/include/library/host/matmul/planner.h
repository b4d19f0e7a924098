// Chooses each core's share of a product, and the tile in which a core works through that.
#pragma once
#include <algorithm>
#include <numeric>
#include <vector>

#include "library/host/matmul/types.h"
#include "library/structs/cube_tiling.h"

namespace ascemu::cube {

struct Sizes {
    int64_t m = 0, n = 0, k = 0;
};

// What the host has asked of one of M, N and K. A value below 1 asks nothing.
struct Axis {
    int32_t length = 0;
    int32_t single = 0, least_single = 0, most_single = 0, single_unit = 0;
    int32_t base = 0, most_base = 0, least_base = 0;
};

struct Planner {
    matmul_tiling::MatTilingType a, b, c;
    Axis m, n, k;
    bool has_bias = false, has_scales = false, is_sparse = false, splits_k = false;
    bool has_fixpipe = true;  // if not, tiles and the bias pass through UB
    int64_t cores = 1, l1 = 0, l0a = 0, l0b = 0, l0c = 0, ub = 0, bt = 0;

    // The lengths in which the cube's loads and stores move.
    Sizes units() const
    {
        int side = square_side(a.bits());
        int stored = c.type == matmul_tiling::CubeFormat::ND ? 16 : square_side(c.bits());
        return {a.isTrans ? side : 16, std::max(b.isTrans ? 16 : side, stored), is_sparse ? 64 : side};
    }

    // What L1 holds of the operands for one step along K. One in TSCM is the kernel's own affair.
    int64_t step_bytes(Sizes tile) const
    {
        int64_t rows = is_in_l1(a) ? 0 : round_up(tile.m, units().m);
        int64_t columns = is_in_l1(b) ? 0 : round_up(tile.n, units().n);
        return (rows + columns) * tile.k * a.bits() / 8;
    }
    int64_t column_bytes(Sizes tile) const { return tile.n * (4 * has_bias + 8 * has_scales); }

    // At most 128 x 256 or 256 x 128, and as deep as lets two slices of each operand fit L0.
    Sizes tile_for(Sizes single) const
    {
        Sizes unit = units(), tile;
        int64_t area = l0c / 4;
        // A kernel that takes tiles into UB needs room to work on them too.
        if (is_in_ub(c)) area = std::min(area, ub * 4 / c.bits());
        if (!has_fixpipe) area = std::min(area, ub * 2 / c.bits());
        int64_t usual_m = side(m, single.m, 128, unit.m);
        tile.n = side(n, single.n, std::min({int64_t(256), area / usual_m, has_bias && has_fixpipe ? bt / 4 : area}), unit.n);
        tile.m = side(m, single.m, std::min<int64_t>(256, area / round_up(tile.n, unit.n)), unit.m);
        int64_t deepest = std::min(l0a / round_up(tile.m, unit.m), l0b / round_up(tile.n, unit.n)) * 4 / a.bits();
        if (int64_t bytes = step_bytes({tile.m, tile.n, 1})) {
            deepest = std::min(deepest, (l1 - column_bytes(tile)) / (2 * bytes));
        }
        tile.k = side(k, single.k, deepest, unit.k);
        return tile;
    }

    // Null if it can be used.
    const char* fault_of(Sizes tile, Sizes single) const
    {
        Sizes unit = units();
        int64_t rows = round_up(tile.m, unit.m), columns = round_up(tile.n, unit.n);
        if (tile.m % 16 || tile.n % 16) return "baseM and baseN must be multiples of 16";
        if (m.base > round_up(single.m, unit.m) || n.base > round_up(single.n, unit.n)) {
            return "baseM or baseN exceeds one core's share";
        }
        if (tile.m * columns * 4 > l0c) return "a tile of baseM x baseN exceeds L0C";
        if (rows * tile.k * a.bits() > 8 * l0a || columns * tile.k * a.bits() > 8 * l0b) {
            return "baseK is too deep for L0A or L0B";
        }
        if (has_bias && has_fixpipe && columns * 4 > bt) return "baseN exceeds the bias table";
        if (step_bytes(tile) + column_bytes(tile) > l1) return "a tile's operands exceed L1";
        if (!has_fixpipe && workspace_bytes(tile) > ub) return "a strip of a tile exceeds UB";
        return nullptr;
    }

    // Room for a tile within a quarter of UB, but at least for one strip of it, or for two squares of bytes.
    int64_t workspace_bytes(Sizes tile) const
    {
        if (has_fixpipe) return 0;
        int64_t group = square_side(c.bits()), strip = tile.m * group * c.bits() / 8;
        int64_t strips = std::clamp<int64_t>(ub / 4 / strip, 1, parts(tile.n, group));
        return std::max<int64_t>({strips * strip + 8 * has_scales * round_up(tile.n, group), 4 * tile.n, 2048});
    }

    int64_t shares(Sizes single) const
    {
        return parts(m.length, single.m) * parts(n.length, single.n) * parts(k.length, single.k);
    }

    // The cheapest. Of equals it is the one that cuts M most, or N for a result in UB, as the kernels of the vendor's
    // introductory samples count on. It is empty if the host's limits allow none.
    Sizes best_share() const
    {
        Sizes unit = units(), best;
        double least = 0;
        std::vector<int64_t> across = singles(n, unit.n, !is_in_l1(b)), deep = singles(k, unit.k, splits_k);
        for (int64_t rows : singles(m, unit.m, !is_in_l1(a))) {
            for (int64_t columns : across) {
                for (int64_t depth : deep) {
                    double price = cost({rows, columns, depth});
                    if (!best.m || price < least || (price == least && rows < best.m && !is_in_ub(c))) {
                        best = {rows, columns, depth}, least = price;
                    }
                }
            }
        }
        return best;
    }

private:
    static bool is_in_l1(const matmul_tiling::MatTilingType& it) { return it.pos == matmul_tiling::TPosition::TSCM; }
    static bool is_in_ub(const matmul_tiling::MatTilingType& it)
    {
        return matmul_tiling::TPosition::VECIN <= it.pos && it.pos <= matmul_tiling::TPosition::VECCALC;
    }

    // One that divides the length is taken if it is at least half as long as the longest.
    static int64_t side(const Axis& axis, int64_t length, int64_t most, int64_t unit)
    {
        if (axis.base > 0) return axis.base;
        if (axis.most_base > 0) most = std::min(most, round_up(axis.most_base, unit));
        int64_t least = round_up(std::max(axis.least_base, 1), unit), whole = round_up(length, unit);
        most = std::max(most / unit * unit, least);
        if (whole <= most) return std::max(whole, least);
        for (int64_t each = most; 2 * each >= most && each >= least; each -= unit) {
            if (whole % each == 0) return each;
        }
        return most;
    }

    // The lengths that a core's share may have, longest first.
    std::vector<int64_t> singles(const Axis& axis, int64_t unit, bool may_split) const
    {
        if (axis.single > 0) return {axis.single};
        int64_t asked = std::max(axis.single_unit, 1);
        unit = std::lcm(axis.base > 0 ? axis.base : unit, asked);
        std::vector<int64_t> all{round_up(axis.length, asked)}, allowed;
        for (int64_t count = 2; may_split && count <= cores; ++count) {
            all.push_back(round_up(parts(axis.length, count), unit));
            all.push_back(round_up(parts(axis.length, count), std::lcm(unit, 64)));
        }
        for (int64_t single : all) {
            if (single > all[0]) continue;
            if (axis.most_single > 0 && single > axis.most_single) single = axis.most_single / asked * asked;
            if (single < axis.least_single) single = round_up(axis.least_single, asked);
            if (single > 0 && (axis.most_single < 1 || single <= axis.most_single)) allowed.push_back(single);
        }
        std::sort(allowed.rbegin(), allowed.rend());
        allowed.erase(std::unique(allowed.begin(), allowed.end()), allowed.end());
        return allowed;
    }

    // In products of two elements, of which the cube makes about 64 while one element is moved.
    double cost(Sizes single) const
    {
        Sizes tile = tile_for(single);
        double area = double(single.m) * single.n;
        double loaded = double(single.m) * parts(single.n, tile.n) + double(single.n) * parts(single.m, tile.m);
        double price = (area + 64 * loaded) * single.k + 64 * area;
        int64_t count = shares(single);
        if (count > cores) price *= 1000.0 * count;
        // Many kernels have no code for a smaller last share, and mix kernels launch half of usedCoreNum.
        if (m.length % single.m || n.length % single.n || k.length % single.k) price *= 1.3;
        if (count % 2 > cores % 2) price *= 1.2;
        // Loads that start off a multiple of 128 bytes are slower.
        if (single.n < n.length && single.n % 64) price *= 1.05;
        return price;
    }
};

}  // namespace ascemu::cube
