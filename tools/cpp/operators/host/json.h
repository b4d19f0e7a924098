// Answers are written as JSON, with Python's words for numbers that are not finite.
#pragma once
#include <cmath>
#include <ranges>
#include <sstream>
#include <string>
#include <vector>

namespace ascemu {

// JSON that is already written.
struct Raw {
    std::string text;
};

inline std::string json(const Raw& raw) { return raw.text; }

inline std::string json(const std::string& text)
{
    std::string quoted = "\"";
    for (char letter : text) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += letter;
    }
    return quoted + '"';
}

template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
std::string json(T number)
{
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(number)) return "NaN";
        if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
    }
    std::ostringstream out;
    out.precision(21);
    out << +number;
    return out.str();
}

template <class Items>
    requires std::ranges::range<Items> && (!std::is_convertible_v<Items, std::string>)
std::string json(const Items& items)
{
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ",") + json(item);
    return '[' + text + ']';
}

inline Raw object() { return {"{}"}; }

Raw object(const std::string& key, const auto& value, const auto&... rest)
{
    return {'{' + json(key) + ':' + json(value) + (sizeof...(rest) ? "," : "") + object(rest...).text.substr(1)};
}

std::vector<Raw> each(const auto& items, auto describe)
{
    std::vector<Raw> described;
    for (const auto& item : items) described.push_back(describe(item));
    return described;
}

}  // namespace ascemu
