#include "state/cold_store.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>

#include <algorithm>
#include <array>

#include "engine/core/error.h"

// Every key starts with its table (two bytes, big-endian), its key group, and a letter. After 'r' comes a record's key.
// After 'd' come a deadline that sorts as bytes and a record's key, with no value: the index by which records expire.
namespace weir {
namespace {

constexpr size_t kPrefixBytes = 4;
constexpr size_t kBlockCacheBytes = size_t{64} << 20;

void Check(const rocksdb::Status& status) {
  if (status.ok()) return;
  Fail(status.IsCorruption() ? "CHECKPOINT_DAMAGED" : "STATE_STORE_FAILED", "RocksDB: " + status.ToString(),
       "check the disk under the checkpoint, then run the query again");
}

std::array<char, kPrefixBytes> Prefix(size_t table, size_t group, char letter) {
  return {static_cast<char>(table >> 8), static_cast<char>(table), static_cast<char>(group), letter};
}

std::string_view RecordKey(Arena& arena, size_t table, const Key& key) {
  char* at = StoreUnaligned(arena.Room(kPrefixBytes + key.size), Prefix(table, key.group(), 'r'));
  return arena.Take(CopyBytes(at, key.bytes()));
}

std::string_view DeadlineKey(Arena& arena, size_t table, size_t group, int64_t deadline, std::string_view key) {
  char* at = StoreUnaligned(arena.Room(kPrefixBytes + sizeof(deadline) + key.size()), Prefix(table, group, 'd'));
  at = StoreUnaligned(at, __builtin_bswap64(static_cast<uint64_t>(deadline) ^ (uint64_t{1} << 63)));
  return arena.Take(CopyBytes(at, key));
}

// One block cache for the process, with the indexes and filters in it, so that memory does not grow with the state.
rocksdb::Options MakeOptions() {
  static const std::shared_ptr<rocksdb::Cache> kCache = rocksdb::NewLRUCache(kBlockCacheBytes);
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = kCache;
  table.cache_index_and_filter_blocks = true;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.checksum = rocksdb::kXXH3;
  rocksdb::Options options;
  options.create_if_missing = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kLZ4Compression;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 1;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

}  // namespace

struct ColdStore::Database {
  // Visits the keys from `first` up to but not including `end`.
  template <class Visitor>
  void Iterate(std::string_view first, std::string_view end, Visitor visit) const {
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions read;
    read.iterate_upper_bound = &bound;
    read.fill_cache = false;
    const std::unique_ptr<rocksdb::Iterator> it(db->NewIterator(read));
    for (it->Seek(first); it->Valid(); it->Next()) visit(it->key().ToStringView(), it->value().ToStringView());
    Check(it->status());
  }

  // Visits the index entries of deadlines from `first` to `last`.
  template <class Visitor>
  void IterateDeadlines(const KeyRange& range, int64_t first, int64_t last, Visitor visit) const {
    for (size_t group = range.first_group; group < range.first_group + range.groups; ++group) {
      Arena bounds;
      Iterate(DeadlineKey(bounds, range.table, group, first, ""),
              DeadlineKey(bounds, range.table, group, std::min(last, kNever - 1) + 1, ""),
              [&](std::string_view key, std::string_view) { visit(key); });
    }
  }

  rocksdb::Options options = MakeOptions();
  std::unique_ptr<rocksdb::DB> db;
};

void ColdWrites::Put(const Key& key, std::string_view value, int64_t deadline) {
  writes_.push_back({RecordKey(bytes_, range_.table, key), bytes_.Copy(value)});
  if (deadline != kNever) writes_.push_back({DeadlineKey(bytes_, range_.table, key.group(), deadline, key.bytes())});
}

void ColdWrites::Erase(const Key& key) {
  writes_.push_back({.key = RecordKey(bytes_, range_.table, key), .erase = true});
}

ColdStore::ColdStore(const std::string& folder, rocksdb::Env* env)
    : folder_(folder), database_(std::make_unique<Database>()) {
  if (env != nullptr) database_->options.env = env;
  rocksdb::DB* db = nullptr;
  Check(rocksdb::DB::Open(database_->options, folder, &db));
  database_->db.reset(db);
}

ColdStore::~ColdStore() = default;

void ColdStore::Get(size_t table, std::span<const Key> keys,
                    const std::function<void(size_t, std::string_view)>& found) const {
  Arena bytes;
  std::vector<rocksdb::Slice> wanted;
  for (const Key& key : keys) wanted.emplace_back(RecordKey(bytes, table, key));
  std::vector<rocksdb::PinnableSlice> values(keys.size());
  std::vector<rocksdb::Status> statuses(keys.size());
  rocksdb::DB& db = *database_->db;
  db.MultiGet({}, db.DefaultColumnFamily(), keys.size(), wanted.data(), values.data(), statuses.data());
  for (size_t i = 0; i < keys.size(); ++i) {
    if (statuses[i].IsNotFound()) continue;
    Check(statuses[i]);
    found(i, values[i].ToStringView());
  }
}

void ColdStore::Scan(const KeyRange& range,
                     const std::function<void(std::string_view, std::string_view)>& visit) const {
  for (size_t group = range.first_group; group < range.first_group + range.groups; ++group) {
    const auto first = Prefix(range.table, group, 'r');
    const auto end = Prefix(range.table, group, 'r' + 1);
    database_->Iterate({first.data(), first.size()}, {end.data(), end.size()},
                       [&](std::string_view key, std::string_view value) { visit(key.substr(kPrefixBytes), value); });
  }
}

void ColdStore::ScanDue(const KeyRange& range, int64_t after, int64_t time,
                        const std::function<void(std::span<const std::string>)>& visit) const {
  std::vector<std::string> keys;
  const auto add = [&](std::string_view key) {
    keys.emplace_back(key);
    if (keys.size() == kChunkRows) visit(std::exchange(keys, {}));
  };
  if (time == kNever) {
    Scan(range, [&](std::string_view key, std::string_view) { add(key); });  // The index omits that deadline.
  } else {
    database_->IterateDeadlines(range, after + 1, time,
                                [&](std::string_view entry) { add(entry.substr(kPrefixBytes + sizeof(time))); });
  }
  visit(keys);
}

void ColdStore::Write(std::span<ColdWrites> writes) {
  const std::string path = folder_ + "/incoming";
  rocksdb::SstFileWriter file(rocksdb::EnvOptions(), database_->options);
  bool is_open = false;
  for (ColdWrites& part : writes) {
    database_->IterateDeadlines(part.range_, INT64_MIN, part.expired_to_, [&](std::string_view entry) {
      part.writes_.push_back({.key = part.bytes_.Copy(entry), .erase = true});
    });
    std::ranges::sort(part.writes_, {}, &ColdWrites::Write::key);
    for (const ColdWrites::Write& write : part.writes_) {
      if (!std::exchange(is_open, true)) Check(file.Open(path));
      Check(write.erase ? file.Delete(write.key) : file.Put(write.key, write.value));
    }
    part = {};
  }
  if (!is_open) return;
  Check(file.Finish());
  rocksdb::IngestExternalFileOptions ingest;
  ingest.move_files = true;
  ingest.write_global_seqno = false;
  Check(database_->db->IngestExternalFile({path}, ingest));
}

void ColdStore::Checkpoint(const std::string& folder) {
  rocksdb::Checkpoint* made = nullptr;
  Check(rocksdb::Checkpoint::Create(database_->db.get(), &made));
  Check(std::unique_ptr<rocksdb::Checkpoint>(made)->CreateCheckpoint(folder));
}

}  // namespace weir
