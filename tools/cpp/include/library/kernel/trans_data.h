// Between NCDHW, whose planes of H * W are padded to whole blocks, and the formats that keep 16 channels together.
// Provides: TransData TransDataParams
#pragma once
#include "library/kernel/squares.h"
#include "library/structs/trans_data.h"

namespace AscendC {

template <class From, class To>
struct TransDataParams {
    From srcLayout;
    To dstLayout;
};

namespace emu::rows {

struct Volumes {
    uint32_t images, channels, depth, pixels;

    void convert(Scratch scratch, const Tile& planar, const Tile& grouped, bool is_fractal, bool to_planar) const
    {
        Call call("TransData", scratch, {planar, grouped});
        call.keep_apart(planar, grouped);
        if (!call.holds(square_bytes(2))) return;
        Tile square = call.take<uint16_t>(16, 16);
        uint32_t plane = round_up(pixels, 16), groups = (channels + 15) / 16;
        // In FRACTAL_Z_3D, the padded images of a pixel lie together.
        uint32_t pitch = is_fractal ? 16 * round_up(images, 16) : 16, image_size = depth * groups * pixels * 16;
        if (is_fractal && !to_planar && images % 16) fill(grouped.shaped(1, depth * groups * pixels * pitch), 0);
        for (uint32_t image = 0; image < images; ++image) {
            for (uint32_t slice = 0; slice < depth * groups; ++slice) {
                uint32_t level = slice / groups, channel = slice % groups * 16, count = min(16u, channels - channel);
                Tile planes = planar.shaped(count, pixels, depth * plane),
                     points = grouped.shaped(pixels, count, pitch);
                planes.start = planar.at(0, ((image * channels + channel) * depth + level) * plane);
                points.start = grouped.at(0, image * (is_fractal ? 16 : image_size) + slice * pixels * pitch);
                if (to_planar) transpose_ragged(planes, points, square);
                else transpose_ragged(points, planes, square);
            }
        }
    }
};

}  // namespace emu::rows

template <const TransDataConfig& CONFIG, class T, class From, class To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scratch scratch,
               const TransDataParams<From, To>& p)
{
    using namespace emu::rows;
    static_assert(CONFIG.is_supported(), "TransData goes between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D");
    static_assert(sizeof(T) == 2, "on A2, TransData takes elements of 16 bits");
    constexpr bool to_planar = CONFIG.dstFormat == DataFormat::NCDHW;
    auto volumes = [](const auto& shape) {
        using Std::get;
        return Volumes{uint32_t(get<0>(shape)), uint32_t(get<1>(shape)), uint32_t(get<2>(shape)),
                       uint32_t(get<3>(shape) * get<4>(shape))};
    };
    Volumes shape;
    if constexpr (to_planar) shape = volumes(p.dstLayout.GetShape());
    else shape = volumes(p.srcLayout.GetShape());
    bool is_fractal = (to_planar ? CONFIG.srcFormat : CONFIG.dstFormat) == DataFormat::FRACTAL_Z_3D;
    uint32_t count = shape.images * shape.channels * shape.depth * shape.pixels;
    shape.convert(scratch, {as_bits(to_planar ? dst : src), 1, count}, {as_bits(to_planar ? src : dst), 1, count},
                  is_fractal, to_planar);
}

template <const TransDataConfig& CONFIG, class T, class From, class To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const TransDataParams<From, To>& p)
{
    TransData<CONFIG>(dst, src, emu::Scratch(), p);
}

}  // namespace AscendC
