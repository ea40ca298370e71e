#include "engine/functions/variant/variant_casts.h"

#include <map>

#include "engine/core/text.h"
#include "engine/functions/casts/scalar_casts.h"
#include "engine/values/decimal.h"
#include "engine/values/variant_builder.h"

namespace weir {
namespace {

bool IsContainer(Variant value) { return value.kind() == TypeId::kArray || value.kind() == TypeId::kStruct; }

// CAST would give some timestamp for these; from a variant, they fail.
bool IsTooManySeconds(Variant value) {
  if (value.kind() == TypeId::kDecimal) {
    constexpr int kMicrosDigits = 6;
    const Variant::Decimal seconds = value.AsDecimal();
    const std::optional<Int128> count =
        Rescale(seconds.unscaled, seconds.scale - kMicrosDigits, Type::Decimal(Type::kMaxPrecision, 0));
    return !count || !FitsInt64(*count);
  }
  int64_t micros = 0;
  return value.kind() == TypeId::kBigInt && __builtin_mul_overflow(value.AsInteger(), 1'000'000, &micros);
}

class VariantCaster {
 public:
  VariantCaster(const KernelInput& in, const TimeZone& zone, OnError on_error)
      : in_(in), session_{.zone = zone}, on_error_(on_error) {}

  ColumnPtr Convert(std::span<const Variant> values, const Type& to) {
    if (to.Is(TypeId::kVariant)) return Copies(values);
    if (to.Is(TypeId::kStruct)) return Structs(values, to);
    return to.IsList() ? Lists(values, to) : Scalars(values, to);
  }

 private:
  // The scalars of one SQL type, which are cast together.
  struct Group {
    MutableColumnPtr values;
    Selection rows;
  };

  static bool IsNull(Variant value) { return !value || value.kind() == TypeId::kNull; }

  void Reject(Variant value, const Type& to) const {
    if (on_error_ == OnError::kNull) return;
    Buffer json;
    WriteVariantJson(value, session_.zone, json);
    Fail("INVALID_VARIANT_CAST", fmt::format("the variant {} cannot be cast to {}", Quoted(json.view()), to.ToSql()),
         "use `try_variant_get` or `try_cast` to get NULL instead");
  }

  // Whether a value is of the kind that the nested type `to` needs. Otherwise its result is null, or an error.
  bool Accepts(Variant value, const Type& to) const {
    if (IsNull(value)) return false;
    if (value.kind() == (to.Is(TypeId::kArray) ? TypeId::kArray : TypeId::kStruct)) return true;
    Reject(value, to);
    return false;
  }

  MutableColumnPtr MakeColumn(const Type& type, size_t rows) const {
    MutableColumnPtr column = Column::Make(type, rows);
    column->Retain(in_.args[0]);
    return column;
  }

  ColumnPtr Copies(std::span<const Variant> values) {
    const MutableColumnPtr result = Column::Make(TypeId::kVariant, values.size());
    for (size_t row = 0; row < values.size(); ++row) {
      if (!values[row]) {
        result->SetNull(row);
        continue;
      }
      builder_.Add(values[row]);
      result->Set(row, builder_.Finish(result->arena()));
    }
    return result;
  }

  ColumnPtr Structs(std::span<const Variant> values, const Type& to) {
    std::vector<ColumnPtr> fields;
    std::vector<Variant> members(values.size());
    for (const Field& field : to.fields()) {
      for (size_t row = 0; row < values.size(); ++row) members[row] = values[row].Field(field.name);
      fields.push_back(Convert(members, field.type));
    }
    const MutableColumnPtr result = Column::MakeStruct(to, std::move(fields), values.size());
    for (size_t row = 0; row < values.size(); ++row) {
      if (!Accepts(values[row], to)) result->SetNull(row);
    }
    return result;
  }

  ColumnPtr Lists(std::span<const Variant> values, const Type& to) {
    const bool map = to.Is(TypeId::kMap);
    const MutableColumnPtr keys = MakeColumn(TypeId::kString, 0);
    std::vector<Variant> members;
    std::vector<std::optional<ListEntry>> entries(values.size());
    for (size_t row = 0; row < values.size(); ++row) {
      if (!Accepts(values[row], to)) continue;
      entries[row] = {static_cast<uint32_t>(members.size()), static_cast<uint32_t>(values[row].size())};
      for (size_t i = 0; i < entries[row]->length; ++i) {
        members.push_back(values[row].At(i));
        if (map) keys->Append(values[row].KeyAt(i));
      }
    }
    ColumnPtr elements = Convert(members, map ? to.value() : to.element());
    if (map) elements = Column::MakeStruct(to.element(), {keys, elements}, members.size());
    const MutableColumnPtr result = Column::MakeList(to, elements, values.size());
    for (size_t row = 0; row < values.size(); ++row)
      entries[row] ? result->Set(row, *entries[row]) : result->SetNull(row);
    return result;
  }

