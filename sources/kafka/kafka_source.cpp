#include "sources/kafka/kafka_source.h"

#include <algorithm>
#include <charconv>

#include "checkpoint/sealed_file.h"
#include "engine/clients/kafka/requests.h"
#include "engine/core/row_codec.h"
#include "engine/core/stopwatch.h"
#include "engine/io/path.h"
#include "sources/kafka/batch_limit.h"
#include "sources/kafka/offset_texts.h"
#include "sources/kafka/spread_source.h"
#include "sources/kafka/topic_monitor.h"

namespace weir {
namespace kafka {
namespace {

constexpr FileKind kStartFile{"kafka-start"};
constexpr int64_t kSurveyPeriod = 5 * kMicrosPerSecond;

// Its offsets are Spark's. A partition that goes back, or drops out, is one whose loss the user has accepted.
class KafkaSource final : public Source, public SpreadSource {
 public:
  KafkaSource(const SourceSpec& spec, const SourceServices& services)
      : definition_(std::make_shared<const SourceDefinition>(spec, services, /*streaming=*/true)),
        options_(definition_->options),
        files_(services.files),
        clock_(services.clock) {}

  Type schema() const override { return definition_->columns.schema(); }
  bool can_be_continuous() const override { return true; }
  bool announces_arrivals() const override { return !only_plans_; }

  void Open(const SourceContext& context) override {
    context_ = context;
    files_.MakeFolders(context.folder);
    RemoveUnsealedFiles(files_, context.folder);
    asker_ = std::make_shared<Client>(RD_KAFKA_CONSUMER, LandmarkSettings(options_.settings));
    const Positions logged = *texts_.Read(context.logged_end.value_or("{}"));
    monitor_.emplace(*asker_, options_, files_, context,
                     options_.subscription.ListAtStart(*asker_, logged, context.run));
    partitions_ = monitor_->partitions();
    Survey(logged);
  }

  // It is kept from the first run on, or else `latest` would skip what arrives before a restart with no batch yet.
  Offset StartOffset() override {
    const std::string path = JoinPath(context_.folder, "start");
    const std::string asked = fmt::format("{}={}\n", options_.start.option.name, options_.start.option.value);
    if (files_.Stat(path)) {
      const std::string saved = ReadSealedFile(files_, path, kStartFile);
      if (saved.starts_with(asked) && SharesTopicsOrIsEmpty(saved.substr(asked.size())))
        return saved.substr(asked.size());
    }
    const Offset start = texts_.Write(options_.start.Resolve(*asker_, *partitions_, context_.run));
    WriteSealedFile(files_, path, kStartFile, asked + start, IfExists::kReplace);
    Survey({});  // No end may be older than the start.
    return start;
  }

  void FixEnd() override { finite_ = true; }

  std::optional<Offset> NextEnd(const Offset& after, bool unlimited) override {
    const std::shared_ptr<const Positions> logged = texts_.Read(after);
    Positions replaced = monitor_->replaced();
    Positions to = finite_ ? ends_ : FindEnds(*logged, replaced);
    Positions next = *logged;
    const bool has_dropped = DropDeleted(next);
    if (RewindReplaced(next, replaced) || has_dropped) return texts_.Write(std::move(next));

    // What retention has taken does not count against the limits. The reader reports it.
    const Positions starts = Starts(*logged, to);
    Positions from = starts;
    for (auto& [partition, start] : from) {
      start = std::max(start, oldest_.at(partition));
      to.at(partition) = std::max(to.at(partition), start);
    }
    if (!unlimited && ShouldWaitForMore(OffsetsBetween(from, to))) return std::nullopt;
    if (!unlimited && options_.max_offsets) to = LimitOffsets(from, std::move(to), *options_.max_offsets);
    if (to == starts) return std::nullopt;
    to.merge(next);
    return texts_.Write(std::move(to));
  }

  std::optional<double> FractionDone(const Offset& offset) override {
    Positions done = Starts(*texts_.Read(offset), ends_);
    for (auto& [partition, position] : done)
      position = std::max(std::min(position, ends_.at(partition)), oldest_.at(partition));
    const int64_t total = OffsetsBetween(oldest_, ends_);
    return total <= 0 ? 1 : static_cast<double>(OffsetsBetween(oldest_, done)) / static_cast<double>(total);
  }

  std::vector<SourcePartition> Partitions(const Offset& after) override {
    std::vector<SourcePartition> partitions;
    for (const auto& [partition, start] : Starts(*texts_.Read(after), ends_)) {
      const auto seen = seen_ends_.find(partition);
      const int64_t end = std::max(ends_.at(partition), seen == seen_ends_.end() ? 0 : seen->second);
      partitions.push_back({partition.Name(), static_cast<uint64_t>(std::max<int64_t>(end - start, 0))});
    }
    return partitions;
  }

