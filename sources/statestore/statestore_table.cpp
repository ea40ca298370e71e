#include "sources/statestore/statestore_table.h"

#include <algorithm>
#include <array>
#include <deque>

#include "checkpoint/checkpoint.h"
#include "checkpoint/sealed_file.h"
#include "engine/formats/path_option.h"
#include "engine/operators/aggregate_layout.h"
#include "engine/operators/state_layout.h"
#include "engine/stream/other_stages.h"
#include "sources/statestore/stored_state.h"

namespace weir {
namespace {

using Kind = StateLayout::Kind;

constexpr OptionSpec kBatchId{"batchId", "", "The batch after which the state is read; by default the newest."};
constexpr OptionSpec kOperatorId{"operatorId", "0", "Which stateful operator, counting from the sources."};
constexpr OptionSpec kJoinSide{"joinSide", "none", "`left` or `right`, for a join of two streams."};
constexpr OptionSpec kStoreName{"storeName", "default", "Each operator has one store."};
constexpr std::array kOptions{kPathOption, kBatchId, kOperatorId, kJoinSide, kStoreName};

// One row of the table, in stored bytes.
struct StoredRow {
  Key key;
  std::string_view value;
  int64_t start = 0;  // Of a session, as is the next.
  int64_t end = 0;
};

// What is read, and how it looks as a table.
struct StateShape {
  StateShape(StateLayout table, size_t number, size_t side, const Session& session)
      : layout(std::move(table)), number(number), side(side) {
    for (const StoredCall& call : layout.calls) calls.push_back(BindRecipe(call.recipe, session));
    value = ValueType();
  }

  Type ValueType() const {
    if (!layout.rows.empty()) return layout.rows.at(side);
    if (layout.kind == Kind::kLimit) return Type::Struct({{"count", TypeId::kBigInt}});
    if (layout.kind == Kind::kHandler) {
      return Type::Struct({{"state", TypeId::kString}, {"timers", Type::Array(TypeId::kTimestamp)}});
    }
    std::vector<Field> fields;
    std::map<std::string, int> uses;
    for (const AggregateCall& call : calls) {
      const int use = ++uses[call.name];
      fields.push_back({use == 1 ? call.name : fmt::format("{}_{}", call.name, use), call.type});
    }
    return Type::Struct(std::move(fields));
  }

  StateLayout layout;
  size_t number;
  size_t side;
  std::vector<AggregateCall> calls;
  Type value;
};

// Turns records into rows, by the formats in docs/state.md. Thread-safe.
class StateDecoder {
 public:
  StateDecoder(std::shared_ptr<const StateShape> shape, FileSystem& files, const std::string& folder, int64_t version)
      : shape_(std::move(shape)), layout_(shape_->layout), state_(files, folder, version) {
    const auto require_fit = [&](bool fits) {
      if (fits) return;
      throw Error({.code = "CHECKPOINT_DAMAGED",
                   .place = folder + "/layout",
                   .cause = "the file does not fit the state",
                   .remedy = "start the query, which writes it again"});
    };
    require_fit(shape_->number < state_.table_count());
    const std::vector<ValueParts::Part>& stored = state_.parts(shape_->number);
    std::vector<ValueParts::Part> gaps = stored;
    for (ValueParts::Part& gap : gaps) gap.name.clear();
    no_calls_.parts()->Follow(gaps);
    // Each call reads its own part of a value, and passes over the others.
    for (size_t i = 0; i < shape_->calls.size(); ++i) {
      ValueParts& own = *calls_.emplace_back(std::vector{shape_->calls[i]}).parts();
      const auto place = std::ranges::find(stored, layout_.calls[i].part,
                                           [](const ValueParts::Part& part) { return HashBytes(part.name); });
      require_fit(place != stored.end());
      std::vector<ValueParts::Part> parts = gaps;
      parts[place - stored.begin()].name = own.Stored().at(0).name;
      require_fit(own.Follow(parts));
    }
  }

  StateTable& table() { return state_.table(shape_->number); }

  // Its key, value and partition_id.
  Chunk Decode(const StateShard& shard, std::span<char* const> records) const {
    std::vector<StoredRow> rows;
    for (char* record : records) AddRows(shard.KeyOf(record), StoredState::BytesOf(record), rows);
    const MutableColumnPtr groups = Column::Make(TypeId::kInt);
    for (const StoredRow& row : rows) groups->Append(static_cast<int32_t>(row.key.group()));
    return {{Column::MakeStruct(layout_.key, Keys(rows), rows.size()),
             Column::MakeStruct(shape_->value, Values(rows), rows.size()), groups},
            rows.size()};
  }

