#include "engine/core/patience.h"
#include "engine/core/text.h"
#include "engine/functions/strings/find.h"
#include "engine/functions/strings/pattern_cache.h"
#include "engine/functions/strings/strings.h"
#include "engine/functions/strings/utf8.h"

namespace weir {
namespace {

// The part of a LIKE pattern between two `%`, which matches a fixed number of characters.
class Segment {
 public:
  void AddLiteral(std::string_view character) {
    if (pieces_.back().any_after > 0) pieces_.emplace_back();
    pieces_.back().literal += character;
    ++characters_;
  }
  void AddAny() {
    ++pieces_.back().any_after;
    ++characters_;
  }

  bool IsLiteral() const { return pieces_.front().any_after == 0; }
  const std::string& literal() const { return pieces_.front().literal; }

  // Where a match that starts at `position` ends, or kNotFound.
  size_t MatchAt(std::string_view text, size_t position) const {
    for (const Piece& piece : pieces_) {
      if (!SameBytes(text.substr(position, piece.literal.size()), piece.literal)) return kNotFound;
      position += piece.literal.size();
      for (size_t i = 0; i < piece.any_after; ++i) {
        if (position == text.size()) return kNotFound;
        position = utf8::Next(text, position);
      }
    }
    return position;
  }

  // Where the first match from `position` on ends, or kNotFound.
  size_t Search(std::string_view text, size_t position, Patience& patience) const {
    while ((position = FindBytes(text, literal(), position)) != kNotFound) {
      const size_t end = IsLiteral() ? position + literal().size() : MatchAt(text, position);
      if (end != kNotFound || position == text.size()) return end;
      patience.Spend(characters_);
      position = utf8::Next(text, position);
    }
    return kNotFound;
  }

  bool MatchesEnd(std::string_view text) const {
    if (IsLiteral()) return text.ends_with(literal());
    size_t start = text.size();
    for (size_t i = 0; i < characters_ && start > 0; ++i) start = utf8::Previous(text, start);
    return MatchAt(text, start) == text.size();
  }

 private:
  struct Piece {
    std::string literal;
    size_t any_after = 0;
  };

  std::vector<Piece> pieces_{1};
  size_t characters_ = 0;
};

// Taking the first match of each segment is never wrong, so there is no backtracking.
class LikePattern {
 public:
  LikePattern(std::string_view pattern, std::string_view escape) {
    for (std::string_view rest = pattern; !rest.empty();) {
      std::string_view character = utf8::PopFront(rest);
      if (character == escape) {
        if (rest.empty()) Reject(pattern, "INVALID_FORMAT.ESC_AT_THE_END");
        character = utf8::PopFront(rest);
        if (character != "%" && character != "_" && character != escape)
          Reject(pattern, "INVALID_FORMAT.ESC_IN_THE_MIDDLE");
        segments_.back().AddLiteral(character);
      } else if (character == "%") {
        segments_.emplace_back();
      } else if (character == "_") {
        segments_.back().AddAny();
      } else {
        segments_.back().AddLiteral(character);
      }
    }
  }

  bool Matches(std::string_view text) const {
    size_t position = segments_.front().MatchAt(text, 0);
    if (segments_.size() == 1) return position == text.size();
    Patience patience(text.size());
    for (size_t i = 1; i + 1 < segments_.size() && position != kNotFound; ++i) {
      position = segments_[i].Search(text, position, patience);
    }
    return position != kNotFound && segments_.back().MatchesEnd(text.substr(position));
  }

  // The same test as a call of a plain function, or nullptr if there is none.
  ExprPtr Simplify(const Call& call) const {
    if (!std::ranges::all_of(segments_, &Segment::IsLiteral)) return nullptr;
    const auto test = [&](std::string_view function, size_t segment) {
      return call.Invoke(function, {call.args[0], StringLiteral(segments_[segment].literal())});
    };
    const bool open_start = segments_.front().literal().empty();
    const bool open_end = segments_.back().literal().empty();
    if (segments_.size() == 1) return test("=", 0);
    if (segments_.size() == 2 && open_end) return test("startswith", 0);
    if (segments_.size() == 2 && open_start) return test("endswith", 1);
    if (segments_.size() == 3 && open_start && open_end) return test("contains", 1);
    return nullptr;
  }

 private:
  [[noreturn]] static void Reject(std::string_view pattern, std::string_view code) {
    Fail(code,
         fmt::format("in the LIKE pattern {}, an escape character is not followed by %, _ or itself", Quoted(pattern)),
         "double the escape character to match it");
  }

  std::vector<Segment> segments_{1};
};

ExprPtr BindLike(Call& call) {
  call.Default(2, StringLiteral("\\"));
  call.Expect({TypeId::kString});
  const std::string escape(call.RequireConstant(2, TypeId::kString)->Get<std::string_view>(0));
  if (utf8::Length(escape) != 1) {
    FailAt(call.location, "INVALID_ESCAPE_CHAR", fmt::format("the escape {} is not one character", Quoted(escape)));
  }
  const PatternCache<LikePattern> bound(call, 1, [escape](std::string_view text) { return LikePattern(text, escape); });
  if (ExprPtr simple = bound.constant() ? bound.constant()->Simplify(call) : nullptr) return simple;
  return call.Make(TypeId::kBoolean, [bound](const KernelInput& in) {
    auto patterns = bound;
    return MapRows(
        in, [&](std::string_view text, std::string_view pattern) { return patterns.Get(pattern).Matches(text); });
  });
}

ExprPtr BindIlike(Call& call) {
  call.Expect({TypeId::kString});
  for (const size_t i : {0, 1}) call.args[i] = call.Invoke("lower", {call.args[i]});
  return call.Invoke("like", call.args);
}

}  // namespace

void RegisterLike(FunctionRegistry& functions) {
  functions.Add({"like(str, pattern[, escape])",
                 "Whether the whole string fits a pattern in which `%` is any text and `_` is any one character."},
                BindLike);
  functions.Add({"ilike(str, pattern[, escape])", "As `like`, ignoring letter case."}, BindIlike);
}

}  // namespace weir
