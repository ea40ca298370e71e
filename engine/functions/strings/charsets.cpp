#include <unicode/ucnv.h>

#include <array>

#include "engine/core/text.h"
#include "engine/functions/strings/pattern_cache.h"
#include "engine/functions/strings/strings.h"
#include "engine/functions/strings/utf8.h"

namespace weir {
namespace {

// One of the character sets that Spark accepts, with the ICU converters that treat byte order marks as Java does.
struct Charset {
  std::string_view name;
  const char* encoder;
  const char* decoder;
};

constexpr std::array<Charset, 7> kCharsets = {{
    {"utf-8", "UTF-8", "UTF-8"},
    {"us-ascii", "US-ASCII", "US-ASCII"},
    {"iso-8859-1", "ISO-8859-1", "ISO-8859-1"},
    {"utf-16", "UTF-16,version=2", "UTF-16,version=2"},
    {"utf-16be", "UTF-16BE", "UTF-16BE"},
    {"utf-16le", "UTF-16LE", "UTF-16LE"},
    {"utf-32", "UTF-32BE", "UTF-32"},
}};
constexpr size_t kUtf8 = 0;
constexpr size_t kLatin1 = 2;  // Those up to it spell ASCII alike.

size_t FindCharset(std::string_view name) {
  for (size_t i = 0; i < kCharsets.size(); ++i) {
    if (EqualsIgnoringCase(name, kCharsets[i].name)) return i;
  }
  Fail("INVALID_PARAMETER_VALUE.CHARSET", fmt::format("{} is not a known character set", Quoted(name)),
       "use UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE, UTF-16LE or UTF-32");
}

std::string_view DecodeLatin1(Arena& arena, std::string_view bytes) {
  char* out = arena.Room(2 * bytes.size() + utf8::kMaxCharBytes);
  for (const char byte : bytes) {
    if (utf8::IsAscii(byte)) {
      *out++ = byte;
    } else {
      out = utf8::Encode(out, static_cast<uint8_t>(byte));
    }
  }
  return arena.Take(out);
}

// Converts to or from UTF-8, for one chunk.
class Transcoder {
 public:
  enum class Direction : uint8_t { kEncode, kDecode };

  explicit Transcoder(Direction direction) : encodes_(direction == Direction::kEncode) {}

  std::string_view Convert(Arena& arena, std::string_view input, size_t charset) {
    if (charset <= kLatin1 && utf8::IsAscii(input)) return input;
    if (charset == kLatin1 && !encodes_) return DecodeLatin1(arena, input);
    if (encodes_) input = utf8::MakeValid(arena, input);
    if (input.empty() || (charset == kUtf8 && (encodes_ || utf8::IsValid(input)))) return input;
    const auto size = static_cast<int32_t>(input.size());
    const int32_t room = 4 * size + 4;
    char* out = arena.Room(room);
    UErrorCode status = U_ZERO_ERROR;
    out += encodes_ ? ucnv_fromAlgorithmic(Converter(charset), UCNV_UTF8, out, room, input.data(), size, &status)
                    : ucnv_toAlgorithmic(UCNV_UTF8, Converter(charset), out, room, input.data(), size, &status);
    if (U_FAILURE(status)) {
      Fail("MALFORMED_CHARACTER_CODING",
           fmt::format("{} cannot be {} {}", Quoted(utf8::MakeValid(arena, input)),
                       encodes_ ? "encoded in" : "decoded from", kCharsets[charset].name));
    }
    return arena.Take(out);
  }

 private:
  UConverter* Converter(size_t charset) {
    icu::LocalUConverterPointer& converter = converters_[charset];
    if (converter.isNull()) {
      UErrorCode status = U_ZERO_ERROR;
      converter.adoptInstead(ucnv_open(encodes_ ? kCharsets[charset].encoder : kCharsets[charset].decoder, &status));
      ucnv_setFromUCallBack(converter.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
      ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
      Require(U_SUCCESS(status), "ICU has the standard converters");
    }
    return converter.getAlias();
  }

  bool encodes_;
  std::array<icu::LocalUConverterPointer, kCharsets.size()> converters_;
};

ExprPtr BindTranscoding(Call& call, TypeId from, TypeId to, Transcoder::Direction direction) {
  call.Expect({from, TypeId::kString});
  return call.Make(to, [direction, bound = PatternCache<size_t>(call, 1, FindCharset)](const KernelInput& in) {
    auto charsets = bound;
    Transcoder transcoder(direction);
    return MapRows(in, [&](Arena& arena, std::string_view input, std::string_view charset) {
      return transcoder.Convert(arena, input, charsets.Get(charset));
    });
  });
}

ExprPtr BindEncode(Call& call) {
  return BindTranscoding(call, TypeId::kString, TypeId::kBinary, Transcoder::Direction::kEncode);
}

ExprPtr BindDecode(Call& call) {
  if (call.args.size() == 2)
    return BindTranscoding(call, TypeId::kBinary, TypeId::kString, Transcoder::Direction::kDecode);
  std::vector<ExprPtr> branches(call.args.begin() + 1, call.args.end());
  if (branches.size() % 2 == 0) branches.push_back(NullLiteral(TypeId::kString));
  for (size_t i = 0; i + 1 < branches.size(); i += 2) branches[i] = call.Invoke("<=>", {call.args[0], branches[i]});
  return call.Invoke("when", std::move(branches));
}

}  // namespace

void RegisterCharsets(FunctionRegistry& functions) {
  functions.Add({"encode(str, charset)", "The string's bytes in a character set."}, BindEncode);
  functions.Add({"decode(expr, charset, ...)",
                 "The string that bytes spell in a character set; or, as `decode(expr, search, result, ..., default)`, "
                 "the result that follows the first search equal to `expr`."},
                BindDecode);
}

}  // namespace weir
