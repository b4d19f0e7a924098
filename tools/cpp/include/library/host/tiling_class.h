// Tiling classes in a program that launches its own kernels. Each is laid out as a plain struct.
// An operator's host code has a richer form of these, from which its kernel's struct is generated.
// Provides: BEGIN_TILING_DATA_DEF memcpy_s
#pragma once
#if !__has_include("ascemu/operator/all.h")
#include "ascemu/securec.h"  // the vendor's header brings this too

#define BEGIN_TILING_DATA_DEF(Name) struct alignas(8) Name {
#define TILING_DATA_FIELD_DEF(Type, name)            \
    Type name##_ = {};                               \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                  \
    Type name##_[count] = {};                                                         \
    void set_##name(const Type* values) { memmove(name##_, values, sizeof name##_); } \
    Type* get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;
#define END_TILING_DATA_DEF                                                                                       \
    size_t GetDataSize() const { return sizeof *this; }                                                           \
    void SaveToBuffer(void* to, size_t room) const { memcpy(to, this, room < sizeof *this ? room : sizeof *this); } \
    };
#define REGISTER_TILING_DATA_CLASS(op, Name)
#endif
