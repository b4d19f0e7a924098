// Tiling classes. Each is laid out as a plain struct, and describes itself so that the kernel can be given its twin.
#pragma once
#include <string.h>

#include <initializer_list>
#include <utility>

namespace ascemu {

struct Field {
    const char *type, *name;
    size_t count;  // 0 if it is no array
    void (*describe_type)();
};

// Notes a class after those that it holds.
void describe_class(const char* name, std::initializer_list<Field> fields);
bool register_class(const char* op, const char* name, void (*describe)());

// After SetDataPtr the vendor's class lives in the caller's buffer. Ours is copied there when it or the tiling ends.
void keep_in(const void* data, size_t size, void* buffer);
void write_back(const void* data, size_t size);

template <int>
struct Numbered {};

}  // namespace ascemu

// Each field adds an overload, which `__COUNTER__` numbers, so that the end of the class can list them all.
#define BEGIN_TILING_DATA_DEF(Name)                       \
    class alignas(8) Name {                               \
        static constexpr const char* ascemu_name = #Name; \
        static constexpr int ascemu_first = __COUNTER__ + 1; \
                                                          \
    public:                                               \
        Name(void* buffer = nullptr) { SetDataPtr(buffer); } \
        ~Name() { ::ascemu::write_back(this, sizeof *this); }
#define ASCEMU_FIELD(...) \
    static ::ascemu::Field ascemu_field(::ascemu::Numbered<__COUNTER__>) { return {__VA_ARGS__}; }
#define TILING_DATA_FIELD_DEF(Type, name)            \
    ASCEMU_FIELD(#Type, #name, 0, nullptr)           \
    Type name##_ = {};                               \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                  \
    ASCEMU_FIELD(#Type, #name, count, nullptr)                                        \
    Type name##_[count] = {};                                                         \
    void set_##name(const Type* values) { memmove(name##_, values, sizeof name##_); } \
    Type* get_##name() const { return const_cast<Type*>(name##_); }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name)         \
    ASCEMU_FIELD(#Type, #name, 0, Type::ascemu_describe) \
    Type name;
#define END_TILING_DATA_DEF                                                                         \
    size_t GetDataSize() const { return sizeof *this; }                                             \
    void SaveToBuffer(void* to, size_t room) const { memcpy(to, this, room < sizeof *this ? room : sizeof *this); } \
    void SetDataPtr(void* buffer) { buffer ? ::ascemu::keep_in(this, sizeof *this, buffer) : void(); } \
    static void ascemu_describe()                                                                   \
    {                                                                                               \
        []<int... I>(std::integer_sequence<int, I...>) {                                            \
            ::ascemu::describe_class(ascemu_name, {ascemu_field(::ascemu::Numbered<ascemu_first + I>())...}); \
        }(std::make_integer_sequence<int, __COUNTER__ - ascemu_first>());                           \
    }                                                                                               \
    };
#define REGISTER_TILING_DATA_CLASS(op, Name) \
    static const bool ascemu_registered_##op##Name = ::ascemu::register_class(#op, #Name, Name::ascemu_describe);
