// Aggregates that keep one of their values: the least, the greatest, the first or the last.
#include <algorithm>
#include <array>
#include <bit>

#include "engine/core/compare.h"
#include "engine/core/row_codec.h"
#include "engine/functions/aggregates/aggregates.h"
#include "engine/functions/aggregates/order_key.h"
#include "engine/functions/aggregates/plain_aggregator.h"
#include "engine/functions/collections/arguments.h"

namespace weir {
namespace {

enum class Keep : uint8_t { kLeast, kGreatest };

template <Keep kKeep, class T>
bool Beats(T challenger, T holder) {
  return kKeep == Keep::kLeast ? SqlLess(challenger, holder) : SqlLess(holder, challenger);
}

// The first bytes mostly decide, with no call.
template <Keep kKeep>
[[gnu::always_inline]] inline bool BytesBeat(std::string_view challenger, std::string_view holder) {
  const size_t common = std::min(challenger.size(), holder.size());
  const auto start = [common](std::string_view bytes) -> uint64_t {
    if (common >= sizeof(uint64_t)) return __builtin_bswap64(LoadUnaligned<uint64_t>(bytes.data()));
    return common > 0 ? static_cast<uint8_t>(bytes[0]) : 0;
  };
  return start(challenger) != start(holder) ? Beats<kKeep>(start(challenger), start(holder))
                                            : Beats<kKeep>(challenger, holder);
}

template <class T, Keep kKeep>
struct [[gnu::packed, gnu::aligned(8)]] Extreme {
  T best;
  bool seen;

  void Add(T value) {
    best = !seen || Beats<kKeep, T>(value, best) ? value : T{best};
    seen = true;
  }
  void Merge(const Extreme& later) {
    if (later.seen) Add(later.best);
  }
  std::optional<T> Result() const { return seen ? std::optional<T>(T{best}) : std::nullopt; }
};

template <class T, Keep kKeep>
class ExtremeNumber final : public PlainUpdates<Extreme<T, kKeep>> {
 public:
  using State = Extreme<T, kKeep>;

  // In one group, four rows are compared side by side. Floating values stay in order, as 0.0 ties with -0.0.
  void Update(States states, std::span<const ColumnPtr> args) const override {
    const Column& column = *args[0];
    if (std::is_floating_point_v<T> || column.nulls() != nullptr || column.is_constant() || !AreOneGroup(states)) {
      return PlainUpdates<State>::Update(states, args);
    }
    const auto better = [](T a, T b) { return Beats<kKeep>(a, b) ? a : b; };
    const T* values = column.values<T>();
    T best = values[0];
    size_t row = 0;
    for (; row + 4 <= states.size(); row += 4) {
      best = better(best, better(better(values[row], values[row + 1]), better(values[row + 2], values[row + 3])));
    }
    for (; row < states.size(); ++row) best = better(best, values[row]);
    states.at<State>(0).Add(best);
  }

  ColumnPtr Finish(States states, const Type& type) const override { return plain_->Finish(states, type); }

 private:
  std::shared_ptr<const Aggregator> plain_ = MakePlainAggregator<State>();
};

// Optional bytes inside a state: in place while they are short, else on the heap.
class HeldBytes {
 public:
  bool has_value() const { return size_plus_one_ != 0; }
  std::string_view view() const { return {capacity_ == 0 ? in_place_ : heap_, size_plus_one_ - size_t{1}}; }
  size_t OwnedBytes() const { return capacity_; }

  void Assign(std::string_view bytes) {
    if (bytes.size() > std::max<size_t>(capacity_, sizeof(in_place_))) {
      if (bytes.size() >= UINT32_MAX) Fail("COLLECTION_SIZE_LIMIT_EXCEEDED", "an aggregated value is over 4 GB");
      char* larger = new char[bytes.size()];
      Destroy();
      heap_ = larger;
      capacity_ = bytes.size();
    }
    CopyBytes(capacity_ == 0 ? in_place_ : heap_, bytes);
    size_plus_one_ = bytes.size() + 1;
  }
  void Save(Buffer& out) const {
    out.AppendVarint(size_plus_one_);
    if (has_value()) out.Append(view());
  }
  void Load(ByteReader& in) {
    if (const uint64_t size_plus_one = in.ReadVarint()) Assign(in.Read(size_plus_one - 1));
  }
  void Destroy() {
    if (capacity_ != 0) delete[] heap_;
  }

 private:
  uint32_t size_plus_one_;
  uint32_t capacity_;
  union {
    char in_place_[16];
    char* heap_;
  };
};

// An aggregator whose state is some HeldBytes, of which the first is the result's encoding.
template <size_t kParts>
class HoldingAggregator : public Aggregator {
 public:
  using State = std::array<HeldBytes, kParts>;

  explicit HoldingAggregator(bool order_sensitive = false)
      : Aggregator({.state_bytes = sizeof(State), .owns_memory = true, .order_sensitive = order_sensitive}) {}

