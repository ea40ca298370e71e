#include "state/cold_store.h"

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "engine/core/error.h"
#include "state/block_cache.h"
#include "state/watched_env.h"

// Every key starts with its table, its key group, and a letter. After 'r' come a record's hash and key, so that they
// sort quickly. After 'd' come a deadline and the same, with no value: the index by which records expire.
namespace weir {
namespace {

constexpr size_t kPrefixBytes = 4;
constexpr size_t kHashBytes = sizeof(uint32_t);
constexpr uint64_t kSignBit = uint64_t{1} << 63;

// Even corruption is not the checkpoint's, whose files were checked as they were copied here.
void Check(const rocksdb::Status& status) {
  if (status.ok()) return;
  Fail("STATE_STORE_FAILED", "RocksDB: " + status.ToString(),
       "check the disk under the checkpoint, then run the query again");
}

char* WritePrefix(char* to, size_t table, size_t group, char letter) {
  return StoreUnaligned(
      to, std::array{static_cast<char>(table >> 8), static_cast<char>(table), static_cast<char>(group), letter});
}
char* WriteKey(char* to, const Key& key) {
  return CopyBytes(StoreUnaligned(to, __builtin_bswap32(key.hash)), key.bytes());
}
char* WriteDeadline(char* to, int64_t deadline) {
  return StoreUnaligned(to, __builtin_bswap64(static_cast<uint64_t>(deadline) ^ kSignBit));
}

Key ReadKey(std::string_view bytes) {
  return {bytes.data() + kHashBytes, static_cast<uint32_t>(bytes.size() - kHashBytes),
          __builtin_bswap32(LoadUnaligned<uint32_t>(bytes.data()))};
}
int64_t ReadDeadline(std::string_view entry) {
  return static_cast<int64_t>(__builtin_bswap64(LoadUnaligned<uint64_t>(entry.data() + kPrefixBytes)) ^ kSignBit);
}

std::string_view RecordKey(Arena& arena, size_t table, const Key& key) {
  return arena.Take(
      WriteKey(WritePrefix(arena.Room(kPrefixBytes + kHashBytes + key.size), table, key.group(), 'r'), key));
}

std::string Bound(size_t table, size_t group, char letter, std::optional<int64_t> deadline = std::nullopt) {
  std::string bound(kPrefixBytes + (deadline ? sizeof(*deadline) : 0), '\0');
  char* end = WritePrefix(bound.data(), table, group, letter);
  if (deadline) WriteDeadline(end, *deadline);
  return bound;
}

rocksdb::Options MakeOptions(rocksdb::Env* env) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = BlockCacheShare::cache();
  table.cache_index_and_filter_blocks = true;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.checksum = rocksdb::kXXH3;
  rocksdb::Options options;
  options.env = env;
  options.create_if_missing = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  // The files come sorted, and this merges each few times.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.level0_file_num_compaction_trigger = 16;
  // Past these, a checkpoint would wait for a merge that may never be due.
  options.level0_slowdown_writes_trigger = options.level0_stop_writes_trigger = INT32_MAX;
  options.compression = rocksdb::kNoCompression;  // Decompressing a block would be most of a lookup.
  options.max_file_opening_threads = 1;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 1;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

}  // namespace

struct ColdStore::Database {
  explicit Database(size_t cache_bytes) : cache(cache_bytes) {}

  // Visits the keys from `first` up to but not including `end`, while `visit` returns true.
  template <class Visitor>
  void Iterate(const std::string& first, const std::string& end, Visitor visit) const {
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions read;
    read.iterate_upper_bound = &bound;
    read.fill_cache = false;
    const std::unique_ptr<rocksdb::Iterator> it(db->NewIterator(read));
    for (it->Seek(first); it->Valid() && visit(it->key().ToStringView(), it->value().ToStringView());) it->Next();
    Check(it->status());
    CheckReads();
  }

  void CheckReads() const {
    if (read_failed) Check(rocksdb::Status::IOError("one of its files could not be read"));
  }

  // A file of one shard is searched for few of the keys, so many more such files may wait to be merged.
  void AllowForSpills() {
    if (has_spills.exchange(true)) return;
    Check(db->SetOptions(
        {{"level0_file_num_compaction_trigger", "64"}, {"compaction_options_universal", "{min_merge_width=8}"}}));
  }

  void FitCache() {
    uint64_t file_bytes = 0;
    db->GetIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &file_bytes);
    cache.FitFiles(file_bytes);
  }

  BlockCacheShare cache;  // It outlives `db`, which pins blocks.
  std::atomic<bool> has_spills = false;
  std::atomic<bool> read_failed = false;
  std::unique_ptr<rocksdb::Env> env;
  rocksdb::Options options;
  std::unique_ptr<rocksdb::DB> db;
  std::atomic<uint64_t> files_written = 0;
};

void ColdWrites::Put(const Key& key, std::string_view value, int64_t deadline) {
  records_.push_back({key.hash, RecordKey(bytes_, table_, key), bytes_.Copy(value)});
  if (deadline == kNever) return;
  char* at = WritePrefix(bytes_.Room(kPrefixBytes + sizeof(deadline) + kHashBytes + key.size), table_, group_, 'd');
  deadlines_.push_back(
      {static_cast<uint64_t>(deadline) ^ kSignBit, bytes_.Take(WriteKey(WriteDeadline(at, deadline), key))});
}

void ColdWrites::Erase(const Key& key) { records_.push_back({key.hash, RecordKey(bytes_, table_, key)}); }

