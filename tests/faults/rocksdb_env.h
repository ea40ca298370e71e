#pragma once

#include "tests/support/crashing_file_system.h"

namespace rocksdb {
class Env;
}

namespace weir::simulation {

// Puts RocksDB's files on `disk`.
std::shared_ptr<rocksdb::Env> MakeRocksDbEnv(CrashingFileSystem& disk);

}  // namespace weir::simulation
