#pragma once

#include <map>

#include "engine/stream/sink.h"

namespace weir::simulation {

using Lines = std::vector<std::string>;

// A store outside the machine, such as a database, that takes a batch's lines and its number in one transaction.
struct Ledger {
  std::map<BatchId, Lines> batches;
  Lines complaints;  // Of batches that were replayed with other rows.
};

// `transact` stands for the network: it calls its argument or not, and may throw either way.
std::unique_ptr<Sink> MakeLedgerSink(Ledger& ledger, bool compares_replays, bool overlaps,
                                     std::function<void(const std::function<void()>&)> transact);

}  // namespace weir::simulation
