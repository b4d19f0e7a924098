// The toolkit's headers, as the host's own compiler meets them.
#include "graph/tensor.h"
#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Tiling)
TILING_DATA_FIELD_DEF(uint32_t, length);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Triple, Tiling)
}  // namespace optiling

int main()
{
    optiling::Tiling tiling;
    tiling.set_length(7);
    uint32_t saved, copied;
    tiling.SaveToBuffer(&saved, sizeof saved);
    return memcpy_s(&copied, sizeof copied, &saved, sizeof saved) || copied != 7;
}
