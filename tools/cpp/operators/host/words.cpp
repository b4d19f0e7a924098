// Types, formats, shapes and logged errors as text. Part of tiler.cpp.
#include <stdarg.h>

#include "ascemu/operator/base.h"
#include "json.h"

namespace ascemu {

static std::vector<Raw>& errors()
{
    static std::vector<Raw> logged;
    return logged;
}

void log_error(const char* file, int line, const char* format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    errors().push_back(object("file", file, "line", line, "text", text));
}

}  // namespace ascemu

namespace ge {

const char* GetFormatName(Format format)
{
#define ASCEMU_EACH(name, number) if (format == number) return #name;
    ASCEMU_FORMATS(ASCEMU_EACH)
#undef ASCEMU_EACH
    return "RESERVED";
}

std::string TypeUtils::DataTypeToSerialString(DataType type)
{
#define ASCEMU_EACH(name, number, bits) if (type == number) return "DT_" #name;
    ASCEMU_DATA_TYPES(ASCEMU_EACH)
#undef ASCEMU_EACH
    return "UNDEFINED";
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }
AscendString TypeUtils::DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
AscendString TypeUtils::FormatToAscendString(Format format) { return GetFormatName(format); }

}  // namespace ge

namespace Ops::Base {

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) text += (axis ? ", " : "") + std::to_string(shape[axis]);
    return '[' + text + ']';
}

std::string ToString(const std::vector<const gert::Shape*>& shapes)
{
    std::string text;
    for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
    return '[' + text + ']';
}

}  // namespace Ops::Base
