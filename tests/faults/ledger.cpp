#include "tests/faults/ledger.h"

#include <algorithm>

#include "sinks/sink_position.h"

namespace weir::simulation {
namespace {

struct LedgerSink final : Sink {
  struct Batch final : SinkBatch {
    Batch(LedgerSink& owner, BatchId number) : sink(owner), id(number) {}

    // One thread runs at a time.
    void Append(const Chunk& rows, const Lane& /*lane*/) override {
      for (size_t row = 0; row < rows.rows; ++row) lines.emplace_back(rows.columns[0]->Get<std::string_view>(row));
    }

    void Commit() override {
      sink.transact([this] {
        const Lines& held = sink.ledger->batches.try_emplace(id, lines).first->second;
        if (!sink.compares_replays || std::ranges::is_permutation(held, lines)) return;
        sink.ledger->complaints.push_back(fmt::format("batch {} was replayed with other rows", id));
      });
    }

    LedgerSink& sink;
    BatchId id;
    Lines lines;
  };

  void Open(const SinkContext& context) override {
    CheckTablePosition({"ledger", ledger->batches.empty() ? -1 : ledger->batches.rbegin()->first}, context, false);
  }
  std::unique_ptr<SinkBatch> Begin(BatchId id) override { return std::make_unique<Batch>(*this, id); }
  bool overlaps_batches() const override { return overlaps; }

  Ledger* ledger = nullptr;
  bool compares_replays = true;
  bool overlaps = false;
  std::function<void(const std::function<void()>&)> transact;
};

}  // namespace

std::unique_ptr<Sink> MakeLedgerSink(Ledger& ledger, bool compares_replays, bool overlaps,
                                     std::function<void(const std::function<void()>&)> transact) {
  auto sink = std::make_unique<LedgerSink>();
  sink->ledger = &ledger;
  sink->compares_replays = compares_replays;
  sink->overlaps = overlaps;
  sink->transact = std::move(transact);
  return sink;
}

}  // namespace weir::simulation
