// A tiling struct of the library has two faces with one layout: plain fields for kernels, and accessors for hosts.
//
//     #define ASCEMU_PAD_FIELDS(FIELD) FIELD(uint32_t, srcHeight) FIELD(uint32_t, srcWidth)
//     ASCEMU_TILING_STRUCT(PadTiling, ASCEMU_PAD_FIELDS)
//
// A host function that takes `AscendC::tiling::PadTiling&` so takes `optiling::PadTiling` too.
#pragma once
#include <stddef.h>
#include <stdint.h>

// For up to 32 fields of one type. A macro cannot call itself, so each rescan in ASCEMU_RESCAN takes one more step.
#define ASCEMU_FIELDS(FIELD, Type, ...) ASCEMU_RESCAN(ASCEMU_FIRST_FIELD(FIELD, Type, __VA_ARGS__))
#define ASCEMU_COUNTS(FIELD, ...) ASCEMU_FIELDS(FIELD, uint32_t, __VA_ARGS__)
#define ASCEMU_FIRST_FIELD(FIELD, Type, name, ...) \
    FIELD(Type, name) __VA_OPT__(ASCEMU_NEXT_FIELD ASCEMU_LATER(FIELD, Type, __VA_ARGS__))
#define ASCEMU_NEXT_FIELD() ASCEMU_FIRST_FIELD
#define ASCEMU_LATER ()
#define ASCEMU_RESCAN(...) ASCEMU_RESCAN_8(ASCEMU_RESCAN_8(ASCEMU_RESCAN_8(ASCEMU_RESCAN_8(__VA_ARGS__))))
#define ASCEMU_RESCAN_8(...) ASCEMU_RESCAN_2(ASCEMU_RESCAN_2(ASCEMU_RESCAN_2(ASCEMU_RESCAN_2(__VA_ARGS__))))
#define ASCEMU_RESCAN_2(...) ASCEMU_RESCAN_1(__VA_ARGS__)
#define ASCEMU_RESCAN_1(...) __VA_ARGS__

#define ASCEMU_PLAIN_FIELD(Type, name) Type name = 0;
#define ASCEMU_ACCESSORS(Type, name)              \
    void set_##name(Type value) { name = value; } \
    Type get_##name() const { return name; }

#define ASCEMU_TILING_STRUCT(Name, FIELDS)                                                                 \
    namespace AscendC::tiling {                                                                            \
    struct Name {                                                                                          \
        FIELDS(ASCEMU_PLAIN_FIELD)                                                                         \
    };                                                                                                     \
    }                                                                                                      \
    using AscendC::tiling::Name;                                                                           \
    namespace optiling {                                                                                   \
    struct Name : AscendC::tiling::Name {                                                                  \
        FIELDS(ASCEMU_ACCESSORS)                                                                           \
        size_t GetDataSize() const { return sizeof *this; }                                                \
        void SaveToBuffer(void* to, size_t room) const                                                     \
        {                                                                                                  \
            __builtin_memcpy(to, this, room < sizeof *this ? room : sizeof *this);                         \
        }                                                                                                  \
        /* An operator's tiling class asks this of its fields. The kernel has this struct by its name. */ \
        static void ascemu_describe() {}                                                                   \
    };                                                                                                     \
    }