  // A plan that reads the stream twice gets a second fetcher, so that neither has to go back.
  Morsels Read(const OffsetRange& range, const ScanRequest& request) override {
    if (monitor_) FailIfReplaced();
    passes_ = std::exchange(last_read_, range.end) == range.end ? passes_ + 1 : 0;
    const std::shared_ptr<const Positions> to = texts_.Read(range.end);
    if (!monitor_) ends_ = *to;
    Positions from = Starts(*texts_.Read(range.start), *to);
    if (tasks_ > 1)
      std::erase_if(from, [&](const auto& each) { return TaskOfPartition(each.first.Name(), tasks_) != task_; });
    return FetcherOfPass(passes_).Read(from, *to, request);
  }

  void Committed(const Offset& end) override {
    monitor_->Committed(end, fetchers_.empty() ? std::exchange(from_tasks_, {}) : fetchers_.front()->TakeLandmarks());
  }
  void Release(const Offset& /*done*/) override {}

  const Settings& settings() const override { return options_.settings; }
  size_t CountPartitions(const ConnectorContext& run) const override {
    Client client(RD_KAFKA_CONSUMER, LandmarkSettings(options_.settings));
    return options_.subscription.ListAtStart(client, {}, run).size();
  }

  void LeaveReadingToTasks() override { only_plans_ = true; }
  Offset ExplicitStart(const OffsetRange& range) override {
    FailIfReplaced();
    return PositionsToJson(Starts(*texts_.Read(range.start), *texts_.Read(range.end)));
  }
  void AddLandmarks(std::string_view taken) override {
    ByteReader in(taken);
    from_tasks_.merge(ReadLandmarks(in));
  }
  void LookAhead() override {
    if (!finite_) seen_ends_ = ListOffsets(*asker_, AllAt(ends_, kLatest), context_.run);
  }

  void OpenShare(size_t task, size_t tasks, const ConnectorContext& run) override {
    context_.run = run;
    task_ = task;
    tasks_ = tasks;
  }
  std::string TakeLandmarks() override {
    Buffer taken;
    WriteLandmarks(fetchers_.empty() ? Landmarks() : fetchers_.front()->TakeLandmarks(), taken);
    return std::string(taken.view());
  }

 private:
  void FailIfReplaced() {
    if (!options_.fail_on_loss) return;
    for (const auto& [partition, offset] : monitor_->replaced()) ReportReplaced(partition, offset);
  }

  bool SharesTopicsOrIsEmpty(const Offset& start) {
    const std::shared_ptr<const Positions> positions = texts_.Read(start);
    return positions->empty() || std::ranges::any_of(*positions, [&](const auto& entry) {
             return options_.subscription.Covers(entry.first);
           });
  }

  Fetcher& FetcherOfPass(size_t pass) {
    if (fetchers_.empty()) fetchers_sized_for_ = ends_.size();
    while (fetchers_.size() <= pass) {
      Fetcher::Surroundings around{.source = definition_, .asker = asker_, .run = context_.run, .finite = finite_};
      if (fetchers_.empty()) around.on_arrival = context_.announce_arrival;
      fetchers_.push_back(std::make_shared<Fetcher>(std::move(around), fetchers_sized_for_));
    }
    return *fetchers_[pass];
  }

  // Where each of `partitions` is read from. A new partition starts at 0, and a new topic with what it has.
  Positions Starts(const Positions& logged, Positions partitions) const {
    for (auto& [partition, start] : partitions) {
      const auto known = logged.find(partition);
      if (known != logged.end()) {
        start = known->second;
      } else {
        start = HasTopic(logged, partition.topic) || !oldest_.contains(partition) ? 0 : oldest_.at(partition);
      }
    }
    return partitions;
  }

  // Asks the brokers for the bounds of every partition that is read, or was.
  void Survey(const Positions& logged) {
    Positions partitions = *partitions_;
    for (const auto& entry : logged) {
      if (options_.subscription.Covers(entry.first)) partitions.insert(entry);
    }
    since_survey_ = {};
    oldest_ = ListOffsets(*asker_, AllAt(partitions, kEarliest), context_.run);
    AskForEnds();
    if (ends_.size() > 2 * std::max<size_t>(fetchers_sized_for_, 8)) fetchers_.clear();
  }

  void AskForEnds() {
    ends_ = ListOffsets(*asker_, AllAt(oldest_, kLatest), context_.run);
    std::erase_if(oldest_, [&](const auto& entry) { return !ends_.contains(entry.first); });
    seen_ends_.clear();
  }

