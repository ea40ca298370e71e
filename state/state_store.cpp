#include "state/state_store.h"

#include <algorithm>
#include <charconv>
#include <future>
#include <set>

#include "engine/core/error.h"
#include "state/changelog.h"
#include "state/snapshot.h"
#include "state/work_folder.h"

namespace weir {
namespace {

constexpr std::string_view kChanges = ".changes";
constexpr std::string_view kSnapshot = ".snapshot";

bool IsDamage(const Error& error) { return error.code() == "CHECKPOINT_DAMAGED"; }

}  // namespace

class StateStore::Impl {
 public:
  Impl(FileSystem& files, ThreadPool& pool, StateOptions options)
      : files_(files), pool_(pool), options_(std::move(options)), snapshot_files_(files, options_.folder + "/files") {}

  ~Impl() {
    options_.budget->Update(budgeted_, 0);
    if (saving_.valid()) saving_.wait();
  }

  StateTable& Declare(TableSpec spec) {
    description_ += fmt::format("  {}\n", spec.description);
    StateTable& table = tables_.emplace_back(std::move(spec), tables_.size(), ShardCount(pool_.size()), true);
    for (size_t i = 0; i < table.shard_count(); ++i) shards_.push_back(&table.shard(i));
    return table;
  }

  std::vector<StateTable*> tables() {
    std::vector<StateTable*> tables;
    for (StateTable& table : tables_) tables.push_back(&table);
    return tables;
  }

  void Recover(int64_t version) {
    const std::set<int64_t> changelogs = Versions(kChanges);
    if (tables_.empty() && (changelogs.empty() || *changelogs.begin() > version)) return;
    last_snapshot_ = RestoreSnapshot(version);
    for (int64_t next = last_snapshot_ + 1; next <= version; ++next) {
      if (!changelogs.contains(next)) FailMissing(next, changelogs.empty());
      bytes_since_snapshot_ += ReplayChangelog(files_, Path(next, kChanges), description_, shards_, pool_);
      if (OverBudget()) Spill();
    }
    files_.MakeFolders(options_.folder);
    DiscardAfter(version);
  }

  std::function<void()> EndBatch(int64_t version) {
    if (tables_.empty()) return [] {};
    const auto changelog = std::make_shared<const Changelog>(MakeChangelog(description_, shards_, pool_));
    bytes_since_snapshot_ += changelog->changed_bytes;
    return [&files = files_, path = Path(version, kChanges), changelog] { WriteChangelog(files, path, *changelog); };
  }

  bool NeedsMaintenance(int64_t version) {
    if (tables_.empty()) return false;
    if (!IsSaving()) FinishSaving();
    return OverBudget() || (!IsSaving() && SnapshotIsDue(version));
  }

  void Maintain(int64_t version, int64_t oldest_needed) {
    if (!NeedsMaintenance(version)) return;
    const bool due = SnapshotIsDue(version);
    if (OverBudget()) Spill();
    if (!due || IsSaving()) return;
    FinishSaving();
    StartSnapshot(version, oldest_needed);
  }

  void RequireFit() const {
    const std::set<int64_t> changelogs = Versions(kChanges);
    if (!changelogs.empty()) return RequireChangelogFits(files_, Path(*changelogs.rbegin(), kChanges), description_);
    if (!tables_.empty()) FailMissing(1, /*has_none=*/true);
  }

  std::vector<StateReport> Report() const {
    std::vector<StateReport> reports;
    for (const StateTable& table : tables_) reports.push_back({.name = table.name()});
    for (const StateShard* shard : shards_) {
      StateReport& report = reports[shard->range().table];
      report.size.rows += shard->rows();
      report.size.memory_bytes += shard->memory_bytes();
      report.rows_updated += shard->rows_changed();
      report.rows_removed += shard->rows_erased();
    }
    return reports;
  }

  StateSize size() const {
    StateSize total;
    for (const StateShard* shard : shards_) {
      total.rows += shard->rows();
      total.memory_bytes += shard->memory_bytes();
    }
    return total;
  }

 private:
  std::string Path(int64_t version, std::string_view ending) const {
    return fmt::format("{}/{}{}", options_.folder, version, ending);
  }

  uint64_t AllowedBytes() {
    const uint64_t before = std::exchange(budgeted_, size().memory_bytes);
    return options_.budget->Update(before, budgeted_);
  }
  bool OverBudget() { return size().memory_bytes > AllowedBytes(); }

