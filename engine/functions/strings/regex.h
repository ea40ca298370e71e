#pragma once

#include "engine/core/arena.h"
#include "engine/core/patience.h"
#include "engine/functions/strings/pattern_cache.h"
#include "engine/functions/strings/regex_syntax.h"

struct pcre2_real_code_8;
struct pcre2_real_match_context_8;
struct pcre2_real_match_data_8;

namespace weir {

// A compiled regular expression in Java's syntax. Thread-safe.
class Regex {
 public:
  // Machine code is worth its making only for a pattern that many rows share.
  enum class Engine : uint8_t { kInterpreter, kMachineCode };

  explicit Regex(std::string_view pattern, Engine engine = Engine::kMachineCode);

  const TranslatedRegex& syntax() const { return syntax_; }

 private:
  friend class RegexMatcher;
  using Code = std::shared_ptr<pcre2_real_code_8>;
  struct Watched;

  Code Compile(const std::string& pcre) const;
  // The same expression with a callout at each place where it is tried. Compiled when it is first needed.
  const Code& WatchedCode() const;

  std::string pattern_;
  TranslatedRegex syntax_;
  Engine engine_;
  Code code_;
  std::shared_ptr<Watched> watched_;
};

// Argument `index` of a call, which must be a STRING by now, as regular expressions.
PatternCache<Regex> BindRegex(const Call& call, size_t index);

// Walks through the matches in one string after another, as Java's Matcher.find does. For the thread that made it.
class RegexMatcher {
 public:
  RegexMatcher();

  // `subject` must be valid UTF-8, which is not checked.
  void Start(const Regex& regex, std::string_view subject) {
    if (regex.syntax_.groups >= capacity_) Reserve(regex.syntax_.groups + 1);
    regex_ = &regex;
    subject_ = subject.empty() ? "" : subject;
    next_ = 0;
    patience_.reset();
    options_ = 0;
  }
  // Throws if finding the next match takes too much work.
  bool Next();

  // Of the latest match.
  size_t start() const { return offsets_[0]; }
  size_t end() const { return offsets_[1]; }
  // Empty if the group took no part.
  std::string_view Group(size_t number) const {
    const size_t first = offsets_[2 * number];
    if (number >= groups_set_ || first == SIZE_MAX) return {};
    return {subject_.data() + first, offsets_[2 * number + 1] - first};
  }

 private:
  void Reserve(size_t groups);
  int Match(pcre2_real_code_8* code, uint32_t most_steps);
  int MatchWatched();

  pcre2_real_match_context_8* limits_;
  std::shared_ptr<pcre2_real_match_data_8> data_;
  size_t capacity_ = 0;
  const size_t* offsets_ = nullptr;
  size_t groups_set_ = 0;
  const Regex* regex_ = nullptr;
  std::string_view subject_;
  size_t next_ = 0;
  std::optional<Patience> patience_;  // These two are set once the subject is being watched.
  pcre2_real_code_8* watched_code_ = nullptr;
  uint32_t options_ = 0;  // For the next match.
};

}  // namespace weir
