#pragma once

#include "engine/clients/kafka/landmark.h"
#include "sources/kafka/record_columns.h"

namespace weir::kafka {

// What a source or table is, before it connects.
struct SourceDefinition {
  SourceDefinition(const SourceSpec& spec, const SourceServices& services, bool streaming)
      : options(spec.options, services.session, streaming), columns(spec, options, services) {}

  SourceOptions options;
  RecordColumns columns;
};

// One pass over a stream: a cursor in each partition, on connections of their own. One thread at a time, and not while
// its morsels are being read.
class Fetcher : public std::enable_shared_from_this<Fetcher> {
 public:
  struct Surroundings {
    std::shared_ptr<const SourceDefinition> source;
    // For questions, which would queue behind an idle fetch on the fetcher's own connections. May be null.
    std::shared_ptr<Client> asker;
    ConnectorContext run;
    std::function<void()> on_arrival = [] {};
    bool finite = false;
  };

  Fetcher(Surroundings surroundings, size_t partitions);

  // Starts to fetch it, if need be.
  Cursor& CursorAt(const TopicPartition& partition, int64_t offset);
  void Forget(const TopicPartition& partition);

  // A morsel for each partition, so that its rows stay in order all the way to the sink. They keep the fetcher alive.
  Morsels Read(const Positions& from, const Positions& to, const ScanRequest& request);
  // Each partition's last record that was read, where there is a new one since the last call.
  Landmarks TakeLandmarks();

 private:
  class PartitionReader;

  struct Track {
    Track(Fetcher& fetcher, const TopicPartition& partition);

    Cursor cursor;
    std::string name;
    std::optional<Landmark> last_read;
  };

  Track& TrackAt(const TopicPartition& partition, int64_t offset);

  Surroundings around_;
  Client client_;
  std::map<TopicPartition, Track> tracks_;
  Positions known_;  // To the client.
};

}  // namespace weir::kafka
