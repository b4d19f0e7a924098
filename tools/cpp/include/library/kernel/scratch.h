// The memory in UB that a call may overwrite: the caller's `sharedTmpBuffer`, or else what no buffer has taken.
#pragma once

namespace AscendC::emu {

class Scratch {
public:
    Scratch(const LocalTensor<uint8_t>& given) : rest(given) {}
    Scratch() : is_stack(true)
    {
        PopStackBuffer<uint8_t, TPosition::LCM>(rest);
        // `Select` overwrites the end of UB, so stay clear of that while there is other room.
        uint32_t start = rest.GetPhyAddr();
        if (start + TMP_UB_SIZE <= TMP_UB_OFFSET) rest.SetSize(TMP_UB_OFFSET - start);
    }

    // The bytes that are left. A slice that starts past its tensor's end has none.
    uint32_t size() const { return int32_t(rest.GetSize()) < 0 ? 0 : rest.GetSize(); }

    bool is_free_ub() const { return is_stack; }
    uint32_t address() const { return rest.address_.bufferAddr; }
    void keep_to(uint32_t bytes) { rest.SetSize(min(size(), bytes)); }

    // If not, that is reported, and the call must return.
    bool holds(uint32_t least, const char* call) const
    {
        if (size() >= least) return true;
        const char* help = is_stack ? "leave that much of UB out of InitBuffer, or pass a sharedTmpBuffer"
                                    : "size it by the call's query on the host, such as GetTanhMaxMinTmpSize";
        ascemu::report({.code = "out-of-bounds", .is_error = true, .help = help},
                       "%s needs at least %u bytes of scratch, but %s has %u; the call is skipped", call, least,
                       is_stack ? "the free part of UB" : "sharedTmpBuffer", size());
        return false;
    }

    // The next part, in whole blocks.
    template <class T>
    LocalTensor<T> take(uint32_t count)
    {
        LocalTensor<T> part = rest.ReinterpretCast<T>();
        part.SetSize(count);
        rest = rest[whole_blocks(count * sizeof(T))];
        return part;
    }

private:
    LocalTensor<uint8_t> rest;
    bool is_stack = false;
};

}  // namespace AscendC::emu
