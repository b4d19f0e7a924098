// LocalTensor, GlobalTensor and LocalMemAllocator.
#pragma once
#include "ascemu/buffers.h"
#include "layout.h"

namespace AscendC {

struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM], originalShape[K_MAX_DIM];
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() {}
    ShapeInfo(uint8_t dim, const uint32_t sizes[], uint8_t originalDim, const uint32_t originalSizes[],
              DataFormat format)
        : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format)
    {
        emu::require(dim <= K_MAX_DIM && originalDim <= K_MAX_DIM, "a shape has at most 8 dimensions");
        for (int i = 0; i < dim; ++i) shape[i] = sizes[i];
        for (int i = 0; i < originalDim; ++i) originalShape[i] = originalSizes[i];
    }
    ShapeInfo(uint8_t dim, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dim, sizes, dim, sizes, format)
    {
    }
};

inline uint64_t GetShapeSize(const ShapeInfo& info)
{
    uint64_t size = 1;
    for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
    return size;
}

using TTagType = int32_t;
using TBufHandle = uint8_t*;

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = uint8_t(TPosition::MAX);
    ascemu::Origin origin;
};

namespace emu {

inline TTagType& tag_of(TBufHandle handle);

constexpr uint32_t whole_blocks(uint32_t bytes) { return (bytes + 31) / 32 * 32; }

template <class T>
T get(T* pointer)
{
    if constexpr (IS_COUPLED) require_scalar_type<T>();
    ascemu::AutoSync mark;
    return ascemu::load(pointer);
}

template <class T>
void put(T* pointer, std::type_identity_t<T> value)
{
    if constexpr (IS_COUPLED) require_scalar_type<T>();
    ascemu::AutoSync mark;
    ascemu::store(pointer, value);
}

class Shaped {
public:
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo_ = info; }
    ShapeInfo GetShapeInfo() const { return shapeInfo_; }

protected:
    ShapeInfo shapeInfo_;
};

// The part of a LocalTensor that does not depend on its element type.
class Local : public Shaped {
public:
    TBuffAddr address_;

    void SetAddr(const TBuffAddr& address) { address_ = address; }
    TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    int32_t GetPosition() const { return address_.logicPos; }
    uint32_t GetLength() const { return address_.dataLen; }
    void SetBufferLen(uint32_t bytes) { resize(bytes); }
    void SetUserTag(TTagType tag) { tag_of(address_.bufferHandle) = tag; }
    TTagType GetUserTag() const { return tag_of(address_.bufferHandle); }
    ASCEMU_UNWATCHED Hardware memory() const { return GetPhyType(TPosition(address_.logicPos)); }

protected:
    ASCEMU_UNWATCHED uint64_t start() const
    {
        require(address_.logicPos != uint8_t(TPosition::MAX), "a LocalTensor must be given memory before its use",
                "take it from AllocTensor, DeQue, TBuf::Get or a LocalMemAllocator");
        return address_.bufferAddr + (memory() == Hardware::UB ? ascemu::UB_WINDOW : 0);
    }
    // It also tells the emulator which buffer it came from, so only an instruction can take it.
    ASCEMU_UNWATCHED uint64_t operand() const { return start() + ascemu::use_tensor(address_.origin); }
    // Null on a cube core, which has no UB, and skips what a mix kernel does there.
    template <class T>
    ASCEMU_UNWATCHED T* element(uint32_t index) const
    {
        T* at = reinterpret_cast<T*>(start()) + index;
        require(memory() == Hardware::UB, "scalar code reaches only tensors in UB and global memory");
        if (g_coreType == AIC) return nullptr;
        ascemu::use_element(address_.origin, reinterpret_cast<uint64_t>(at) - ascemu::UB_WINDOW, sizeof(T));
        return at;
    }
    // A tensor that no queue or TBuf gave has only its own word for its size.
    void resize(uint32_t bytes)
    {
        if (!address_.bufferHandle && bytes > address_.dataLen) address_.origin = {};
        address_.dataLen = bytes;
    }
};

}  // namespace emu

template <class T>
class LocalTensor : public emu::Local {
public:
    using PrimType = PrimT<T>;

    LocalTensor() {}
    explicit LocalTensor(const TBuffAddr& address) { address_ = address; }
    LocalTensor(TPosition position, uint32_t address, uint32_t count)
    {
        address_ = {uint32_t(emu::bytes_of<PrimType>(count)), address, nullptr, uint8_t(position)};
        // In the cube's memories, sound kernels leave the padding of fractals out of the count.
        if (memory() != Hardware::UB) return;
        address_.origin.buffer = ascemu::enroll(int(Hardware::UB), address, emu::whole_blocks(GetLength()));
    }
    template <class L>
    LocalTensor(uint32_t address, const L& layout) requires is_tensorTrait_v<T>
        : LocalTensor(T::tPos, address, layout.GetSize())
    {
        trait.SetLayout(layout);
    }
    LocalTensor(uint32_t address) requires is_tensorTrait_v<T> : LocalTensor(address, typename T::LiteLayoutType{}) {}

    uint64_t GetPhyAddr(uint32_t offset = 0) const
    {
        ascemu::use_tensor(address_.origin);
        return address_.bufferAddr + emu::bytes_of<PrimType>(offset);
    }
    uint32_t GetSize() const { return uint64_t(address_.dataLen) * 8 / emu::BITS<PrimType>; }
    void SetSize(uint32_t count) { resize(emu::bytes_of<PrimType>(count)); }
    auto& GetTensorTrait() const { return trait; }
    void SetTensorTrait(const T& next) { trait = next; }

