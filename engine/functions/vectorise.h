#pragma once

#include "engine/functions/call.h"

// Turns a function written for one value into a kernel, reading all it needs from the signature.
//
//   std::optional<int64_t> Factorial(int32_t n);
//   functions.Add({"factorial(n)", "..."}, Vectorise<Factorial>());          // SQL types deduced, arguments cast
//   return call.Make(type, MapRows([scale](Int128 value) { ... }));          // types decided by the binder
//
// A row with a null argument gives null without a call, unless that parameter is a std::optional. Returning nullopt
// gives null. A string result may point into an argument, or into the Arena& that a function may take as its first
// parameter. With Vectorise it may also take `const TimeZone&`, the session's, ahead of its arguments.
namespace weir {

// Stored values under the SQL type that their C++ type alone would not tell.
struct Binary {
  std::string_view bytes;
};
struct Date {
  int32_t days;
};
struct Timestamp {
  int64_t micros;
};
struct TimestampNtz {
  int64_t micros;
};
struct YearMonthInterval {
  int32_t months;
};
struct DayTimeInterval {
  int64_t micros;
};

// As NullPropagatingResult, but ignoring the arguments whose bits are set.
MutableColumnPtr StartResult(const KernelInput& in, uint64_t args_that_take_null);

namespace vectorise {

template <class T>
struct Unwrap {
  using Value = T;
};
template <class T>
struct Unwrap<std::optional<T>> {
  using Value = T;
};
template <class T>
using ValueOf = typename Unwrap<T>::Value;
template <class T>
constexpr bool kIsOptional = !std::is_same_v<T, ValueOf<T>>;
template <class T>
constexpr bool kIsArgument = !std::is_same_v<T, Arena&> && !std::is_same_v<T, const TimeZone&>;

template <class T>
constexpr TypeId SqlType() {
  if constexpr (std::is_same_v<T, bool>)
    return TypeId::kBoolean;
  else if constexpr (std::is_same_v<T, int8_t>)
    return TypeId::kTinyInt;
  else if constexpr (std::is_same_v<T, int16_t>)
    return TypeId::kSmallInt;
  else if constexpr (std::is_same_v<T, int32_t>)
    return TypeId::kInt;
  else if constexpr (std::is_same_v<T, int64_t>)
    return TypeId::kBigInt;
  else if constexpr (std::is_same_v<T, float>)
    return TypeId::kFloat;
  else if constexpr (std::is_same_v<T, double>)
    return TypeId::kDouble;
  else if constexpr (std::is_same_v<T, std::string_view>)
    return TypeId::kString;
  else if constexpr (std::is_same_v<T, Binary>)
    return TypeId::kBinary;
  else if constexpr (std::is_same_v<T, Date>)
    return TypeId::kDate;
  else if constexpr (std::is_same_v<T, Timestamp>)
    return TypeId::kTimestamp;
  else if constexpr (std::is_same_v<T, TimestampNtz>)
    return TypeId::kTimestampNtz;
  else if constexpr (std::is_same_v<T, YearMonthInterval>)
    return TypeId::kYearMonthInterval;
  else if constexpr (std::is_same_v<T, DayTimeInterval>)
    return TypeId::kDayTimeInterval;
  else {
    static_assert(std::is_same_v<T, CalendarInterval>, "no SQL type follows from this one: use MapRows");
    return TypeId::kCalendarInterval;
  }
}

// What the readers of one call are made from, in order.
struct Sources {
  const ColumnPtr* next_arg;
  Arena& arena;
  const TimeZone* zone;
};

// Gives one parameter its value for each row.
template <class T>
struct Reader {
  explicit Reader(Sources& sources) : Reader(**sources.next_arg++) {}
  explicit Reader(const Column& column)
      : values(column.values<char>()), nulls(column.nulls()), mask(column.row_mask()) {}

  T operator[](size_t row) const {
    if constexpr (kIsOptional<T>) {
      if (nulls != nullptr && nulls[row & mask] != 0) return std::nullopt;
    }
    return LoadUnaligned<ValueOf<T>>(values + (row & mask) * sizeof(ValueOf<T>));
  }

