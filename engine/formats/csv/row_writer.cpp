#include "engine/formats/csv/row_writer.h"

#include "engine/values/number_text.h"
#include "engine/values/time_text.h"
#include "engine/values/value_text.h"

namespace weir {

CsvRowWriter::CsvRowWriter(const Options& options, const Session& session)
    : settings_(options, session),
      line_start_(LineEnds(options).text()[0]),
      special_{Broadcast(settings_.separator[0]), Broadcast(settings_.quote), Broadcast(line_start_)},
      bare_numbers_(!settings_.quote_all && !settings_.times.has_patterns() &&
                    std::string_view(",;|\t").find(settings_.separator[0]) != std::string_view::npos) {}

[[gnu::always_inline]] inline bool CsvRowWriter::HasSpecialCharacter(std::string_view text) const {
  return ContainsByte(text, [&](ByteVector bytes) {
    return (bytes == special_[0]) | (bytes == special_[1]) | (bytes == special_[2]) | (bytes == '\n') | (bytes == '\r');
  });
}

[[gnu::always_inline]] inline void CsvRowWriter::WriteString(std::string_view text, bool first, Buffer& out) const {
  text = WithoutOuterSpace(text, settings_.trim_leading, settings_.trim_trailing);
  if (text.empty()) return out.Append(settings_.empty_value);
  if (settings_.quote_all || text[0] == '#' || HasSpecialCharacter(text)) return WriteCarefully(text, first, out);
  out.Append(text);
}

// A short cut for the common types. False for the others.
[[gnu::always_inline]] inline bool CsvRowWriter::WriteBareValue(const Column& column, size_t row, Buffer& out) const {
  char* to = out.Room(std::max(kMaxNumberChars, kMaxTimeChars));
  switch (column.type().id()) {
    case TypeId::kInt:
      to = WriteInteger(to, column.Get<int32_t>(row));
      break;
    case TypeId::kBigInt:
      to = WriteInteger(to, column.Get<int64_t>(row));
      break;
    case TypeId::kDouble:
      to = WriteDouble(to, column.Get<double>(row));
      break;
    case TypeId::kBoolean:
      to = WriteBoolean(to, column.Get<bool>(row));
      break;
    case TypeId::kTimestamp:
      to = WriteIsoTimestamp(to, column.Get<int64_t>(row), settings_.times.zone());
      break;
    case TypeId::kTimestampNtz:
      to = WriteIsoTimestampNtz(to, column.Get<int64_t>(row));
      break;
    default:
      return false;
  }
  out.AdvanceTo(to);
  return true;
}

void CsvRowWriter::WriteNames(const Type& schema, Buffer& out) const {
  for (size_t i = 0; i < schema.fields().size(); ++i) {
    if (i > 0) out.Append(settings_.separator);
    WriteString(schema.fields()[i].name, i == 0, out);
  }
}

void CsvRowWriter::WriteRow(std::span<const ColumnPtr> columns, size_t row, Buffer& out) const {
  const std::string_view separator = settings_.separator;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (i > 0) separator.size() == 1 ? out.Append(separator[0]) : out.Append(separator);
    const Column& column = *columns[i];
    if (column.IsNull(row)) {
      if (!settings_.null_value.empty() || settings_.quote_all) WriteCarefully(settings_.null_value, i == 0, out);
    } else if (column.type().Is(TypeId::kString)) {
      WriteString(column.Get<std::string_view>(row), i == 0, out);
    } else if (!bare_numbers_ || !WriteBareValue(column, row, out)) {
      WriteAnyValue(column, row, i == 0, out);
    }
  }
}

void CsvRowWriter::WriteAnyValue(const Column& column, size_t row, bool first, Buffer& out) const {
  const size_t start = out.size();
  WriteText(column, row, out);
  if (bare_numbers_ && !column.type().IsNested() && !column.type().IsBytes()) return;
  const std::string text(out.view().substr(start));
  out.Truncate(start);
  WriteString(text, first, out);
}

void CsvRowWriter::WriteCarefully(std::string_view text, bool first, Buffer& out) const {
  const char quote = settings_.quote;
  const auto holds = [&](auto part) { return text.find(part) != std::string_view::npos; };
  const bool needs_quotes =
      settings_.quote_all || (!text.empty() && (holds(std::string_view(settings_.separator)) || holds(line_start_) ||
                                                holds('\n') || holds('\r') || (first && text[0] == '#') ||
                                                (settings_.escape_quotes ? holds(quote) : text[0] == quote)));
  if (!needs_quotes) return out.Append(text);
  out.Append(quote);
  for (const char c : text) {
    if (c == quote || c == settings_.escape) out.Append(c == quote ? settings_.escape : settings_.escape_of_escape);
    out.Append(c);
  }
  out.Append(quote);
}

void CsvRowWriter::WriteText(const Column& column, size_t row, Buffer& out) const {
  const Type& type = column.type();
  if (type.IsNumeric()) return WriteNumber(column, row, out);
  if (type.Is(TypeId::kDate) || type.IsTimestamp()) return settings_.times.Write(column, row, out);
  if (type.Is(TypeId::kBoolean)) return out.Append(column.Get<bool>(row) ? "true" : "false");
  if (type.IsNested()) return WriteNestedText(column, row, out);
  WriteValueText(column, row, settings_.times.zone(), TextStyle::kDisplay, out);
}

// "[1, 2]", "{a -> 1}" and "{1, x}", as only to_csv writes them.
void CsvRowWriter::WriteNestedText(const Column& column, size_t row, Buffer& out) const {
  const auto write_item = [&](std::string_view before, const Column& values, size_t index) {
    out.Append(before);
    if (values.IsNull(index) && settings_.null_value.empty()) return;
    if (!before.empty()) out.Append(' ');
    if (values.IsNull(index)) return out.Append(settings_.null_value);
    WriteText(values, index, out);
  };
  const Type& type = column.type();
  out.Append(type.Is(TypeId::kArray) ? '[' : '{');
  if (type.Is(TypeId::kStruct)) {
    for (size_t i = 0; i < type.fields().size(); ++i) write_item(i == 0 ? "" : ",", column.child(i), row);
  } else {
    const auto entry = column.Get<ListEntry>(row);
    const Column& items = column.child(0);
    for (size_t i = entry.offset; i < entry.end(); ++i) {
      write_item(i == entry.offset ? "" : ",", type.Is(TypeId::kMap) ? items.child(0) : items, i);
      if (type.Is(TypeId::kMap)) write_item(" ->", items.child(1), i);
    }
  }
  out.Append(type.Is(TypeId::kArray) ? ']' : '}');
}

}  // namespace weir
