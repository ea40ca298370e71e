// format_string, which follows java.util.Formatter.
#include <absl/strings/ascii.h>

#include <charconv>
#include <cmath>

#include "engine/core/text.h"
#include "engine/functions/strings/format_conversions.h"
#include "engine/functions/strings/letter_case.h"
#include "engine/functions/strings/numeral.h"
#include "engine/functions/strings/pattern_cache.h"
#include "engine/functions/strings/strings.h"
#include "engine/functions/strings/utf8.h"
#include "engine/values/big_decimal_text.h"
#include "engine/values/value_text.h"

namespace weir {
namespace {

constexpr int kMaxWidth = 1'000'000;
constexpr int kAbsent = -1;

// %[argument$][flags][width][.precision]conversion, and the text before it.
struct Specifier {
  std::string literal_before;
  size_t argument = 0;  // From 1; 0 if it takes none.
  std::string flags;
  int width = kAbsent;
  int precision = kAbsent;
  char conversion = 0;  // In lower case.
  bool capitals = false;
  std::optional<TimePattern> time;  // For %t.

  bool Has(char flag) const { return !flags.empty() && flags.find(flag) != std::string::npos; }
};

class Format {
 public:
  explicit Format(std::string_view text) : text_(text) {
    size_t percent = 0;
    while ((percent = text.find('%')) != std::string_view::npos) {
      Specifier specifier{.literal_before = std::string(text.substr(0, percent))};
      text.remove_prefix(percent + 1);
      Read(text, specifier);
      Check(specifier);
      specifiers_.push_back(std::move(specifier));
    }
    ending_ = text;
  }

  const std::vector<Specifier>& specifiers() const { return specifiers_; }
  const std::string& ending() const { return ending_; }

  [[noreturn]] void Reject(std::string_view cause, std::string_view remedy = {}) const {
    Fail("INVALID_PARAMETER_VALUE.FORMAT", fmt::format("in the format {}, {}", Quoted(text_), cause), remedy);
  }

 private:
  int TakeNumber(std::string_view& text) const {
    if (text.empty() || !IsDigit(text[0])) return kAbsent;
    int number = INT32_MAX;
    text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
    if (number > kMaxWidth) Reject(fmt::format("a number is over the limit of {}", kMaxWidth));
    return number;
  }

  void Read(std::string_view& text, Specifier& specifier) {
    std::string_view after_index = text;
    const int index = TakeNumber(after_index);
    const bool indexed = index != kAbsent && after_index.starts_with('$');
    if (indexed) text = after_index.substr(1);
    specifier.flags = text.substr(0, text.find_first_not_of("-#+ 0,(<"));
    text.remove_prefix(specifier.flags.size());
    specifier.width = TakeNumber(text);
    if (text.starts_with('.')) {
      text.remove_prefix(1);
      specifier.precision = TakeNumber(text);
      if (specifier.precision == kAbsent) Reject("a `.` is not followed by a precision");
    }
    if (text.empty()) Reject("the last `%` has no conversion", "write %% for a percent sign");
    specifier.conversion = absl::ascii_tolower(text[0]);
    specifier.capitals = specifier.conversion != text[0];
    text.remove_prefix(1);
    if (specifier.conversion == '%' || specifier.conversion == 'n') return;
    if (specifier.conversion == 't') {
      specifier.time = PatternOfTimeConversion(text.empty() ? '\0' : text[0]);
      if (!specifier.time) Reject("%t is not followed by a letter that is supported", "use `date_format`");
      text.remove_prefix(1);
    }
    if (!specifier.Has('<')) latest_argument_ = indexed ? index : ++unindexed_arguments_;
    specifier.argument = latest_argument_;
    if (specifier.argument == 0) Reject("arguments must be numbered from 1");
  }

  void Check(const Specifier& specifier) const {
    struct Rule {
      std::string_view conversions;
      std::string_view flags;
      bool takes_precision;
    };
    static constexpr Rule kRules[] = {{"sSbBhH", "-<", true},  {"cCtT%", "-<", false},  {"aA", "-+ <", false},
                                      {"n", "", false},        {"d", "-+ 0,(<", false}, {"oxX", "-#0<", false},
                                      {"f", "-#+ 0,(<", true}, {"eE", "-#+ 0(<", true}, {"gG", "-+ 0,(<", true}};
    const char written = specifier.capitals ? absl::ascii_toupper(specifier.conversion) : specifier.conversion;
    const Rule* rule =
        std::ranges::find_if(kRules, [&](const Rule& r) { return r.conversions.find(written) != std::string::npos; });
    if (rule == std::end(kRules))
      Reject(fmt::format("the conversion {} is not supported", Quoted({&written, 1})),
             "use one of s b h c d o x e f g a t n %");
    const bool pads = specifier.Has('-') || specifier.Has('0');
    if (specifier.flags.find_first_not_of(rule->flags) != std::string::npos || (pads && specifier.width == kAbsent) ||
        (specifier.Has('-') && specifier.Has('0')) || (specifier.Has('+') && specifier.Has(' ')) ||
        (specifier.precision != kAbsent && !rule->takes_precision)) {
      Reject(fmt::format("the flags, width and precision of %{} do not go together", written));
    }
  }

