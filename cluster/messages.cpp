#include "cluster/messages.h"

#include <random>

namespace weir::cluster {
namespace {

constexpr uint8_t kVersion = 1;

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// Each lists the fields of a struct, in their order on the wire.
void Fields(auto& io, Span& it) { io(it.first, it.end, it.parcels); }
void Fields(auto& io, Shipment& it) { io(it.senders, it.spans, it.bytes); }
void Fields(auto& io, Work& it) { io(it.rows, it.micros); }
void Fields(auto& io, EventTimeRange& it) { io(it.rows, it.least, it.greatest, it.sum); }
void Fields(auto& io, EventTimeProgress& it) {
  io(it.definition.name, it.watermark, it.rows_too_far_ahead, it.partitions, it.times);
}
void Fields(auto& io, StateSize& it) { io(it.rows, it.memory_bytes); }
void Fields(auto& io, StateReport& it) { io(it.name, it.size, it.rows_updated, it.rows_removed); }
void Fields(auto& io, Outcome::Source& it) { io(it.rows, it.landmarks); }
void Fields(auto& io, Outcome& it) {
  io(it.shipments, it.event_times, it.sources, it.sink_parts, it.input_rows, it.late_rows, it.output_rows, it.tables,
     it.state_rows, it.fragments);
}
void Fields(auto& io, Holder& it) { io(it.token, it.epoch); }
void Fields(auto& io, Order& it) { io(it.batch, it.stage, it.query_id, it.entry, it.holders, it.shipments); }
void Fields(auto& io, ClusterStatus::Member& it) { io(it.name, it.leads, it.tasks); }
void Fields(auto& io, ClusterStatus::Task& it) {
  io(it.member, it.partitions, it.first_key_group, it.last_key_group, it.rows_behind, it.state_rows);
}
void Fields(auto& io, News& it) {
  io(it.leader, it.fingerprint, it.phase, it.query_id, it.watermark, it.waiting_for, it.outage, it.state, it.fragments,
     it.status.members, it.status.tasks, it.status.repartitioned_bytes);
}
void Fields(auto& io, SourceReport& it) { io(it.name, it.format, it.start, it.end, it.rows, it.rows_behind); }
void Fields(auto& io, BatchReport::Times& it) {
  io(it.planning, it.logging, it.running, it.committing, it.finishing, it.total);
}
void Fields(auto& io, BatchReport& it) {
  io(it.id, it.started, it.times, it.input_rows, it.output_rows, it.late_rows, it.rows_too_far_ahead, it.rows_set_aside,
     it.bad_records, it.watermark, it.event_times, it.sources, it.state);
}
void Fields(auto& io, Claim& it) { io(it.task, it.token, it.since); }
void Fields(auto& io, Presence& it) { io(it.worker, it.name, it.fingerprint, it.claims, it.leaving); }
void Fields(auto& io, Report& it) { io(it.task, it.epoch, it.batch, it.stage, it.input_lost, it.outcome); }
void Fields(auto& io, Layout& it) { io(it.id, it.tasks, it.first_batch); }
void Fields(auto& io, JournalEntry& it) {
  io(it.fingerprint, it.holders, it.batch, it.stages_done, it.outcome, it.repartitioned_bytes);
}

class Writer {
 public:
  void operator()(const auto&... values) { (Write(values), ...); }
  Buffer Take() { return std::move(out_); }

 private:
  template <class T>
  void Write(const T& value) {
    if constexpr (Number<T>) {
      out_.AppendVarint(static_cast<uint64_t>(value));
    } else {
      Fields(*this, const_cast<T&>(value));
    }
  }
  void Write(const Int128& value) { out_.AppendFixed(value); }
  void Write(const std::string& text) { out_.AppendSized(text); }
  template <class T>
  void Write(const std::optional<T>& value) {
    value ? (*this)(true, *value) : (*this)(false);
  }
  template <class T>
  void Write(const std::vector<T>& items) {
    Write(items.size());
    for (const T& item : items) Write(item);
  }
  template <class Key, class Value>
  void Write(const std::map<Key, Value>& entries) {
    Write(entries.size());
    for (const auto& [key, value] : entries) (*this)(key, value);
  }
  template <class... Kinds>
  void Write(const std::variant<Kinds...>& message) {
    std::visit([&](const auto& kind) { (*this)(message.index(), kind); }, message);
  }