 private:
  void AddRows(const Key& key, std::string_view value, std::vector<StoredRow>& rows) const {
    ByteReader in(value);
    if (layout_.kind == Kind::kSessions) {
      for (uint64_t left = in.ReadVarint(); left > 0; --left) {
        const auto start = in.ReadFixed<int64_t>();
        const auto end = in.ReadFixed<int64_t>();
        in.ReadVarint();  // The batch that last changed it.
        rows.push_back({key, in.rest(), start, end});
        no_calls_.Load(nullptr, in);
      }
    } else if (layout_.kind == Kind::kJoin) {
      if (shape_->side == 1) in.ReadSized();
      for (ByteReader list(in.ReadSized()); !list.AtEnd();) {
        list.Read(sizeof(int64_t) + 1);
        rows.push_back({key, list.Read(list.ReadFixed<uint32_t>())});
      }
    } else if (layout_.kind == Kind::kOver) {
      for (ByteReader list(in.ReadSized()); !list.AtEnd();) {
        list.Read(sizeof(int64_t));
        list.ReadVarint();
        rows.push_back({key, list.ReadSized()});
      }
    } else {
      rows.push_back({key, value});
    }
  }

  std::vector<ColumnPtr> Keys(std::span<const StoredRow> rows) const {
    const auto window = static_cast<ptrdiff_t>(layout_.window.value_or(0));
    std::vector<Field> stored = layout_.key.fields();
    const MutableColumnPtr windows = layout_.window ? Column::Make(stored.at(window).type) : nullptr;
    if (windows) stored.erase(stored.begin() + window);
    if (layout_.time_first) stored.insert(stored.begin(), {"", TypeId::kTimestamp});
    std::vector<std::string_view> keys;
    for (const StoredRow& row : rows) keys.push_back(row.key.bytes());
    std::vector<ColumnPtr> columns = DecodeRows(Type::Struct(std::move(stored)), keys).columns;
    for (size_t i = 0; windows && i < rows.size(); ++i) {
      const int64_t end = layout_.time_first ? columns[0]->Get<int64_t>(i) : rows[i].end;
      const auto start = static_cast<int64_t>(static_cast<uint64_t>(end) - layout_.window_size);
      windows->mutable_child(0).Append(layout_.time_first ? start : rows[i].start);
      windows->mutable_child(1).Append(end);
      windows->AppendStruct();
    }
    if (layout_.time_first) columns.erase(columns.begin());
    if (windows) columns.insert(columns.begin() + window, windows);
    return columns;
  }

  std::vector<ColumnPtr> Values(std::span<const StoredRow> rows) const {
    std::vector<std::string_view> values;
    for (const StoredRow& row : rows) values.push_back(row.value);
    if (!layout_.rows.empty()) return DecodeRows(shape_->value, values).columns;
    if (layout_.kind == Kind::kHandler) return HandlerValues(values);
    if (layout_.kind == Kind::kLimit) {
      const MutableColumnPtr counts = Column::Make(TypeId::kBigInt);
      for (const std::string_view value : values) counts->Append(static_cast<int64_t>(ByteReader(value).ReadVarint()));
      return {counts};
    }
    std::vector<ColumnPtr> columns;
    for (const AggregateLayout& call : calls_) columns.push_back(Results(call, values));
    return columns;
  }

  static ColumnPtr Results(const AggregateLayout& call, std::span<const std::string_view> values) {
    struct Records {
      const AggregateLayout& call;
      std::vector<uint64_t> words;
      std::vector<char*> starts;
      ~Records() {
        for (char* record : starts) call.Destroy(record);
      }
    } records{call, std::vector<uint64_t>(values.size() * call.bytes() / sizeof(uint64_t))};
    for (const std::string_view value : values) {
      ByteReader in(value);
      records.starts.push_back(reinterpret_cast<char*>(records.words.data()) + records.starts.size() * call.bytes());
      call.Load(records.starts.back(), in);
    }
    return call.Finish(records.starts).at(0);
  }

  std::vector<ColumnPtr> HandlerValues(std::span<const std::string_view> values) const {
    constexpr int64_t kMostMillis = INT64_MAX / kMicrosPerMilli;
    const MutableColumnPtr states = Column::Make(TypeId::kString);
    const MutableColumnPtr timers = Column::Make(shape_->value.fields()[1].type);
    for (const std::string_view value : values) {
      ByteReader in(value);
      const std::string_view state = in.ReadSized();
      state.empty() ? states->AppendNull() : states->Append(states->arena().Copy(state));
      const size_t first = timers->child(0).size();
      for (uint64_t left = in.ReadVarint(); left > 0; --left) {
        const int64_t millis = std::clamp(static_cast<int64_t>(in.ReadVarint()), -kMostMillis, kMostMillis);
        timers->mutable_child(0).Append(millis * kMicrosPerMilli);
      }
      timers->AppendList(first);
    }
    return {states, timers};
  }

