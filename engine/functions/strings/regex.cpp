#include "engine/functions/strings/regex.h"

#include <bit>
#include <mutex>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "engine/core/text.h"
#include "engine/functions/strings/utf8.h"

namespace weir {
namespace {

// Of one attempt to match. Together they stop runaway backtracking within a second or so.
constexpr uint32_t kMaxSteps = 50'000'000;
constexpr size_t kMaxBacktrackingBytes = size_t{64} << 20;
// PCRE2 counts afresh at each place in the subject, and does not count plain scanning. So the places first share the
// steps, and if one needs more than its share, or the subject is longer than this, a clock watches the whole search.
constexpr size_t kMaxUnwatchedBytes = size_t{64} << 10;

std::string PcreMessage(int code) {
  PCRE2_UCHAR message[200];
  pcre2_get_error_message(code, message, sizeof(message));
  return reinterpret_cast<const char*>(message);
}

// The limits on a match, and the stack that it backtracks on, of which only the part in use takes memory.
class MatchLimits {
 public:
  MatchLimits() {
    if (!stack_ || !context_) throw std::bad_alloc();
    pcre2_jit_stack_assign(context(), nullptr, stack_.get());
    pcre2_set_heap_limit(context(), kMaxBacktrackingBytes >> 10);
  }

  pcre2_match_context* context() const { return context_.get(); }

 private:
  std::shared_ptr<pcre2_jit_stack> stack_{pcre2_jit_stack_create(size_t{32} << 10, kMaxBacktrackingBytes, nullptr),
                                          pcre2_jit_stack_free};
  std::shared_ptr<pcre2_match_context> context_{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

}  // namespace

struct Regex::Watched {
  std::mutex mutex;
  Code code;
};

Regex::Regex(std::string_view pattern, Engine engine)
    : pattern_(pattern),
      syntax_(TranslateJavaRegex(pattern)),
      engine_(engine),
      code_(Compile(syntax_.pcre)),
      watched_(std::make_shared<Watched>()) {}

Regex::Code Regex::Compile(const std::string& pcre) const {
  int error = 0;
  size_t offset = 0;
  Code code(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pcre.c_str()), pcre.size(), PCRE2_UTF | PCRE2_UCP, &error,
                          &offset, nullptr),
            pcre2_code_free);
  if (!code) RejectRegex(pattern_, PcreMessage(error));
  error = engine_ == Engine::kMachineCode ? pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE) : 0;
  if (error != 0) RejectRegex(pattern_, PcreMessage(error));
  return code;
}

const Regex::Code& Regex::WatchedCode() const {
  const std::lock_guard lock(watched_->mutex);
  if (!watched_->code) watched_->code = Compile("(?C)(?:" + syntax_.pcre + ")");
  return watched_->code;
}

PatternCache<Regex> BindRegex(const Call& call, size_t index) {
  const auto engine = IsFoldable(*call.args[index]) ? Regex::Engine::kMachineCode : Regex::Engine::kInterpreter;
  return {call, index, [engine](std::string_view pattern) { return Regex(pattern, engine); }};
}

RegexMatcher::RegexMatcher() {
  thread_local const MatchLimits kLimits;
  limits_ = kLimits.context();
}

void RegexMatcher::Reserve(size_t groups) {
  data_.reset(pcre2_match_data_create(groups, nullptr), pcre2_match_data_free);
  if (!data_) throw std::bad_alloc();
  offsets_ = pcre2_get_ovector_pointer(data_.get());
  capacity_ = groups;
}

int RegexMatcher::Match(pcre2_code* code, uint32_t most_steps) {
  pcre2_set_match_limit(limits_, most_steps);
  const auto match = regex_->engine_ == Regex::Engine::kMachineCode ? pcre2_jit_match : pcre2_match;
  return match(code, reinterpret_cast<PCRE2_SPTR>(subject_.data()), subject_.size(), next_,
               PCRE2_NO_UTF_CHECK | options_, data_.get(), limits_);
}

int RegexMatcher::MatchWatched() {
  if (!patience_) {
    patience_.emplace(subject_.size());
    watched_code_ = regex_->WatchedCode().get();
  }
  const auto watch = [](pcre2_callout_block* /*place*/, void* patience) {
    return static_cast<Patience*>(patience)->IsOver() ? PCRE2_ERROR_MATCHLIMIT : 0;
  };
  pcre2_set_callout(limits_, watch, &*patience_);
  return Match(watched_code_, kMaxSteps);
}

bool RegexMatcher::Next() {
  if (next_ > subject_.size()) return false;
  int outcome = PCRE2_ERROR_MATCHLIMIT;
  if (!patience_ && subject_.size() <= kMaxUnwatchedBytes) {
    outcome = Match(regex_->code_.get(), kMaxSteps >> std::bit_width(subject_.size()));
  }
  if (outcome == PCRE2_ERROR_MATCHLIMIT) outcome = MatchWatched();
  if (outcome == PCRE2_ERROR_NOMATCH) return false;
  if (outcome < 0) {
    Fail("REGEX_TOO_COMPLEX",
         fmt::format("matching {} against {} takes too much work: {}", Quoted(regex_->pattern_), Quoted(subject_),
                     PcreMessage(outcome)),
         "avoid repetitions that nest or overlap, such as (a+)+, or make them possessive: (a++)+");
  }
  groups_set_ = outcome;
  // Java goes on a character after an empty match, but leaves \G behind. In PCRE, \G is where the search starts.
  const bool stays = end() > start() || regex_->syntax_.continues;
  options_ = stays && end() == start() ? PCRE2_NOTEMPTY_ATSTART : 0;
  next_ = stays ? end() : end() < subject_.size() ? utf8::Next(subject_, end()) : end() + 1;
  return true;
}

}  // namespace weir