  // How far the next batch could go. While the fetcher keeps up, that is what it holds, and no broker is asked.
  Positions FindEnds(const Positions& logged, Positions& replaced) {
    const std::shared_ptr<const Positions> partitions = monitor_->partitions();
    if (std::exchange(partitions_, partitions) != partitions || !replaced.empty()) Survey(logged);
    if (only_plans_) {  // Then no fetcher tells of new records, or of what retention has taken.
      since_survey_.Micros() < kSurveyPeriod ? AskForEnds() : Survey(logged);
      return ends_;
    }

    Positions fetched = Starts(logged, ends_);
    Positions refused;
    bool is_behind = false;
    for (auto& [partition, offset] : fetched) {
      if (offset > ends_.at(partition)) continue;
      Cursor& cursor = FetcherOfPass(0).CursorAt(partition, offset);
      cursor.TopUp();
      offset = cursor.frontier();
      ends_.at(partition) = std::max(ends_.at(partition), offset);
      const std::optional<int64_t> seen = cursor.LastSeenEnd();
      if (seen) seen_ends_[partition] = *seen;
      is_behind |= seen != offset;
      if (cursor.out_of_range()) refused[partition] = offset;
    }

    if (!refused.empty()) {
      Survey(logged);
      for (const auto& [partition, offset] : refused) {
        if (oldest_.contains(partition) && oldest_.at(partition) <= offset) replaced[partition] = offset - 1;
      }
      return ends_;
    }
    if (context_.run.continuous) return fetched;
    if (is_behind) AskForEnds();
    return ends_;
  }

  void Forget(const TopicPartition& partition) {
    for (const auto& fetcher : fetchers_) fetcher->Forget(partition);
    monitor_->Forget(partition);
  }

  bool DropDeleted(Positions& positions) {
    return 0 < std::erase_if(positions, [&](const auto& entry) {
             const auto& [partition, offset] = entry;
             if (ends_.contains(partition) || !options_.subscription.Covers(partition)) return false;
             options_.ReportLoss(context_.run, partition,
                                 fmt::format("the partition was deleted, with any offsets from {} on", offset));
             Forget(partition);
             return true;
           });
  }

  void ReportReplaced(const TopicPartition& partition, int64_t last_read) const {
    if (!ends_.contains(partition)) return;
    const int64_t oldest = oldest_.at(partition);
    const int64_t end = ends_.at(partition);
    options_.ReportLoss(
        context_.run, partition,
        fmt::format("the topic was made anew or cut short: it no longer has the record that was at offset "
                    "{}, and now holds {}",
                    last_read, oldest == end ? "nothing" : fmt::format("offsets {} to {}", oldest, end - 1)));
  }

  bool RewindReplaced(Positions& positions, const Positions& replaced) {
    bool any = false;
    for (auto& [partition, offset] : positions) {
      const auto end = ends_.find(partition);
      if (end == ends_.end() || (offset <= end->second && !replaced.contains(partition))) continue;
      ReportReplaced(partition, replaced.contains(partition) ? replaced.at(partition) : offset - 1);
      Forget(partition);
      any |= oldest_.at(partition) < offset;
      offset = std::min(offset, oldest_.at(partition));
    }
    return any;
  }

  // As in Spark, the first look never waits.
  bool ShouldWaitForMore(int64_t offsets) {
    if (!options_.min_offsets || finite_ || context_.run.continuous) return false;
    const int64_t now = clock_.NowMicros();
    if (last_batch_at_ && offsets < *options_.min_offsets && now - *last_batch_at_ < options_.max_delay) return true;
    last_batch_at_ = now;
    return false;
  }

  std::shared_ptr<const SourceDefinition> definition_;
  const SourceOptions& options_;
  FileSystem& files_;
  Clock& clock_;
  SourceContext context_;
  bool finite_ = false;
  OffsetTexts texts_;
  std::optional<int64_t> last_batch_at_;

  std::shared_ptr<Client> asker_;
  std::optional<TopicMonitor> monitor_;
  std::shared_ptr<const Positions> partitions_;  // The monitor's, as of the last survey.
  // These two have the same partitions: those that exist.
  Positions oldest_;
  Positions ends_;
  Positions seen_ends_;  // In fetches. They may lie in a transaction that is still open.

  std::vector<std::shared_ptr<Fetcher>> fetchers_;
  size_t fetchers_sized_for_ = 0;
  Offset last_read_;
  size_t passes_ = 0;

  // For the leader of a cluster.
  bool only_plans_ = false;
  Stopwatch since_survey_;
  Landmarks from_tasks_;
  // For one of its tasks, which has no monitor.
  size_t task_ = 0;
  size_t tasks_ = 1;
};

}  // namespace
}  // namespace kafka

std::unique_ptr<Source> MakeKafkaSource(const SourceSpec& spec, const SourceServices& services) {
  return std::make_unique<kafka::KafkaSource>(spec, services);
}

// A topic's partitions go to one task after another, from one that its name picks.
size_t TaskOfPartition(std::string_view name, size_t tasks) {
  const size_t dash = name.rfind('-');
  size_t number = 0;
  std::from_chars(name.data() + dash + 1, name.data() + name.size(), number);
  return (HashBytes(name.substr(0, dash)) % tasks + number) % tasks;
}

size_t CountRecordMetadata(const SourceSpec& spec, const Type& schema) {
  constexpr size_t kTopicToTimestampType = 5;
  if (!spec.value) return 0;
  const bool has_headers = schema.fields().back().type.IsList();
  return (spec.key ? 0 : 1) + kTopicToTimestampType + (has_headers ? 1 : 0);
}

}  // namespace weir
