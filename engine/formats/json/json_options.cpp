#include "engine/formats/json/json_options.h"

#include "engine/formats/records/common_options.h"
#include "engine/values/session_keys.h"

namespace weir {
namespace {

constexpr OptionSpec kComments{"allowComments", "false", "Accept // and /* */ comments"};
constexpr OptionSpec kUnquotedNames{"allowUnquotedFieldNames", "false", "Accept keys without quotes"};
constexpr OptionSpec kSingleQuotes{"allowSingleQuotes", "true", "Accept strings in single quotes"};
constexpr OptionSpec kLeadingZeros{"allowNumericLeadingZeros", "false", "Accept numbers such as 007"};
constexpr OptionSpec kNonNumeric{"allowNonNumericNumbers", "true", "Accept NaN, Infinity, +INF and -INF"};
constexpr OptionSpec kAnyEscape{"allowBackslashEscapingAnyCharacter", "false", "Accept a backslash before anything"};
constexpr OptionSpec kControlChars{"allowUnquotedControlChars", "false", "Accept tabs and the like within strings"};
constexpr OptionSpec kPrimitivesAsString{"primitivesAsString", "false", "Infer numbers and booleans as STRING"};
constexpr OptionSpec kPrefersDecimal{"prefersDecimal", "false", "Infer fractions as DECIMAL"};
constexpr OptionSpec kInferTimestamp{"inferTimestamp", "false", "Infer TIMESTAMP for strings that spell one"};
constexpr OptionSpec kDropNullFields{"dropFieldIfAllNull", "false", "Infer no column for a key that is always null"};
constexpr OptionSpec kIgnoreNullFields{"ignoreNullFields", "true", "Leave out the fields that are null"};
constexpr OptionSpec kPretty{"pretty", "false", "Indent objects over several lines"};
constexpr OptionSpec kAsciiOnly{"writeNonAsciiCharacterAsCodePoint", "false", "Escape everything that is not ASCII"};

constexpr std::array kReadOptions = {kModeOption,
                                     kCorruptColumnOption,
                                     kMultiLineOption,
                                     kLineSepOption,
                                     kEncodingOption,
                                     kTimeZoneOption,
                                     kDateFormatOption,
                                     kTimestampFormatOption,
                                     kTimestampNtzFormatOption,
                                     kTimeFallbackOption,
                                     kLocaleOption,
                                     kComments,
                                     kUnquotedNames,
                                     kSingleQuotes,
                                     kLeadingZeros,
                                     kNonNumeric,
                                     kAnyEscape,
                                     kControlChars,
                                     kPrimitivesAsString,
                                     kPrefersDecimal,
                                     kInferTimestamp,
                                     kDropNullFields,
                                     kSamplingRatioOption};
constexpr std::array kWriteOptions = {kCompressionOption,
                                      kLineSepOption,
                                      kEncodingOption,
                                      kTimeZoneOption,
                                      kDateFormatOption,
                                      kTimestampFormatOption,
                                      kTimestampNtzFormatOption,
                                      kIgnoreNullFields,
                                      kPretty,
                                      kAsciiOnly};

}  // namespace

std::span<const OptionSpec> JsonReadOptions() { return kReadOptions; }
std::span<const OptionSpec> JsonWriteOptions() { return kWriteOptions; }

JsonReadSettings::JsonReadSettings(const Options& options, const Session& session)
    : syntax{.comments = options.Boolean(kComments),
             .unquoted_field_names = options.Boolean(kUnquotedNames),
             .single_quotes = options.Boolean(kSingleQuotes),
             .numeric_leading_zeros = options.Boolean(kLeadingZeros),
             .non_numeric_numbers = options.Boolean(kNonNumeric),
             .backslash_escaping_any_character = options.Boolean(kAnyEscape),
             .unquoted_control_chars = options.Boolean(kControlChars)},
      times(options, session, TimePattern::Use::kParse),
      primitives_as_string(options.Boolean(kPrimitivesAsString)),
      prefers_decimal(options.Boolean(kPrefersDecimal)),
      infer_timestamp(options.Boolean(kInferTimestamp)),
      drop_field_if_all_null(options.Boolean(kDropNullFields)) {}

JsonReadSettings JsonReadSettings::OfSource(const Options& options, const Session& session) {
  JsonReadSettings settings(options, session);
  settings.ignore_key_case = !session.case_sensitive;
  settings.keep_exact_text = true;
  return settings;
}

JsonWriteSettings::JsonWriteSettings(const Options& options, const Session& session)
    : times(options, session, TimePattern::Use::kFormat),
      ignore_null_fields(
          OptionOrKey(&Options::Boolean, options, kIgnoreNullFields, session, session_key::kIgnoreNullFields)),
      pretty(options.Boolean(kPretty)),
      ascii_only(options.Boolean(kAsciiOnly)) {}

}  // namespace weir