  std::string text_;
  std::vector<Specifier> specifiers_;
  std::string ending_;
  size_t unindexed_arguments_ = 0;
  size_t latest_argument_ = 0;
};

// As in Spark, dates, timestamps and intervals are formatted as the numbers that store them.
bool IsStoredAsInteger(const Type& type) {
  return type.IsIntegral() || type.Is(TypeId::kDate) || type.IsTimestamp() || type.IsAnsiInterval();
}

int64_t IntegerAt(const Column& column, size_t row) {
  switch (column.type().width()) {
    case 1:
      return column.Get<int8_t>(row);
    case 2:
      return column.Get<int16_t>(row);
    case 4:
      return column.Get<int32_t>(row);
    default:
      return column.Get<int64_t>(row);
  }
}

// Formats the rows of one chunk.
class Formatter {
 public:
  Formatter(const KernelInput& in, TimeZone zone) : args_(in.args), zone_(zone) {}

  std::string_view Apply(const Format& format, size_t row) {
    out_.Clear();
    for (const Specifier& specifier : format.specifiers()) {
      out_.Append(specifier.literal_before);
      field_.Clear();
      if (specifier.argument >= args_.size()) format.Reject(fmt::format("argument {} is missing", specifier.argument));
      if (!Convert(specifier, *args_[specifier.argument], row)) {
        format.Reject(
            fmt::format("%{} cannot show this {}", specifier.conversion, args_[specifier.argument]->type().ToSql()),
            "CAST it to BIGINT for %d, or to DOUBLE for %f");
      }
      AppendField(specifier);
      if (out_.size() > Arena::kMaxValueBytes) Fail("VALUE_TOO_LARGE", "`format_string` makes too long a string");
    }
    out_.Append(format.ending());
    return out_.view();
  }

 private:
  static void AppendRepeated(char c, int count, Buffer& out) {
    if (count > 0) std::memset(out.Extend(count), c, count);
  }

  void AppendField(const Specifier& specifier) {
    if (specifier.capitals) {
      const std::string_view capitals = UpperCase(scratch_, field_.view());
      field_.Clear();
      field_.Append(capitals);
    }
    const int spaces =
        specifier.width == kAbsent ? 0 : specifier.width - static_cast<int>(utf8::Utf16Length(field_.view()));
    if (!specifier.Has('-')) AppendRepeated(' ', spaces, out_);
    out_.Append(field_.view());
    if (specifier.Has('-')) AppendRepeated(' ', spaces, out_);
  }

  // Writes one value to `field_`. False if the conversion does not suit it.
  bool Convert(const Specifier& specifier, const Column& column, size_t row) {
    const char conversion = specifier.conversion;
    const Type& type = column.type();
    if (specifier.argument == 0) {
      field_.Append(conversion == 'n' ? '\n' : '%');
    } else if (conversion == 's' || conversion == 'b' || conversion == 'h' || column.IsNull(row)) {
      if (!WriteText(conversion, column, row)) return false;
      if (specifier.precision != kAbsent) field_.Truncate(utf8::SkipUtf16(field_.view(), specifier.precision));
    } else if (specifier.time) {
      int64_t micros = 0;  // Java reads a long as milliseconds.
      if (!IsStoredAsInteger(type) || type.width() != sizeof(int64_t) ||
          __builtin_mul_overflow(column.Get<int64_t>(row), 1000, &micros)) {
        return false;
      }
      specifier.time->Format(micros, zone_, field_);
    } else if (conversion == 'e' || conversion == 'f' || conversion == 'g' || conversion == 'a') {
      if (!type.IsFloating()) return false;
      WriteFloating(specifier, type.Is(TypeId::kFloat) ? column.Get<float>(row) : column.Get<double>(row));
    } else {
      return IsStoredAsInteger(type) && WriteWhole(specifier, IntegerAt(column, row), type.width());
    }
    return true;
  }

  bool WriteText(char conversion, const Column& column, size_t row) {
    if (conversion == 'b') {
      const bool truth = !column.IsNull(row) && (!column.type().Is(TypeId::kBoolean) || column.Get<bool>(row));
      field_.Append(truth ? "true" : "false");
    } else if (column.IsNull(row)) {
      field_.Append("null");
    } else if (conversion == 'h') {
      const std::optional<uint32_t> hash = JavaHashCode(column, row);
      if (!hash) return false;
      field_.AdvanceTo(fmt::format_to(field_.Room(kMaxNumberChars), "{:x}", *hash));
    } else if (IsStoredAsInteger(column.type())) {
      field_.AdvanceTo(WriteInteger(field_.Room(kMaxNumberChars), IntegerAt(column, row)));
    } else if (column.type().Is(TypeId::kDecimal)) {
      field_.AdvanceTo(WriteBigDecimal(field_.Room(kMaxNumberChars), column.Get<Int128>(row), column.type().scale()));
    } else {
      WriteValueText(column, row, zone_, TextStyle::kCast, field_);
    }
    return true;
  }

