#include "engine/operators/aggregate_layout.h"

#include <algorithm>

namespace weir {
namespace {

size_t StateBytes(const AggregateCall& call) {
  return (std::max<size_t>(call.aggregator->traits().state_bytes, 1) + 7) & ~size_t{7};
}
bool OwnsMemory(const AggregateCall& call) { return call.aggregator->traits().owns_memory; }

size_t TotalBytes(const std::vector<AggregateCall>& calls) {
  size_t total = 0;
  for (const AggregateCall& call : calls) total += StateBytes(call);
  return total;
}

// An argument must not fail on a row that the filter leaves out.
ExprPtr Guarded(const ExprPtr& arg, const ExprPtr& filter) {
  return !filter || arg->args.empty() ? arg : MakeCase({filter, arg, NullLiteral(arg->type)});
}

}  // namespace

AggregateLayout::AggregateLayout(const std::vector<AggregateCall>& calls, const ColumnTexts& origins)
    : Payload(TotalBytes(calls), std::ranges::any_of(calls, OwnsMemory)) {
  for (const AggregateCall& call : calls) {
    std::string text = AggregateText(call, origins);
    for (const ExprPtr& arg : call.args) text += " of " + arg->type.ToString();
    parts_.push_back({.call = call,
                      .text = std::move(text),
                      .output = parts_.size(),
                      .bytes = StateBytes(call),
                      .owns_memory = OwnsMemory(call)});
    order_sensitive_ |= call.aggregator->traits().order_sensitive;
  }
  std::ranges::stable_sort(parts_, {}, &Part::text);
  size_t offset = 0;
  std::vector<ValueParts::Part> stored;
  for (Part& part : parts_) {
    stored.push_back({part.text, part.owns_memory ? 0 : part.bytes / 8});
    part.offset = std::exchange(offset, offset + part.bytes);
    part.first_input = inputs_.size();
    for (const ExprPtr& arg : part.call.args) inputs_.push_back(Guarded(arg, part.call.filter));
    if (part.call.filter) inputs_.push_back(part.call.filter);
  }
  stored_ = std::make_shared<ValueParts>(std::move(stored));
}

void AggregateLayout::Update(Records records, std::span<const ColumnPtr> inputs) const {
  for (const Part& part : parts_) {
    const std::span<const ColumnPtr> args = inputs.subspan(part.first_input, part.call.args.size());
    if (!part.call.filter) {
      part.call.aggregator->Update({records, part.offset}, args);
      continue;
    }
    const Selection rows = TrueRows(*inputs[part.first_input + args.size()]);
    std::vector<char*> chosen;
    chosen.reserve(rows.size());
    for (const RowIndex row : rows) chosen.push_back(records[row]);
    if (!rows.empty())
      part.call.aggregator->Update({chosen, part.offset},
                                   Take({{args.begin(), args.end()}, records.size()}, rows).columns);
  }
}

void AggregateLayout::Merge(Records targets, Records sources) const {
  for (const Part& part : parts_) part.call.aggregator->Merge({targets, part.offset}, {sources, part.offset});
}

std::vector<ColumnPtr> AggregateLayout::Finish(Records records) const {
  std::vector<ColumnPtr> results(parts_.size());
  for (const Part& part : parts_)
    results[part.output] = part.call.aggregator->Finish({records, part.offset}, part.call.type);
  return results;
}

void AggregateLayout::Save(const char* record, Buffer& out) const {
  if (!owns_memory() && !stored_->has_gaps()) return SaveWords(record, bytes(), out);
  for (const ValueParts::Place& place : stored_->places()) {
    if (!place.part) {
      const size_t zeros = std::max<size_t>(place.words, 1);
      std::memset(out.Extend(zeros), 0, zeros);
      continue;
    }
    const Part& part = parts_[*place.part];
    part.owns_memory ? WriteSized(out, [&] { part.call.aggregator->Save(record + part.offset, out); })
                     : SaveWords(record + part.offset, part.bytes, out);
  }
}

void AggregateLayout::Load(char* record, ByteReader& in) const {
  for (const ValueParts::Place& place : stored_->places()) {
    const Part* part = place.part ? &parts_[*place.part] : nullptr;
    if (place.words == 0) {
      ByteReader own(in.ReadSized());
      if (part != nullptr) part->call.aggregator->Load(record + part->offset, own);
    } else if (part != nullptr) {
      LoadWords(record + part->offset, part->bytes, in);
    } else {
      for (size_t i = 0; i < place.words; ++i) in.ReadVarint();
    }
  }
}

void AggregateLayout::Destroy(char* record) const {
  for (const Part& part : parts_) {
    if (part.owns_memory) part.call.aggregator->Destroy(record + part.offset);
  }
}

size_t AggregateLayout::OwnedBytes(const char* record) const {
  size_t total = 0;
  for (const Part& part : parts_)
    total += part.owns_memory ? part.call.aggregator->OwnedBytes(record + part.offset) : 0;
  return total;
}

}  // namespace weir
