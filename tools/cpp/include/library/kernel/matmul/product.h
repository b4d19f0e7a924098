// A product as the cube sees it: plain records that fit a message, and the walk over its tiles.
//
// A *tile* is baseM x baseN of C. Its operands come into L1 in *panels*, which are cut into *slices* for L0A and L0B.
#pragma once
#include "config.h"

namespace AscendC::emu::mm {

using namespace ascemu::cube;

struct Product;
struct Tile;

// What the template arguments fix. Each kind of core has its own copy, so none of it is ever sent.
struct Traits {
    MatmulConfig config;
    int bits, bias_bits, result_bits;
    CubeFormat result_format;
    Part part;
    bool is_sparse, is_mx;
    bool is_joint;  // both vector cores ask for one product, which is computed once
    // The fixpipe's conversion, with one scale and with one for each column. They are equal if it takes none.
    QuantMode_t conversion, column_conversion;
    CopyIn copy_a, copy_b;
    CopyOut copy_out;
    // Instructions take their types from typed pointers.
    using Typed = Arg (*)(uint64_t address);
    Typed input, input_b, bias, sum;
    void (*store)(uint64_t to, uint64_t from, const uint64_t* scales, bool has_scales, const FixpipeParamsV220&,
                  CO2Layout, uint8_t atomic);
    // In its place, on a chip without a fixpipe.
    void (*store_through_ub)(const Traits&, const Product&, Tile, uint64_t from);

    uint64_t bytes(uint64_t elements) const { return elements * bits / 8; }
    uint64_t result_bytes(uint64_t elements) const { return elements * result_bits / 8; }
    // Elements in 32 bytes, which is a line of a fractal.
    int line() const { return 256 / bits; }
    // The width of a column of fractals in an NZ result.
    int result_group() const { return config.isEnableChannelSplit ? 8 : square_side(result_bits); }
};

enum class Source : uint8_t { NONE, GM, L1, SCALAR, UB };

struct Operand {
    uint64_t address = 0;  // or the bits of a scalar
    uint32_t pitch = 0;    // in ND, elements from row to row; in NZ, rows from one column of fractals to the next
    Source source = Source::NONE;
    bool is_nz = false;
    bool is_k_inner = false;  // whether its rows run along K: those of a plain A, and of a transposed B
};

struct Product {
    Operand a, b;
    uint64_t bias = 0, scales = 0, c = 0;
    uint32_t pitch_c = 0, m = 0, n = 0, k = 0;
    uint16_t base_m = 0, base_n = 0, base_k = 0, step_m = 1, step_n = 1, step_k = 1;
    Source bias_source = Source::NONE, scale_source = Source::NONE;
    uint8_t atomic = 0;
    bool is_n_first = false, is_sequential = false, is_c_in_ub = false;
    bool is_hf32 = false, hf32_rounds_away = false;
};

// Where the matrices of a batch lie, in elements. They come in rows, which only BSNGD has several of.
struct Spacing {
    uint32_t stride = 0, per_row = ~0u;
    uint64_t row_stride = 0;

    uint64_t offset(uint32_t index) const { return index / per_row * row_stride + uint64_t(index % per_row) * stride; }
};

// The elements along K that a pair of MX scales stands for.
constexpr uint32_t MX_DEPTH = 64;

// In GM. It is packed so that the extras fit one message.
struct __attribute__((packed, aligned(4))) MxScales {
    uint64_t address = 0;
    uint32_t pitch : 31 = 0;  // in pairs
    bool is_k_inner : 1 = false;
};

// What few products need, and so takes a second message.
struct Extras {
    Spacing a, b, c;
    uint32_t count_a = 1, count_b = 1, loops = 1, bias_stride = 0;
    uint32_t summed = 1;  // how many neighbouring products add up to one result
    uint32_t index_pitch : 31 = 0;
    bool is_batch : 1 = false;
    uint64_t index = 0, user_info = 0, user_data = 0;
    MxScales scales_a, scales_b;
};

// Counted in tiles. `depth` counts baseK under isPartialOutput, and is otherwise 0.
struct Tile {
    uint32_t down = 0, across = 0, depth = 0;

    uint32_t row(const Product& p) const { return down * p.base_m; }
    uint32_t column(const Product& p) const { return across * p.base_n; }
    uint32_t rows(const Product& p) const { return min(p.base_m, p.m - row(p)); }
    uint32_t columns(const Product& p) const { return min(p.base_n, p.n - column(p)); }
};

// Tiles come in groups of stepM x stepN. The tiling's order is that of the groups, and inside one N runs first.
class Walk {
public:
    Tile tile;

