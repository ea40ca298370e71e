#include "server/query_file/setting.h"

#include <algorithm>

#include "engine/core/clock.h"
#include "engine/core/redaction.h"
#include "engine/core/text.h"
#include "engine/values/interval_text.h"
#include "engine/values/type_text.h"
#include "server/query_file/embedded_text.h"

namespace weir {
namespace {

using Kind = YamlNode::Kind;

constexpr size_t kMaxKeys = 1000;
constexpr int64_t kDaysPerMonth = 31;  // As Spark counts them in a watermark's delay.
constexpr int64_t kLongestDuration = kMicrosPerDay * 366 * 10'000;

}  // namespace

void Setting::Reject(std::string_view expected, std::string_view remedy) const {
  FailAt(location(), "INVALID_VALUE", fmt::format("`{}` must be {}", name_, expected), remedy);
}

void Setting::RequireScalar() const {
  if (Is(Kind::kNull)) Reject("given a value", "to mean the word null, or empty text, put it in quotes");
  if (!Is(Kind::kScalar)) Reject("a single value, not a list or a map", "to mean it as text, put it in quotes");
}

bool Setting::MayBeTyped() const {
  return value_->style == YamlNode::Style::kPlain ||
         (value_->style == YamlNode::Style::kQuoted && Variables::AppearIn(*value_));
}

std::string Setting::Text() const {
  RequireScalar();
  std::string text = variables_->Expand(*value_);
  if (IsSecretName(name_)) variables_->KeepSecret(text);
  return text;
}

size_t Setting::Choice(std::initializer_list<std::string_view> choices) const {
  const std::string text = Text();
  const std::vector<std::string> names(choices.begin(), choices.end());
  const auto found = std::ranges::find(names, AsciiLower(text));
  if (found == names.end()) Reject(JoinText(names, " or "), names.size() > 2 ? SuggestName(text, names) : "");
  return found - names.begin();
}

int64_t Setting::Duration() const {
  const std::optional<CalendarInterval> interval = ParseCalendarInterval(Text());
  if (!interval) Reject("a duration, such as `10 seconds` or `1 hour 30 minutes`");
  const Int128 micros = Int128{interval->months * kDaysPerMonth + interval->days} * kMicrosPerDay + interval->micros;
  if (micros < 0 || micros > kLongestDuration) Reject("a duration from 0 to 10000 years");
  return static_cast<int64_t>(micros);
}

int64_t Setting::Integer(int64_t least, int64_t most) const { return *AsOption().Integer({name_}, least, most); }

int64_t Setting::Bytes() const { return *AsOption().Bytes({name_}); }

Options Setting::AsOption() const {
  Options options;
  options.Add({name_, Text(), name_location_, location()});
  return options;
}

Type Setting::Schema() const {
  const std::string text = Text();
  if (!Variables::AppearIn(*value_)) {
    const Location written = EmbeddedText(*value_);
    return ParseSchema(std::string_view(written.source->text).substr(written.offset, written.length), written);
  }
  try {
    return ParseSchema(text);
  } catch (Error& error) {
    error.Locate(location());
    throw;
  }
}

Type Setting::Columns() const {
  Type schema = Schema();
  if (!schema.Is(TypeId::kStruct)) Reject("a list of names and types, such as `id INT, name STRING`");
  return schema;
}

Location Setting::Sql() const {
  RequireScalar();
  return EmbeddedText(*value_);
}

std::vector<Setting> Setting::Items() const {
  if (!Is(Kind::kList)) return {*this};
  std::vector<Setting> items;
  for (const YamlNodePtr& item : value_->items) items.emplace_back(name_, name_location_, *item, *variables_);
  return items;
}

std::vector<Setting> Setting::Entries() const {
  if (!Is(Kind::kMap) && !Is(Kind::kNull)) Reject("a map of keys and values");
  if (value_->entries.size() > kMaxKeys) Reject(fmt::format("a map of at most {} keys", kMaxKeys));
  std::vector<Setting> entries;
  for (const auto& [key, value] : value_->entries) entries.emplace_back(key->text, key->location, *value, *variables_);
  return entries;
}

Options Setting::ToOptions() const {
  Options options;
  for (const Setting& entry : Entries()) {
    options.Add({entry.name(), entry.Text(), entry.name_location(), entry.location()});
  }
  return options;
}

Section::Section(Setting map, const std::vector<std::string>& keys) : map_(std::move(map)), entries_(map_.Entries()) {
  for (const Setting& entry : entries_) {
    if (entry.name().starts_with("x-") || std::ranges::find(keys, entry.name()) != keys.end()) continue;
    // In `{schema: a INT, b INT}`, YAML reads a key `b INT`.
    const bool cut_at_comma = entry.Is(Kind::kNull) && entry.name().find(' ') != std::string::npos;
    FailAt(entry.name_location(), "UNKNOWN_KEY", fmt::format("there is no key `{}` here", entry.name()),
           cut_at_comma ? "within braces a comma ends a value, so put the whole value in quotes"
                        : SuggestName(entry.name(), keys));
  }
}

const Setting* Section::Find(std::string_view key) const {
  const auto found = std::ranges::find(entries_, key, &Setting::name);
  return found == entries_.end() ? nullptr : &*found;
}

const Setting& Section::Get(std::string_view key) const {
  const Setting* found = Find(key);
  if (found == nullptr) {
    FailAt(map_.name_location(), "MISSING_KEY", fmt::format("`{}` needs the key `{}`", map_.name(), key));
  }
  return *found;
}

}  // namespace weir