  std::shared_ptr<const StateShape> shape_;
  const StateLayout& layout_;
  StoredState state_;
  AggregateLayout no_calls_{std::vector<AggregateCall>{}};
  std::deque<AggregateLayout> calls_;
};

class ShardReader final : public ChunkReader {
 public:
  ShardReader(std::shared_ptr<StateDecoder> decoder, size_t shard, std::vector<size_t> columns)
      : decoder_(std::move(decoder)), shard_(shard), columns_(std::move(columns)) {}

  std::optional<Chunk> Next() override {
    if (const std::shared_ptr<StateDecoder> decoder = std::exchange(decoder_, nullptr)) {
      StateShard& shard = decoder->table().shard(shard_);
      shard.Peek({}, [&](std::span<char* const> records) {
        const Chunk all = decoder->Decode(shard, records);
        Chunk& chunk = chunks_.emplace_back(Chunk{.rows = all.rows});
        for (const size_t column : columns_) chunk.columns.push_back(all.columns[column]);
        return true;
      });
    }
    if (chunks_.empty()) return std::nullopt;
    Chunk chunk = std::move(chunks_.front());
    chunks_.pop_front();
    return chunk;
  }

 private:
  std::shared_ptr<StateDecoder> decoder_;  // Until the shard is read.
  size_t shard_;
  std::vector<size_t> columns_;
  std::deque<Chunk> chunks_;
};

int64_t FindBatch(FileSystem& files, const std::string& checkpoint, std::optional<int64_t> wanted) {
  const std::vector<int64_t> committed = ListNumberedFiles(files, checkpoint + "/commits");
  if (!committed.empty() && (!wanted || std::ranges::binary_search(committed, *wanted))) {
    return wanted.value_or(committed.back());
  }
  throw Error({.code = "STDS_COMMITTED_BATCH_UNAVAILABLE",
               .place = checkpoint,
               .cause = committed.empty() ? "no batch is committed here, or this is not a checkpoint"
                                          : fmt::format("batch {} is not committed, or no longer kept", *wanted),
               .remedy = "`weir checkpoint inspect` lists the batches"});
}

StateShape FindShape(const SourceSpec& spec, const SourceServices& services, const std::string& checkpoint) {
  if (services.files.Stat(ClusterLayoutPath(checkpoint))) {
    Fail("UNSUPPORTED_IN_CLUSTER", "this checkpoint's state is divided among the tasks of a cluster",
         "carry a copy of it back to one process, and read that");
  }
  std::vector<StateLayout> layouts = ReadStateLayouts(services.files, Checkpoint::StateFolder(checkpoint));
  if (layouts.empty()) {
    throw Error({.code = "STDS_NO_PARTITION_DISCOVERED_IN_STATE_STORE",
                 .place = checkpoint,
                 .cause = "the query keeps no state, or `state/layout` is missing",
                 .remedy = "a query with state writes that file when it starts"});
  }
  const size_t number = *spec.options.Integer(kOperatorId, 0, std::ssize(layouts) - 1);
  const size_t side = spec.options.Choice(kJoinSide, {"none", "left", "right"});
  const bool is_join = layouts[number].kind == Kind::kJoin;
  if (is_join != (side > 0)) {
    spec.options.Reject(kJoinSide, is_join ? "`left` or `right`, as this operator joins two streams"
                                           : "left out, as this operator is not a join");
  }
  return {std::move(layouts[number]), number, side == 2 ? 1U : 0U, services.session};
}

}  // namespace

Relation MakeStateStoreTable(std::string name, const SourceSpec& spec, const SourceServices& services) {
  spec.options.RejectUnknown(kOptions);
  spec.options.Choice(kStoreName, {"default"});
  const std::string checkpoint = PathOrOption(spec.path, spec.options, services.session);
  if (checkpoint.empty()) Fail("STDS_REQUIRED_OPTION_UNSPECIFIED", "there is no checkpoint to read", "add `path:`");
  if (spec.schema) Fail("INVALID_SOURCE", "the state has its own schema", "remove `schema`");
  const std::optional<int64_t> batch = spec.options.Integer(kBatchId, 0);
  FindBatch(services.files, checkpoint, batch);
  const auto shape = std::make_shared<const StateShape>(FindShape(spec, services, checkpoint));
  const auto read = [shape, checkpoint, batch, &files = services.files](const ScanRequest& request) {
    const auto decoder = std::make_shared<StateDecoder>(shape, files, Checkpoint::StateFolder(checkpoint),
                                                        FindBatch(files, checkpoint, batch) + 1);
    Morsels morsels;
    for (size_t shard = 0; shard < decoder->table().shard_count(); ++shard)
      morsels.push_back(std::make_unique<ShardReader>(decoder, shard, request.columns));
    return morsels;
  };
  return {.name = std::move(name),
          .schema = Type::Struct({{"key", shape->layout.key}, {"value", shape->value}, {"partition_id", TypeId::kInt}}),
          .read = read};
}

}  // namespace weir
