#include "engine/values/time_zone.h"

#include <absl/time/time.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "engine/core/clock.h"
#include "engine/core/error.h"
#include "engine/values/time_scanner.h"

namespace weir {
namespace {

constexpr int64_t kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;

// Java's three-letter names.
constexpr std::pair<std::string_view, std::string_view> kShortIds[] = {{"ACT", "Australia/Darwin"},
                                                                       {"AET", "Australia/Sydney"},
                                                                       {"AGT", "America/Argentina/Buenos_Aires"},
                                                                       {"ART", "Africa/Cairo"},
                                                                       {"AST", "America/Anchorage"},
                                                                       {"BET", "America/Sao_Paulo"},
                                                                       {"BST", "Asia/Dhaka"},
                                                                       {"CAT", "Africa/Harare"},
                                                                       {"CNT", "America/St_Johns"},
                                                                       {"CST", "America/Chicago"},
                                                                       {"CTT", "Asia/Shanghai"},
                                                                       {"EAT", "Africa/Addis_Ababa"},
                                                                       {"ECT", "Europe/Paris"},
                                                                       {"EST", "-05:00"},
                                                                       {"HST", "-10:00"},
                                                                       {"IET", "America/Indiana/Indianapolis"},
                                                                       {"IST", "Asia/Kolkata"},
                                                                       {"JST", "Asia/Tokyo"},
                                                                       {"MIT", "Pacific/Apia"},
                                                                       {"MST", "-07:00"},
                                                                       {"NET", "Asia/Yerevan"},
                                                                       {"NST", "Pacific/Auckland"},
                                                                       {"PLT", "Asia/Karachi"},
                                                                       {"PNT", "America/Phoenix"},
                                                                       {"PRT", "America/Puerto_Rico"},
                                                                       {"PST", "America/Los_Angeles"},
                                                                       {"SST", "Pacific/Guadalcanal"},
                                                                       {"VST", "Asia/Ho_Chi_Minh"}};

// +h, +hh, +hhmm, +hhmmss, +h:mm, +hh:m, +hh:mm or +hh:mm:ss, in microseconds.
std::optional<int64_t> ParseOffset(std::string_view text) {
  TimeScanner in(text);
  const int sign = in.Sign();
  const std::optional<int64_t> hours = in.Number(1, 2);
  std::optional<int64_t> minutes = 0;
  std::optional<int64_t> seconds = 0;
  if (in.Accept(':')) {
    minutes = in.Number(in.rest().size() == 1 ? 1 : 2, 2);
    if (in.Accept(':')) seconds = in.Number(2, 2);
  } else if (!in.AtEnd()) {
    minutes = in.Number(2, 2);
    if (!in.AtEnd()) seconds = in.Number(2, 2);
  }
  if (!hours || !minutes || !seconds || !in.AtEnd() || *minutes > 59 || *seconds > 59) return std::nullopt;
  return sign * (*hours * kMicrosPerHour + *minutes * kMicrosPerMinute + *seconds * kMicrosPerSecond);
}

// Names come from data, while Abseil opens any path that it is given and remembers each name that fails.
bool IsInDatabase(const std::string& name) {
  constexpr size_t kLongestName = 64;
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) || c == '/' || c == '_' || c == '+' || c == '-';
  };
  if (name.empty() || name.size() > kLongestName || name[0] < 'A' || name[0] > 'Z') return false;
  if (!std::ranges::all_of(name, is_plain) || name.find("//") != std::string::npos) return false;
  const char* folder = std::getenv("TZDIR");
  return access(fmt::format("{}/{}", folder != nullptr ? folder : "/usr/share/zoneinfo", name).c_str(), R_OK) == 0;
}

}  // namespace

// A region's offsets, tabulated so that a look-up is an index and a comparison. Times are in seconds.
class TimeZone::Rules {
 public:
  explicit Rules(absl::TimeZone zone) : zone_(zone) {
    absl::Time at = absl::FromUnixSeconds(kFirst);
    int32_t offset = zone.At(at).offset;
    for (absl::TimeZone::CivilTransition change; zone.NextTransition(at, &change);) {
      at = zone.At(change.to).trans;
      if (absl::ToUnixSeconds(at) >= kLast) break;
      spans_.push_back({absl::ToUnixSeconds(at), offset});
      offset = zone.At(at).offset;
    }
    spans_.push_back({kLast, offset});
    uint16_t span = 0;
    for (int64_t start = kFirst; start < kLast; start += int64_t{1} << kBucketBits) {
      while (spans_[span].end <= start) ++span;
      first_span_.push_back(span);
    }
  }

  bool IsFixed() const { return spans_.size() == 1; }

  int64_t OffsetAt(int64_t second) const {
    if (second < kFirst || second >= kLast) return Describe(second).offset;
    const Span* span = &spans_[first_span_[(second - kFirst) >> kBucketBits]];
    while (span->end <= second) ++span;
    return span->offset;
  }

