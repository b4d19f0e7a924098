// The kernel itself. A tile stays in L0C while the pipes walk along K together:
//
//     MTE2  loads a panel of A and of B into L1
//     MTE1  cuts slices from the panel before into L0A and L0B
//     M     multiplies the slice before
//     FIX   converts and stores the tile before; without a fixpipe, V and MTE3 do
//
// All Matmul objects of a cube core share one engine. Its panels lie at the end of L1, above the kernel's own buffers.
#pragma once
#include "mx_scales.h"

namespace AscendC::emu::mm {

// One object's product, for one vector core or for the cube core itself.
struct Job {
    const Traits& traits;
    Product p;
    const Extras& extras;
    const void* owner;
};

// The two places in L1 for one operand's panels. One that is still there is not loaded again for the same owner;
// another may read those bytes in another layout or type.
struct Panels {
    struct Slot {
        Latch read{HardEvent::MTE1_MTE2};
        const void* owner = nullptr;
        uint64_t source = 0;
        Piece piece{};
    } slots[2];
    int latest = 0;

    void forget() { slots[0].source = slots[1].source = 0; }
    // Whether it must be loaded.
    bool choose(const void* owner, uint64_t source, Piece piece, int count)
    {
        for (int i = 0; i < count; ++i) {
            const Slot& slot = slots[i];
            if (source && slot.owner == owner && slot.source == source && slot.piece == piece) return latest = i, false;
        }
        Slot& slot = slots[latest = (latest + 1) % count];
        slot.read.wait();
        slot.owner = owner, slot.source = source, slot.piece = piece;
        return true;
    }
};

// The depths of slices and panels, and their places.
struct Plan {
    uint32_t slice = 0, panel = 0, slices = 2, panels = 2;
    uint32_t a_bytes = 0, b_bytes = 0, a = 0, b = 0, bias = 0, scales = 0;
    uint32_t a_scales = 0, b_scales = 0;  // where the MX scales start within a panel's bytes

    Plan() = default;
    Plan(const Job& job, uint32_t l1_floor)
    {
        namespace chip = ascemu::chip;
        auto& [traits, p, extras, owner] = job;
        int64_t unit = traits.is_sparse ? 64 : traits.is_mx ? MX_DEPTH : square_side(traits.bits);
        int64_t rows = padded(traits, p.a, p.base_m), columns = padded(traits, p.b, p.base_n);
        int64_t deepest = min(chip::l0a_bytes / rows, chip::l0b_bytes / columns) * 8 / traits.bits;
        require(deepest >= unit, "Matmul's baseM and baseN must fit L0A and L0B");
        if (deepest < 2 * unit) slices = 1;
        slice = min(round_up(p.base_k, unit), deepest / slices / unit * unit);

        bias = (TOTAL_L1_SIZE - chip::bt_bytes) / 512 * 512;
        scales = bias - round_up(8 * columns, 512);
        if (p.a.source == Source::L1) rows = 0;
        if (p.b.source == Source::L1) columns = 0;
        int64_t fitting = (int64_t(scales) - l1_floor) * 32 / (max(rows + columns, 1) * (4 * traits.bits + traits.is_mx));
        // A callback brings in one baseK at a time.
        bool is_fixed = traits.copy_a || traits.copy_b;
        int64_t least = is_fixed ? round_up(p.base_k, unit) : unit;
        require(fitting >= least || !(rows + columns), "Matmul needs room in L1", "the kernel's buffers take %d bytes",
                l1_floor);
        // Two panels of each operand would take all four of the 910A's event ids.
        if (fitting < 2 * least || chip::event_ids < 8) panels = 1;
        int64_t wanted = round_up(p.base_k * p.step_k, unit);
        panel = is_fixed ? p.base_k : max(unit, min(wanted, fitting / panels / unit * unit));
        a_bytes = traits.bytes(rows * round_up(panel, unit)), b_bytes = traits.bytes(columns * round_up(panel, unit));
        if (traits.is_mx) {
            a_scales = a_bytes, b_scales = b_bytes;
            a_bytes += scale_bytes(rows, panel), b_bytes += scale_bytes(columns, panel);
        }
        b = scales - panels * b_bytes, a = b - panels * a_bytes;
    }
    bool operator==(const Plan&) const = default;
};

// L0C, in halves. A tile takes one or both, and its owner holds them until it is stored.
class Sums {
public:
    static constexpr uint32_t HALF = ascemu::chip::l0c_bytes / 2;

