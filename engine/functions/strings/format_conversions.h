#pragma once

#include "engine/core/column.h"
#include "engine/values/time_pattern.h"

// The rarer conversions of java.util.Formatter.
namespace weir {

// What %t and then `letter` writes; nullopt if it is not supported.
std::optional<TimePattern> PatternOfTimeConversion(char letter);

// For %h: the hashCode of the Java object in which Spark holds a value; nullopt for the types not supported.
std::optional<uint32_t> JavaHashCode(const Column& column, size_t row);

// For %a: a finite magnitude, without its "0x".
void WriteHexFloat(double magnitude, Buffer& out);

}  // namespace weir
