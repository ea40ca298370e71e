#pragma once

#include <rocksdb/env.h>

#include <atomic>
#include <memory>

namespace weir {

// RocksDB 7.8 passes over some reads that fail: it then ingests a file under a wrong range of keys, which loses them.
// This is `base`, but it sets `read_failed`, after which nothing that the database says may be trusted.
std::unique_ptr<rocksdb::Env> WatchReads(rocksdb::Env& base, std::atomic<bool>& read_failed);

}  // namespace weir
