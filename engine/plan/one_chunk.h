#pragma once

#include "engine/plan/scan.h"

namespace weir {

// A morsel of the columns that a scan asks for, of rows that are in memory.
class OneChunk final : public ChunkReader {
 public:
  OneChunk(const Chunk& rows, const ScanRequest& request) : chunk_(Chunk{.rows = rows.rows}) {
    for (const size_t column : request.columns) chunk_->columns.push_back(rows.columns[column]);
  }

  std::optional<Chunk> Next() override { return std::exchange(chunk_, std::nullopt); }

 private:
  std::optional<Chunk> chunk_;
};

}  // namespace weir
