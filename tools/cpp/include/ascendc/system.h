// The core's place in the launch, its control register, atomics, the scalar cache and the workspace.
#pragma once
#include "mask.h"

namespace AscendC {

inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return get_subblockdim(); }
inline int64_t GetBlockIdx() { return get_block_idx() * get_subblockdim() + get_subblockid(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }

inline int64_t GetSystemCycle()
{
    using namespace emu;
    return only_on<ON_A2, ON_950, ON_310B>("GetSystemCycle", NOT_OFFERED) ? ask("get_sys_cnt") : 0;
}

namespace emu {
inline bool has_debug_call(const char* call) { return only_on<ON_A2, ON_950, ON_310P>(call, NOT_OFFERED); }
}

inline int64_t GetProgramCounter() { return emu::has_debug_call("GetProgramCounter"), 0; }
inline void GetArchVersion(uint32_t& version) { emu::has_debug_call("GetArchVersion"), version = emu::CORE_VERSION; }
inline void Trap() { emu::has_debug_call("Trap"), emu::issue("trap"); }

#if __NPU_ARCH__ == 3510
inline void InitSocState();  // in a5/system.h
#else
inline void InitSocState()
{
    emu::issue("set_atomic_none");
    if (emu::IS<emu::ON_310B>) emu::issue("set_padding", {0});
    if (emu::IS_COUPLED) return;
    emu::issue("set_mask_norm");
    emu::on_cube("set_l1_3d_size", {0});
    emu::on_cube("set_padding", {0});
    emu::on_vector("set_vector_mask", {FULL_MASK, FULL_MASK});
}

template <int8_t LOW, int8_t HIGH>
int64_t GetCtrlSpr()
{
    static_assert(LOW == 48 && HIGH == 48, "on A2, GetCtrlSpr reaches only bit 48");
    if (!emu::only_on<emu::ON_A2, emu::ON_950>("GetCtrlSpr", emu::NOT_OFFERED)) return 0;
    return emu::ask("get_ctrl") >> LOW & 1;
}

template <int8_t LOW, int8_t HIGH>
void SetCtrlSpr(int64_t value)
{
    static_assert(LOW == 48 && HIGH == 48, "on A2, SetCtrlSpr reaches only bit 48");
    if (emu::only_on<emu::ON_A2, emu::ON_950>("SetCtrlSpr", emu::NOT_OFFERED)) emu::set_ctrl_bit(LOW, value & 1);
}
#endif

// Each value is its bit in CTRL. Only that of INT means saturation when set.
enum class SaturationMode : uint8_t { FLOAT = 48, FLOAT8 = 50, INT = 53, CAST = 59 };

template <SaturationMode MODE>
void SetSaturationFlag(bool saturates)
{
    static_assert(emu::IS_950 || MODE != SaturationMode::FLOAT8, "A2 has no floats of 8 bits");
    if (!emu::only_on<emu::ON_A2, emu::ON_950>("SetSaturationFlag", emu::NOT_OFFERED)) return;
    emu::set_ctrl_bit(int(MODE), saturates == (MODE == SaturationMode::INT));
}

template <SaturationMode MODE>
bool GetSaturationFlag()
{
    if (!emu::only_on<emu::ON_A2, emu::ON_950>("GetSaturationFlag", emu::NOT_OFFERED)) return false;
    return (emu::ask("get_ctrl") >> int(MODE) & 1) == (MODE == SaturationMode::INT);
}

// The vendor's internal helpers, which kernels use all the same.
struct AscendCUtils {
    template <class T, bool IS_SET = true>
    static void SetMask(uint64_t high, uint64_t low)
    {
        emu::Mask(low, high).set(IS_SET);
    }
    template <class T, bool IS_SET = true>
    static void SetMask(int32_t count)
    {
        emu::Mask(count > 64 && count == emu::LANES<T> ? 128 : min(count, 128)).set(IS_SET);
    }
    template <class T>
    static void SetMaskCount()
    {
        AscendC::SetMaskCount();
    }
    template <class T>
    static void SetMaskNorm()
    {
        AscendC::SetMaskNorm();
    }
    static void ResetMask() { AscendC::ResetMask(); }
    static int64_t GetRsvdCnt() { return emu::ask_vector("get_rsvd_cnt"); }
    static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t bytes) { return DEFAULT_C0_SIZE / bytes; }
    static void SetOverflow(uint64_t keepsInfinity) { emu::set_ctrl_bit(int(SaturationMode::FLOAT), keepsInfinity); }
};