  const char* values;
  const uint8_t* nulls;
  size_t mask;
};
template <>
struct Reader<Arena&> {
  explicit Reader(Sources& sources) : arena(sources.arena) {}
  Arena& operator[](size_t /*row*/) const { return arena; }
  Arena& arena;
};
template <>
struct Reader<const TimeZone&> {
  explicit Reader(Sources& sources) : zone(*sources.zone) {}
  const TimeZone& operator[](size_t /*row*/) const { return zone; }
  const TimeZone& zone;
};

template <class Out, class... In>
struct Signature {
  static constexpr uint64_t ArgsThatTakeNull() {
    uint64_t bits = 0;
    [[maybe_unused]] size_t index = 0;
    ((bits |= uint64_t{kIsOptional<In>} << index, index += kIsArgument<In> ? 1 : 0), ...);
    return bits;
  }

  static std::vector<TypeId> Types() {  // The arguments', then the result's.
    std::vector<TypeId> types;
    [[maybe_unused]] const auto add = [&]<class T>(std::type_identity<T>) {
      if constexpr (kIsArgument<T>) types.push_back(SqlType<ValueOf<T>>());
    };
    (add(std::type_identity<In>{}), ...);
    types.push_back(SqlType<ValueOf<Out>>());
    return types;
  }

  template <class Fn, class... Readers>
  static void Loop(Fn& fn, Column& result, const Readers... readers) {
    const uint8_t* skip = result.nulls();
    char* out = result.mutable_values<char>();
    for (size_t row = 0, rows = result.size(); row < rows; ++row) {
      if (skip != nullptr && skip[row] != 0) continue;
      Out value = fn(readers[row]...);
      if constexpr (!kIsOptional<Out>)
        StoreUnaligned(out + row * sizeof(Out), value);
      else if (value)
        StoreUnaligned(out + row * sizeof(*value), *value);
      else
        result.SetNull(row);
    }
  }

  template <class Fn>
  static ColumnPtr Run(Fn& fn, const KernelInput& in, const TimeZone* zone) {
    const MutableColumnPtr result = StartResult(in, ArgsThatTakeNull());
    [[maybe_unused]] Sources sources{in.args.data(), result->arena(), zone};
    // Braces, as they make the readers from left to right.
    struct Start {
      Start(Fn& fn, Column& result, Reader<In>... readers) { Loop(fn, result, readers...); }
    } start{fn, *result, Reader<In>(sources)...};
    return result;
  }
};

template <class Out, class... In>
Signature<Out, In...> SignatureOf(Out (*)(In...));
template <class Class, class Out, class... In>
Signature<Out, In...> SignatureOf(Out (Class::*)(In...) const);
template <class Fn>
auto SignatureOf(Fn) -> decltype(SignatureOf(&Fn::operator()));

struct Overload {
  std::vector<TypeId> types;
  ColumnPtr (*run)(const KernelInput& in, const TimeZone& zone);
};

// Takes the overload that needs the fewest casts, and of those the first.
ExprPtr BindOverloads(Call& call, std::span<const Overload> overloads);

template <auto kFn, class Out, class... In>
Overload MakeOverload(Signature<Out, In...> signature) {
  return {signature.Types(), [](const KernelInput& in, const TimeZone& zone) {
            auto inlined = [](In... values) { return kFn(values...); };
            return Signature<Out, In...>::Run(inlined, in, &zone);
          }};
}

}  // namespace vectorise

// Applies `fn`, a lambda over stored values, to each row. For kernels that first prepare something for the chunk.
template <class Fn>
ColumnPtr MapRows(const KernelInput& in, Fn fn) {
  return decltype(vectorise::SignatureOf(fn))::Run(fn, in, nullptr);
}

template <class Fn>
Kernel MapRows(Fn fn) {
  return [fn](const KernelInput& in) { return decltype(vectorise::SignatureOf(fn))::Run(fn, in, nullptr); };
}

// The binder for one or more overloads, which may differ in their number of arguments.
template <auto... kFns>
std::function<ExprPtr(Call&)> Vectorise() {
  return [](Call& call) {
    const std::vector<vectorise::Overload> overloads = {
        vectorise::MakeOverload<kFns>(decltype(vectorise::SignatureOf(kFns)){})...};
    return vectorise::BindOverloads(call, overloads);
  };
}

}  // namespace weir
