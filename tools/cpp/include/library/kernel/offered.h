// Which calls of the high-level library the vendor offers on the coupled chips, by the tables of its API pages.
#pragma once

namespace AscendC::emu {

// Each name in the list stands between two spaces.
inline bool is_among(const char* call, const char* names)
{
    char word[48];
    snprintf(word, sizeof word, " %s ", call);
    return __builtin_strstr(names, word);
}

// A call that is refused still runs, on A2's instructions, so that the kernel goes on to whatever else is lacking.
inline void require_offered(const char* call)
{
    if constexpr (IS_COUPLED) {
        const char* of_910a = " Sigmoid AscendQuant ";
        const char* of_310b = " Floor Xor SoftMax SimpleSoftMax SoftmaxFlashV2 SoftmaxGrad SoftmaxGradFront ";
        const char* of_none = " Exp GroupNorm SoftmaxFlashV3 TransData ReduceAll ReduceAny ReduceMax ReduceMean "
                              "ReduceMin ReduceProd ReduceSum ";
        if (is_among(call, of_910a)) offered<ON_910A, ON_310P>(call);
        else if (is_among(call, of_310b)) offered<ON_310P, ON_310B>(call);
        else if (is_among(call, of_none)) offered(call);
        else offered<ON_310P>(call);
    }
}

}  // namespace AscendC::emu
