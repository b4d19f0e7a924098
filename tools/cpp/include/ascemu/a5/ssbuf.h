// The scalar buffer that the cores of a group share is not emulated. rewrite.py sends casts to its pointers here.
#pragma once

namespace ascemu {

struct Ssbuf {
    template <class T>
    Ssbuf(T)
    {
        refuse("this makes an __ssbuf__ pointer, but the 950's shared scalar buffer is not emulated");
    }
    template <class T>
    operator T*() const
    {
        return nullptr;
    }
};

template <class Pointer>
Pointer ssbuf_cast(Ssbuf)
{
    return nullptr;
}

}  // namespace ascemu