    PrimType GetValue(uint32_t index) const
    {
        PrimType* at = element<PrimType>(index);
        return at ? emu::get(at) : PrimType();
    }
    template <class S>
    void SetValue(uint32_t index, S value) const
    {
        if (PrimType* at = element<PrimType>(index)) emu::put(at, static_cast<PrimType>(value));
    }
    PrimType& operator()(uint32_t index) const
    {
        static PrimType nowhere;
        PrimType* at = element<PrimType>(index);
        return at ? *ascemu::lend(at) : nowhere;
    }

    LocalTensor operator[](uint32_t offset) const
    {
        LocalTensor rest = *this;
        rest.address_.bufferAddr += emu::bytes_of<PrimType>(offset);
        rest.address_.dataLen -= emu::bytes_of<PrimType>(offset);
        return rest;
    }
    template <class U>
    LocalTensor<U> ReinterpretCast() const
    {
        return LocalTensor<U>(address_);
    }
    template <class U>
    void SetAddrWithOffset(const LocalTensor<U>& from, uint32_t offset)
    {
        address_ = from[offset].address_;
    }

    // For `dst = a + b` and its like, which operators.h defines.
    template <class Expression, class = typename Expression::IsExpression>
    void operator=(const Expression& expression) const
    {
        expression.into(*this);
    }

    // What an instruction takes as its operand.
    PrimType* pointer() const { return reinterpret_cast<PrimType*>(operand()); }
    emu::Raw<PrimType>* raw() const { return reinterpret_cast<emu::Raw<PrimType>*>(operand()); }

private:
    std::conditional_t<is_tensorTrait_v<T>, T, char> trait{};
};

template <class T>
class GlobalTensor : public emu::Shaped {
public:
    using PrimType = PrimT<T>;
    PrimType* address_ = nullptr;  // public in the vendor's too, and kernels use it

    void SetGlobalBuffer(const PrimType* buffer, uint64_t count = 0)
    {
        address_ = const_cast<PrimType*>(buffer);
        size = count;
        bypass = 0;
    }
    PrimType* GetPhyAddr(uint64_t offset = 0) const { return address_ + offset / (emu::IS_INT4<PrimType> ? 2 : 1); }
    uint64_t GetSize() const { return size; }
    PrimType GetValue(uint64_t index) const { return emu::get(address_ + index); }
    // Unlike its neighbours, this one is not ordered by the vendor's compiler.
    void SetValue(uint64_t index, PrimType value) const
    {
        if constexpr (emu::IS_COUPLED) emu::require_scalar_type<PrimType>();
        ascemu::end_loan(uint64_t(address_ + index));
        ascemu::store(address_ + index, value);
    }
    PrimType& operator()(uint64_t index) const { return *ascemu::lend(address_ + index); }

    GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor rest = *this;
        rest.address_ = GetPhyAddr(offset);
        return rest;
    }
    template <class U>
    GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> other;
        other.SetGlobalBuffer(reinterpret_cast<PrimT<U>*>(address_), size * emu::BITS<PrimType> / emu::BITS<PrimT<U>>);
        return other;
    }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode)
    {
        bypass = mode == CacheMode::CACHE_MODE_DISABLE ? ascemu::L2_BYPASS : 0;
    }

    // What an instruction takes as its operand.
    PrimType* pointer() const { return reinterpret_cast<PrimType*>(reinterpret_cast<uint64_t>(address_) + bypass); }

private:
    uint64_t size = 0, bypass = 0;
};

// Like the vendor's, it does not round sizes up, so a ragged tensor leaves the next one misaligned.
template <Hardware MEMORY = Hardware::UB>
class LocalMemAllocator {
public:
    uint32_t GetCurAddr() const { return next; }

    template <TPosition POSITION, class T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        static_assert(GetPhyType(POSITION) == MEMORY, "this position is not in the allocator's memory");
        return taken(LocalTensor<T>(POSITION, next, count));
    }
    template <TPosition POSITION, class T, uint32_t COUNT>
    LocalTensor<T> Alloc()
    {
        return Alloc<POSITION, T>(COUNT);
    }
    template <class T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        using enum TPosition;
        constexpr TPosition usual[] = {GM, VECCALC, A1, A2, B2, CO1, C2, C2PIPE2GM};
        return Alloc<usual[int(MEMORY)], T>(count);
    }
    template <class T, uint32_t COUNT>
    LocalTensor<T> Alloc()
    {
        return Alloc<T>(COUNT);
    }
    template <class Trait, class L = typename Trait::LiteLayoutType>
    LocalTensor<Trait> Alloc(const L& layout = {}) requires is_layout_v<L>
    {
        return taken(LocalTensor<Trait>(next, layout));
    }

private:
    uint32_t next = 0;

    auto taken(auto tensor)
    {
        if constexpr (emu::IS_950 && MEMORY == Hardware::UB) {
            tensor.address_.bufferAddr = next = ascemu::claim_ub(next, tensor.GetLength());
        }
        ascemu::declare(int(MEMORY), next, tensor.GetLength());
        tensor.address_.origin.buffer = ascemu::enroll(int(MEMORY), next, tensor.GetLength());
        next += tensor.GetLength();
        return tensor;
    }
};

}  // namespace AscendC