    // Move to the next tile, or at the first call stay on the first. False once there is none.
    bool next(const Traits& traits, const Product& p)
    {
        uint32_t down = parts(p.m, p.base_m), across = parts(p.n, p.base_n);
        auto is_inside = [&] { return tile.down < down && tile.across < across; };
        do {
            if (has_begun && is_inside()) advance(p, down, across, traits.config.isPartialOutput);
            has_begun = true;
        } while (is_inside() && is_left_out(traits.part));
        return is_inside();
    }
    bool is_under_way() const { return has_begun; }

private:
    bool has_begun = false;

    bool is_left_out(Part part) const
    {
        return part == Part::UPPER ? tile.down > tile.across : part == Part::LOWER && tile.down < tile.across;
    }
    void advance(const Product& p, uint32_t down, uint32_t across, bool is_partial)
    {
        if (is_partial && ++tile.depth < parts(p.k, p.base_k)) return;
        uint32_t top = tile.down / p.step_m * p.step_m, left = tile.across / p.step_n * p.step_n;
        uint32_t bottom = top + p.step_m, right = left + p.step_n;
        if (tile.across + 1 < min(right, across)) tile = {tile.down, tile.across + 1};
        else if (tile.down + 1 < min(bottom, down)) tile = {tile.down + 1, left};
        else if (p.is_n_first) tile = right < across ? Tile{top, right} : Tile{bottom, 0};
        else tile = bottom < down ? Tile{bottom, left} : Tile{0, right};
    }
};

// The elements of C that a store writes: runs, which are rows in ND and columns of fractals in NZ.
struct Span {
    uint64_t offset;
    uint32_t runs, length, pitch;

    uint64_t size() const { return uint64_t(runs) * length; }
};

inline uint32_t stored_columns(const Traits& traits, uint32_t columns)
{
    if (traits.result_format == CubeFormat::ND) return columns;
    return round_up(columns, traits.result_format == CubeFormat::NZ ? traits.result_group() : 256 / traits.result_bits);
}

inline Span span_of(const Traits& traits, const Product& p, Tile tile)
{
    uint32_t rows = tile.rows(p), columns = stored_columns(traits, tile.columns(p));
    uint64_t row = p.is_sequential ? 0 : tile.row(p), column = p.is_sequential ? 0 : tile.column(p);
    if (traits.result_format != CubeFormat::NZ) {
        return {row * p.pitch_c + column, rows, columns, p.is_sequential ? columns : p.pitch_c};
    }
    uint32_t group = traits.result_group(), height = p.is_sequential ? rows : p.pitch_c;
    return {column * height + row * group, columns / group, rows * group, height * group};
}

// The bytes from an operand's first element to its last, if it has so many rows of A or columns of B.
inline uint64_t extent_of(const Traits& traits, const Operand& operand, uint32_t count, uint32_t depth)
{
    uint64_t rows = operand.is_k_inner ? count : depth, columns = operand.is_k_inner ? depth : count;
    if (!count) return 0;
    if (operand.is_nz) return 32 * ((parts(columns, traits.line()) - 1) * operand.pitch + rows);
    return traits.bytes((rows - 1) * operand.pitch + columns);
}

// A flag that is set now, and waited for only when its buffer is next needed. It stays set between calls, so it takes
// the highest free id: a kernel fetches or picks the lowest, and may have done so already.
struct Latch {
    // Apart from the pool, which TPipe::Reset clears.
    static inline uint8_t held[256];
    HardEvent event;
    TEventID id = INVALID_TEVENTID;

    void wait()
    {
        if (id == INVALID_TEVENTID) return;
        emu::wait(event, id);
        events.release(event, id);
        held[uint8_t(event)] &= ~(1 << id);
        id = INVALID_TEVENTID;
    }
    void set()
    {
        wait();
        uint8_t &used = events.used[uint8_t(event)], &own = held[uint8_t(event)];
        // Without a TPipe, `order` takes the last.
        id = ascemu::chip::event_ids - (events.has_owner ? 1 : 2);
        while (id >= 0 && (used | own) >> id & 1) --id;
        require(id >= 0, "Matmul needs a free event id", "use fewer buffers, or call FreeAllEvent or ReleaseEventID");
        used |= 1 << id, own |= 1 << id;
        emu::set(event, id);
    }
};

}  // namespace AscendC::emu::mm