  ColumnPtr Finish(States states, const Type& type) const override {
    const MutableColumnPtr column = Column::Make(type);
    for (size_t i = 0; i < states.size(); ++i) {
      const HeldBytes& value = states.at<State>(i)[0];
      if (value.has_value()) {
        AppendResult(value.view(), *column);
      } else {
        column->AppendNull();
      }
    }
    return column;
  }
  void Save(const char* state, Buffer& out) const override {
    for (const HeldBytes& part : *reinterpret_cast<const State*>(state)) part.Save(out);
  }
  void Load(char* state, ByteReader& in) const override {
    for (HeldBytes& part : *reinterpret_cast<State*>(state)) part.Load(in);
  }
  void Destroy(char* state) const override {
    for (HeldBytes& part : *reinterpret_cast<State*>(state)) part.Destroy();
  }
  size_t OwnedBytes(const char* state) const override {
    size_t bytes = 0;
    for (const HeldBytes& part : *reinterpret_cast<const State*>(state)) bytes += part.OwnedBytes();
    return bytes;
  }

 private:
  virtual void AppendResult(std::string_view held, Column& out) const {
    ByteReader in(held);
    DecodeValue(in, out);
  }
};

template <Keep kKeep>
class ExtremeString final : public HoldingAggregator<1> {
 public:
  void Update(States states, std::span<const ColumnPtr> args) const override {
    if (AreOneGroup(states)) return UpdateOne(states.at<HeldBytes>(0), args, states.size());
    ForEachCompleteRow<std::string_view>(
        args, states.size(), [states](size_t row, std::string_view text) { Offer(states.at<HeldBytes>(row), text); });
  }
  void Merge(States targets, States sources) const override {
    for (size_t i = 0; i < targets.size(); ++i) {
      const HeldBytes& later = sources.at<HeldBytes>(i);
      if (later.has_value()) Offer(targets.at<HeldBytes>(i), later.view());
    }
  }

 private:
  // Nearly every row loses by its first byte, which stays in a register.
  static void UpdateOne(HeldBytes& best, std::span<const ColumnPtr> args, size_t rows) {
    uint8_t bar = kKeep == Keep::kLeast ? UINT8_MAX : 0;
    ForEachCompleteRow<std::string_view>(args, rows, [&](size_t /*row*/, std::string_view text) {
      if (!text.empty() && Beats<kKeep, uint8_t>(bar, text[0])) return;
      Offer(best, text);
      bar = best.view().empty() ? 0 : best.view()[0];
    });
  }
  static void Offer(HeldBytes& best, std::string_view text) {
    if (!best.has_value() || BytesBeat<kKeep>(text, best.view())) best.Assign(text);
  }
  void AppendResult(std::string_view held, Column& out) const override { out.Append(out.arena().Copy(held)); }
};

// Keeps the first argument of the row whose last argument is best. Of rows that tie, the latest wins, as in Spark.
template <Keep kKeep>
class ExtremeBy final : public HoldingAggregator<2> {
 public:
  void Update(States states, std::span<const ColumnPtr> args) const override {
    const Column& order = *args.back();
    const OrderKeyWriter write_key = OrderKeyWriterFor(order.type());
    Buffer keys;
    keys.Room(states.size() * (1 + order.type().width()));
    std::vector<size_t> ends(states.size() + 1);
    for (size_t row = 0; row < states.size(); ++row) {
      if (!order.IsNull(row)) write_key(order, row, keys);
      ends[row + 1] = keys.size();
    }
    Selection winners;  // Only their values are encoded.
    for (RowIndex row = 0; row < states.size(); ++row) {
      const std::string_view key(keys.data() + ends[row], ends[row + 1] - ends[row]);
      if (!order.IsNull(row) && Wins(states.at<State>(row), key)) winners.push_back(row);
    }
    const ColumnPtr won = Take(args[0], winners);
    EncodedRows values;
    values.Encode({&won, 1}, winners.size(), Encoding::kExact);
    for (size_t i = 0; i < winners.size(); ++i) states.at<State>(winners[i])[0].Assign(values[i]);
  }
  void Merge(States targets, States sources) const override {
    for (size_t i = 0; i < targets.size(); ++i) {
      const auto& [value, key] = sources.at<State>(i);
      if (key.has_value() && Wins(targets.at<State>(i), key.view())) targets.at<State>(i)[0].Assign(value.view());
    }
  }

 private:
  // Keeps the key if it does, and the caller must then set the value.
  [[gnu::always_inline]] static bool Wins(State& state, std::string_view key) {
    HeldBytes& best = state[1];
    if (best.has_value() && BytesBeat<kKeep>(best.view(), key)) return false;
    best.Assign(key);
    return true;
  }
};

enum class End : uint8_t { kFirst, kLast };

class ValueAtEnd final : public HoldingAggregator<1> {
 public:
  ValueAtEnd(End end, bool ignore_nulls) : HoldingAggregator(true), end_(end), ignore_nulls_(ignore_nulls) {}

