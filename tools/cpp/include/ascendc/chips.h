// Which chip and core this build is for, and the one way to refuse a call that the chip lacks.
#pragma once
#include "ascemu/prelude.h"

namespace AscendC {
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
}

// A coupled core is neither a cube core nor a vector core, as in the vendor's headers. So code for the vector unit
// stands under ASCEND_IS_NOT_AIC in ours, and code for the cube unit under ASCEND_IS_NOT_AIV.
#ifdef __DAV_CUBE__
constexpr int32_t g_coreType = AscendC::AIC;
#else
constexpr int32_t g_coreType = ascemu::chip::is_coupled ? AscendC::MIX : AscendC::AIV;
#endif
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASCEND_IS_AICORE constexpr(!AscendC::emu::HAS_FIXPIPE)

namespace AscendC::emu {

// Numbered as by __NPU_ARCH__.
enum Chip { ON_910A = 1001, ON_310P = 2002, ON_A2 = 2201, ON_310B = 3002, ON_950 = 3510 };

template <Chip... CHIPS>
constexpr bool IS = ((CHIPS == __NPU_ARCH__) || ...);

constexpr bool IS_950 = IS<ON_950>, IS_COUPLED = ascemu::chip::is_coupled, HAS_FIXPIPE = !IS<ON_910A, ON_310P>;

// Whether the chip is one of those that have a call. If not, the launch ends with an error that names them.
// The caller skips its work, so that the kernel goes on and the error lists all that it lacks:
//     if (!only_on<ON_A2, ON_950>("SyncAll()", "its cores send each other no signals")) return;
template <Chip... HAVING>
ASCEMU_UNWATCHED bool only_on(const char* call, const char* reason)
{
    if constexpr (!IS<HAVING...>) ascemu::lack(call, reason, {HAVING...});
    return IS<HAVING...>;
}

// The dialect's rules put this into each `if` of the user's that asks for one kind of core, if the core is coupled.
constexpr void pass_branch_for(int32_t kind)
{
    if (std::is_constant_evaluated()) return;
    const char* help = kind == AIV ? "if the code is for the vector unit of any chip, write ASCEND_IS_NOT_AIC"
                                   : "if the code is for the cube unit of any chip, write ASCEND_IS_NOT_AIV";
    ascemu::report({.code = "suspicious-operand", .help = help},
                   "this branch never runs: a coupled core is no %s", kind == AIV ? "AIV" : "AIC");
}

// For scalars. Instructions are refused by the emulator.
template <class T>
void require_scalar_type()
{
    if constexpr (std::is_same_v<std::remove_cv_t<T>, bfloat16_t>) {
        only_on<ON_A2, ON_950, ON_310B>("bfloat16_t", "it has no bf16");
    }
}

constexpr const char* NOT_OFFERED = "the vendor's Ascend C leaves it out there";

}  // namespace AscendC::emu