ColdStore::ColdStore(const std::string& folder, rocksdb::Env* env, size_t cache_bytes)
    : folder_(folder), database_(std::make_unique<Database>(cache_bytes)) {
  database_->env = WatchReads(env != nullptr ? *env : *rocksdb::Env::Default(), database_->read_failed);
  database_->options = MakeOptions(database_->env.get());
  rocksdb::DB* db = nullptr;
  Check(rocksdb::DB::Open(database_->options, folder, &db));
  database_->db.reset(db);
  database_->FitCache();
}

ColdStore::~ColdStore() = default;

void ColdStore::Get(size_t table, std::span<const Key> keys, const Visitor& found) const {
  constexpr size_t kKeysAtOnce = 256;  // Each may pin a block.
  std::vector<Key> sorted(keys.begin(), keys.end());
  std::ranges::sort(
      sorted, [](const Key& a, const Key& b) { return a.hash != b.hash ? a.hash < b.hash : a.bytes() < b.bytes(); });
  const auto same = [](const Key& a, const Key& b) { return a.hash == b.hash && a.bytes() == b.bytes(); };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), same), sorted.end());

  rocksdb::DB& db = *database_->db;
  const size_t most = std::min(kKeysAtOnce, sorted.size());
  std::vector<rocksdb::Slice> wanted(most);
  std::vector<rocksdb::PinnableSlice> values(most);
  std::vector<rocksdb::Status> statuses(most);
  for (size_t first = 0; first < sorted.size(); first += most) {
    const size_t count = std::min(most, sorted.size() - first);
    Arena bytes;
    for (size_t i = 0; i < count; ++i) wanted[i] = RecordKey(bytes, table, sorted[first + i]);
    db.MultiGet({}, db.DefaultColumnFamily(), count, wanted.data(), values.data(), statuses.data(),
                /*sorted_input=*/true);
    database_->CheckReads();
    for (size_t i = 0; i < count; ++i) {
      if (statuses[i].IsNotFound()) continue;
      Check(statuses[i]);
      found(sorted[first + i], values[i].ToStringView());
      values[i].Reset();
    }
  }
}

void ColdStore::Scan(const KeyRange& range, const Visitor& visit) const {
  for (size_t group = range.first_group; group < range.end_group(); ++group) {
    database_->Iterate(Bound(range.table, group, 'r'), Bound(range.table, group, 'r' + 1),
                       [&](std::string_view key, std::string_view value) {
                         visit(ReadKey(key.substr(kPrefixBytes)), value);
                         return true;
                       });
  }
}

int64_t ColdStore::ScanDue(size_t table, size_t group, int64_t first, int64_t last,
                           const std::function<void(std::span<const Key>)>& visit) const {
  Arena bytes;
  std::vector<Key> keys;
  const auto add = [&](const Key& key) {
    keys.push_back({bytes.Copy(key.bytes()).data(), key.size, key.hash});
    if (keys.size() < kChunkRows) return;
    visit(std::exchange(keys, {}));
    bytes = {};
  };
  int64_t next = kNever;
  if (last == kNever) {
    Scan({table, group, 1}, [&](const Key& key, std::string_view) { add(key); });  // The index omits that deadline.
  } else {
    database_->Iterate(Bound(table, group, 'd', first), Bound(table, group, 'd' + 1),
                       [&](std::string_view entry, std::string_view) {
                         const bool due = ReadDeadline(entry) <= last;
                         if (due)
                           add(ReadKey(entry.substr(kPrefixBytes + sizeof(last))));
                         else
                           next = ReadDeadline(entry);
                         return due;
                       });
  }
  if (!keys.empty()) visit(keys);
  return next;
}

void ColdStore::Write(const std::function<void(const WritesTaker&)>& produce) {
  const std::string path = fmt::format("{}/incoming-{}", folder_, database_->files_written++);
  rocksdb::SstFileWriter writer(rocksdb::EnvOptions(), database_->options, nullptr, /*invalidate_page_cache=*/false);
  bool is_open = false;
  const auto file = [&]() -> rocksdb::SstFileWriter& {
    if (!std::exchange(is_open, true)) Check(writer.Open(path));
    return writer;
  };
  const auto in_order = [](const ColdWrites::Write& a, const ColdWrites::Write& b) {
    return a.order != b.order ? a.order < b.order : a.key < b.key;
  };
  produce([&](ColdWrites writes) {
    if (const auto [first, end] = writes.forgotten_; first < end) {
      database_->Iterate(Bound(writes.table_, writes.group_, 'd', first), Bound(writes.table_, writes.group_, 'd', end),
                         [&](std::string_view entry, std::string_view) {
                           Check(file().Delete(entry));
                           return true;
                         });
    }
    std::ranges::sort(writes.deadlines_, in_order);
    for (const ColdWrites::Write& write : writes.deadlines_) Check(file().Put(write.key, ""));
    std::ranges::sort(writes.records_, in_order);
    for (const ColdWrites::Write& write : writes.records_)
      Check(write.value.empty() ? file().Delete(write.key) : file().Put(write.key, write.value));
  });
  if (!is_open) return;
  Check(writer.Finish());
  rocksdb::IngestExternalFileOptions ingest;
  ingest.move_files = true;
  ingest.write_global_seqno = false;
  Check(database_->db->IngestExternalFile({path}, ingest));
  database_->CheckReads();
  database_->FitCache();
}

void ColdStore::AllowForSpills() { database_->AllowForSpills(); }

void ColdStore::Checkpoint(const std::string& folder) {
  rocksdb::Checkpoint* made = nullptr;
  Check(rocksdb::Checkpoint::Create(database_->db.get(), &made));
  Check(std::unique_ptr<rocksdb::Checkpoint>(made)->CreateCheckpoint(folder));
  database_->CheckReads();
}

}  // namespace weir
