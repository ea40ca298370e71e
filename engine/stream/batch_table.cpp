#include "engine/stream/batch_table.h"

#include <algorithm>

#include "engine/plan/one_chunk.h"

namespace weir {

BatchTable::BatchTable(Type schema)
    : relation_(std::make_shared<const Relation>(
          Relation{.name = "batch", .schema = std::move(schema), .read = [this](const ScanRequest& request) {
                     return Read(request);
                   }})) {}

void BatchTable::Push(const Chunk& chunk, const Lane& lane) {
  by_worker_[lane.worker].push_back({lane.task, Detach(chunk)});
}

Morsels BatchTable::Read(const ScanRequest& request) const {
  std::vector<const Piece*> pieces;
  for (const std::vector<Piece>& of_worker : by_worker_) {
    for (const Piece& piece : of_worker) pieces.push_back(&piece);
  }
  std::ranges::stable_sort(pieces, {}, &Piece::task);

  Morsels morsels;
  for (const Piece* piece : pieces) morsels.push_back(std::make_unique<OneChunk>(piece->rows, request));
  return morsels;
}

}  // namespace weir
