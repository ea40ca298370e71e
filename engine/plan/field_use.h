#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>

namespace weir {

// What is read of a value: all of it, or else whether it is null and some of its fields. For an array or a map, it is
// said of each element or value; their lengths and keys are always read.
struct FieldUse {
  static const FieldUse& Whole() {
    static const FieldUse kWhole{.whole = true};
    return kWhole;
  }

  // nullptr for a field that is not read.
  const FieldUse* Of(size_t field) const {
    if (whole) return this;
    const auto found = fields.find(field);
    return found != fields.end() ? &found->second : nullptr;
  }

  void Add(const FieldUse& other) {
    whole |= other.whole;
    for (const auto& [field, use] : other.fields) fields[field].Add(use);
  }

  bool whole = false;
  std::map<size_t, FieldUse> fields;
};

// Of a column that a scan asks for. `row` is the request's, and may be null.
inline const FieldUse& UseOfColumn(const FieldUse* row, size_t column) {
  const FieldUse* use = row != nullptr ? row->Of(column) : nullptr;
  return use != nullptr ? *use : FieldUse::Whole();
}

// The uses of `columns`, with each at `places[column]`.
inline std::shared_ptr<const FieldUse> MoveColumns(const FieldUse* row, std::span<const size_t> columns,
                                                   std::span<const size_t> places) {
  FieldUse moved;
  for (const size_t column : columns) moved.fields[places[column]].Add(UseOfColumn(row, column));
  return std::make_shared<const FieldUse>(std::move(moved));
}

}  // namespace weir
