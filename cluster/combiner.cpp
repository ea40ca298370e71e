#include "cluster/combiner.h"

#include <absl/cleanup/cleanup.h>

#include "cluster/exchange.h"
#include "cluster/lambdas.h"

namespace weir::cluster {
namespace {

enum GroupColumn : uint8_t { kKey, kStates, kDeadline };

std::shared_ptr<const AggregateLayout> LayoutOf(const Plan& aggregate) {
  return std::make_shared<AggregateLayout>(aggregate.As<plan::Aggregate>()->calls, InputOrigins(aggregate));
}

ExecutionOptions WithState(ExecutionOptions options, StateStore& state) {
  options.state = &state;
  return options;
}

class Merger final : public Operator {
 public:
  Merger(const Plan& aggregate, StateStore& state, Inbox& inbox)
      : layout_(LayoutOf(aggregate)), state_(state), table_(state.tables().size()), inbox_(inbox) {}

  void Run(Batch& batch, Consumer& out) override {
    constexpr size_t kChunksPerWave = 8;
    StateTable& table = *state_.tables()[table_];
    while (true) {
      std::vector<Chunk> wave;
      std::vector<std::vector<Share>> shares(table.shard_count());
      for (std::optional<Chunk> groups; wave.size() < kChunksPerWave && (groups = inbox_.Next());) {
        Divide(wave.emplace_back(std::move(*groups)), table, shares);
      }
      if (wave.empty()) return;
      batch.RunTasks(shares.size(), out, [&](size_t shard, Lane& /*lane*/) {
        std::vector<std::span<const Key>> keys;
        for (const Share& share : shares[shard]) keys.emplace_back(share.keys);
        WorkOn(table.shard(shard), keys, batch, [&] {
          for (size_t i = 0; i < wave.size(); ++i) Merge(wave[i], shares[shard][i], table.shard(shard));
        });
      });
    }
  }

 private:
  // The groups of one chunk that go to one shard.
  struct Share {
    std::vector<Key> keys;
    Selection rows;
  };

  static void Divide(const Chunk& groups, const StateTable& table, std::vector<std::vector<Share>>& shares) {
    for (std::vector<Share>& of_shard : shares) of_shard.emplace_back();
    for (RowIndex row = 0; row < groups.rows; ++row) {
      const Key key = Key::Of(groups.columns[kKey]->Get<std::string_view>(row));
      Share& share = shares[table.ShardOf(key)].back();
      share.keys.push_back(key);
      share.rows.push_back(row);
    }
  }

  void Merge(const Chunk& groups, const Share& share, StateShard& shard) const {
    if (share.keys.empty()) return;
    std::vector<uint64_t> zeros(share.rows.size() * layout_->bytes() / sizeof(uint64_t));
    std::vector<char*> arrived;
    const absl::Cleanup destroy = [&] {
      if (!layout_->owns_memory()) return;
      for (char* record : arrived) layout_->Destroy(record);
    };
    std::vector<char*> stored;
    shard.Fetch(share.keys, stored);
    for (size_t i = 0; i < share.rows.size(); ++i) {
      ByteReader states(groups.columns[kStates]->Get<std::string_view>(share.rows[i]));
      layout_->Load(arrived.emplace_back(reinterpret_cast<char*>(zeros.data()) + i * layout_->bytes()), states);
      shard.SetDeadline(stored[i], groups.columns[kDeadline]->Get<int64_t>(share.rows[i]));
    }
    layout_->Merge(stored, arrived);
  }

  std::shared_ptr<const AggregateLayout> layout_;
  StateStore& state_;
  size_t table_;
  Inbox& inbox_;
};

}  // namespace

Type GroupsType() {
  return Type::Struct({{"key", TypeId::kBinary}, {"states", TypeId::kBinary}, {"deadline", TypeId::kBigInt}});
}

Combiner::Combiner(const Plan& aggregate, ExecutionOptions options, FileSystem& files, ThreadPool& pool)
    : closes_(ClosesStateByWatermark(aggregate, options.mode)),
      key_(aggregate, closes_),
      layout_(LayoutOf(aggregate)),
      unused_(files, pool, {}),
      clocks_(aggregate, WithState(std::move(options), unused_), {.payload = layout_}, closes_),
      grouping_(aggregate, key_, *layout_, closes_) {}

uint64_t Combiner::Run(Execution& rows, Batch& batch, Outbox& outbox) {
  clocks_.Begin(batch);
  PerWorker<PartialGroups> partials(batch.pool.size(), layout_.get());
  const uint64_t combined = RunInto(rows, batch, [&](const Chunk& chunk, const Lane& lane) {
    const auto [keys, inputs] = grouping_.Split(chunk, clocks_, batch, lane);
    if (keys.rows == 0) return;
    PartialGroups& groups = partials[lane.worker];
    groups.Add(keys, inputs.columns);
    if (groups.size() > PartialGroups::kMost) Send(groups, outbox);
  });
  for (size_t worker = 0; worker < partials.size(); ++worker) Send(partials[worker], outbox);
  return combined;
}

void Combiner::Send(PartialGroups& groups, Outbox& outbox) {
  const StateTable& table = clocks_.table();
  groups.Divide(table, key_, closes_ ? clocks_.late_watermark() : kNoWatermark);
  for (size_t shard = 0; shard < table.shard_count(); ++shard) {
    const auto& [keys, records] = groups.share(shard);
    for (size_t first = 0; first < keys.size(); first += kChunkRows) {
      const std::span<const Key> some = std::span(keys).subspan(first, std::min(kChunkRows, keys.size() - first));
      outbox.Add(Saved(some, std::span(records).subspan(first, some.size())), some);
    }
  }
  groups.Clear();
}

Chunk Combiner::Saved(std::span<const Key> keys, std::span<char* const> records) const {
  const MutableColumnPtr key_bytes = Column::Make(TypeId::kBinary, keys.size());
  const MutableColumnPtr states = Column::Make(TypeId::kBinary, keys.size());
  const MutableColumnPtr deadlines = Column::Make(TypeId::kBigInt, keys.size());
  Buffer saved;
  for (size_t i = 0; i < keys.size(); ++i) {
    saved.Clear();
    layout_->Save(records[i], saved);
    key_bytes->Set(i, keys[i].bytes());
    states->Set(i, states->arena().Copy(saved.view()));
    deadlines->Set(i, closes_ ? GroupKey::TimeIn(keys[i]) : clocks_.ttl_deadline());
  }
  return {{key_bytes, states, deadlines}, keys.size()};
}

OperatorPtr MakeMerger(const Plan& aggregate, StateStore& state, Inbox& inbox) {
  return std::make_unique<Merger>(aggregate, state, inbox);
}

}  // namespace weir::cluster
