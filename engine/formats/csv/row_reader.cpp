#include "engine/formats/csv/row_reader.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/formats/records/record_encoder.h"
#include "engine/values/number_text.h"

namespace weir {
namespace {

// For text that has padding after it. False for any but the plainest spellings.
[[gnu::always_inline]] inline bool StorePlainValue(TypeId type, std::string_view text, PlainTimes& times,
                                                   Column& column, size_t row) {
  PlainNumber number;
  switch (type) {
    case TypeId::kString:
      column.Set(row, text);
      return true;
    case TypeId::kBigInt:
      return number.ReadWhole(text.data()) == text.end() && number.StoreInteger<int64_t>(column, row);
    case TypeId::kInt:
      return number.ReadWhole(text.data()) == text.end() && number.StoreInteger<int32_t>(column, row);
    case TypeId::kDouble:
      return number.Read(text.data()) == text.end() && number.StoreDouble(column, row);
    case TypeId::kDecimal:
      return number.Read(text.data()) == text.end() && number.StoreDecimal(column, row);
    case TypeId::kBoolean:
      column.Set(row, text.size() == 4);
      return SameBytes(text, text.size() == 4 ? "true" : "false");
    case TypeId::kDate:
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return times.Store(text, column, row);
    default:
      return false;
  }
}

// Whether the settings leave the plain spellings of `type` their usual meaning.
bool KeepsPlainSpellings(const Type& type, const CsvReadSettings& settings) {
  if (type.Is(TypeId::kDate) || type.IsTimestamp()) return settings.times.HasPlainSpelling(type.id());
  return !type.IsFloating() ||
         std::ranges::none_of(settings.nan + settings.positive_infinity + settings.negative_infinity, IsDigit);
}

// The text in Java's spelling.
std::string_view FloatingText(std::string_view text, const CsvReadSettings& settings) {
  if (SameBytes(text, settings.nan)) return "NaN";
  if (SameBytes(text, settings.positive_infinity)) return "Infinity";
  if (SameBytes(text, settings.negative_infinity)) return "-Infinity";
  return WithoutOuterSpace(text);
}

}  // namespace

CsvColumns::CsvColumns(const RowLayout& layout) {
  for (size_t i = 0; i < layout.schema.fields().size(); ++i)
    positions.push_back(i == layout.corrupt_column ? 0 : count++);
}

CsvRowReader::CsvRowReader(const CsvReadSettings& settings, const RowLayout& layout, const CsvColumns& columns)
    : settings_(settings), layout_(layout), value_count_(columns.count) {
  const std::vector<Field>& fields = layout.parsed.fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const Type& type = fields[i].type;
    if (type.Is(TypeId::kNull)) continue;
    slots_.push_back({KeepsPlainSpellings(type, settings) ? type.id() : TypeId::kNull, i, columns.positions[i],
                      PlainTimes(settings.times.zone())});
  }
  // Spark counts values only when it reads every column.
  checks_count_ = layout.mode == ParseMode::kStrict || slots_.size() + (layout.corrupt_column ? 1 : 0) == fields.size();
}

bool CsvRowReader::Read(const CsvTokenizer& csv, CsvTokenizer::Found found, RowBuilder& rows) {
  const size_t row = rows.AddRow();
  const std::span<const std::string_view> values = csv.values();
  const std::string_view null_value = settings_.null_value;
  misfit_ = nullptr;
  for (Slot& slot : slots_) {
    Column& column = rows.fields().mutable_child(slot.column);
    const std::string_view text = slot.position < values.size() ? values[slot.position] : std::string_view();
    if (text.data() == nullptr || SameBytes(text, null_value)) {
      column.SetNull(row);
      continue;
    }
    if (csv.IsInInput(text) && StorePlainValue(slot.plain_type, text, slot.times, column, row)) continue;
    if (StoreValue(text, column, row)) continue;
    column.SetNull(row);
    if (misfit_ == nullptr) misfit_ = &slot;
  }
  const bool tolerated = found == CsvTokenizer::Found::kOpenQuote && layout_.mode != ParseMode::kStrict;
  found_ = tolerated ? CsvTokenizer::Found::kRecord : found;
  return misfit_ == nullptr && found_ == CsvTokenizer::Found::kRecord &&
         (values.size() == value_count_ || !checks_count_);
}

