// Filling global memory with one value, by way of the part of UB that the TPipe has not given out.
#pragma once
#include "fill.h"
#include "pipe.h"

namespace AscendC {

namespace emu {

template <class T>
void fill_global(const GlobalTensor<T>& dst, uint64_t count, T value, uint32_t most_bytes)
{
    if ASCEND_IS_NOT_AIC {
        LocalTensor<T> spare;
        require(PopStackBuffer<T, TPosition::LCM>(spare), "filling global memory needs some UB that no buffer holds");
        uint32_t step = min(spare.GetSize(), most_bytes / sizeof(T));
        // The vector unit has no fill for bytes, so those go in pairs.
        using Lane = std::conditional_t<sizeof(T) == 1, uint16_t, Raw<T>>;
        Duplicate(spare.template ReinterpretCast<Lane>(), Lane(word_of(value)), step * sizeof(T) / sizeof(Lane));
        order(HardEvent::V_MTE3);
        for (uint64_t done = 0; done < count; done += step) {
            uint32_t piece = min(step, count - done);
            if constexpr (HAS_FIXPIPE) {
                store_bytes(dst[done].pointer(), spare.pointer(), 1, piece * sizeof(T), 0, 0);
            } else {  // as in the vendor's, scalar stores write what is no whole block
                uint32_t whole = piece - piece % (ONE_BLK_SIZE / sizeof(T));
                if (whole) DataCopy(dst[done], spare, whole);
                if (whole < piece) order(HardEvent::MTE3_S);
                for (uint32_t i = whole; i < piece; ++i) dst.SetValue(done + i, value);
            }
        }
    }
}

}  // namespace emu

template <class T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t count, std::type_identity_t<T> value = 0)
{
    static_assert(sizeof(T) <= 4, "on A2, InitOutput takes elements of at most 4 bytes");
    if (!emu::only_on<emu::ON_A2, emu::ON_950>("InitOutput", "it does nothing there; copy zeros from UB")) return;
    emu::fill_global(dst, count, value, MAX_REPEAT_TIMES * ONE_BLK_SIZE);
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, std::type_identity_t<T> value)
{
    static_assert(sizeof(T) <= 4, "on A2, InitGlobalMemory takes elements of at most 4 bytes");
    emu::fill_global(dst, count, value, MAX_REPEAT_TIMES * ONE_REPEAT_BYTE_SIZE);
    if ASCEND_IS_NOT_AIC emu::barrier(PIPE_MTE3);
}

template <class T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, std::type_identity_t<T> value)
{
    InitGlobalMemory(dst, count, value);
}

}  // namespace AscendC
