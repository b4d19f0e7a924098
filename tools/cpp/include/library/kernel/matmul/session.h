// REGIST_MATMUL_OBJ. In a mix kernel the cube core stays in it to serve, and then leaves the function. A vector core is
// its client until the end of the enclosing block.
#pragma once
#include <optional>

#include "object.h"

namespace AscendC {

namespace emu::mm {

// The arguments are objects, each with a pointer to its tiling. A lone object may have none.
void for_each_object(auto visit, auto& object) { visit(object); }
void for_each_object(auto visit, auto& object, const void* tiling, auto&&... rest)
{
    object.Init(static_cast<const TCubeTiling*>(tiling));
    visit(object);
    if constexpr (sizeof...(rest) > 0) for_each_object(visit, rest...);
}

class Session {
public:
    bool has_served = false;

    Session(void* workspace, auto& first, auto&&... rest)
    {
        static_assert(sizeof...(rest) < 2 * MOST_OBJECTS, "REGIST_MATMUL_OBJ takes at most 4 objects");
        bool is_dual = first.traits.config.enableMixDualMaster;
        if (g_coreType == AIV && !is_dual) client.emplace((uint8_t*)workspace);
        const Traits* objects[MOST_OBJECTS];
        int count = 0;
        auto enlist = [&](Object& object) {
            require(object.traits.config.enableMixDualMaster == is_dual, "all objects must agree on enableMixDualMaster");
            object.enlist(count, client ? &*client : nullptr);
            objects[count++] = &object.traits;
        };
        for_each_object(enlist, first, rest...);
        if (client) matmul_flag_ids = count * MOST_CLIENTS;
        if ASCEND_IS_AIC {
            if (!is_dual) Server((uint8_t*)workspace, objects).run(), has_served = true;
        }
    }

private:
    std::optional<Client> client;
};

}  // namespace emu::mm

// The vendor's wrapper calls this before a mix kernel, and some kernels call it themselves.
inline void clearWorkspace(uint8_t* workspace) { emu::mm::clear_mailboxes(workspace); }

}  // namespace AscendC

#ifdef ASCENDC_CUBE_ONLY
#define REGIST_CUBE_OBJ(pipe, workspace, ...) AscendC::emu::mm::for_each_object([](auto&) {}, __VA_ARGS__)
#else
// dialect/kernels.py knows a mix kernel by the name of this variable.
#define REGIST_CUBE_OBJ(pipe, workspace, ...)                                 \
    AscendC::emu::mm::Session ascemu_matmul_session(workspace, __VA_ARGS__); \
    if (ascemu_matmul_session.has_served) return
#endif
#define REGIST_MATMUL_OBJ REGIST_CUBE_OBJ
#define REGIST_MATMUL_OBJ_STATIC REGIST_CUBE_OBJ