  ColumnPtr Scalars(std::span<const Variant> values, const Type& to) {
    const MutableColumnPtr result = MakeColumn(to, values.size());
    std::map<std::pair<TypeId, int>, Group> groups;
    for (size_t row = 0; row < values.size(); ++row) {
      const Variant value = values[row];
      if (IsNull(value) || (to.Is(TypeId::kTimestamp) && IsTooManySeconds(value))) {
        if (!IsNull(value)) Reject(value, to);
        result->SetNull(row);
        continue;
      }
      // An array or an object can only become its JSON.
      const TypeId kind = IsContainer(value) ? TypeId::kVariant : value.kind();
      const int scale = kind == TypeId::kDecimal ? value.AsDecimal().scale : 0;
      Group& group = groups[{kind, scale}];
      if (!group.values)
        group.values = MakeColumn(kind == TypeId::kDecimal ? Type::Decimal(Type::kMaxPrecision, scale) : kind, 0);
      AppendScalar(value, *group.values);
      group.rows.push_back(row);
    }
    for (const auto& [key, group] : groups) Scatter(CastGroup(group.values, to), group.rows, values, *result);
    return result;
  }

  void AppendScalar(Variant value, Column& column) {
    switch (value.kind()) {
      case TypeId::kBoolean:
        return column.Append(value.AsBoolean());
      case TypeId::kFloat:
        return column.Append(value.AsFloat());
      case TypeId::kDouble:
        return column.Append(value.AsDouble());
      case TypeId::kDecimal:
        return column.Append(value.AsDecimal().unscaled);
      case TypeId::kString:
      case TypeId::kBinary:
        return column.Append(value.AsBytes());
      case TypeId::kDate:
        return column.Append(static_cast<int32_t>(value.AsInteger()));
      case TypeId::kArray:
      case TypeId::kStruct:
        json_.Clear();
        WriteVariantJson(value, session_.zone, json_);
        return column.Append(column.arena().Copy(json_.view()));
      default:
        return column.Append(value.AsInteger());
    }
  }

  // As try_cast, but giving nulls too where the types do not allow it.
  ColumnPtr CastGroup(const ColumnPtr& values, const Type& to) const {
    const Type& from = values->type();
    if (from == to || (from.Is(TypeId::kVariant) && to.Is(TypeId::kString))) return values;
    if (from.Is(TypeId::kVariant) || !CanCast(from, to)) return Column::Nulls(to, values->size());
    const ExprPtr cast = Cast(ColumnRef(ColumnId{}, from, ""), to, session_, {}, OnError::kNull);
    return ApplyCast(cast->kernel, values, to, in_);
  }

  void Scatter(const ColumnPtr& cast, const Selection& rows, std::span<const Variant> values, Column& result) const {
    result.Retain(cast);
    VisitStorage(result.type(), [&]<class T>(std::type_identity<T>) {
      for (size_t i = 0; i < rows.size(); ++i) result.Set(rows[i], cast->Get<T>(i));
    });
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!cast->IsNull(i)) continue;
      Reject(values[rows[i]], result.type());
      result.SetNull(rows[i]);
    }
  }

  const KernelInput& in_;
  Session session_;
  OnError on_error_;
  VariantBuilder builder_;
  Buffer json_;
};

}  // namespace

bool CanCastWithVariant(const Type& from, const Type& to) {
  if (from.Is(TypeId::kVariant)) return CanBeVariant(to);
  // Objects come only from to_variant_object, as they lose the order of fields.
  return CanBeVariant(from) && !from.Contains(TypeId::kStruct) && !from.Contains(TypeId::kMap);
}

ColumnPtr ToVariants(const KernelInput& in) {
  const MutableColumnPtr result = Column::Make(in.type, in.rows);
  result->AddNullsOf(in.arg(0));
  VariantBuilder builder;
  for (size_t row = 0; row < in.rows; ++row) {
    if (result->IsNull(row)) continue;
    builder.Add(in.arg(0), row);
    result->Set(row, builder.Finish(result->arena()));
  }
  return result;
}

Kernel CastFromVariant(const TimeZone& zone, OnError on_error) {
  return [=](const KernelInput& in) { return CastVariants(VariantsOf(in.arg(0)), in.type, in, zone, on_error); };
}

std::vector<Variant> VariantsOf(const Column& column) {
  std::vector<Variant> values(column.size());
  for (size_t row = 0; row < values.size(); ++row) {
    if (!column.IsNull(row)) values[row] = Variant(column.Get<std::string_view>(row));
  }
  return values;
}

ColumnPtr CastVariants(std::span<const Variant> values, const Type& to, const KernelInput& in, const TimeZone& zone,
                       OnError on_error) {
  return VariantCaster(in, zone, on_error).Convert(values, to);
}

}  // namespace weir
