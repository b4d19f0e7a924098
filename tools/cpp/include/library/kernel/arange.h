// Arithmetic progressions.
// Provides: Arange ArithProgression
#pragma once

namespace AscendC {

// Scalar code writes the first block, as the reference says. Then each instruction doubles what there is.
template <class T>
void Arange(const LocalTensor<T>& dst, const T first, const T step, int32_t count)
{
    static_assert(SupportType<T, int16_t, int32_t, half, float>(), "Arange takes int16_t, int32_t, half or float");
    using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, float>;
    constexpr int32_t block = emu::PER_BLOCK<T>;
    if (g_coreType == AIC || !emu::offered<emu::ON_310P>("Arange")) return;
    for (int32_t i = 0; i < min(count, block); ++i) dst.SetValue(i, Wide(first) + Wide(step) * i);
    emu::order(HardEvent::S_V);
    for (int64_t done = block; done < count; done *= 2) {
        if (done > block) emu::barrier(PIPE_V);
        Adds<T>(dst[done], dst, T(Wide(step) * done), min(done, count - done));
    }
}

template <class T>
void ArithProgression(const LocalTensor<T>& dst, const T first, const T step, int32_t count)
{
    Arange(dst, first, step, count);
}

}  // namespace AscendC
