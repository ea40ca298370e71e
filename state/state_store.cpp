#include "state/state_store.h"

#include <algorithm>
#include <charconv>
#include <future>
#include <mutex>
#include <ranges>
#include <set>

#include "checkpoint/sealed_file.h"
#include "engine/core/error.h"
#include "state/snapshot.h"
#include "state/state_table.h"
#include "state/work_folder.h"

namespace weir {
namespace {

constexpr std::string_view kChanges = ".changes";
constexpr std::string_view kSnapshot = ".snapshot";

int64_t VersionOf(const FileInfo& file) {
  int64_t version = 0;
  std::from_chars(file.name.data(), file.name.data() + file.name.size(), version);
  return version;
}

bool IsDamage(const Error& error) { return error.code() == "CHECKPOINT_DAMAGED"; }

}  // namespace

class StateStore::Impl final : private ShardBacking {
 public:
  Impl(FileSystem& files, ThreadPool& pool, StateOptions options)
      : files_(files),
        pool_(pool),
        options_(std::move(options)),
        snapshot_files_(files, options_.folder + "/files", work_.files()) {}

  ~Impl() {
    options_.budget->Update(budgeted_, 0);
    if (saving_.valid()) saving_.wait();
  }

  StateTable& Declare(TableSpec spec) {
    specs_.push_back(spec);
    StateTable& table = tables_.emplace_back(std::move(spec), tables_.size(), ShardCount(pool_.size()),
                                             static_cast<ShardBacking*>(this));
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
      if (!changelogs.contains(next)) FailMissing(next, changelogs);
      Replay(Path(next, kChanges));
    }
    files_.MakeFolders(options_.folder);
    RemoveUnsealedFiles(files_, options_.folder);
    DiscardAfter(version);
    description_ = EncodeDescription(specs_);
    StartChangelog(version + 1);
  }

