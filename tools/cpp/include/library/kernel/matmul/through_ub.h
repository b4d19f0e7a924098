// What the 310P and the 910A do in UB, for want of a fixpipe, a bias table and loads that transpose bytes.
//
// Each of these uses the kernel's local workspace from its start, and leaves it free for the vector pipe.
#pragma once
#include "ascendc/coupled/copy.h"
#include "product.h"

namespace AscendC::emu::mm {

// That of the object whose request is being carried out.
inline LocalTensor<uint8_t> local_workspace;

inline uint64_t in_workspace(uint32_t offset) { return uint64_t(local_workspace[offset].pointer()); }

// How many parts of some size fit after the first `taken` bytes.
inline uint32_t workspace_parts(uint32_t bytes, uint32_t taken = 0)
{
    uint32_t size = local_workspace.GetLength();
    require(size >= taken + bytes, "Matmul needs a larger SetLocalWorkspace; MatmulGetTmpBufSize gives its size",
            "it has %d bytes, and needs at least %d", size, taken + bytes);
    return (size - taken) / bytes;
}

// A bias or scales, where the vector pipe can read them.
inline uint64_t row_in_ub(Source source, uint64_t from, uint32_t bytes)
{
    if (source == Source::UB) return from;
    require(source == Source::GM, "on this chip, Matmul's bias and scales are in GM or UB");
    workspace_parts(whole_blocks(bytes));
    order(HardEvent::V_MTE2);
    strided("copy_gm_to_ubuf", in_workspace(0), from, 1, parts(bytes, 32), 0, 0);
    order(HardEvent::MTE2_V);
    return in_workspace(0);
}

// The first product then adds to it.
inline void broadcast_bias(const Traits& traits, const Product& p, Tile tile, uint64_t sum)
{
    uint64_t bias = row_in_ub(p.bias_source, p.bias + 4 * tile.column(p), 4 * tile.columns(p));
    uint32_t tall = parts(tile.rows(p), 16), wide = parts(tile.columns(p), 16);
    order(HardEvent::M_V), barrier(PIPE_V);
    for (uint32_t i = 0; i < tall; ++i) {
        issue("broadcast_ub_to_cc", {traits.sum(sum + 1024 * i), traits.sum(bias), wide, 1, 0, tall - 1});
    }
    order(HardEvent::V_M), barrier(PIPE_V);
}

// From a strip that is 32 bytes wide, to 32 rows of an NZ matrix in L1. It ends on MTE2, as any other load does.
inline void transposed_to_l1(uint64_t to, uint32_t to_pitch, Source source, uint64_t from, uint32_t rows, uint64_t pitch)
{
    uint32_t most = min(workspace_parts(2048), 255u), turned = 1024 * most;
    for (uint32_t done = 0; done < rows; done += 32 * most) {
        uint32_t count = min(32 * most, rows - done), squares = parts(count, 32), step = squares > 1 ? 32 : 0;
        order(HardEvent::V_MTE2), barrier(PIPE_V);
        strided(source == Source::GM ? "copy_gm_to_ubuf" : "copy_ubuf_to_ubuf", in_workspace(0), from + done * pitch,
                count, 1, 32, pitch);
        order(HardEvent::MTE2_V);
        for (int down = 0; down < 2; ++down) {
            for (int across = 0; across < 2; ++across) {
                uint64_t dst[16], src[16];
                for (int i = 0; i < 16; ++i) {
                    src[i] = local_workspace.GetPhyAddr(32 * (16 * down + i));
                    dst[i] = local_workspace.GetPhyAddr(turned + 32 * (16 * across + i));
                }
                barrier(PIPE_V);
                TransDataTo5HD<uint8_t>(dst, src, TransDataTo5HDParams(down, across, squares, step, step));
            }
        }
        order(HardEvent::V_MTE3);
        strided("copy_ubuf_to_cbuf", to + done * to_pitch, in_workspace(turned), squares, 32, 32 * to_pitch, 1024);
        order(HardEvent::MTE3_V);
    }
    order(HardEvent::MTE3_MTE2);
}

// A tile's way out of L0C, in strips that are one column of NZ wide.
template <class T, class Sum>
class Outlet {
public:
    Outlet(const Traits& traits, const Product& p, Tile tile, uint64_t sum)
        : traits(traits), p(p), tile(tile), sum(sum), height(round_up(tile.rows(p), 16)),
          strips(parts(tile.columns(p), GROUP)) {}

