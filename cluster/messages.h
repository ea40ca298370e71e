#pragma once

#include <variant>

#include "cluster/status.h"
#include "engine/stream/progress.h"

// What a cluster's leader and workers tell each other, and what they store. docs/cluster.md gives the format.
namespace weir::cluster {

uint64_t RandomId();  // Never 0.

// The records of a partition among which some parcels lie.
struct Span {
  int64_t first = INT64_MAX;
  int64_t end = 0;
  uint64_t parcels = 0;

  void Add(const Span& other) {
    *this = {std::min(first, other.first), std::max(end, other.end), parcels + other.parcels};
  }
};

// The rows that some runs of a stage have sent along one edge.
struct Shipment {
  std::vector<uint64_t> senders;
  std::map<int32_t, Span> spans;  // By partition.
  uint64_t bytes = 0;
};

using Shipments = std::map<size_t, Shipment>;  // By edge.

struct Work {
  uint64_t rows = 0;
  int64_t micros = 0;

  void Add(const Work& other) { *this = {rows + other.rows, micros + other.micros}; }
};

// What some tasks have done for one batch.
struct Outcome {
  struct Source {
    uint64_t rows = 0;
    std::vector<std::string> landmarks;
  };

  Shipments shipments;
  std::vector<EventTimeProgress> event_times;  // Of their definitions, only the names travel.
  std::map<std::string, Source> sources;
  std::vector<std::string> sink_parts;
  uint64_t input_rows = 0;
  uint64_t late_rows = 0;
  uint64_t output_rows = 0;
  std::map<size_t, StateReport> tables;   // By their numbers in one process.
  std::map<size_t, uint64_t> state_rows;  // By task.
  std::map<size_t, Work> fragments;

  void Add(const Outcome& other);
};

// Who runs a task. A token names one thread of one worker, which has in memory the state of all that it has run.
struct Holder {
  uint64_t token = 0;  // 0 for none.
  int64_t epoch = 0;   // The number of the journal entry that gave it the task.
};

// From the leader.

// Has each of its holders run one stage of a batch, or report again if it has.
struct Order {
  int64_t batch = 0;
  size_t stage = 0;
  std::string query_id;
  std::string entry;  // As the offset log has it, but with explicit starts.
  std::vector<Holder> holders;
  Shipments shipments;
};

struct News {
  enum class Phase : uint8_t { kLeading, kResigned, kFinished };

  uint64_t leader = 0;  // Differs for each time that a worker leads.
  uint64_t fingerprint = 0;
  Phase phase = Phase::kLeading;
  std::string query_id;
  int64_t watermark = kNoWatermark;
  std::vector<std::string> waiting_for;
  std::string outage;
  StateSize state;
  std::map<size_t, Work> fragments;
  ClusterStatus status;
};

// A BatchReport says that its batch is committed.
using ToWorkers = std::variant<Order, News, BatchReport>;

// From a worker.

struct Claim {
  size_t task = 0;
  uint64_t token = 0;
  int64_t since = 0;  // When Kafka assigned the task.

  bool operator==(const Claim&) const = default;
};

struct Presence {
  uint64_t worker = 0;
  std::string name;
  uint64_t fingerprint = 0;
  std::vector<Claim> claims;
  bool leaving = false;
};

struct Report {
  size_t task = 0;
  int64_t epoch = 0;
  int64_t batch = 0;
  size_t stage = 0;
  bool input_lost = false;  // Then there is no outcome.
  Outcome outcome;
};

using ToLeader = std::variant<Presence, Report>;

// In the checkpoint.

// What is fixed when a checkpoint becomes a cluster's.
struct Layout {
  std::string id;
  size_t tasks = 0;
  int64_t first_batch = 0;
};

struct JournalEntry {
  uint64_t fingerprint = 0;
  std::vector<Holder> holders;
  int64_t batch = -1;
  size_t stages_done = 0;
  Outcome outcome;  // Of those stages.
  uint64_t repartitioned_bytes = 0;
};

// Both are defined for ToWorkers, ToLeader, Layout and JournalEntry. Decode gives nullopt for anything else.
template <class Message>
Buffer Encode(const Message& message);
template <class Message>
std::optional<Message> Decode(std::string_view bytes);

}  // namespace weir::cluster