  // Rewriting a large state pays only once its changelogs have outgrown it.
  bool SnapshotIsDue(int64_t version) const {
    return version - last_snapshot_ >= options_.snapshot_after_batches ||
           bytes_since_snapshot_ >= std::max(options_.snapshot_after_bytes, 2 * size().memory_bytes);
  }
  bool IsSaving() const {
    return saving_.valid() && saving_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  }

  std::set<int64_t> Versions(std::string_view ending) const {
    std::set<int64_t> versions;
    for (const FileInfo& file : files_.List(options_.folder)) {
      int64_t version = 0;
      const char* end = file.name.data() + file.name.size();
      const char* rest = std::from_chars(file.name.data(), end, version).ptr;
      if (version > 0 && std::string_view(rest, end) == ending) versions.insert(version);
    }
    return versions;
  }

  [[noreturn]] void FailMissing(int64_t version, bool has_none) const {
    if (skipped_snapshot_) throw Error(*skipped_snapshot_);
    throw Error(
        {.code = has_none ? "STATE_SCHEMA_NOT_COMPATIBLE" : "CHECKPOINT_DAMAGED",
         .place = Path(version, kChanges),
         .cause =
             has_none
                 ? "the query needs state, but the checkpoint has none: it was removed, or the query had none before"
                 : "this changelog of the state is missing",
         .remedy = "restore the checkpoint or the query, or start afresh with a new checkpoint and output folder"});
  }

  // Loads the newest sound snapshot up to `version`, and returns its version; 0 for none.
  int64_t RestoreSnapshot(int64_t version) {
    const std::set<int64_t> snapshots = Versions(kSnapshot);
    for (auto it = std::make_reverse_iterator(snapshots.upper_bound(version)); it != snapshots.rend(); ++it) {
      Snapshot snapshot;
      try {
        snapshot = ReadSnapshot(files_, Path(*it, kSnapshot));
        RequireSameState(snapshot.description, description_, Path(*it, kSnapshot));
        snapshot_files_.Restore(snapshot, work_.path() + "/db");
      } catch (const Error& error) {
        if (!IsDamage(error)) throw;
        skipped_snapshot_ = error;
        continue;
      }
      cold_ = std::make_unique<ColdStore>(work_.path() + "/db", options_.rocksdb_env);
      const bool warm = snapshot.memory_bytes <= AllowedBytes() / 2;
      pool_.ParallelFor(shards_.size(), [&](size_t index, size_t /*worker*/) {
        const KeyRange& range = shards_[index]->range();
        const Snapshot::Table& table = snapshot.tables.at(range.table);
        // Only the sum over a table's shards is ever used.
        shards_[index]->Restore(*cold_, range.first_group == 0 ? table.rows : 0, table.expired_to, warm);
      });
      return *it;
    }
    return 0;
  }

  void DiscardAfter(int64_t version) {
    bool removed = false;
    for (const std::string_view ending : {kSnapshot, kChanges}) {
      for (const int64_t stored : Versions(ending)) {
        if (stored <= version) continue;
        files_.Remove(Path(stored, ending));
        removed = true;
      }
    }
    if (removed) files_.SyncFolder(options_.folder);
  }

  // RocksDB is opened when it is first needed, which keeps a small query's start quick.
  ColdStore& Cold() {
    if (!cold_) {
      LocalFileSystem().Remove(work_.path() + "/db");  // What a damaged snapshot left.
      cold_ = std::make_unique<ColdStore>(work_.path() + "/db", options_.rocksdb_env);
    }
    return *cold_;
  }

  std::vector<ColdWrites> TakeUnsaved(Shards shards) {
    std::vector<ColdWrites> writes(shards.size());
    pool_.ParallelFor(shards.size(),
                      [&](size_t index, size_t /*worker*/) { writes[index] = shards[index]->TakeUnsaved(); });
    return writes;
  }

  // Empties the caches of the largest shards until half of the budget is free.
  void Spill() {
    FinishSaving();
    std::vector<StateShard*> largest = shards_;
    std::ranges::sort(largest, std::greater(), &StateShard::memory_bytes);
    for (StateShard* shard : largest) {
      if (size().memory_bytes <= AllowedBytes() / 2) break;
      std::vector<ColdWrites> writes = TakeUnsaved({&shard, 1});
      Cold().Write(writes);
      shard->DropCache(Cold());
    }
  }