  bool WriteWhole(const Specifier& specifier, int64_t value, size_t bytes) {
    digits_.Clear();
    if (specifier.conversion == 'c') {
      if (bytes > sizeof(int32_t) || value < 0 || value > 0x10FFFF) return false;
      field_.AdvanceTo(utf8::Encode(field_.Room(utf8::kMaxCharBytes), value));
    } else if (specifier.conversion == 'd') {
      WriteFixed(specifier, Numeral(value, 0), 0);
      AddSign(specifier, value < 0, /*may_pad=*/true);
    } else {
      const bool octal = specifier.conversion == 'o';
      const uint64_t bits = static_cast<uint64_t>(value) & (~uint64_t{0} >> (64 - 8 * bytes));
      char* start = digits_.Room(kMaxNumberChars);
      digits_.AdvanceTo(std::to_chars(start, start + kMaxNumberChars, bits, octal ? 8 : 16).ptr);
      if (specifier.Has('#')) field_.Append(octal ? "0" : "0x");
      AddSign(specifier, /*negative=*/false, /*may_pad=*/true);
    }
    return true;
  }

  void WriteFloating(const Specifier& specifier, double value) {
    digits_.Clear();
    if (std::isnan(value)) return field_.Append("NaN");
    const int precision = specifier.precision == kAbsent ? 6 : specifier.precision;
    if (std::isinf(value)) {
      digits_.Append("Infinity");
    } else if (specifier.conversion == 'a') {
      digits_.Append("0x");
      WriteHexFloat(std::abs(value), digits_);
    } else if (specifier.conversion == 'f') {
      WriteFixed(specifier, Numeral(value), precision);
    } else {
      WriteSignificant(specifier, Numeral(value), specifier.conversion == 'e' ? precision + 1 : std::max(precision, 1));
    }
    AddSign(specifier, std::signbit(value), std::isfinite(value));
  }

  // These two write a magnitude to `digits_`.
  void WriteFixed(const Specifier& specifier, Numeral number, int places) {
    number.Round(places, Numeral::Rounding::kHalfUp);
    number.WriteInteger(std::max(number.integer_digits(), 1), specifier.Has(',') ? 3 : 0, digits_);
    if (places > 0 || specifier.Has('#')) digits_.Append('.');
    number.WriteFraction(places, digits_);
  }

  void WriteSignificant(const Specifier& specifier, Numeral number, int digits) {
    number.Round(digits - number.integer_digits(), Numeral::Rounding::kHalfUp);
    const int exponent = number.IsZero() ? 0 : number.integer_digits() - 1;
    if (specifier.conversion == 'g' && exponent >= -4 && exponent < digits) {
      return WriteFixed(specifier, number, digits - exponent - 1);
    }
    number.MultiplyByPowerOfTen(-exponent);
    WriteFixed(specifier, number, digits - 1);
    digits_.AdvanceTo(fmt::format_to(digits_.Room(kMaxNumberChars), "e{:+03}", exponent));
  }

  // Adds the sign, any leading zeros and `digits_` to `field_`.
  void AddSign(const Specifier& specifier, bool negative, bool may_pad) {
    const bool brackets = negative && specifier.Has('(');
    if (negative) {
      field_.Append(brackets ? '(' : '-');
    } else if (specifier.Has('+') || specifier.Has(' ')) {
      field_.Append(specifier.Has('+') ? '+' : ' ');
    }
    if (brackets) digits_.Append(')');
    if (may_pad && specifier.Has('0')) {
      AppendRepeated('0', specifier.width - static_cast<int>(field_.size() + digits_.size()), field_);
    }
    field_.Append(digits_.view());
  }

  std::span<const ColumnPtr> args_;
  TimeZone zone_;
  Buffer out_;
  Buffer field_;
  Buffer digits_;
  Arena scratch_;
};

ExprPtr BindFormatString(Call& call) {
  call.Expect(0, TypeId::kString);
  return call.Make(TypeId::kString, [bound = PatternCache<Format>(call, 0),
                                     zone = call.session.zone](const KernelInput& in) {
    auto formats = bound;
    Formatter formatter(in, zone);
    const MutableColumnPtr result = Column::Make(in.type, in.rows);
    result->AddNullsOf(in.arg(0));
    for (size_t row = 0; row < in.rows; ++row) {
      if (result->IsNull(row)) continue;
      result->Set(row, result->arena().Copy(formatter.Apply(formats.Get(in.arg(0).Get<std::string_view>(row)), row)));
    }
    return result;
  });
}

}  // namespace

void RegisterFormatString(FunctionRegistry& functions) {
  functions.Add({"format_string|printf(strfmt[, obj, ...])",
                 "Fills in a format such as '%s: %.2f', as Java's `String.format` does."},
                BindFormatString);
}

}  // namespace weir
