#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/core/thread_pool.h"
#include "engine/io/file_system.h"
#include "state/state_budget.h"

namespace rocksdb {
class Env;
}

namespace weir {

class StateTable;
struct TableSpec;

struct StateOptions {
  std::string folder;  // In the checkpoint.
  // What does not fit is read back from RocksDB.
  std::shared_ptr<StateBudget> budget = std::make_shared<StateBudget>();
  // A snapshot is saved once this many changelogs, or this many bytes of changes, follow the last one.
  int64_t snapshot_after_batches = 200;
  uint64_t snapshot_after_bytes = uint64_t{512} << 20;
  rocksdb::Env* rocksdb_env = nullptr;  // Through which RocksDB reaches its working files; null for the local disk.
  bool folder_is_shared = false;        // With other machines, so that those files must lie elsewhere.
};

struct StateSize {
  uint64_t rows = 0;
  uint64_t memory_bytes = 0;
};

// One table at the end of a batch.
struct StateReport {
  std::string name;
  StateSize size;
  uint64_t rows_updated = 0;
  uint64_t rows_removed = 0;
};

// A query's keyed state, in numbered versions: batch N starts from version N and commits version N + 1.
// Called from the query's thread. After any error it must be destroyed, and another recovered.
class StateStore {
 public:
  StateStore(FileSystem& files, ThreadPool& pool, StateOptions options);  // Touches no file.
  ~StateStore();

  // Operators call this, before Recover. The table lives as long as the store.
  StateTable& Declare(TableSpec spec);
  std::vector<StateTable*> tables();  // In that order.

  // Loads `version`, and discards later ones. Throws, having written nothing, if the stored state does not fit the
  // declared tables.
  void Recover(int64_t version);
  // Makes all changes `version`, and returns the step that stores it. That may run on another thread beside the next
  // batch, in the order of the versions. It costs nothing for a query without state.
  [[nodiscard]] std::function<void()> EndBatch(int64_t version);
  // Whether Maintain has anything to do. Between batches.
  bool NeedsMaintenance(int64_t version);
  // Says that `version` is the newest and is in the commit log, and that none before `oldest_needed` will be recovered.
  // Snapshots are saved, old files removed and the budget kept from here.
  void Maintain(int64_t version, int64_t oldest_needed);

  // For a query that has committed a batch: throws as Recover would if the newest stored state does not fit the
  // declared tables. It writes nothing.
  void RequireFit() const;

  std::vector<StateReport> Report() const;  // Just before EndBatch.
  StateSize size() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace weir
