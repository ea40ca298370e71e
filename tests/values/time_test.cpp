#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <random>

#include "engine/core/error.h"
#include "engine/values/calendar.h"
#include "engine/values/interval_text.h"
#include "engine/values/time_pattern.h"
#include "engine/values/time_text.h"

namespace weir {
namespace {

constexpr int kTrials = 20000;
constexpr int64_t kMicrosPerCentury = 36525 * kMicrosPerDay;

class TimeTest : public testing::Test {
 protected:
  int64_t Within(int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(random_); }

  std::string WithOneByteChanged(std::string text) {
    constexpr std::string_view kLikely = "0123456789-+:./ TZ";
    text[Within(0, text.size() - 1)] =
        Within(0, 3) == 0 ? static_cast<char>(Within(0, 255)) : kLikely[Within(0, kLikely.size() - 1)];
    return text;
  }

 private:
  std::mt19937_64 random_{1};
};

std::string IsoText(int64_t instant, const TimeZone& zone) {
  char text[kMaxTimeChars];
  return {text, WriteIsoTimestamp(text, instant, zone)};
}

TEST_F(TimeTest, CalendarAgreesWithAbseilForEveryDate) {
  for (int i = 0; i < kTrials; ++i) {
    const int64_t days = i == 0 ? INT32_MIN : i == 1 ? INT32_MAX : Within(INT32_MIN, INT32_MAX) >> (i % 20);
    const absl::CivilDay expected = absl::CivilDay(1970, 1, 1) + days;
    const CivilDate date = CivilDate::FromDays(days);
    ASSERT_EQ(absl::CivilDay(date.year, date.month, date.day), expected) << days;
    ASSERT_EQ(MakeDate(date), days);
    ASSERT_EQ(DaysInMonth(date.year, date.month), (absl::CivilDay(absl::CivilMonth(expected) + 1) - 1).day());
  }
}

TEST_F(TimeTest, LocalTimesStopAtTheEndsOfTheRange) {
  for (const char* name : {"+14:00", "Pacific/Kiritimati"})
    EXPECT_EQ(TimeZone::Named(name).ToLocal(INT64_MAX), INT64_MAX);
  for (const char* name : {"-08:00", "America/Los_Angeles"}) {
    EXPECT_EQ(TimeZone::Named(name).ToLocal(INT64_MIN), INT64_MIN);
    EXPECT_EQ(TimeZone::Named(name).ToInstant(INT64_MAX), INT64_MAX);
  }
}

TEST_F(TimeTest, ZoneTablesAgreeWithAbseilAroundEveryChange) {
  for (const char* name : {"America/New_York", "Europe/Dublin", "Pacific/Apia", "Africa/Casablanca", "Asia/Manila"}) {
    const TimeZone zone = TimeZone::Named(name);
    absl::TimeZone reference;
    ASSERT_TRUE(absl::LoadTimeZone(name, &reference));
    absl::Time at = absl::FromUnixMicros(-3 * kMicrosPerCentury);
    for (absl::TimeZone::CivilTransition change; reference.NextTransition(at, &change);) {
      at = reference.At(change.to).trans;
      for (const int64_t seconds : {-1, 0, 1}) {
        const absl::Time near = at + absl::Seconds(seconds);
        ASSERT_EQ(zone.OffsetAt(absl::ToUnixMicros(near)), reference.At(near).offset * kMicrosPerSecond)
            << name << near;
        for (const absl::CivilSecond local : {change.from + seconds, change.to + seconds}) {
          const int64_t micros = (local - absl::CivilSecond(1970)) * kMicrosPerSecond;
          ASSERT_EQ(zone.ToInstant(micros), absl::ToUnixMicros(reference.At(local).pre)) << name << local;
        }
      }
    }
  }
}

TEST_F(TimeTest, OnlyTheDatabasesNamesAreZones) {
  for (const char* name :
       {"", "/usr/share/zoneinfo/UTC", "Etc/../UTC", "Europe//Paris", "Europe", "localtime", "right/UTC"}) {
    EXPECT_FALSE(TimeZone::Find(name)) << name;
  }
}

TEST_F(TimeTest, IsoTextMatchesItsPatternAndReadsBack) {
  const TimePattern pattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", TimePattern::Use::kFormat);
  for (const char* name : {"UTC", "-03:30", "+18:00"}) {
    const TimeZone zone = TimeZone::Named(name);
    for (int i = 0; i < kTrials; ++i) {
      const int64_t instant =
          Within(-100 * kMicrosPerCentury, 100 * kMicrosPerCentury) / kMicrosPerMilli * kMicrosPerMilli;
      const std::string text = IsoText(instant, zone);
      Buffer formatted;
      pattern.Format(instant, zone, formatted);
      ASSERT_EQ(text, formatted.view());
      ASSERT_EQ(ParseTimestamp(text, TimeZone()), instant) << text;
      ASSERT_EQ(pattern.Parse(text, TimeZone()), instant) << text;
    }
  }
}

// A leading space sends text past the fast path.
TEST_F(TimeTest, FastPathsAgreeWithTheGeneralRule) {
  const TimeZone zone = TimeZone::Named("Asia/Kathmandu");
  for (int i = 0; i < kTrials; ++i) {
    std::string text = WithOneByteChanged(IsoText(Within(0, kMicrosPerCentury), i % 2 == 0 ? zone : TimeZone()));
    if (i % 3 == 0) text.resize(Within(0, text.size()));
    if (text.starts_with('T')) continue;  // Only at the very start does T introduce a time.
    ASSERT_EQ(ParseTimestamp(text, zone), ParseTimestamp(" " + text, zone)) << text;
    ASSERT_EQ(ParseTimestampNtz(text, true), ParseTimestampNtz(" " + text, true)) << text;
    ASSERT_EQ(ParseDate(text.substr(0, 10)), ParseDate(" " + text.substr(0, 10))) << text;
  }
}

TEST_F(TimeTest, IntervalTextReadsBack) {
  for (int i = 0; i < kTrials; ++i) {
    const int64_t micros = i == 0 ? INT64_MIN : Within(INT64_MIN, INT64_MAX) >> (i % 60);
    const auto months = static_cast<int32_t>(micros >> 32);
    const Type type = Type::Interval(static_cast<IntervalUnit>(Within(2, 5)), IntervalUnit::kSecond);
    Buffer day_time;
    WriteAnsiInterval(micros, type, day_time);
    ASSERT_EQ(ParseAnsiInterval(day_time.view(), type), micros) << day_time.view();
    const CalendarInterval calendar{months, static_cast<int32_t>(micros), micros};
    Buffer words;
    WriteCalendarInterval(calendar, words);
    ASSERT_EQ(ParseCalendarInterval(words.view()), calendar) << words.view();
  }
}

TEST_F(TimeTest, HugePatternsAreRefused) {
  EXPECT_THROW(TimePattern(std::string(5000, '-'), TimePattern::Use::kFormat), Error);
  EXPECT_THROW(TimePattern(std::string(100, '['), TimePattern::Use::kParse), Error);
}

}  // namespace
}  // namespace weir