  void Update(States states, std::span<const ColumnPtr> args) const override {
    const Selection rows = Contenders(states, *args[0]);
    if (rows.empty()) return;
    const ColumnPtr column = rows.size() == states.size() ? args[0] : Take(args[0], rows);
    EncodedRows values;
    values.Encode({&column, 1}, rows.size(), Encoding::kExact);
    for (size_t i = 0; i < rows.size(); ++i) Offer(states.at<HeldBytes>(rows[i]), values[i]);
  }
  void Merge(States targets, States sources) const override {
    for (size_t i = 0; i < targets.size(); ++i) {
      const HeldBytes& later = sources.at<HeldBytes>(i);
      if (later.has_value()) Offer(targets.at<HeldBytes>(i), later.view());
    }
  }

 private:
  // Leaves out most of the rows that cannot be the one, so that they need no encoding.
  Selection Contenders(States states, const Column& values) const {
    std::array<const HeldBytes*, 256> later{};
    Selection rows;
    for (size_t row = states.size(); row-- > 0;) {
      const HeldBytes& held = states.at<HeldBytes>(row);
      if ((end_ == End::kFirst && held.has_value()) || (ignore_nulls_ && values.IsNull(row))) continue;
      const size_t slot = std::bit_cast<uintptr_t>(&held) / sizeof(uint64_t) % (later.size() - 1);
      if (end_ == End::kFirst || std::exchange(later[slot], &held) != &held) rows.push_back(row);
    }
    std::ranges::reverse(rows);
    return rows;
  }

  void Offer(HeldBytes& held, std::string_view value) const {
    if (end_ == End::kLast || !held.has_value()) held.Assign(value);
  }

  End end_;
  bool ignore_nulls_;
};

template <Keep kKeep>
std::shared_ptr<const Aggregator> MakeExtreme(const Type& type) {
  if (type.IsNested()) return std::make_shared<ExtremeBy<kKeep>>();
  return VisitStorage(type, []<class T>(std::type_identity<T>) -> std::shared_ptr<const Aggregator> {
    if constexpr (std::is_arithmetic_v<T>) {
      return std::make_shared<ExtremeNumber<T, kKeep>>();
    } else {
      return std::make_shared<ExtremeString<kKeep>>();
    }
  });
}

template <Keep kKeep>
BoundAggregate BindExtreme(Call& call) {
  RequireOrderable(call, call.type(0));
  return {.type = call.type(0), .aggregator = MakeExtreme<kKeep>(call.type(0)), .ignores_repeats = true};
}

template <Keep kKeep>
BoundAggregate BindBoolean(Call& call) {
  call.Expect(0, TypeId::kBoolean);
  return BindExtreme<kKeep>(call);
}

template <Keep kKeep>
BoundAggregate BindExtremeBy(Call& call) {
  RequireOrderable(call, call.type(1));
  return {call.type(0), std::make_shared<ExtremeBy<kKeep>>()};
}

template <End kEnd>
BoundAggregate BindValueAtEnd(Call& call, const AggregateModifiers& modifiers) {
  call.Default(1, BooleanLiteral(false));
  const bool ignore_nulls = call.RequireConstant(1, TypeId::kBoolean)->Get<bool>(0) || modifiers.ignore_nulls;
  call.args.resize(1);
  return {call.type(0), std::make_shared<ValueAtEnd>(kEnd, ignore_nulls), ignore_nulls ? "ignore nulls" : ""};
}

}  // namespace

void RegisterExtremes(AggregateRegistry& aggregates) {
  aggregates.Add({"min(expr)", "The least value."}, BindExtreme<Keep::kLeast>);
  aggregates.Add({"max(expr)", "The greatest value."}, BindExtreme<Keep::kGreatest>);
  aggregates.Add({"min_by(x, y)", "The x of the row with the least y."}, BindExtremeBy<Keep::kLeast>);
  aggregates.Add({"max_by(x, y)", "The x of the row with the greatest y."}, BindExtremeBy<Keep::kGreatest>);
  aggregates.Add({"bool_and|every(expr)", "Whether all the values are true."}, BindBoolean<Keep::kLeast>);
  aggregates.Add({"bool_or|any|some(expr)", "Whether any of the values is true."}, BindBoolean<Keep::kGreatest>);
  aggregates.Add({"first|first_value|any_value(expr[, ignoreNulls])", "The first value in the order of the input."},
                 Takes::kIgnoreNulls, BindValueAtEnd<End::kFirst>);
  aggregates.Add({"last|last_value(expr[, ignoreNulls])", "The last value in the order of the input."},
                 Takes::kIgnoreNulls, BindValueAtEnd<End::kLast>);
}

}  // namespace weir
