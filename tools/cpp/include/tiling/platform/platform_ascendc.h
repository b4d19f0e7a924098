// What a host program may ask about the chip.
#pragma once
#include <stdint.h>

#include "acl/acl.h"
#include "ascemu/chip.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B };

class PlatformAscendC {
public:
    uint32_t GetCoreNumAic() const { return cores(ACL_DEV_ATTR_CUBE_CORE_NUM); }
    uint32_t GetCoreNumAiv() const { return cores(ACL_DEV_ATTR_VECTOR_CORE_NUM); }
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }

    // 0 for L2 and HBM, which differ between the chips.
    void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const
    {
        namespace chip = ascemu::chip;
        constexpr uint64_t sizes[] = {
            chip::l0a_bytes, chip::l0b_bytes, chip::l0c_bytes, chip::l1_bytes, 0, chip::ub_bytes, 0,
            chip::fb_bytes, chip::bt_bytes,
        };
        bytes = sizes[int(memory)];
    }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        uint32_t ratio = cubeCores && vectorCores >= cubeCores ? vectorCores / cubeCores : 1;
        return (slices + ratio - 1) / ratio;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

private:
    static uint32_t cores(aclrtDevAttr kind)
    {
        int64_t count = 0;
        aclrtGetDeviceInfo(0, kind, &count);
        return count;
    }
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr)
    {
        static PlatformAscendC platform;
        return &platform;
    }
};

}  // namespace platform_ascendc