    // The owner in the way of a new tile, if any.
    const void* obstacle(const void* owner, bool is_large) const
    {
        const void *first = other(0, owner), *second = other(1, owner);
        return is_large || (first && second) ? (first ?: second) : nullptr;
    }
    uint64_t claim(const void* owner, bool is_large)
    {
        require(!obstacle(owner, is_large), "L0C still holds a tile of another Matmul object",
                "call its GetTensorC or End first");
        release(owner);
        uint32_t floor = taken_of(Hardware::L0C);
        require(floor <= (is_large ? 0 : HALF), "Matmul needs room in L0C", "the kernel's buffers take %d bytes", floor);
        latest = floor ? 1 : halves[!latest].owner ? latest : !latest;
        for (int i = 0; i < 2; ++i) {
            if (is_large || i == latest) halves[i].read.wait(), halves[i].owner = owner;
        }
        return address(owner);
    }
    uint64_t address(const void* owner) const
    {
        require(halves[0].owner == owner || halves[1].owner == owner, "Matmul has no tile in L0C",
                "GetTensorC and a partial sum must follow an Iterate whose tile has not been taken");
        return halves[0].owner == owner ? 0 : HALF;
    }
    void release(const void* owner)
    {
        for (Half& half : halves) {
            if (half.owner == owner) half.read.set(), half.owner = nullptr;
        }
    }
    void drain() { halves[0].read.wait(), halves[1].read.wait(); }

private:
    struct Half {
        Latch read{HAS_FIXPIPE ? HardEvent::FIX_M : HardEvent::V_M};
        const void* owner = nullptr;
    } halves[2];
    int latest = 1;

    const void* other(int half, const void* owner) const
    {
        return halves[half].owner == owner ? nullptr : halves[half].owner;
    }
};

class Engine {
public:
    Sums sums;
    // Where the vector cores' buffers in L1 end.
    uint32_t clients_floor = 0;

    static bool is_large(const Job& job)
    {
        uint64_t bytes = 4 * padded_rows(job.traits, job.p.a, job.p.base_m) * padded(job.traits, job.p.b, job.p.base_n);
        require(bytes <= 2 * Sums::HALF, "Matmul's tile must fit L0C", "baseM x baseN takes %d bytes", bytes);
        return bytes > Sums::HALF;
    }

    // GM may have changed since the panels were loaded.
    void begin() { left.forget(), right.forget(); }

    void multiply(const Job& job, Tile tile, bool accumulates)
    {
        multiply_into(accumulates ? sums.address(job.owner) : sums.claim(job.owner, is_large(job)), job, tile, accumulates);
    }

    void multiply_into(uint64_t sum, const Job& job, Tile tile, bool accumulates)
    {
        auto& [traits, p, extras, owner] = job;
        arrange(job);
        uint32_t first = tile.depth * p.base_k, end = traits.config.isPartialOutput ? min(first + p.base_k, p.k) : p.k;
        Start start = accumulates ? Start::SUM : p.bias_source != Source::NONE && !first ? Start::BIAS : Start::ZERO;
        if (!HAS_FIXPIPE && start == Start::BIAS) broadcast_bias(traits, p, tile, sum), start = Start::SUM;
        for (uint32_t k = first; k < end; k += plan.panel) {
            uint32_t depth = min(plan.panel, end - k);
            Piece of_a{tile.row(p), tile.rows(p), k, depth}, of_b{tile.column(p), tile.columns(p), k, depth};
            Operand a = fetch(job, true, of_a), b = fetch(job, false, of_b);
            uint64_t bias = start == Start::BIAS ? fetch_bias(job, tile) : 0;
            order(HardEvent::MTE2_MTE1);
            if (start == Start::BIAS) fill_bias_table(job, bias, padded(traits, b, of_b.count));
            for (uint32_t done = 0; done < depth; done += plan.slice, start = Start::SUM) {
                step(traits, sum, a, of_a, b, of_b, done, start);
            }
            if (p.a.source != Source::L1) left.slots[left.latest].read.set();
            if (p.b.source != Source::L1) right.slots[right.latest].read.set();
        }
    }

