#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace weir {

// A time zone under any name that Spark accepts. Cheap to copy, and thread-safe.
class TimeZone {
 public:
  TimeZone() = default;  // UTC.
  // Once a thread has met a name, finding it again takes no lock and allocates nothing.
  static std::optional<TimeZone> Find(std::string_view name);
  static TimeZone Named(std::string_view name);  // Throws INVALID_TIMEZONE.
  // `offset` microseconds east of Greenwich; nullopt past 18 hours.
  static std::optional<TimeZone> AtOffset(int64_t offset);

  std::string name() const;
  // The name in the time zone database; empty for a zone given as an offset.
  std::string_view region() const { return is_offset_ ? std::string_view() : name_; }
  bool is_fixed() const { return rules_ == nullptr; }

  // Local time less UTC at an instant, in microseconds.
  int64_t OffsetAt(int64_t instant) const { return rules_ ? RegionOffsetAt(instant) : fixed_offset_; }
  int64_t ToLocal(int64_t instant) const { return Shifted(instant, OffsetAt(instant)); }
  // As in Java: a local time in a gap moves forward, and one in an overlap takes the earlier instant.
  int64_t ToInstant(int64_t local) const { return rules_ ? RegionToInstant(local) : Shifted(local, -fixed_offset_); }
  // The same, but an overlap keeps `offset` if that is one of its two.
  int64_t ToInstantKeeping(int64_t local, int64_t offset) const {
    const int64_t instant = Shifted(local, -offset);
    return OffsetAt(instant) == offset ? instant : ToInstant(local);
  }

  struct Season {
    std::string_view abbreviation;  // As in the database: "CEST", "+0545". Empty for a fixed offset.
    bool is_daylight = false;
  };
  Season SeasonAt(int64_t instant) const;

 private:
  class Rules;

  // The first and last hours that a TIMESTAMP holds may lie outside it in another zone, and then stop at its end.
  static int64_t Shifted(int64_t time, int64_t offset) {
    int64_t sum = 0;
    if (__builtin_add_overflow(time, offset, &sum)) [[unlikely]] {
      return offset < 0 ? INT64_MIN : INT64_MAX;
    }
    return sum;
  }

  static std::optional<TimeZone> FindOffset(std::string_view name);
  static std::optional<TimeZone> FindRegion(std::string_view name);
  int64_t RegionOffsetAt(int64_t instant) const;
  int64_t RegionToInstant(int64_t local) const;

  const Rules* rules_ = nullptr;  // Null for a fixed offset. Rules are kept until the process ends.
  int64_t fixed_offset_ = 0;
  std::string_view name_ = "UTC";  // For an offset, only what precedes it: "GMT", say.
  bool is_offset_ = false;
};

}  // namespace weir
