#pragma once

#include "engine/plan/explain.h"
#include "state/state_table.h"

namespace weir {

// The states of some aggregates side by side in one record, which starts as zeros and is aligned to 8 bytes.
class AggregateLayout final : public Payload {
 public:
  using Records = std::span<char* const>;

  // The states are arranged by their texts under `origins`, so that reordering the calls does not change the record.
  explicit AggregateLayout(const std::vector<AggregateCall>& calls, const ColumnTexts& origins = {});

  // What to evaluate for Update: the arguments and the filters.
  const std::vector<ExprPtr>& inputs() const { return inputs_; }
  bool order_sensitive() const { return order_sensitive_; }

  // Adds row i of `inputs` to record i.
  void Update(Records records, std::span<const ColumnPtr> inputs) const;
  void Merge(Records targets, Records sources) const;
  std::vector<ColumnPtr> Finish(Records records) const;  // A column for each call.

  void Save(const char* record, Buffer& out) const override;
  void Load(char* record, ByteReader& in) const override;
  ValueParts* parts() const override { return stored_.get(); }
  void Destroy(char* record) const override;  // May be called whether or not it owns_memory().
  size_t OwnedBytes(const char* record) const override;

 private:
  struct Part {
    AggregateCall call;
    std::string text;
    size_t output = 0;
    size_t offset = 0;
    size_t bytes = 0;
    size_t first_input = 0;  // Its arguments, then its filter if it has one.
    bool owns_memory = false;
  };

  std::vector<Part> parts_;
  std::shared_ptr<ValueParts> stored_;
  std::vector<ExprPtr> inputs_;
  bool order_sensitive_ = false;
};

}  // namespace weir
