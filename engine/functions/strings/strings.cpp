#include "engine/functions/strings/strings.h"

namespace weir {

void RegisterStringFunctions(FunctionRegistry& functions) {
  functions.StartFamily("Strings");
  RegisterLetterCase(functions);
  RegisterCollations(functions);
  RegisterSlicing(functions);
  RegisterJoining(functions);
  RegisterSearching(functions);
  RegisterCharacters(functions);
  RegisterWords(functions);
  RegisterRandomText(functions);

  functions.StartFamily("Patterns");
  RegisterLike(functions);
  RegisterRegexFunctions(functions);
  RegisterSplit(functions);

  functions.StartFamily("Formatting");
  RegisterFormatString(functions);
  RegisterFormatNumber(functions);
  RegisterNumberPictures(functions);

  functions.StartFamily("Binary values");
  RegisterBinaryText(functions);
  RegisterCharsets(functions);

  functions.StartFamily("Digests and encryption");
  RegisterCryptography(functions);

  functions.StartFamily("URLs");
  RegisterUrls(functions);
}

}  // namespace weir
