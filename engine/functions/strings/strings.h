#pragma once

#include "engine/functions/registry.h"

namespace weir {

// Every function on strings and binary values. It calls the others.
void RegisterStringFunctions(FunctionRegistry& functions);

void RegisterLetterCase(FunctionRegistry& functions);
void RegisterCollations(FunctionRegistry& functions);
void RegisterSlicing(FunctionRegistry& functions);
void RegisterJoining(FunctionRegistry& functions);
void RegisterSearching(FunctionRegistry& functions);
void RegisterLike(FunctionRegistry& functions);
void RegisterRegexFunctions(FunctionRegistry& functions);
void RegisterSplit(FunctionRegistry& functions);
void RegisterCharacters(FunctionRegistry& functions);
void RegisterWords(FunctionRegistry& functions);
void RegisterRandomText(FunctionRegistry& functions);
void RegisterBinaryText(FunctionRegistry& functions);
void RegisterCharsets(FunctionRegistry& functions);
void RegisterCryptography(FunctionRegistry& functions);
void RegisterUrls(FunctionRegistry& functions);
void RegisterFormatString(FunctionRegistry& functions);
void RegisterFormatNumber(FunctionRegistry& functions);
void RegisterNumberPictures(FunctionRegistry& functions);

}  // namespace weir