  Buffer out_;
};

// Every value takes a byte or more, so no count makes it hold more than the bytes can give.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : in_(bytes) {}

  void operator()(auto&... values) { (Read(values), ...); }
  bool AtEnd() const { return in_.AtEnd(); }

 private:
  template <class T>
  void Read(T& value) {
    if constexpr (Number<T>) {
      value = static_cast<T>(in_.ReadVarint());
    } else {
      Fields(*this, value);
    }
  }
  void Read(Int128& value) { value = in_.ReadFixed<Int128>(); }
  void Read(std::string& text) { text = in_.ReadSized(); }
  template <class T>
  void Read(std::optional<T>& value) {
    if (in_.ReadVarint() != 0) Read(value.emplace());
  }
  template <class T>
  void Read(std::vector<T>& items) {
    for (uint64_t left = in_.ReadVarint(); left > 0; --left) Read(items.emplace_back());
  }
  template <class Key, class Value>
  void Read(std::map<Key, Value>& entries) {
    for (uint64_t left = in_.ReadVarint(); left > 0; --left) {
      Key key{};
      Read(key);
      Read(entries[key]);
    }
  }
  template <class... Kinds>
  void Read(std::variant<Kinds...>& message) {
    uint64_t index = in_.ReadVarint();
    Require(index < sizeof...(Kinds), "a message is of a known kind");
    ((index-- == 0 ? Read(message.template emplace<Kinds>()) : void()), ...);
  }

  ByteReader in_;
};

template <class T>
void Extend(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace

uint64_t RandomId() {
  std::random_device random;
  return std::uniform_int_distribution<uint64_t>(1)(random);
}

void Outcome::Add(const Outcome& other) {
  for (const auto& [edge, more] : other.shipments) {
    Shipment& shipment = shipments[edge];
    Extend(shipment.senders, more.senders);
    for (const auto& [partition, span] : more.spans) shipment.spans[partition].Add(span);
    shipment.bytes += more.bytes;
  }
  Extend(event_times, other.event_times);
  for (const auto& [name, more] : other.sources) {
    sources[name].rows += more.rows;
    Extend(sources[name].landmarks, more.landmarks);
  }
  Extend(sink_parts, other.sink_parts);
  input_rows += other.input_rows;
  late_rows += other.late_rows;
  output_rows += other.output_rows;
  for (const auto& [number, more] : other.tables) {
    StateReport& table = tables[number];
    table = {more.name,
             {table.size.rows + more.size.rows, table.size.memory_bytes + more.size.memory_bytes},
             table.rows_updated + more.rows_updated,
             table.rows_removed + more.rows_removed};
  }
  for (const auto& [task, rows] : other.state_rows) state_rows[task] += rows;
  for (const auto& [fragment, work] : other.fragments) fragments[fragment].Add(work);
}

template <class Message>
Buffer Encode(const Message& message) {
  Writer writer;
  writer(kVersion, message);
  return writer.Take();
}

template <class Message>
std::optional<Message> Decode(std::string_view bytes) {
  if (!bytes.starts_with(static_cast<char>(kVersion))) return std::nullopt;
  Reader reader(bytes.substr(1));
  Message message;
  try {
    reader(message);
  } catch (const Error&) {
    return std::nullopt;
  }
  return reader.AtEnd() ? std::optional(std::move(message)) : std::nullopt;
}

template Buffer Encode(const ToWorkers&);
template Buffer Encode(const ToLeader&);
template Buffer Encode(const Layout&);
template Buffer Encode(const JournalEntry&);
template std::optional<ToWorkers> Decode(std::string_view);
template std::optional<ToLeader> Decode(std::string_view);
template std::optional<Layout> Decode(std::string_view);
template std::optional<JournalEntry> Decode(std::string_view);

}  // namespace weir::cluster