    void store()
    {
        if (p.scale_source == Source::GM) taken = 8 * GROUP * strips;
        if (p.scale_source != Source::NONE && p.scale_source != Source::SCALAR) {
            scales = row_in_ub(p.scale_source, p.scales + 8 * tile.column(p), 8 * tile.columns(p));
        }
        order(HardEvent::M_V), barrier(PIPE_V);
        if (!p.is_c_in_ub || traits.result_format != CubeFormat::NZ) return stage();
        // As with the vendor, NZ in UB has whole fractals.
        uint32_t pitch = p.is_sequential ? height : round_up(p.pitch_c, 16);
        uint64_t start = p.is_sequential ? 0 : tile.column(p) * pitch + tile.row(p) * GROUP;
        for (uint32_t i = 0; i < strips; ++i) convert(p.c + sizeof(T) * start + WIDTH * i * pitch, i);
        barrier(PIPE_V);
    }

private:
    static constexpr uint32_t GROUP = square_side(BITS<T>), WIDTH = GROUP * sizeof(T);
    const Traits& traits;
    const Product& p;
    Tile tile;
    uint64_t sum, scales = 0;
    uint32_t height, strips, taken = 0;

    // Two columns of L0C give the two halves of a strip of bytes.
    void convert(uint64_t to, uint32_t strip) const
    {
        for (uint32_t column = strip * GROUP; column < min((strip + 1) * GROUP, tile.columns(p)); column += 16) {
            bool is_second = column % GROUP;
            DataCopyEnhancedParams how{.blockMode = BlockMode::BLOCK_MODE_MATRIX, .deqValue = p.scales,
                                       .sidStoreMode = is_second, .deqTensorAddr = scales + 8 * column};
            using enum DeqScale;
            if (p.scale_source == Source::SCALAR) how.deqScale = sizeof(T) == 1 ? DEQ8 : DEQ16;
            else if (p.scale_source != Source::NONE) how.deqScale = sizeof(T) == 1 ? VDEQ8 : VDEQ16;
            if (is_second) barrier(PIPE_V);
            move_sums(Hardware::UB, (T*)to, Hardware::L0C, (Sum*)(sum + 4 * column * height), {1, height / 16, 0, 0}, how);
        }
    }

    void stage() const
    {
        Span span = span_of(traits, p, tile);
        bool is_nz = traits.result_format == CubeFormat::NZ;
        require(is_nz || (span.length | span.pitch) * sizeof(T) % 32 == 0,
                "on this chip, the rows of Matmul's C in ND must be multiples of 32 bytes",
                "use CubeFormat::ND_ALIGN, or round N up");
        uint32_t size = WIDTH * height, most = workspace_parts(size, taken), rows = tile.rows(p);
        const char* mnemonic = p.is_c_in_ub ? "copy_ubuf_to_ubuf" : "copy_ubuf_to_gm";
        uint64_t to = p.c + sizeof(T) * span.offset, pitch = sizeof(T) * span.pitch;
        for (uint32_t first = 0; first < strips; first += most) {
            uint32_t count = min(most, strips - first);
            for (uint32_t i = 0; i < count; ++i) convert(in_workspace(taken + i * size), first + i);
            order(p.is_c_in_ub ? HardEvent::V_V : HardEvent::V_MTE3);
            for (uint32_t i = 0, strip = first; i < count; ++i, ++strip) {
                uint64_t from = in_workspace(taken + i * size);
                if (is_nz) {
                    strided(mnemonic, to + strip * pitch, from, 1, rows * WIDTH / 32, 0, 0);
                } else {
                    uint32_t blocks = min(GROUP, span.length - strip * GROUP) * sizeof(T) / 32;
                    strided(mnemonic, to + strip * WIDTH, from, rows, blocks, pitch, WIDTH);
                }
            }
            order(p.is_c_in_ub ? HardEvent::V_V : HardEvent::MTE3_V);
        }
    }
};

}  // namespace AscendC::emu::mm