  void FinishSaving() {
    if (saving_.valid()) saving_.get();
  }

  void StartSnapshot(int64_t version, int64_t oldest_needed) {
    const bool reads_cold_store = std::ranges::any_of(shards_, &StateShard::reads_cold_store);
    Snapshot snapshot{description_, reads_cold_store ? UINT64_MAX : size().memory_bytes};
    snapshot.tables.resize(tables_.size());
    for (const StateShard* shard : shards_) {
      Snapshot::Table& table = snapshot.tables[shard->range().table];
      table.rows += shard->rows();
      table.expired_to =
          shard->range().first_group == 0 ? shard->expired_to() : std::min(table.expired_to, shard->expired_to());
    }
    std::vector<ColdWrites> writes = TakeUnsaved(shards_);
    ColdStore& cold = Cold();
    // A shard that reads it must not find there what it has erased.
    if (reads_cold_store) {
      cold.Write(writes);
      writes.clear();
    }
    last_snapshot_ = version;
    bytes_since_snapshot_ = 0;
    saving_ = std::async(std::launch::async,
                         [this, &cold, version, oldest_needed, snapshot, writes = std::move(writes)]() mutable {
                           const std::string links = work_.path() + "/snapshot";
                           cold.Write(writes);
                           LocalFileSystem().Remove(links);
                           cold.Checkpoint(links);
                           snapshot_files_.Save(links, std::move(snapshot), Path(version, kSnapshot));
                           LocalFileSystem().Remove(links);
                           Trim(std::min(oldest_needed, version - 1));
                         });
  }

  // Keeps what rebuilds each version from `oldest_needed` on.
  void Trim(int64_t oldest_needed) {
    std::vector<Snapshot> kept;
    int64_t base = 0;
    const std::set<int64_t> snapshots = Versions(kSnapshot);
    for (auto it = snapshots.rbegin(); it != snapshots.rend(); ++it) {
      if (base > 0) {
        files_.Remove(Path(*it, kSnapshot));
        continue;
      }
      try {
        kept.push_back(ReadSnapshot(files_, Path(*it, kSnapshot)));
        if (*it <= oldest_needed) base = *it;
      } catch (const Error& error) {
        if (!IsDamage(error)) throw;
      }
    }
    for (const int64_t version : Versions(kChanges)) {
      if (version <= base) files_.Remove(Path(version, kChanges));
    }
    snapshot_files_.RemoveAllBut(kept);
  }

  FileSystem& files_;
  ThreadPool& pool_;
  StateOptions options_;
  std::string description_;
  WorkFolder work_{options_.folder_is_shared ? "" : options_.folder};
  std::unique_ptr<ColdStore> cold_;
  std::deque<StateTable> tables_;
  std::vector<StateShard*> shards_;
  SnapshotFiles snapshot_files_;  // Used by `saving_` alone while that runs.
  std::optional<Error> skipped_snapshot_;
  int64_t last_snapshot_ = 0;
  uint64_t bytes_since_snapshot_ = 0;
  uint64_t budgeted_ = 0;  // What the budget was last told.
  std::future<void> saving_;
};

StateStore::StateStore(FileSystem& files, ThreadPool& pool, StateOptions options)
    : impl_(std::make_unique<Impl>(files, pool, std::move(options))) {}
StateStore::~StateStore() = default;

StateTable& StateStore::Declare(TableSpec spec) { return impl_->Declare(std::move(spec)); }
std::vector<StateTable*> StateStore::tables() { return impl_->tables(); }
void StateStore::Recover(int64_t version) { impl_->Recover(version); }
std::function<void()> StateStore::EndBatch(int64_t version) { return impl_->EndBatch(version); }
bool StateStore::NeedsMaintenance(int64_t version) { return impl_->NeedsMaintenance(version); }
void StateStore::Maintain(int64_t version, int64_t oldest_needed) { impl_->Maintain(version, oldest_needed); }
void StateStore::RequireFit() const { impl_->RequireFit(); }
std::vector<StateReport> StateStore::Report() const { return impl_->Report(); }
StateSize StateStore::size() const { return impl_->size(); }

}  // namespace weir
