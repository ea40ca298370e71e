#include "engine/core/row_codec.h"
#include "engine/functions/aggregates/aggregates.h"
#include "engine/functions/aggregates/boxed_aggregator.h"
#include "engine/functions/collections/key_set.h"

namespace weir {
namespace {

// The state is the set of rows seen, then the inner state, which is kept up to date so that Finish costs no more.
class Distinct final : public BoxOwner<KeySet> {
 public:
  Distinct(std::shared_ptr<const Aggregator> inner, Type arguments)
      : BoxOwner(inner->traits().order_sensitive, inner->traits().state_bytes),
        inner_(std::move(inner)),
        arguments_(std::move(arguments)) {}

  void Update(States states, std::span<const ColumnPtr> args) const override {
    EncodedRows keys;
    keys.Encode(args, states.size(), Encoding::kKey);
    std::vector<KeySet*> sets(states.size());
    for (size_t row = 0; row < sets.size(); ++row) sets[row] = &Open(states, row);
    const Selection rows = KeySet::InsertEach(keys, sets);
    if (rows.empty()) return;
    std::vector<char*> records;
    for (const RowIndex row : rows) records.push_back(states.records[row]);
    const Chunk fresh = Take(Chunk{{args.begin(), args.end()}, states.size()}, rows);
    inner_->Update({records, states.offset + kInnerOffset}, fresh.columns);
  }

  void Merge(States targets, States sources) const override {
    std::vector<std::string_view> rows;
    std::vector<char*> records;
    const auto flush = [&] {
      inner_->Update({records, targets.offset + kInnerOffset}, DecodeRows(arguments_, rows).columns);
      rows.clear();
      records.clear();
    };
    for (size_t i = 0; i < targets.size(); ++i) {
      const KeySet* later = sources.at<KeySet*>(i);
      for (size_t k = 0; later != nullptr && k < later->size(); ++k) {
        if (!Open(targets, i).Insert((*later)[k]).is_new) continue;
        rows.push_back((*later)[k]);
        records.push_back(targets.records[i]);
        if (rows.size() == kChunkRows) flush();
      }
    }
    if (!rows.empty()) flush();
  }

  ColumnPtr Finish(States states, const Type& result) const override {
    return inner_->Finish({states.records, states.offset + kInnerOffset}, result);
  }

  void Save(const char* state, Buffer& out) const override {
    BoxOwner::Save(state, out);
    if (inner_->traits().owns_memory) return inner_->Save(state + kInnerOffset, out);
    out.Append({state + kInnerOffset, inner_->traits().state_bytes});
  }
  void Load(char* state, ByteReader& in) const override {
    BoxOwner::Load(state, in);
    if (inner_->traits().owns_memory) return inner_->Load(state + kInnerOffset, in);
    CopyBytes(state + kInnerOffset, in.Read(inner_->traits().state_bytes));
  }
  void Destroy(char* state) const override {
    BoxOwner::Destroy(state);
    inner_->Destroy(state + kInnerOffset);
  }
  size_t OwnedBytes(const char* state) const override {
    return BoxOwner::OwnedBytes(state) + inner_->OwnedBytes(state + kInnerOffset);
  }

 private:
  static constexpr size_t kInnerOffset = sizeof(void*);

  std::shared_ptr<const Aggregator> inner_;
  Type arguments_;
};

}  // namespace

std::shared_ptr<const Aggregator> MakeDistinct(std::shared_ptr<const Aggregator> inner, Type arguments) {
  return std::make_shared<Distinct>(std::move(inner), std::move(arguments));
}

}  // namespace weir
