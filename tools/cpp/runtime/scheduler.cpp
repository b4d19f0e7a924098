// Cores signal each other through a scheduler, which the chip starts only for the mix kinds of kernel.
#include <string.h>

#include "internal.h"

namespace ascemu {

static const char* unscheduled_kind = nullptr;
static const char* scheduled_kind = nullptr;

void lack_scheduler(const char* stated, const char* better)
{
    // A kernel may call another like a function, and only the launched one counts.
    if (kernel_frame != *static_cast<void**>(__builtin_frame_address(0))) return;
    unscheduled_kind = stated, scheduled_kind = better;
}

void check_scheduler(const char* mnemonic)
{
    if (!unscheduled_kind || (strcmp(mnemonic, "ffts_cross_core_sync") && strcmp(mnemonic, "wait_flag_dev"))) return;
    std::string help = std::string("declare the kernel ") + scheduled_kind + ", which runs on the same cores";
    report({.code = "suspicious-operand", .help = help.c_str()},
           "a %s kernel is launched without the scheduler that cross-core flags and SyncAll need", unscheduled_kind);
}

}  // namespace ascemu