    void store(const Job& job, Tile tile)
    {
        auto& [traits, p, extras, owner] = job;
        if constexpr (!HAS_FIXPIPE) {
            traits.store_through_ub(traits, p, tile, sums.address(owner));
            return sums.release(owner);
        }
        Span span = span_of(traits, p, tile);
        bool is_nz = traits.result_format == CubeFormat::NZ;
        bool has_scales = p.scale_source == Source::GM || p.scale_source == Source::L1;
        uint32_t rows = tile.rows(p), columns = stored_columns(traits, tile.columns(p));
        FixpipeParamsV220 params(columns, rows, padded_rows(traits, p.a, rows),
                                 is_nz && !IS_950 ? traits.result_bytes(span.pitch) / 32 : span.pitch, false);
        params.quantPre = has_scales ? traits.column_conversion : traits.conversion;
        params.deqScalar = has_scales ? 0 : p.scales;
        params.isChannelSplit = traits.config.isEnableChannelSplit;
        uint64_t to = p.c + traits.result_bytes(span.offset), from = sums.address(owner);
        uint64_t scales = has_scales ? fetch_scales(job, tile) : 0;
        order(HardEvent::M_FIX);
        if (traits.copy_out) {
            uint32_t gap = is_nz ? traits.result_bytes(span.pitch - span.length) / 32 : span.pitch;
            DataCopyOutParams told{uint16_t(parts(columns, 16)), uint16_t(2 * rows), 0, gap, uint16_t(columns), false,
                                   params.deqScalar, scales, int(tile.down), int(tile.across)};
            LocalTensor<int8_t> sum(TPosition::CO1, from, 4 * params.srcStride * round_up(columns, 16));
            traits.copy_out((void*)to, sum, &told, extras.user_info, extras.user_data);
        } else {
            traits.store(to, from, (uint64_t*)scales, has_scales, params, is_nz ? CO2Layout::NZ : CO2Layout::ROW_MAJOR,
                         p.atomic);
        }
        if (p.scale_source == Source::GM) scales_read.set();
        sums.release(owner);
    }

    // All tiles of all matrices. `finish` is called after each tile, or in a batch after each loop.
    void compute(Job job, auto finish)
    {
        const Product whole = job.p;
        auto& [traits, p, x, owner] = job;
        uint32_t count = max(x.count_a, x.count_b);
        begin();
        for (uint32_t result = 0; result < x.loops * count / x.summed; ++result) {
            p.c = whole.c + traits.result_bytes(x.c.offset(result));
            p.bias = whole.bias + uint64_t(result) * x.bias_stride * traits.bias_bits / 8;
            for (Walk walk; walk.next(traits, p);) {
                for (uint32_t term = 0, index = result * x.summed; term < x.summed; ++term, ++index) {
                    p.a.address = whole.a.address + traits.bytes(x.a.offset(index / (count / x.count_a)));
                    p.b.address = whole.b.address + traits.bytes(x.b.offset(index / (count / x.count_b)));
                    multiply(job, walk.tile, term > 0);
                }
                store(job, walk.tile);
                if (p.is_sequential) p.c += traits.result_bytes(span_of(traits, p, walk.tile).size());
                if (!x.is_batch) finish();
            }
            if (x.is_batch && (result + 1) * x.summed % count == 0) finish();
        }
    }

    // Take every flag, so that the kernel may use the buffers, or end.
    void drain()
    {
        for (int i = 0; i < 2; ++i) left.slots[i].read.wait(), right.slots[i].read.wait(), slices_read[i].wait();
        bias_read.wait(), table_read.wait(), scales_read.wait();
        sums.drain();
        begin();
    }

private:
    enum class Start { ZERO, BIAS, SUM };

    Plan plan;
    Panels left, right;
    Latch slices_read[2] = {{HardEvent::M_MTE1}, {HardEvent::M_MTE1}}, table_read{HardEvent::M_MTE1};
    Latch bias_read{HardEvent::MTE1_MTE2}, scales_read{HardEvent::FIX_MTE2};
    int latest_slice = 0;

    void arrange(const Job& job)
    {
        Plan next(job, max(taken_of(Hardware::L1), clients_floor));
        if (next != plan) drain(), plan = next;
    }

    // Gives the matrix in L1 that holds a piece, and makes the piece count from its start.
    Operand fetch(const Job& job, bool is_left, Piece& piece)
    {
        auto& [traits, p, extras, owner] = job;
        const Operand& from = is_left ? p.a : p.b;
        if (from.source == Source::L1) return from;
        Panels& panels = is_left ? left : right;
        CopyIn callback = is_left ? traits.copy_a : traits.copy_b;
        bool is_new = panels.choose(owner, callback || from.source != Source::GM ? 0 : from.address, piece, plan.panels);
        uint32_t size = is_left ? plan.a_bytes : plan.b_bytes;
        Operand panel = panel_at(traits, (is_left ? plan.a : plan.b) + panels.latest * size, from, piece);
        if (callback) {
            LocalTensor<int8_t> to(is_left ? TPosition::A1 : TPosition::B1, panel.address, size);
            int along = piece.k / p.base_k, across = piece.first / (is_left ? p.base_m : p.base_n);
            auto [info, data] = std::pair(extras.user_info, extras.user_data);
            if (is_left) callback(to, (void*)from.address, across, along, piece.count, piece.depth, info, data);
            else callback(to, (void*)from.address, along, across, piece.depth, piece.count, info, data);
        } else if (is_new) {
            if (traits.is_sparse && !is_left) load_sparse_panel(traits, panel, from, piece, extras);
            else load_panel(traits, panel, from, piece);
            if (traits.is_mx && is_left) load_scale_panel(panel.address + plan.a_scales, extras.scales_a, piece);
            if (traits.is_mx && !is_left) load_scale_panel(panel.address + plan.b_scales, extras.scales_b, piece);
        }
        piece.first = piece.k = 0;
        return panel;
    }

