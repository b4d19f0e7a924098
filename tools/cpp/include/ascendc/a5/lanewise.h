// How a call on tensors becomes a vector function: a register's worth of each operand in every pass.
#pragma once
#include "reg.h"

namespace AscendC {

// Says which source of a call like Adds is the scalar, when that is the first element of a tensor.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

namespace emu {

template <class T>
concept IsTensor = std::is_base_of_v<Local, T>;

using Reg::RegTensor;
constexpr auto ADVANCING = Reg::PostLiteral::POST_MODE_UPDATE;

// Like any other call on tensors, it is skipped on a cube core, and the vendor's compiler orders it.
void in_function(auto body)
{
    if ASCEND_IS_AIV {
        ascemu::AutoSync mark;
        __VEC_SCOPE__ { body(); }
    }
}

template <class T>
void store_next(RegTensor<T>& value, T*& to, MaskReg& live)
{
    Reg::StoreAlign<T, ADVANCING>(to, value, LANES<T>, live);
}

// The three kinds of source. `start` comes before the loop, and `next` in each pass.
template <class T>
struct Elements {
    T* at;
    RegTensor<T> value;

    void start() {}
    RegTensor<T>& next() { return Reg::LoadAlign<T, ADVANCING>(value, at, LANES<T>), value; }
};

template <class T>
struct Constant {
    T scalar;
    RegTensor<T> value;

    void start() { Reg::Duplicate(value, scalar); }
    RegTensor<T>& next() { return value; }
};

template <class T>
struct FirstElement {
    T* at;
    RegTensor<T> value;

    void start()
    {
        static_assert(sizeof(T) <= 4, "a scalar that lies in a tensor is not emulated for elements of 8 bytes");
        if constexpr (sizeof(T) == 1) vlds(value, at, 0, BRC_B8);
        else if constexpr (sizeof(T) == 2) vlds(value, at, 0, BRC_B16);
        else vlds(value, at, 0, BRC_B32);
    }
    RegTensor<T>& next() { return value; }
};

template <class T>
Elements<PrimT<T>> elements(const LocalTensor<T>& tensor)
{
    return {tensor.pointer()};
}

// Source number INDEX of a call that takes one scalar, which may lie in a tensor.
template <class T, const BinaryConfig& CONFIG, int INDEX, class Other, class Given>
auto source_of(const Given& given)
{
    if constexpr (!IsTensor<Given>) return Constant<T>{T(given)};
    else if constexpr (IsTensor<Other> && CONFIG.scalarTensorIndex == INDEX) return FirstElement<T>{given.pointer()};
    else return elements(given);
}

// `step` takes the result's register, the mask, and a register of each source.
template <class T>
void lanewise(T* dst, int64_t count, auto step, auto... sources)
{
    if (count <= 0) return;
    in_function([&] {
        (sources.start(), ...);
        RegTensor<T> result;
        for (uint32_t left = count; left;) {
            MaskReg live = Reg::UpdateMask<T>(left);
            step(result, live, sources.next()...);
            store_next(result, dst, live);
        }
    });
}

#define ASCEMU_STEP(Name) [](auto& result, auto& live, auto&... sources) { Reg::Name(result, sources..., live); }

// A source goes as it is. It needs no instruction, so this is not `lanewise`.
template <class T>
void spread(T* dst, int64_t count, auto source)
{
    if (count <= 0) return;
    in_function([&] {
        source.start();
        for (uint32_t left = count; left;) {
            MaskReg live = Reg::UpdateMask<T>(left);
            store_next(source.next(), dst, live);
        }
    });
}

}  // namespace emu
}  // namespace AscendC
