#include "sources/kafka/fetcher.h"

#include "engine/clients/kafka/requests.h"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr size_t kChunkBytes = 512 << 10;

Settings FetchSettings(const Fetcher::Surroundings& around, size_t partitions) {
  // A finite run is never idle, so a short wait costs it nothing.
  const Settings& given = around.source->options.settings;
  return CursorSettings(around.finite ? WithDefaults(given, {{"fetch.wait.max.ms", "5"}}) : given, partitions);
}

}  // namespace

// Where its chunks end depends only on the records, and not on how they arrive, so that a replay cuts them alike.
class Fetcher::PartitionReader final : public ChunkReader {
 public:
  PartitionReader(std::shared_ptr<Fetcher> fetcher, Track& track, int64_t end, std::vector<size_t> columns)
      : fetcher_(std::move(fetcher)), track_(track), cursor_(track.cursor), end_(end), columns_(std::move(columns)) {}

  std::optional<Chunk> Next() override {
    std::vector<RecordRun> runs;
    size_t rows = 0;
    size_t bytes = 0;
    while (rows < kChunkRows && bytes < kChunkBytes) {
      RecordRun run = NextRecords();
      if (run.records.empty()) break;
      size_t taken = 0;
      for (; taken < run.records.size() && rows < kChunkRows && bytes < kChunkBytes; ++taken, ++rows) {
        bytes += run.records[taken].key.size() + run.records[taken].value.size();
      }
      run.records = run.records.first(taken);
      cursor_.MoveTo(run.records.back().offset + 1);
      runs.push_back(std::move(run));
    }
    if (runs.empty()) return std::nullopt;
    track_.last_read = Landmark::Of(runs.back().records.back());
    return fetcher_->around_.source->columns.Build(cursor_.partition(), runs, columns_);
  }

  std::string_view partition() const override { return track_.name; }

 private:
  // None at the end of the range.
  RecordRun NextRecords() {
    constexpr int kPatienceMs = 200;
    constexpr int kTurnsToDoubt = 5;
    Wait wait(fetcher_->around_.run);
    for (int turn = 1;; ++turn) {
      RecordRun run = cursor_.Peek(end_);
      if (!run.records.empty() || cursor_.frontier() >= end_) return run;
      if (turn > 1) wait.Continue(fetcher_->client_.Trouble());
      if (cursor_.out_of_range() || turn % kTurnsToDoubt == 0) CheckForLoss();
      if (cursor_.frontier() < end_) cursor_.Receive(kPatienceMs);
    }
  }

  // If that is allowed, it moves on to what is left.
  void CheckForLoss() {
    const Surroundings& around = fetcher_->around_;
    const TopicPartition& partition = cursor_.partition();
    Client& asker = around.asker ? *around.asker : fetcher_->client_;
    const Positions starts = ListOffsets(asker, {{partition, kEarliest}}, around.run);
    const Positions ends = ListOffsets(asker, AllAt(starts, kLatest), around.run);
    const int64_t next = cursor_.frontier();
    const auto lose = [&](int64_t end, std::string_view why) {
      around.source->options.ReportLoss(
          around.run, partition,
          fmt::format("offsets {} to {} are lost, {} in all, as {}", next, end - 1, end - next, why));
    };
    if (ends.empty()) {
      lose(end_, "the partition no longer exists");
      end_ = next;
    } else if (const int64_t start = starts.at(partition); start > next) {
      if (!cursor_.out_of_range()) return;  // They may be on their way all the same.
      lose(start, fmt::format("they were deleted before they were read: the oldest offset is now {}", start));
      cursor_.Restart(start);
    } else if (cursor_.out_of_range() || ends.at(partition) <= next) {
      lose(end_, fmt::format("the topic was made anew or cut short: it now holds offsets {} to {}", start,
                             ends.at(partition) - 1));
      end_ = next;
    }
  }

  std::shared_ptr<Fetcher> fetcher_;
  Track& track_;
  Cursor& cursor_;
  int64_t end_;
  std::vector<size_t> columns_;
};

Fetcher::Track::Track(Fetcher& fetcher, const TopicPartition& partition)
    : cursor(fetcher.client_, partition, fetcher.around_.source->options.with_headers, fetcher.around_.on_arrival),
      name(partition.Name()) {}

Fetcher::Fetcher(Surroundings surroundings, size_t partitions)
    : around_(std::move(surroundings)), client_(RD_KAFKA_CONSUMER, FetchSettings(around_, partitions)) {}

Fetcher::Track& Fetcher::TrackAt(const TopicPartition& partition, int64_t offset) {
  const auto [entry, is_new] = tracks_.try_emplace(partition, *this, partition);
  // By itself the library would take seconds to learn of a partition.
  if (is_new && !known_.contains(partition)) {
    known_.merge(TryListPartitions(client_, {partition.topic}).value_or(Positions()));
  }
  entry->second.cursor.MoveTo(offset);
  return entry->second;
}

Cursor& Fetcher::CursorAt(const TopicPartition& partition, int64_t offset) { return TrackAt(partition, offset).cursor; }

void Fetcher::Forget(const TopicPartition& partition) {
  tracks_.erase(partition);
  known_.erase(partition);
}

Morsels Fetcher::Read(const Positions& from, const Positions& to, const ScanRequest& request) {
  Morsels morsels;
  for (const auto& [partition, start] : from) {
    const auto end = to.find(partition);
    if (end == to.end() || end->second <= start) continue;
    morsels.push_back(
        std::make_unique<PartitionReader>(shared_from_this(), TrackAt(partition, start), end->second, request.columns));
  }
  return morsels;
}

Landmarks Fetcher::TakeLandmarks() {
  Landmarks landmarks;
  for (auto& [partition, track] : tracks_) {
    if (const auto landmark = std::exchange(track.last_read, std::nullopt)) landmarks[partition] = *landmark;
  }
  return landmarks;
}

}  // namespace weir::kafka