    uint64_t fetch_bias(const Job& job, Tile tile)
    {
        uint64_t size = job.traits.bias_bits / 8, from = job.p.bias + tile.column(job.p) * size;
        if (job.p.bias_source == Source::L1) return from;
        bias_read.wait();
        bytes_to_l1(plan.bias, from, tile.columns(job.p) * size);
        return plan.bias;
    }

    // The bias costs no addition: the first product starts from it instead of from zero.
    void fill_bias_table(const Job& job, uint64_t from, uint32_t columns)
    {
        require(4 * columns <= ascemu::chip::bt_bytes, "with a bias, Matmul's baseN must fit the bias table");
        table_read.wait();
        int bits = job.traits.bias_bits;
        Arg source = IS_950 ? job.traits.bias(from) : (uint8_t*)from;
        issue("copy_cbuf_to_bt", {0, source, bits == 16, 1, parts(columns * bits, IS_950 ? 256 : 512), 0, 0});
        if (job.p.bias_source == Source::GM) bias_read.set();
    }

    uint64_t fetch_scales(const Job& job, Tile tile)
    {
        uint64_t from = job.p.scales + 8 * tile.column(job.p);
        if (job.p.scale_source == Source::GM) {
            arrange(job);
            scales_read.wait();
            bytes_to_l1(plan.scales, from, 8 * tile.columns(job.p));
            from = plan.scales;
        }
        order(HardEvent::MTE2_FIX);
        return from;
    }

    // Multiply the slices that start `done` into two pieces.
    void step(const Traits& traits, uint64_t sum, const Operand& a, Piece of_a, const Operand& b, Piece of_b,
              uint32_t done, Start start)
    {
        latest_slice = (latest_slice + 1) % plan.slices;
        uint64_t l0a = latest_slice * ascemu::chip::l0a_bytes / 2, l0b = latest_slice * ascemu::chip::l0b_bytes / 2;
        uint32_t depth = min(plan.slice, of_a.depth - done);
        slices_read[latest_slice].wait();
        Slice(traits, a, {of_a.first, of_a.count, of_a.k + done, depth}).to_l0a(l0a);
        if (traits.is_sparse) load_sparse_slice(l0b, b, of_b.depth, done, depth);
        else Slice(traits, b, {of_b.first, of_b.count, of_b.k + done, depth}).to_l0b(l0b);

        // Whole fractals of rows, since m = 1 would mean that A is a plain vector.
        uint32_t m = padded_rows(traits, a, of_a.count), n = padded(traits, b, of_b.count);
        if (traits.is_mx) {
            load_scale_slice("load_cbuf_to_ca_mx", l0a, a.address + plan.a_scales, of_a.depth, {0, m, done, depth});
            load_scale_slice("load_cbuf_to_cb_mx", l0b, b.address + plan.b_scales, of_b.depth, {0, n, done, depth});
        }
        order(HardEvent::MTE1_M);
        Arg c = traits.sum(sum), x = traits.input(l0a), y = traits.input_b(l0b);
        bool has_bias = start == Start::BIAS, is_fresh = start == Start::ZERO;
        if constexpr (IS_950) issue(traits.is_mx ? "mad_mx" : "mad", {c, x, y, m, depth, n, 0, true, has_bias, is_fresh});
        else if constexpr (!HAS_FIXPIPE) issue("mad", {c, x, y, m, depth, n, is_fresh});
        else if (traits.is_sparse) issue("mad_sp", {c, x, y, m, depth, n, 0, has_bias, is_fresh});
        else issue(traits.bits == 4 ? "mad_s4" : "mad", {c, x, y, m, depth, n, 0, !a.is_k_inner, has_bias, is_fresh});
        // A small product may still be under way when the next one starts.
        if (m / 16 * (n / 16) < 10) barrier(PIPE_M);
        slices_read[latest_slice].set();
        if (has_bias) table_read.set();
    }
};

inline Engine engine;

}  // namespace AscendC::emu::mm
