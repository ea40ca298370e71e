#include "engine/values/time_text.h"

#include "engine/values/plain_time.h"

namespace weir {
namespace {

bool ReadField(TimeScanner& in, int32_t& field) {
  const std::optional<int64_t> value = in.Number(1, 2);
  field = static_cast<int32_t>(value.value_or(0));
  return value.has_value();
}

// [+-]yyyy[-m[-d]]. Only a whole date may be followed by anything, and then by a space or T, which is consumed.
bool ReadDate(TimeScanner& in, size_t most_year_digits, CivilDate& date, bool& time_follows) {
  const int sign = in.Sign();
  const std::optional<int64_t> year = in.Number(4, most_year_digits);
  if (!year) return false;
  date.year = static_cast<int32_t>(sign * *year);
  for (int32_t* field : {&date.month, &date.day}) {
    if (in.AtEnd()) return true;
    if (!in.Accept('-') || !ReadField(in, *field)) return false;
  }
  time_follows = in.Accept(' ') || in.Accept('T');
  return time_follows || in.AtEnd();
}

// h[:m[:s[.fraction]]]. Only after the seconds may anything follow.
bool ReadTime(TimeScanner& in, TimeOfDay& time) {
  if (!ReadField(in, time.hour)) return false;
  for (int32_t* field : {&time.minute, &time.second}) {
    if (in.AtEnd()) return true;
    if (!in.Accept(':') || !ReadField(in, *field)) return false;
  }
  if (in.Accept('.')) time.micros = in.Fraction();
  return true;
}

struct WrittenTimestamp {
  std::optional<CivilDate> date;  // A time alone means today.
  TimeOfDay time;
  std::optional<TimeZone> zone;
};

std::optional<WrittenTimestamp> ReadTimestamp(std::string_view text) {
  constexpr size_t kMostYearDigits = 6;
  TimeScanner in = TimeScanner::Trimmed(text);
  WrittenTimestamp written;
  bool time_follows = (text.starts_with('T') && in.Accept('T')) || in.Peek(in.CountDigits()) == ':';
  if (!time_follows && !ReadDate(in, kMostYearDigits, written.date.emplace(), time_follows)) return std::nullopt;
  if (time_follows && !ReadTime(in, written.time)) return std::nullopt;
  if (in.AtEnd()) return written;
  in.SkipBlanks();
  written.zone = TimeZone::Find(in.rest());
  return written.zone ? std::optional(written) : std::nullopt;
}

[[gnu::noinline]] std::optional<int64_t> ParseAnyTimestamp(std::string_view text, const TimeZone& default_zone) {
  const std::optional<WrittenTimestamp> written = ReadTimestamp(text);
  if (!written) return std::nullopt;
  const TimeZone zone = written->zone.value_or(default_zone);
  const CivilDate date =
      written->date ? *written->date : CivilDate::FromDays(DayOf(zone.ToLocal(SystemClock().NowMicros())));
  const std::optional<int64_t> local = MakeLocalTime(date, written->time);
  if (!local) return std::nullopt;
  return zone.ToInstant(*local);
}

[[gnu::always_inline]] inline char* WriteDay(char* to, int32_t days) {
  const CivilDate date = CivilDate::FromDays(days);
  if (date.year < 0 || date.year > 9999) *to++ = date.year < 0 ? '-' : '+';
  to = WritePadded(to, std::abs(date.year), 4);
  *to++ = '-';
  to = WriteTwoDigits(to, date.month);
  *to++ = '-';
  return WriteTwoDigits(to, date.day);
}

// `separator` and HH:mm:ss, with the three fields split into digits side by side.
[[gnu::always_inline]] inline char* WriteClock(char* to, char separator, TimeOfDay time) {
  const uint64_t fields =
      time.hour | static_cast<uint64_t>(time.minute) << 24 | static_cast<uint64_t>(time.second) << 48;
  const uint64_t tens = fields * 103 >> 10 & 0x000F00000F00000F;
  *to++ = separator;
  return StoreUnaligned(to, DigitGroup::Shape("00:00:00").characters + tens + ((fields - 10 * tens) << 8));
}

[[gnu::always_inline]] inline char* WriteIsoLocal(char* to, int64_t local) {
  const TimeOfDay time = TimeOfDay::Of(local);
  const uint32_t millis = static_cast<uint32_t>(time.micros) / 1000;
  to = WriteClock(WriteDay(to, DayOf(local)), 'T', time);
  *to++ = '.';
  *to++ = static_cast<char>('0' + millis / 100);
  return WriteTwoDigits(to, millis % 100);
}

}  // namespace

std::optional<int32_t> ParseDate(std::string_view text) {
  constexpr size_t kMostYearDigits = 7;
  if (int64_t days = 0; text.size() == kDateChars && ReadPlainDate(text.data(), days))
    return static_cast<int32_t>(days);
  TimeScanner in = TimeScanner::Trimmed(text);
  CivilDate date;
  bool time_follows = false;
  return ReadDate(in, kMostYearDigits, date, time_follows) ? MakeDate(date) : std::nullopt;
}

std::optional<int64_t> ParseTimestamp(std::string_view text, const TimeZone& default_zone) {
  int64_t time = 0;
  if (std::string_view rest = text; ReadPlainLocalTime(rest, time) && ApplyPlainZone(rest, default_zone, time)) {
    return time;
  }
  return ParseAnyTimestamp(text, default_zone);
}

std::optional<int64_t> ParseTimestampNtz(std::string_view text, bool allow_zone) {
  int64_t local = 0;
  if (std::string_view rest = text; ReadPlainLocalTime(rest, local) && rest.empty()) return local;
  const std::optional<WrittenTimestamp> written = ReadTimestamp(text);
  if (!written || !written->date || (written->zone && !allow_zone)) return std::nullopt;
  return MakeLocalTime(*written->date, written->time);
}

char* WriteDate(char* to, int32_t days) { return WriteDay(to, days); }

char* WriteLocalTimestamp(char* to, int64_t local) {
  const TimeOfDay time = TimeOfDay::Of(local);
  return WriteFraction(WriteClock(WriteDay(to, DayOf(local)), ' ', time), time.micros);
}

char* WriteIsoTimestamp(char* to, int64_t instant, const TimeZone& zone) {
  const int64_t offset = zone.OffsetAt(instant);
  to = WriteIsoLocal(to, instant + offset);
  if (offset == 0) return StoreUnaligned(to, 'Z');
  const TimeOfDay parts = TimeOfDay::Of(std::abs(offset));
  char* const end = WriteClock(to, offset < 0 ? '-' : '+', parts);
  return parts.second != 0 ? end : end - std::string_view(":00").size();
}

char* WriteIsoTimestampNtz(char* to, int64_t local) { return WriteIsoLocal(to, local); }

}  // namespace weir