  int64_t OffsetOfLocal(int64_t local) const {
    const int64_t before = OffsetAt(local - kSecondsPerDay);
    if (OffsetAt(local - before) == before) return before;
    const int64_t after = OffsetAt(local + kSecondsPerDay);
    return OffsetAt(local - after) == after ? after : before;
  }

  absl::TimeZone::CivilInfo Describe(int64_t second) const { return zone_.At(absl::FromUnixSeconds(second)); }

 private:
  // The table spans the years 1697 to 2242, in buckets of 97 days.
  static constexpr int64_t kLast = int64_t{1} << 33;
  static constexpr int64_t kFirst = -kLast;
  static constexpr int kBucketBits = 23;

  struct Span {
    int64_t end;
    int32_t offset;
  };

  absl::TimeZone zone_;
  std::vector<Span> spans_;
  std::vector<uint16_t> first_span_;  // For each bucket.
};

std::optional<TimeZone> TimeZone::AtOffset(int64_t offset) {
  if (std::abs(offset) > 18 * kMicrosPerHour) return std::nullopt;
  TimeZone zone;
  zone.fixed_offset_ = offset;
  zone.name_ = "";
  zone.is_offset_ = true;
  return zone;
}

std::optional<TimeZone> TimeZone::FindOffset(std::string_view name) {
  for (const std::string_view prefix : {"", "UTC", "GMT", "UT"}) {
    if (!name.starts_with(prefix) || !TimeScanner(name.substr(prefix.size())).AtSign()) continue;
    const std::optional<int64_t> offset = ParseOffset(name.substr(prefix.size()));
    std::optional<TimeZone> zone = offset ? AtOffset(*offset) : std::nullopt;
    if (zone) zone->name_ = prefix;
    return zone;
  }
  return std::nullopt;
}

std::optional<TimeZone> TimeZone::FindRegion(std::string_view name) {
  thread_local std::unordered_map<std::string_view, TimeZone> seen;
  if (const auto found = seen.find(name); found != seen.end()) return found->second;

  const std::string key(name);
  absl::TimeZone loaded;
  if (!IsInDatabase(key) || !absl::LoadTimeZone(key, &loaded)) return std::nullopt;
  static std::mutex mutex;
  static auto* const regions = new std::map<std::string, Rules>;  // Never freed: zones point into it.
  const std::lock_guard lock(mutex);
  const auto& [lasting_name, rules] = *regions->try_emplace(key, loaded).first;
  TimeZone zone;
  zone.name_ = lasting_name;
  zone.rules_ = rules.IsFixed() ? nullptr : &rules;
  zone.fixed_offset_ = rules.OffsetAt(0) * kMicrosPerSecond;
  return seen[lasting_name] = zone;
}

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  if (name == "UTC") return TimeZone();
  if (name == "Z") return AtOffset(0);
  if (name == "UT") return FindOffset("UT+0");
  if (name.size() == 3) {
    const auto* alias = std::ranges::find(kShortIds, name, [](const auto& entry) { return entry.first; });
    if (alias != std::end(kShortIds)) name = alias->second;
  }
  const std::optional<TimeZone> offset = FindOffset(name);
  return offset ? offset : FindRegion(name);
}

TimeZone TimeZone::Named(std::string_view name) {
  const std::optional<TimeZone> zone = Find(name);
  if (!zone) {
    Fail("INVALID_TIMEZONE", fmt::format("{} is not a time zone", Quoted(name)),
         "use a region such as Europe/Paris, or an offset from -18:00 to +18:00");
  }
  return *zone;
}

std::string TimeZone::name() const {
  if (!is_offset_ || fixed_offset_ == 0) return name_.empty() ? "Z" : std::string(name_);
  const int64_t seconds = std::abs(fixed_offset_) / kMicrosPerSecond;
  const std::string text =
      fmt::format("{}{}{:02}:{:02}", name_, fixed_offset_ < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60);
  return seconds % 60 == 0 ? text : fmt::format("{}:{:02}", text, seconds % 60);
}

TimeZone::Season TimeZone::SeasonAt(int64_t instant) const {
  if (is_fixed()) return {};
  const absl::TimeZone::CivilInfo info = rules_->Describe(FloorDiv(instant, kMicrosPerSecond));
  return {info.zone_abbr, info.is_dst};
}

int64_t TimeZone::RegionOffsetAt(int64_t instant) const {
  return rules_->OffsetAt(FloorDiv(instant, kMicrosPerSecond)) * kMicrosPerSecond;
}

int64_t TimeZone::RegionToInstant(int64_t local) const {
  return Shifted(local, -rules_->OffsetOfLocal(FloorDiv(local, kMicrosPerSecond)) * kMicrosPerSecond);
}

}  // namespace weir
