// printf, assert and the scalar conversions.
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <algorithm>

#include "internal.h"

namespace ascemu {
namespace {

template <class... T>
std::string formatted(const std::string& format, T... values)
{
    std::string text(std::max(0, snprintf(nullptr, 0, format.c_str(), values...)), '\0');
    snprintf(text.data(), text.size() + 1, format.c_str(), values...);
    return text;
}

bool is_float(Arg arg) { return F16 <= arg.tag && arg.tag <= F64; }

double as_double(Arg arg)
{
    switch (arg.tag) {
        case F16: return __builtin_bit_cast(half, uint16_t(arg.bits));
        case BF16: return __builtin_bit_cast(float, uint32_t(arg.bits << 16));
        case F32: return __builtin_bit_cast(float, uint32_t(arg.bits));
        case F64: return __builtin_bit_cast(double, arg.bits);
        case U64: return arg.bits;
        default: return int64_t(arg.bits);
    }
}

std::string converted(const std::string& flags, char letter, Arg arg)
{
    if (strchr("fFeEgGaA", letter)) return formatted(flags + letter, as_double(arg));
    if (letter == 's') return arg.tag == TEXT && arg.bits ? formatted(flags + 's', (const char*)arg.bits) : "(no text)";
    uint64_t bits = is_float(arg) ? int64_t(as_double(arg)) : arg.bits;
    if (letter == 'c') return formatted(flags + 'c', int(bits));
    if (letter == 'p') return formatted("0x%llx", in_ub(bits) ? bits - UB_WINDOW : bits);
    if (!strchr("diuxXo", letter)) refuse("printf has an unknown conversion %%%c", letter);
    if (letter != 'd' && letter != 'i' && arg.tag <= U32) bits = uint32_t(bits);
    return formatted(flags + "ll" + letter, bits);
}

std::string render(const char* format, const Arg* args, int count)
{
    std::string text;
    auto next = [&] {
        if (count-- == 0) refuse("printf's format takes more values than follow it");
        return *args++;
    };
    for (const char* at = format; *at; ++at) {
        if (*at != '%' || !at[1] || *++at == '%') {
            text += *at;
            continue;
        }
        std::string flags = "%";
        for (; *at && strchr("-+ #0123456789.*hlzjtL", *at); ++at) {
            if (*at == '*') flags += std::to_string(int(next().bits));
            else if (!strchr("hlzjtL", *at)) flags += *at;
        }
        if (!*at) break;
        text += converted(flags, *at, next());
    }
    return text;
}

// The emulator's own printf and assert take a format.
std::string escaped(std::string_view text)
{
    std::string format;
    for (char c : text) format.append(c == '%' ? 2 : 1, c);
    return format;
}

int show(const std::string& text)
{
    if (!on_core) return fwrite(text.data(), 1, text.size(), stdout);
    std::string format = escaped(text);
    Arg arg = Text{format.c_str()};
    issue("printf", &arg, 1);
    return text.size();
}

int64_t saturated(float x) { return isnan(x) ? 0 : std::clamp<double>(x, INT32_MIN, INT32_MAX); }

}  // namespace

int print(const char* format, const Arg* args, int count) { return show(render(format, args, count)); }

void fail_assertion(const char* condition, const char* format, const Arg* args, int count)
{
    std::string text = condition + (*format ? ": " + render(format, args, count) : "");
    if (!on_core) fail(ASSERTED, 0, 0, text, unwind());
    text = escaped(text);
    Arg operands[] = {0, Text{text.c_str()}};
    issue("assert", operands, 2);
    end_core();
}

}  // namespace ascemu

using namespace ascemu;

extern "C" {

int __wrap_printf(const char* format, ...)
{
    va_list values;
    va_start(values, format);
    char* text = nullptr;
    int size = vasprintf(&text, format, values);
    va_end(values);
    if (size >= 0) show({text, size_t(size)}), free(text);
    return size;
}

int __wrap_puts(const char* text) { return show(std::string(text) + '\n'); }

void __wrap___assert_fail(const char* condition, const char*, unsigned, const char*)
{
    fail_assertion(condition, "", nullptr, 0);
}
}

int64_t conv_f322s32r(float x) { return saturated(nearbyintf(x)); }
int64_t conv_f322s32a(float x) { return saturated(roundf(x)); }
int64_t conv_f322s32f(float x) { return saturated(floorf(x)); }
int64_t conv_f322s32c(float x) { return saturated(ceilf(x)); }

// Toward zero, with the last bit set if anything was lost.
half conv_f322f16o(float x)
{
    half nearest = x;
    if (isnan(x) || float(nearest) == x) return nearest;
    uint16_t bits = __builtin_bit_cast(uint16_t, nearest) - (fabsf(float(nearest)) > fabsf(x));
    return __builtin_bit_cast(half, uint16_t(bits | 1));
}
