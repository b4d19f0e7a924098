// The launches of the vendor's CPU twin, for tests that were written for it. They run on the emulator like any other.
#pragma once
#include <stdlib.h>
#include <string.h>

#include "ascemu/twin.h"
#include "kernel_operator.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t size) { return ascemu::twin::allocate(size); }
inline void GmFree(void* pointer) { ascemu::twin::release(pointer); }

inline void SetKernelMode(KernelMode mode)
{
    constexpr const char* kinds[] = {"mix", "cube", "vector", "mix-1-1"};
    ascemu::twin::kind = kinds[int(mode)];
}

}  // namespace AscendC

namespace ascemu::twin {

template <class F, F*>
struct Named {};

// `Naming` gives the `Named` of a function. Each kind of core has its own addresses, so that is how one must travel.
// A lambda, or a pointer in a variable, travels by value.
template <class Naming, class F, class... T>
void run(Naming, const F& kernel, int64_t blocks, T... values)
{
    Launching launching(std::is_pointer_v<F>);
    if constexpr (std::is_function_v<F>) {
        [&]<F * KERNEL>(Named<F, KERNEL>) {
            launch_kernel<KERNEL>({blocks}, values...);
        }(std::invoke_result_t<Naming, F*>{});
    } else {
        launcher<0>(nullptr, [](auto& call, auto&... rest) { call(rest...); }, blocks)(kernel, values...);
    }
}

}  // namespace ascemu::twin

#define ICPU_SET_TILING_KEY(value) (::ascemu::twin::key = (value))
#define ICPU_RUN_KF(kernel, ...) \
    ::ascemu::twin::run([]<class AscemuF>(AscemuF*) -> ::ascemu::twin::Named<AscemuF, kernel> { return {}; }, kernel, __VA_ARGS__)