  std::function<void()> EndBatch(int64_t version) {
    if (tables_.empty()) return [] {};
    ForEachShard(&StateShard::EndBatch);
    bytes_since_snapshot_ += changelog_->changed_bytes();
    auto store = [path = Path(version, kChanges), changelog = std::move(changelog_)] { changelog->Store(path); };
    StartChangelog(version + 1);
    return store;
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
    if (!changelogs.empty()) {
      const std::string newest = Path(*changelogs.rbegin(), kChanges);
      return FollowDescription(ReadChangelogDescription(files_, newest), specs_, newest);
    }
    if (!tables_.empty()) FailMissing(1, changelogs);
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

  ChangelogWriter* changelog() override { return changelog_.get(); }

  // RocksDB is opened when it is first needed, which keeps a small query's start quick.
  ColdStore& ColdStoreToWrite() override {
    const std::lock_guard lock(cold_mutex_);
    if (linking_.valid()) linking_.get();  // A snapshot must get nothing newer than itself.
    if (!cold_) {
      work_.files().Remove(work_.path() + "/db");  // What a damaged snapshot left.
      OpenColdStore();
    }
    return *cold_;
  }

  void OpenColdStore() {
    cold_ = std::make_unique<ColdStore>(work_.path() + "/db", options_.rocksdb_env, options_.budget->rocksdb_bytes());
  }

  // A shard that is much smaller than the others would give little.
  bool MustSpill(uint64_t bytes_before, uint64_t bytes) override {
    const std::lock_guard lock(budget_mutex_);
    const uint64_t before = std::exchange(budgeted_, budgeted_ + bytes - bytes_before);
    return budgeted_ > options_.budget->Update(before, budgeted_) && 2 * bytes * shards_.size() >= budgeted_;
  }

  bool HasRoomForShardsOf(uint64_t bytes) override {
    const std::lock_guard lock(budget_mutex_);
    const uint64_t allowed = AllowedBytes();
    return bytes * ShardCount(pool_.size()) <= allowed / 2 && budgeted_ + bytes <= allowed;
  }

  uint64_t AllowedBytes() const { return options_.budget->Update(budgeted_, budgeted_); }
  bool OverBudget() const { return budgeted_ > AllowedBytes(); }

  void StartChangelog(int64_t version) {
    // The one before may still be in memory too.
    const size_t part_bytes = options_.budget->changelog_bytes() / 2;
    changelog_ = std::make_shared<ChangelogWriter>(files_, Path(version, ""), description_, part_bytes);
  }

  void ForEachShard(const std::function<void(StateShard&)>& task) {
    pool_.ParallelFor(shards_.size(), [&](size_t index, size_t /*worker*/) { task(*shards_[index]); });
  }

  void Replay(const std::string& path) {
    ReadChangelog(
        files_, path, [&](std::string_view description) { FollowDescription(description, specs_, path); },
        [&](std::span<const ChangeBlock> blocks) {
          for (const ChangeBlock& block : blocks) bytes_since_snapshot_ += block.size;
          ForEachShard([&](StateShard& shard) {
            Buffer scratch;
            for (const ChangeBlock& block : blocks) shard.Replay(block, scratch);
            shard.EndBatch();
          });
        });
  }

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
      if (const int64_t version = VersionOf(file); version > 0 && file.name == fmt::format("{}{}", version, ending))
        versions.insert(version);
    }
    return versions;
  }

  // Removes the changelogs and their parts from version `first` to `last`, and returns whether there were any.
  bool RemoveChangelogs(int64_t first, int64_t last) {
    bool removed = false;
    for (const FileInfo& file : files_.List(options_.folder)) {
      const bool of_changelog = file.name.ends_with(kChanges) || file.name.ends_with(kChangelogPart);
      if (!of_changelog || VersionOf(file) < first || VersionOf(file) > last) continue;
      files_.Remove(options_.folder + "/" + file.name);
      removed = true;
    }
    return removed;
  }

  [[noreturn]] void FailMissing(int64_t version, const std::set<int64_t>& changelogs) const {
    if (skipped_snapshot_) throw Error(*skipped_snapshot_);
    Error::Details missing{
        "CHECKPOINT_DAMAGED", Path(version, kChanges), "this changelog of the state is missing",
        "restore the checkpoint or the query, or start afresh with a new checkpoint and output folder"};
    if (changelogs.empty()) {
      missing.code = "STATE_SCHEMA_NOT_COMPATIBLE";
      missing.cause =
          "the query needs state, but the checkpoint has none: it was removed, or the query had none before";
    } else if (*changelogs.begin() > version) {
      missing.cause +=
          fmt::format(", as is the snapshot that would stand for it, {}", Path(*changelogs.begin() - 1, kSnapshot));
    }
    throw Error(missing);
  }

  // Loads the newest sound snapshot up to `version`, and returns its version; 0 for none.
  int64_t RestoreSnapshot(int64_t version) {
    const std::set<int64_t> snapshots = Versions(kSnapshot);
    for (auto it = std::make_reverse_iterator(snapshots.upper_bound(version)); it != snapshots.rend(); ++it) {
      Snapshot snapshot;
      try {
        snapshot = ReadSnapshot(files_, Path(*it, kSnapshot));
        FollowDescription(snapshot.description, specs_, Path(*it, kSnapshot));
        snapshot_files_.Restore(snapshot, work_.path() + "/db");
      } catch (const Error& error) {
        if (!IsDamage(error)) throw;
        skipped_snapshot_ = error;
        continue;
      }
      OpenColdStore();
      const auto shards = static_cast<uint64_t>(ShardCount(pool_.size()));
      for (size_t i = 0; i < shards_.size(); ++i) {
        const Snapshot::Table& table = snapshot.tables.at(i / shards);
        shards_[i]->Restore(*cold_, static_cast<int64_t>((table.rows + i % shards) / shards),
                            table.memory_bytes / std::max<uint64_t>(table.rows, 1));
      }
      return *it;
    }
    return 0;
  }

  void DiscardAfter(int64_t version) {
    bool removed = false;
    for (const int64_t stored : Versions(kSnapshot)) {
      if (stored <= version) continue;
      files_.Remove(Path(stored, kSnapshot));
      removed = true;
    }
    if (RemoveChangelogs(version + 1, INT64_MAX) || removed) files_.SyncFolder(options_.folder);
  }

  // For when other queries have grown, or the shards were pinned.
  void Spill() {
    std::vector<StateShard*> largest = shards_;
    std::ranges::sort(largest, std::greater(), &StateShard::memory_bytes);
    for (size_t i = 0; i < largest.size() && OverBudget(); ++i) largest[i]->Spill();
  }

  void FinishSaving() {
    if (saving_.valid()) saving_.get();
  }

  void StartSnapshot(int64_t version, int64_t oldest_needed) {
    Snapshot snapshot{description_};
    snapshot.tables.resize(tables_.size());
    for (const StateShard* shard : shards_) {
      snapshot.tables[shard->range().table].rows += shard->rows();
      snapshot.tables[shard->range().table].memory_bytes += shard->BytesIfAllCached();
    }
    ColdStore& cold = ColdStoreToWrite();
    std::vector<std::vector<ColdWrites>> writes(shards_.size());
    // A shard that reads it must not find there what it has erased.
    if (std::ranges::any_of(shards_, &StateShard::reads_cold_store)) {
      cold.Write([&](const ColdStore::WritesTaker& take) {
        for (StateShard* shard : shards_) shard->TakeUnsaved(take);
      });
    } else {
      pool_.ParallelFor(shards_.size(), [&](size_t index, size_t /*worker*/) {
        shards_[index]->TakeUnsaved([&](ColdWrites group) { writes[index].push_back(std::move(group)); });
      });
    }
    last_snapshot_ = version;
    bytes_since_snapshot_ = 0;
    const std::string links = work_.path() + "/snapshot";
    std::packaged_task<void()> link([this, links, writes = std::move(writes)]() mutable {
      cold_->Write([&](const ColdStore::WritesTaker& take) {
        for (ColdWrites& group : std::views::join(writes)) take(std::move(group));
      });
      work_.files().Remove(links);
      cold_->Checkpoint(links);
    });
    linking_ = link.get_future();
    saving_ = std::async(std::launch::async, [=, this, link = std::move(link), linked = linking_]() mutable {
      link();
      linked.get();
      snapshot_files_.Save(links, snapshot, Path(version, kSnapshot));
      work_.files().Remove(links);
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
    RemoveChangelogs(1, base);
    snapshot_files_.RemoveAllBut(kept);
  }

  FileSystem& files_;
  ThreadPool& pool_;
  StateOptions options_;
  std::vector<TableSpec> specs_;
  std::string description_;  // Encoded, once the stored state has settled the places of its parts.
  std::shared_ptr<ChangelogWriter> changelog_;
  WorkFolder work_{options_.folder_is_shared ? "" : options_.folder, files_};
  std::mutex cold_mutex_;
  std::unique_ptr<ColdStore> cold_;
  std::deque<StateTable> tables_;
  std::vector<StateShard*> shards_;
  SnapshotFiles snapshot_files_;  // Used by `saving_` alone while that runs.
  std::optional<Error> skipped_snapshot_;
  int64_t last_snapshot_ = 0;
  uint64_t bytes_since_snapshot_ = 0;
  std::mutex budget_mutex_;
  uint64_t budgeted_ = 0;             // What the budget was last told.
  std::shared_future<void> linking_;  // The first step of `saving_`, after which the ColdStore may change again.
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
