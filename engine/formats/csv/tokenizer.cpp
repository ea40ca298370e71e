#include "engine/formats/csv/tokenizer.h"

#include <algorithm>

namespace weir {
namespace {

// The unescaped values of past records are let go this many bytes at a time.
constexpr size_t kMaxKeptBytes = size_t{64} << 10;

// A test for these bytes, or a NUL.
template <class... Bytes>
auto AnyOf(Bytes... wanted) {
  return [... wanted = Broadcast(wanted)](ByteVector bytes) { return ((bytes == 0) | ... | (bytes == wanted)); };
}

}  // namespace

CsvTokenizer::CsvTokenizer(const CsvReadSettings& settings) : settings_(settings) {
  const char first = settings.line_ends.text()[0];
  line_starts_ = {first, settings.line_ends.is_custom() ? first : '\r'};
  const char separator = settings.separator[0];
  const std::array others = {'\0', settings.quote, settings.escape, line_starts_[0], line_starts_[1]};
  plain_ = settings.separator.size() == 1 && std::ranges::count(others, separator) == 0 && !settings.trim_leading &&
           !settings.trim_trailing;
  marks_ = {Broadcast(separator), Broadcast(settings.quote), Broadcast(settings.escape), Broadcast(line_starts_[0]),
            Broadcast(line_starts_[1])};
}

CsvTokenizer::Found CsvTokenizer::Next(const Block& block, const char*& at) {
  end_ = block.end;
  if (settings_.comment != '\0' && *at == settings_.comment) {
    record_ = settings_.line_ends.TakeLine(at, end_);
    return Found::kNothing;
  }
  Split(at);
  if (found_ == Found::kOpenQuote && settings_.multi_line && !block.last) return Found::kCutShort;
  at = record_.end();
  if (*at == '\n' && !settings_.line_ends.is_custom()) {
    ++at;
  } else if (at < end_) {
    settings_.line_ends.TakeLine(at, end_);
  }
  return WithoutOuterSpace(record_, true, false).empty() ? Found::kNothing : found_;
}

CsvTokenizer::Found CsvTokenizer::SplitWhole(std::string_view text) {
  whole_ = true;
  line_starts_ = {};
  end_ = text.end();
  Split(text.data());
  return found_;
}

void CsvTokenizer::Split(const char* at) {
  const char* start = at;
  const char quote = settings_.quote;
  found_ = Found::kRecord;
  count_ = 0;
  if (kept_bytes_ > kMaxKeptBytes) {
    kept_ = Arena();
    kept_bytes_ = 0;
  }
  for (;; at += settings_.separator.size()) {
    if (plain_) at = AddPlainValues(at);
    if (settings_.trim_leading) at = SkipSpace(at);
    if (*at == quote && quote != '\0') {
      at = ReadQuoted(at);
    } else {
      const char* first = std::exchange(at, FindValueEnd(at));
      const std::string_view value = WithoutOuterSpace({first, at}, false, settings_.trim_trailing);
      Add(value.empty() ? std::string_view() : value);
    }
    if (!AtSeparator(at)) break;
  }
  record_ = {start, at};
}

// The usual case: takes values for as long as the separator ends them, and they are bare or hold nothing special
// between their quotes. One scan finds all of their ends, so that the search for one does not wait for that of the
// last.
const char* CsvTokenizer::AddPlainValues(const char* at) {
  constexpr size_t kWindow = 64;
  const char separator = settings_.separator[0];
  const char quote = settings_.quote;
  const auto test = [this](ByteVector bytes) {
    return (bytes == 0) | (bytes == marks_[0]) | (bytes == marks_[1]) | (bytes == marks_[2]) | (bytes == marks_[3]) |
           (bytes == marks_[4]);
  };
  bool in_quotes = false;
  for (const char* window = at;; window += kWindow) {
    if (values_.size() < count_ + kWindow) values_.resize(2 * count_ + kWindow);
    std::string_view* value = values_.data() + count_;
    uint64_t bits = TestBytes(window, test) | uint64_t{TestBytes(window + kWindow / 2, test)} << kWindow / 2;
    for (; bits != 0; bits &= bits - 1) {
      const char* stop = window + __builtin_ctzll(bits);
      if (*stop == separator) {
        if (in_quotes) continue;
        const bool quoted = *at == quote;
        *value++ = quoted ? std::string_view(at + 1, stop - 1) : std::string_view(stop == at ? nullptr : at, stop - at);
        at = stop + 1;
      } else if (*stop == quote && quote != '\0' && (in_quotes ? stop[1] == separator && stop > at + 1 : stop == at)) {
        in_quotes = !in_quotes;
      } else {
        break;
      }
    }
    count_ = value - values_.data();
    if (bits != 0) return at;
  }
}

void CsvTokenizer::AddCopy(std::string_view value) {
  kept_bytes_ += value.size();
  Add(value.empty() ? "" : kept_.Copy(value));
}

bool CsvTokenizer::AtSeparator(const char* at) const {
  const std::string& separator = settings_.separator;
  return *at == separator[0] && at + separator.size() <= end_ && SameBytes({at, separator.size()}, separator);
}

bool CsvTokenizer::AtRecordEnd(const char* at) const {
  if (at == end_) return true;
  if (whole_ || (*at != line_starts_[0] && *at != line_starts_[1])) return false;
  const std::string_view custom = settings_.line_ends.text();
  return !settings_.line_ends.is_custom() || SameBytes({at, custom.size()}, custom);
}

const char* CsvTokenizer::FindValueEnd(const char* at) const {
  for (;; ++at) {
    at = FindByte(at, AnyOf(settings_.separator[0], line_starts_[0], line_starts_[1]));
    if (AtRecordEnd(at) || AtSeparator(at)) return at;
  }
}

const char* CsvTokenizer::SkipSpace(const char* at) const {
  while (IsSpaceOrControl(*at) && !AtValueEnd(at)) ++at;
  return at;
}

// These add a value, and return where its separator or line end is.

const char* CsvTokenizer::ReadQuoted(const char* at) {
  const char* stop = FindByte(at + 1, AnyOf(settings_.quote, settings_.escape, line_starts_[0], line_starts_[1]));
  if (*stop != settings_.quote || !AtValueEnd(stop + 1)) return ReadEscaped(at);
  Add(stop == at + 1 ? std::string_view(settings_.empty_value) : std::string_view(at + 1, stop));
  return stop + 1;
}

const char* CsvTokenizer::ReadEscaped(const char* at) {
  const char quote = settings_.quote;
  const char escape = settings_.escape;
  unescaped_.Clear();
  searched_ = 0;
  for (++at;; ++at) {
    const char* stop = FindByte(at, AnyOf(quote, escape, settings_.escape_of_escape, line_starts_[0], line_starts_[1]));
    unescaped_.Append({std::exchange(at, stop), stop});
    if (at == end_ || (!settings_.multi_line && AtRecordEnd(at))) {
      found_ = Found::kOpenQuote;
      return AddUnescaped(at);
    }
    const bool escapes_quote = at[1] == quote && (*at == escape || (*at == quote && settings_.doubled_quotes));
    const bool escapes_escape = at[1] == escape && *at == settings_.escape_of_escape;
    if ((*at != '\0' && (escapes_quote || escapes_escape)) || (*at == '\r' && at[1] == '\n' && !whole_)) {
      unescaped_.Append(*++at);
    } else if (*at != quote) {
      unescaped_.Append(*at);
    } else if (const char* end = ReadAtBareQuote(at)) {
      return end;
    }
  }
}

// At a quote that nothing escapes. Returns nullptr if the value goes on after `at`.
const char* CsvTokenizer::ReadAtBareQuote(const char*& at) {
  using enum CsvReadSettings::StrayQuote;
  if (const char* next = SkipSpace(at + 1); AtValueEnd(next)) return AddUnescaped(next);
  const char* first = at;
  while (at[1] == settings_.quote) ++at;
  if (AtValueEnd(at + 1)) {
    unescaped_.Append({first, at});
    return AddUnescaped(at + 1);
  }
  if (settings_.stray_quote == kStopAtClosingQuote) {
    unescaped_.Append({first, at + 1});
    return nullptr;
  }
  if (settings_.stray_quote == kBackToDelimiter) {
    SplitUnescaped();
    return nullptr;
  }
  const char* end = FindValueEnd(at);
  if (settings_.stray_quote == kRaiseError) found_ = Found::kStrayQuote;
  if (settings_.stray_quote == kStopAtDelimiter) {
    AddCopy(fmt::format("{}{}{}", settings_.quote, unescaped_.view(), std::string_view(first, end)));
  } else {
    Add({});
  }
  return end;
}

const char* CsvTokenizer::AddUnescaped(const char* end) {
  AddCopy(unescaped_.empty() ? settings_.empty_value : unescaped_.view());
  return end;
}

// Takes the separators in the value so far for real ones.
void CsvTokenizer::SplitUnescaped() {
  std::string_view rest = unescaped_.view();
  for (size_t found = 0; (found = rest.find(settings_.separator, searched_)) != std::string_view::npos; searched_ = 0) {
    AddCopy(rest.substr(0, found));
    rest.remove_prefix(found + settings_.separator.size());
  }
  if (rest.size() < unescaped_.size()) std::memmove(unescaped_.data(), rest.data(), rest.size());
  unescaped_.Truncate(rest.size());
  searched_ = rest.size();
}

}  // namespace weir
