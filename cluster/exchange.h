#pragma once

#include <deque>

#include "cluster/packer.h"
#include "cluster/post.h"
#include "state/record_table.h"

// Rows on their way from one stage to the next.
namespace weir::cluster {

inline constexpr std::string_view kRowsLost = "CLUSTER_ROWS_LOST";

// What one run of a stage sends along one edge. Each lane's rows stay in order.
class Outbox {
 public:
  Outbox(Post& post, size_t edge, const ConnectorContext& run);

  // Several workers may call these at once. The first is for an edge that gathers.
  void Add(const Chunk& rows);
  void Add(const Chunk& rows, std::span<const Key> keys);

  void Flush();
  Shipment Finish();  // Waits until the brokers have it all.

 private:
  struct Destination {
    explicit Destination(const Type& type) : packer(type) {}

    std::mutex mutex;
    Packer packer;
  };

  void Pack(size_t partition, const Chunk& chunk, std::span<const RowIndex> rows);
  void Send(size_t partition);

  Post& post_;
  size_t edge_;
  const ConnectorContext& run_;
  uint64_t sender_ = RandomId();
  std::shared_ptr<Receipt> receipt_ = std::make_shared<Receipt>();
  std::deque<Destination> destinations_;
};

// One task's, or the leader's, end of an edge. It is fetched ahead from its first rows on.
class Inbox {
 public:
  // `reader` is from MakeReader.
  Inbox(Post& post, kafka::Client& reader, size_t edge, size_t partition, const ConnectorContext& run);

  static std::unique_ptr<kafka::Client> MakeReader(const Post& post);

  void Expect(const Shipments& shipments);
  // The next of those rows, in the same order each time. Throws kRowsLost unless Kafka has them all.
  std::optional<Chunk> Next();
  // Pushes them, one lane after another.
  void PushAll(Batch& batch, Consumer& out);

 private:
  kafka::RecordRun NextRecords();
  [[noreturn]] void FailLost() const;

  Post& post_;
  kafka::Client& reader_;
  size_t edge_;
  const ConnectorContext& run_;
  kafka::Cursor cursor_;
  ParcelJoiner joiner_;
  std::set<uint64_t> senders_;
  Span left_;
};

}  // namespace weir::cluster
