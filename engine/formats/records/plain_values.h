#pragma once

#include <utility>

#include "engine/core/column.h"
#include "engine/formats/records/byte_search.h"
#include "engine/values/decimal.h"
#include "engine/values/plain_time.h"

// Short cuts for the plainest spellings of values, in padded text. Each refuses the rest, which it leaves to the
// general parsers.
namespace weir {

// Digits, perhaps with a minus and a point.
class PlainNumber {
 public:
  // These return its end.
  [[gnu::always_inline]] const char* ReadWhole(const char* at) {
    if (*at == '-') [[unlikely]] {
      negative_ = true;
      asm("" : "+r"(at));  // Keeps this a branch, so that the digits are loaded before the sign is known.
      ++at;
    }
    first_ = at;
    const char* end = ReadDigits(at, digits_);
    whole_digits_ = end - at;
    return end;
  }
  [[gnu::always_inline]] const char* Read(const char* at) {
    const char* point = ReadWhole(at);
    if (*point != '.') return point;
    const char* end = ReadDigits(point + 1, fraction_);
    scale_ = end - point - 1;
    return end;
  }

  bool has_leading_zero() const { return *first_ == '0' && whole_digits_ > 1; }

  // Each of these sets a row of a column of its type, or returns false.
  template <class T>
  [[gnu::always_inline]] bool StoreInteger(Column& column, size_t row) const {
    const auto value = static_cast<int64_t>(negative_ ? -digits_ : digits_);
    column.Set(row, static_cast<T>(value));
    return whole_digits_ > 0 && whole_digits_ <= kMostDigits && std::in_range<int64_t>(digits_) &&
           std::in_range<T>(value);
  }

  [[gnu::always_inline]] bool StoreDouble(Column& column, size_t row) const {
    if (!IsShort()) return false;
    const uint64_t digits = AllDigits();
    // If both sides of a division are exact, its result is the nearest double.
    double value = 0;
    if (digits >> 53 == 0) {
      value = static_cast<double>(static_cast<int64_t>(digits)) / static_cast<double>(static_cast<int64_t>(Unit()));
    } else if (!FindNearestDouble(digits, scale_, value)) {
      return false;
    }
    column.Set(row, negative_ ? -value : value);
    return true;
  }

  [[gnu::always_inline]] bool StoreDecimal(Column& column, size_t row) const {
    const auto scale = static_cast<size_t>(column.type().scale());
    if (!IsShort() || scale_ > scale || whole_digits_ + scale > static_cast<size_t>(column.type().precision())) {
      return false;
    }
    const Int128 value = AllDigits() * PowerOfTen(static_cast<int>(scale - scale_));
    column.Set(row, negative_ ? -value : value);
    return true;
  }

 private:
  static constexpr size_t kMostDigits = 19;  // That always fit in 64 bits.

  static bool FindNearestDouble(uint64_t digits, size_t scale, double& value);
  bool IsShort() const { return whole_digits_ > 0 && whole_digits_ + scale_ <= kMostDigits; }
  uint64_t Unit() const { return static_cast<uint64_t>(PowerOfTen(static_cast<int>(scale_))); }
  uint64_t AllDigits() const { return digits_ * Unit() + fraction_; }

  bool negative_ = false;
  const char* first_ = nullptr;
  uint64_t digits_ = 0;  // Before the point.
  size_t whole_digits_ = 0;
  uint64_t fraction_ = 0;
  size_t scale_ = 0;
};

// Reads the values of one column of dates or of either kind of timestamp. Events come close together, so it remembers
// the last one's minute.
class PlainTimes {
 public:
  explicit PlainTimes(const TimeZone& zone) : zone_(&zone) {}

  [[gnu::always_inline]] bool Store(std::string_view text, Column& column, size_t row) {
    const TypeId type = column.type().id();
    int64_t value = 0;
    if (type == TypeId::kDate) {
      if (text.size() != kDateChars || !ReadPlainDate(text.data(), value)) return false;
      column.Set(row, static_cast<int32_t>(value));
      return true;
    }
    if (!ReadLocalTime(text, value)) return false;
    const bool plain = type == TypeId::kTimestamp ? ApplyPlainZone(text, *zone_, value) : text.empty();
    column.Set(row, value);
    return plain;
  }

 private:
  static constexpr uint32_t kAllBytes = 0xFFFF;

  // As ReadPlainLocalTime.
  [[gnu::always_inline]] bool ReadLocalTime(std::string_view& text, int64_t& local) {
    constexpr size_t kMillisChars = sizeof(".000") - 1;
    const auto minute_text = LoadUnaligned<ByteVector>(text.data());
    const DigitGroup rest(text.data() + sizeof(ByteVector), DigitGroup::Shape(":00.0000"));
    // Whole seconds or milliseconds, by where the text leaves that shape.
    const int faultless = std::countr_zero(rest.faults()) / 8;
    const size_t size = sizeof(ByteVector) + faultless;
    const int64_t seconds = rest.TwoDigitsAt(1);
    if (MatchBits(minute_text == minute_text_) == kAllBytes && seconds < 60 && size <= text.size() &&
        (size == kDateTimeChars || size == kDateTimeChars + kMillisChars)) {
      const int64_t millis = size == kDateTimeChars ? 0 : rest.TwoDigitsAt(4) * 10 + (text[size - 1] - '0');
      local = minute_ + seconds * kMicrosPerSecond + millis * kMicrosPerMilli;
      text.remove_prefix(size);
      return true;
    }
    if (!ReadPlainLocalTime(text, local)) return false;
    minute_text_ = minute_text;
    minute_ = local - FloorMod(local, kMicrosPerMinute);
    return true;
  }

  const TimeZone* zone_;
  ByteVector minute_text_ = LoadUnaligned<ByteVector>("1970-01-01T00:00");
  int64_t minute_ = 0;
};

}  // namespace weir
