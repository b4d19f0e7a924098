// What a host program may ask about the chip. Every figure that differs between chips comes from one function,
// `ascemu::platform()`, and none from a generated header. So one build serves all chips, and a plain host program
// that has no emulator runtime only needs to define that function, with the values of `platform_of` in platform.py.
#pragma once
#include <stdint.h>

#include "acl/acl.h"
#include "ascemu/platform.h"
#include "platform/soc_spec.h"

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_55, AS31XM1 = 5,
    ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS,
    HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350, RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(const fe::PlatFormInfos* = nullptr) {}

    uint32_t GetCoreNumAic() const { return ascemu::platform().cube_cores; }
    uint32_t GetCoreNumAiv() const { return ascemu::platform().vector_cores; }
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    SocVersion GetSocVersion() const
    {
        switch (GetCurNpuArch()) {
            case NpuArch::DAV_1001: return SocVersion::ASCEND910;
            case NpuArch::DAV_2002: return SocVersion::ASCEND310P;
            case NpuArch::DAV_3002: return SocVersion::ASCEND310B;
            case NpuArch::DAV_3510: return SocVersion::ASCEND950;
            default: return SocVersion::ASCEND910B;  // the vendor's answer for A3 chips too
        }
    }
    NpuArch GetCurNpuArch() const { return NpuArch(ascemu::platform().architecture); }
    uint32_t GetVecRegLen() const { return is_950() ? 256 : 0; }
    // The 310P's extra vector cores are not emulated.
    uint32_t GetCoreNumVector() const { return 0; }

    uint32_t GetLibApiWorkSpaceSize() const { return is_a2() || is_950() ? 16 << 20 : 2 << 20; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }

    void ReserveLocalMemory(ReservedSize size) { reserved = 8192 << int(size); }
    void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const
    {
        ascemu::Platform chip = ascemu::platform();
        // A2 keeps bytes back for the library's messages between cores, and the 950 for its vector functions.
        uint64_t of_l1 = is_a2() ? 256 : 0, of_ub = is_950() ? 8192 : of_l1;
        const uint64_t sizes[] = {
            chip.l0a, chip.l0b, chip.l0c, chip.l1 - of_l1, chip.l2, chip.ub - of_ub - reserved, chip.hbm,
            chip.fb, chip.bt, 0,
        };
        bytes = sizes[int(memory)];
    }
    // Bytes a cycle for one core. The vendor publishes the same two figures for every A2, A3 and 910A chip.
    void GetCoreMemBw(CoreMemType memory, uint64_t& rate) const
    {
        bool is_310p = GetSocVersion() == SocVersion::ASCEND310P, is_310b = GetSocVersion() == SocVersion::ASCEND310B;
        uint64_t l2 = is_310p ? 114 : is_310b ? 256 : 110, hbm = is_310p || is_310b ? 17 : 32;
        rate = memory == CoreMemType::L2 ? l2 : memory == CoreMemType::HBM ? hbm : 0;
    }

    // 0 if a mix kernel would need more blocks than there are cube cores.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        uint32_t ratio = cubeCores && vectorCores >= cubeCores ? vectorCores / cubeCores : 1;
        uint32_t blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubeCores ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

private:
    uint32_t reserved = 0;

    bool is_a2() const { return GetCurNpuArch() == NpuArch::DAV_2201; }
    bool is_950() const { return GetCurNpuArch() == NpuArch::DAV_3510; }
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr)
    {
        static PlatformAscendC platform;
        return &platform;
    }
};

}  // namespace platform_ascendc
