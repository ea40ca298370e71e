#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <limits>

#include "engine/functions/numbers/murmur3.h"
#include "engine/functions/numbers/numbers.h"

// Each value in turn is hashed with the hash so far as its seed, and a null leaves that as it is.
namespace weir {
namespace {

uint32_t Mix(std::string_view bytes, uint32_t seed) { return SparkMurmur3(bytes, seed); }
uint64_t Mix(std::string_view bytes, uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }

// Over the fewest big-endian bytes that hold it with its sign, as BigInteger gives them.
template <class Hash>
Hash MixWideDecimal(Int128 value, Hash hash) {
  std::array<char, sizeof(Int128)> bytes{};
  auto* first = bytes.end();
  do {
    *--first = static_cast<char>(value);
    value >>= 8;
  } while (value != static_cast<int8_t>(*first) >> 7);
  return Mix({first, bytes.end()}, hash);
}

template <class T, class Hash>
Hash MixScalar(T value, const Type& type, Hash hash) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return Mix(value, hash);
  } else if constexpr (std::is_same_v<T, CalendarInterval>) {
    return Mix(BytesOf(value.months), Mix(BytesOf(value.days), Mix(BytesOf(value.micros), hash)));
  } else if constexpr (std::is_same_v<T, Int128>) {
    constexpr int kMaxNarrowDigits = 18;
    if (type.precision() > kMaxNarrowDigits) return MixWideDecimal(value, hash);
    return Mix(BytesOf(static_cast<int64_t>(value)), hash);
  } else if constexpr (std::is_floating_point_v<T>) {
    return Mix(BytesOf(value != value ? std::numeric_limits<T>::quiet_NaN() : value + 0), hash);
  } else {
    return Mix(BytesOf(+value), hash);  // At least as wide as an INT.
  }
}

// Flattened, so that the hash is written out for the width of T.
template <class T, class Hash>
[[gnu::flatten]] void MixScalars(const Column& column, size_t first, size_t count, Hash* hashes, size_t stride) {
  const T* values = column.values<T>();
  const uint8_t* nulls = column.nulls();
  const size_t mask = column.row_mask();
  for (size_t i = 0; i < count; ++i) {
    const size_t row = (first + i) & mask;
    if (nulls == nullptr || nulls[row] == 0)
      hashes[i * stride] = MixScalar(values[row], column.type(), hashes[i * stride]);
  }
}

// Mixes row `first + i` into `hashes[i * stride]`, so that a stride of 0 gathers a list's elements into one hash.
template <class Hash>
void MixRows(const Column& column, size_t first, size_t count, Hash* hashes, size_t stride) {
  const auto for_each_value = [&](auto mix) {
    for (size_t i = 0; i < count; ++i) {
      if (!column.IsNull(first + i)) mix(first + i, hashes[i * stride]);
    }
  };
  if (column.type().IsList()) {
    for_each_value([&](size_t row, Hash& hash) {
      const auto list = column.Get<ListEntry>(row);
      MixRows(column.child(0), list.offset, list.length, &hash, 0);
    });
  } else if (column.type().IsNested()) {
    for_each_value([&](size_t row, Hash& hash) {
      for (const ColumnPtr& field : column.children()) MixRows(*field, row, 1, &hash, 0);
    });
  } else {
    VisitStorage(column.type(),
                 [&]<class T>(std::type_identity<T>) { MixScalars<T>(column, first, count, hashes, stride); });
  }
}

template <class Hash>
ExprPtr BindHash(Call& call) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    if (call.type(i).Contains(TypeId::kMap) || call.type(i).Contains(TypeId::kVariant)) {
      call.Mismatch(i, "free of maps and variants, whose equal values may hash differently");
    }
  }
  return call.Make(sizeof(Hash) == sizeof(int32_t) ? TypeId::kInt : TypeId::kBigInt, [](const KernelInput& in) {
    constexpr Hash kSeed = 42;
    const MutableColumnPtr result = Column::Make(in.type, in.rows);
    Hash* hashes = result->mutable_values<Hash>();
    std::fill_n(hashes, in.rows, kSeed);
    for (const ColumnPtr& arg : in.args) MixRows(*arg, 0, in.rows, hashes, 1);
    return result;
  });
}

}  // namespace

void RegisterHashes(FunctionRegistry& functions) {
  functions.Add({"hash(expr1, ...)", "Spark's 32-bit Murmur3 hash of the values."}, BindHash<uint32_t>);
  functions.Add({"xxhash64(expr1, ...)", "Spark's 64-bit xxHash of the values."}, BindHash<uint64_t>);
}

}  // namespace weir