bool CsvRowReader::StoreValue(std::string_view text, Column& column, size_t row) const {
  switch (column.type().id()) {
    case TypeId::kString:
    case TypeId::kBinary:
      column.Set(row, column.arena().Copy(text));
      return true;
    case TypeId::kTinyInt:
    case TypeId::kSmallInt:
    case TypeId::kInt:
    case TypeId::kBigInt:
      return StoreInteger(ParseInteger(text), column, row);
    case TypeId::kTimestamp:
      return Store<int64_t>(settings_.times.ReadTimestamp(text), column, row);
    case TypeId::kDouble:
      return Store<double>(ParseCsvDouble(text, settings_), column, row);
    case TypeId::kFloat:
      return Store<float>(ParseFloat(FloatingText(text, settings_)), column, row);
    case TypeId::kBoolean:
      return Store<bool>(ParseCsvBoolean(text), column, row);
    default:
      return StoreSpelledValue(text, settings_.times, column, row);
  }
}

Flaw CsvRowReader::DescribeFlaw(const CsvTokenizer& csv) const {
  const std::string record = Quoted(csv.record());
  if (found_ == CsvTokenizer::Found::kStrayQuote) return {fmt::format("the record {} has a stray quote", record)};
  if (found_ == CsvTokenizer::Found::kOpenQuote) {
    return {fmt::format("a quoted value in the record {} is not closed", record),
            "set the option `multiLine` if values hold line breaks, or `escape` to '\"' if a backslash is plain text"};
  }
  if (const size_t count = csv.values().size(); count != value_count_ && checks_count_) {
    const std::string separator = count == 1 ? SuggestSeparator(csv.record(), settings_) : "";
    return {
        fmt::format("the record {} has {} value{}, not {}", record, count, count == 1 ? "" : "s", value_count_),
        separator.empty() ? "check the options `sep` and `quote`, and `skipRows` if a title comes first" : separator};
  }
  const Field& field = layout_.schema.fields()[misfit_->column];
  const std::string_view text = csv.values()[misfit_->position];
  Flaw flaw = DescribeMisfit(text, field.name, field.type);
  if (!settings_.header && EqualsIgnoringCase(text, field.name)) {
    flaw.remedy = "set the option `header`";
  } else if (WithoutOuterSpace(text).size() < text.size()) {
    flaw.remedy = "set the options `ignoreLeadingWhiteSpace` and `ignoreTrailingWhiteSpace`";
  } else if (std::ranges::none_of(text, IsDigit)) {
    flaw.remedy = "set the option `nullValue` if it stands for a missing value, or read the column as a STRING";
  }
  return flaw;
}

std::optional<double> ParseCsvDouble(std::string_view text, const CsvReadSettings& settings) {
  return ParseDouble(FloatingText(text, settings));
}

std::optional<bool> ParseCsvBoolean(std::string_view text) {
  if (EqualsIgnoringCase(text, "true")) return true;
  return EqualsIgnoringCase(text, "false") ? std::optional(false) : std::nullopt;
}

std::string SuggestSeparator(std::string_view record, const CsvReadSettings& settings) {
  for (const char other : {'\t', ';', '|', ','}) {
    if (other == settings.separator[0] || record.find(other) == std::string_view::npos) continue;
    return fmt::format("set the option `sep` to '{}'", other == '\t' ? "\\t" : std::string(1, other));
  }
  return "";
}

void CheckCsvSchema(const Type& schema) {
  RequireColumnTypes(
      "csv", schema,
      [](const Type& type) { return !type.IsNested() && !type.Is(TypeId::kVariant) && !type.Is(TypeId::kNull); },
      "make it a STRING, with to_json or CAST, or use the json format");
}

}  // namespace weir
