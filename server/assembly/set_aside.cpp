#include "server/assembly/set_aside.h"

#include <xxhash.h>

#include "engine/formats/records/charset.h"

namespace weir {
namespace {

uint64_t Hash(std::string_view text, uint64_t seed = 0) { return XXH3_64bits_withSeed(text.data(), text.size(), seed); }
uint64_t RecordHash(std::string_view place, std::string_view record) { return Hash(record, Hash(place)); }

ColumnPtr TextValue(std::string_view text) {
  return Column::Scalar<std::string_view>(TypeId::kString, RepairUtf8(text));
}

}  // namespace

Type BadRecordOutput::Schema() {
  return Type::Struct({{"place", TypeId::kString},
                       {"record", TypeId::kString},
                       {"cause", TypeId::kString},
                       {"bytes", TypeId::kBinary},
                       {"topic", TypeId::kString},
                       {"partition", TypeId::kInt},
                       {"offset", TypeId::kBigInt}});
}

void BadRecordOutput::Write(const BadRecord& record) {
  // JSON can only hold text, so a record that is not text is also kept exactly.
  const ColumnPtr bytes = IsValidUtf8(record.record) ? Column::Nulls(TypeId::kBinary, 1)
                                                     : Column::Scalar<std::string_view>(TypeId::kBinary, record.record);
  const auto of_kafka = [&](const ColumnPtr& value) {
    return record.topic.empty() ? Column::Nulls(value->type(), 1) : value;
  };
  Append({{TextValue(record.place), TextValue(record.record), TextValue(record.cause), bytes,
           of_kafka(TextValue(record.topic)), of_kafka(Column::Scalar(TypeId::kInt, record.partition)),
           of_kafka(Column::Scalar(TypeId::kBigInt, record.offset))},
          1},
         0);
}

void BadRecordOutput::Append(const Chunk& rows, uint64_t task) {
  const Column& places = *rows.columns[0];
  const Column& texts = *rows.columns[1];
  const Column& bytes = *rows.columns[3];
  const std::lock_guard lock(mutex_);
  Selection fresh = AllRows(rows.rows);
  std::erase_if(fresh, [&](RowIndex row) {
    const auto record = (bytes.IsNull(row) ? texts : bytes).Get<std::string_view>(row);
    return !written_.insert(RecordHash(places.Get<std::string_view>(row), record)).second;
  });
  if (!fresh.empty()) SideOutput::Append(fresh.size() == rows.rows ? rows : Take(rows, fresh), task);
}

BadRecordHandler BadRecordOutput::HandlerForOnePass() {
  return [this](const BadRecord& record) { Write(record); };
}

BadRecordHandler BadRecordOutput::HandlerForTable(const std::string& table) {
  return [this, table](const BadRecord& record) {
    const uint64_t hash = RecordHash(record.place, record.record);
    const std::lock_guard lock(mutex_);
    of_tables_[table].try_emplace(hash, record);
  };
}

uint64_t BadRecordOutput::Commit(NamedNumbers& saved) {
  for (const auto& [table, records] : of_tables_) {
    uint64_t fingerprint = 0;
    for (const auto& [hash, record] : records) fingerprint ^= hash;
    int64_t& written = saved[fmt::format("{}/{}", key(), table)];
    if (std::exchange(written, static_cast<int64_t>(fingerprint)) == static_cast<int64_t>(fingerprint)) continue;
    for (const auto& [hash, record] : records) Write(record);
  }
  of_tables_.clear();
  written_.clear();
  return SideOutput::Commit(saved);
}

std::string SideOutputKey(std::string_view kind, const SinkSpec& sink, std::string_view folder) {
  std::string_view path = sink.path;
  if (path.starts_with(folder)) path.remove_prefix(folder.size());
  return fmt::format("{}-{:016x}", kind, Hash(path, Hash(sink.format)));
}

}  // namespace weir
