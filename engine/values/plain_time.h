#pragma once

#include "engine/core/buffer.h"
#include "engine/values/calendar.h"
#include "engine/values/time_scanner.h"
#include "engine/values/time_zone.h"

// The usual spellings of dates and timestamps, for loops that cannot afford a call. Each function returns false for
// any other text, which those of time_text.h may still read.
namespace weir {

// Eight characters of a fixed shape, in which '0' stands for any digit, checked and converted at once.
class DigitGroup {
 public:
  struct Shape {
    consteval explicit Shape(std::string_view shape) {
      for (int i = 0; i < 8; ++i) {
        characters |= uint64_t{static_cast<uint8_t>(shape[i])} << (8 * i);
        headroom |= uint64_t{shape[i] == '0' ? 0x7FU - 9 : 0x7FU} << (8 * i);
      }
    }
    uint64_t characters = 0;
    uint64_t headroom = 0;  // What each byte can gain, once its character is taken out, before its top bit is set.
  };

  DigitGroup(const char* text, Shape shape) {
    const uint64_t digits = LoadUnaligned<uint64_t>(text) ^ shape.characters;
    faults_ = ((digits + shape.headroom) | digits) & 0x8080808080808080;
    pairs_ = digits * 10 + (digits >> 8);
  }

  uint64_t faults() const { return faults_; }
  int32_t TwoDigitsAt(int index) const { return static_cast<int32_t>(pairs_ >> (8 * index) & 0xFF); }

 private:
  uint64_t faults_;
  uint64_t pairs_;
};

inline constexpr size_t kDateChars = 10;
inline constexpr size_t kDateTimeChars = 19;

// yyyy-MM-dd, of which `text` has at least the length.
[[gnu::always_inline]] inline bool ReadPlainDate(const char* text, int64_t& days) {
  const DigitGroup front(text, DigitGroup::Shape("0000-00-"));
  const DigitGroup back(text + 2, DigitGroup::Shape("00-00-00"));
  const CivilDate date{front.TwoDigitsAt(0) * 100 + front.TwoDigitsAt(2), back.TwoDigitsAt(3), back.TwoDigitsAt(6)};
  days = date.ToDays();
  return (front.faults() | back.faults()) == 0 && date.IsValid();
}

// yyyy-MM-dd[T ]HH:mm:ss[.fraction], which is removed from `text`.
[[gnu::always_inline]] inline bool ReadPlainLocalTime(std::string_view& text, int64_t& local) {
  int64_t days = 0;
  if (text.size() < kDateTimeChars || !ReadPlainDate(text.data(), days)) return false;
  const DigitGroup clock(text.data() + kDateChars + 1, DigitGroup::Shape("00:00:00"));
  TimeOfDay time{clock.TwoDigitsAt(0), clock.TwoDigitsAt(3), clock.TwoDigitsAt(6)};
  if (clock.faults() != 0 || !time.IsValid() || (text[kDateChars] != 'T' && text[kDateChars] != ' ')) return false;
  TimeScanner rest(text);
  rest.Skip(kDateTimeChars);
  if (rest.Accept('.')) time.micros = rest.Fraction();
  text = rest.rest();
  local = days * kMicrosPerDay + time.ToMicros();
  return true;
}

// Z or +hh:mm, and nothing more.
[[gnu::always_inline]] inline bool ReadPlainOffset(std::string_view text, int64_t& offset) {
  offset = 0;
  if (text.size() == 1) return text[0] == 'Z';
  if (text.size() != 6 || (text[0] != '+' && text[0] != '-')) return false;
  char padded[8] = {'0', '0', '0'};
  std::memcpy(padded + 3, text.data() + 1, 5);
  const DigitGroup group(padded, DigitGroup::Shape("00000:00"));
  const int32_t minutes = group.TwoDigitsAt(3) * 60 + group.TwoDigitsAt(6);
  offset = (text[0] == '-' ? -minutes : minutes) * kMicrosPerMinute;
  return group.faults() == 0 && group.TwoDigitsAt(6) < 60 && minutes <= 18 * 60;
}

// Makes a local `time` an instant, by the `offset_text` that follows it, which may be empty.
[[gnu::always_inline]] inline bool ApplyPlainZone(std::string_view offset_text, const TimeZone& default_zone,
                                                  int64_t& time) {
  int64_t offset = 0;
  if (!offset_text.empty() && !ReadPlainOffset(offset_text, offset)) return false;
  time = offset_text.empty() ? default_zone.ToInstant(time) : time - offset;
  return true;
}

}  // namespace weir
