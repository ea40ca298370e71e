#include "engine/functions/aggregates/order_key.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weir {
namespace {

// Big-endian, with the sign bit flipped.
template <class T>
void WriteOrdered(T value, Buffer& out) {
  char* bytes = out.Extend(sizeof(T));
  std::reverse(bytes, StoreUnaligned(bytes, value));
  bytes[0] = static_cast<char>(bytes[0] ^ 0x80);
}

void WriteOrdered(int64_t value, Buffer& out) { out.AppendFixed(__builtin_bswap64(value ^ INT64_MIN)); }

void WriteOrdered(double value, Buffer& out) {
  const int64_t bits = std::isnan(value) ? INT64_MAX : std::bit_cast<int64_t>(value + 0.0);
  WriteOrdered(bits ^ (bits >> 63 & INT64_MAX), out);  // A negative one is inverted.
}

void WriteOrdered(float value, Buffer& out) { WriteOrdered(double{value}, out); }

// A zero byte is followed by a one, and two zeros end the string.
void WriteOrdered(std::string_view value, Buffer& out) {
  for (size_t zero = value.find('\0'); zero != std::string_view::npos; zero = value.find('\0')) {
    out.Append(value.substr(0, zero + 1));
    out.Append('\1');
    value.remove_prefix(zero + 1);
  }
  out.Append(value);
  out.AppendFixed(uint16_t{0});
}

template <class T>
void WriteScalar(const Column& column, size_t row, Buffer& out) {
  WriteOrdered(column.Get<T>(row), out);
}

void WriteList(const Column& column, size_t row, Buffer& out) {
  const OrderKeyWriter write = OrderKeyWriterFor(column.type().element());
  const auto entry = column.Get<ListEntry>(row);
  for (size_t i = entry.offset; i < entry.end(); ++i) {
    out.Append('\1');
    write(column.child(0), i, out);
  }
  out.Append('\0');
}

void WriteStruct(const Column& column, size_t row, Buffer& out) {
  for (const ColumnPtr& field : column.children()) OrderKeyWriterFor(field->type())(*field, row, out);
}

template <OrderKeyWriter kWriteValue>
[[gnu::flatten]] void WriteNullable(const Column& column, size_t row, Buffer& out) {
  if (column.IsNull(row)) return out.Append('\0');
  out.Append('\1');
  kWriteValue(column, row, out);
}

}  // namespace

OrderKeyWriter OrderKeyWriterFor(const Type& type) {
  if (type.IsList()) return WriteNullable<WriteList>;
  if (type.IsNested()) return WriteNullable<WriteStruct>;
  return VisitStorage(type,
                      []<class T>(std::type_identity<T>) -> OrderKeyWriter { return WriteNullable<WriteScalar<T>>; });
}

}  // namespace weir
