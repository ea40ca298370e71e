// Collations. No type carries one, so the SQL binder compares and sorts by the keys that are made here.
#include <absl/strings/str_split.h>
#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/unistr.h>

#include "engine/core/text.h"
#include "engine/functions/strings/strings.h"
#include "engine/functions/strings/utf8.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

// Each character alone, so that the result does not depend on its neighbours.
std::string_view LowerEach(Arena& arena, std::string_view text) {
  constexpr char32_t kDottedCapitalI = 0x130;
  constexpr char32_t kDotAbove = 0x307;
  constexpr char32_t kFinalSigma = 0x3C2;
  char* out = arena.Room(2 * text.size() + utf8::kMaxCharBytes);
  for (size_t at = 0; at < text.size();) {
    const char32_t letter = utf8::Decode(text, at);
    out = utf8::Encode(out, letter == kFinalSigma ? letter + 1 : u_tolower(static_cast<UChar32>(letter)));
    if (letter == kDottedCapitalI) out = utf8::Encode(out, kDotAbove);
  }
  return arena.Take(out);
}

// UTF8_BINARY, UTF8_LCASE, or UNICODE or a language followed by any of _CS, _CI, _AS and _AI; then perhaps _RTRIM.
class Collation {
 public:
  explicit Collation(std::string_view name) {
    std::vector<std::string> words = absl::StrSplit(AsciiUpper(name), '_');
    const auto take = [&](std::string_view word) {
      const auto found = std::find(words.begin() + 1, words.end(), word);
      return found != words.end() && (words.erase(found), true);
    };
    trims_ = take("RTRIM");
    if (words[0] == "UTF8") {
      lowers_ = take("LCASE");
      if (!lowers_ && !take("BINARY")) Refuse(name);
    } else {
      const bool ignores_case = !take("CS") && take("CI");
      const bool ignores_accents = !take("AS") && take("AI");
      Open(words[0] == "UNICODE" ? "" : AsciiLower(words[0]), ignores_case, ignores_accents, name);
    }
    if (words.size() > 1) Refuse(name);
  }

  std::string_view Key(Arena& arena, std::string_view text) const {
    if (trims_) text = text.substr(0, text.find_last_not_of(' ') + 1);
    if (!collator_) return lowers_ ? LowerEach(arena, utf8::MakeValid(arena, text)) : text;
    const auto wide = icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
    for (int32_t room = 4 * wide.length() + 8;;) {
      char* out = arena.Room(room);
      const int32_t size =
          ucol_getSortKey(collator_.get(), wide.getBuffer(), wide.length(), reinterpret_cast<uint8_t*>(out), room);
      if (size <= room) return arena.Take(out + size);
      room = size;
    }
  }

 private:
  [[noreturn]] static void Refuse(std::string_view name) {
    Fail("COLLATION_INVALID_NAME", fmt::format("{} is not a collation that weir knows", Quoted(name)),
         "use UTF8_BINARY, UTF8_LCASE, UNICODE or a language such as de; the last two take _CI and _AI");
  }

  void Open(const std::string& language, bool ignores_case, bool ignores_accents, std::string_view name) {
    bool known = language.empty() && !name.starts_with('_') && !name.empty();
    for (int32_t i = 0; !known && i < ucol_countAvailable(); ++i) known = language == ucol_getAvailable(i);
    if (!known) Refuse(name);
    UErrorCode status = U_ZERO_ERROR;
    collator_.reset(ucol_open(language.c_str(), &status), ucol_close);
    const UColAttributeValue strength = ignores_accents ? UCOL_PRIMARY : ignores_case ? UCOL_SECONDARY : UCOL_TERTIARY;
    ucol_setAttribute(collator_.get(), UCOL_STRENGTH, strength, &status);
    if (ignores_accents && !ignores_case) ucol_setAttribute(collator_.get(), UCOL_CASE_LEVEL, UCOL_ON, &status);
    Require(U_SUCCESS(status), "ICU opens the collators that it lists");
  }

  bool trims_ = false;
  bool lowers_ = false;
  std::shared_ptr<UCollator> collator_;
};

ExprPtr BindCollationKey(Call& call) {
  if (!call.type(0).Is(TypeId::kString) && !call.type(0).Is(TypeId::kNull)) call.Mismatch(0, "STRING");
  call.Expect(0, TypeId::kString);
  const Collation collation(call.RequireConstant(1, TypeId::kString)->Get<std::string_view>(0));
  return call.Make(TypeId::kString,
                   MapRows([collation](Arena& arena, std::string_view text) { return collation.Key(arena, text); }));
}

}  // namespace

void RegisterCollations(FunctionRegistry& functions) {
  functions.Add({"collation_key(expr, collation)", ""}, BindCollationKey);
  functions.AddSpecialForm({"collate(expr, collationName)",
                            "The string under a collation, such as 'UTF8_LCASE'. Only as an operand of a comparison "
                            "or as a key of ORDER BY."});
}

}  // namespace weir