template <class T>
void SetAtomicType()
{
    static_assert(SupportType<T, float, half, bfloat16_t, int8_t, int16_t, int32_t>(),
                  "atomic stores take float, half, bfloat16_t, int8_t, int16_t or int32_t");
    if (std::is_integral_v<T>) emu::issue(emu::by_width<T>("set_atomic_s8", "set_atomic_s16", "set_atomic_s32"));
    else emu::issue(sizeof(T) == 4 ? "set_atomic_f32" : std::is_same_v<T, half> ? "set_atomic_f16" : "set_atomic_bf16");
}

#define ASCEMU_ATOMIC(Name, mnemonic) \
    template <class T>                \
    void Name()                       \
    {                                 \
        emu::issue(mnemonic);         \
        SetAtomicType<PrimT<T>>();    \
    }
ASCEMU_ATOMIC(SetAtomicAdd, "set_atomic_add")
ASCEMU_ATOMIC(SetAtomicMax, "set_atomic_max")
ASCEMU_ATOMIC(SetAtomicMin, "set_atomic_min")
#undef ASCEMU_ATOMIC

inline void SetAtomicNone() { emu::issue("set_atomic_none"); }
inline void DisableDmaAtomic() { SetAtomicNone(); }

enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

template <auto TYPE, auto OP>
void SetStoreAtomicConfig()
{
    emu::issue("set_st_atomic_cfg", {TYPE, OP});
}

inline void GetStoreAtomicConfig(uint16_t& type, uint16_t& op)
{
    uint64_t config = emu::ask("get_st_atomic_cfg");
    type = config & 7;
    op = config >> 3 & 3;
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine LINES>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor)
{
    dcci(tensor.GetPhyAddr(), LINES, DcciDst::CACHELINE_ALL);
}

template <class T, CacheLine LINES, DcciDst KIND>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor)
{
    using namespace emu;
    if (IS<ON_310P>) only_on<ON_A2, ON_950, ON_310B>("DataCacheCleanAndInvalid with a DcciDst", "leave that out");
    dcci(tensor.GetPhyAddr(), LINES, KIND);
}

// Scalar accesses to UB do not go through the cache on this chip.
template <class T, CacheLine LINES, DcciDst KIND>
void DataCacheCleanAndInvalid(const LocalTensor<T>& tensor)
{
    if (LINES == CacheLine::ENTIRE_DATA_CACHE) dcci(nullptr, LINES, KIND);
}

template <class T>
void DataCachePreload(const GlobalTensor<uint64_t>& tensor, T offset)
{
    emu::issue("dc_preload", {tensor.GetPhyAddr(), offset});
}

template <class T>
T ReadGmByPassDCache(T* address)
{
    return ld_dev(address);
}

template <class T>
void WriteGmByPassDCache(T* address, std::type_identity_t<T> value)
{
    st_dev(value, address);
}

// There is no instruction cache to fill, and no next or previous task to overlap with.
inline void ICachePreLoad(int64_t) { emu::has_debug_call("ICachePreLoad"); }
inline int64_t GetICachePreloadStatus()
{
    return emu::only_on<emu::ON_A2, emu::ON_950>("GetICachePreloadStatus", emu::NOT_OFFERED), 0;
}
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart()
{
}
template <bool = false>
void WaitPreTaskEnd()
{
}

inline uint8_t* GetSysWorkSpacePtr() { return ascemu::system_workspace; }
inline void SetSysWorkSpacePtr(uint8_t* workspace) { ascemu::system_workspace = workspace; }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkSpacePtr(workspace); }
inline void SetSysWorkspace(uint8_t* workspace)
{
    if (!GetSysWorkSpacePtr()) SetSysWorkSpacePtr(workspace);
}

// The vendor's counts from the system workspace alone, and its CPU twin keeps nothing back.
inline uint8_t* GetUserWorkspace(uint8_t* workspace)
{
    if (ascemu::twin::is_launching) return workspace;
    return (GetSysWorkSpacePtr() ?: workspace) + RESERVED_WORKSPACE;
}

enum class EngineType : int32_t { AIC = AscendC::AIC, AIV = AscendC::AIV };

template <EngineType ENGINE, auto FUNCTION, class... A>
void Async(A... arguments)
{
    if constexpr (int32_t(ENGINE) == g_coreType) FUNCTION(arguments...);
}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;
using AscendC::SetSysWorkSpacePtr;
