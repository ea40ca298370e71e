#pragma once

#include <libpq-fe.h>

#include "engine/io/lazy_library.h"

// The functions of libpq that weir calls.
namespace weir {

inline constexpr const char* kLibpq = "libpq.so.5";

WEIR_LAZY_FUNCTION(kLibpq, PQclear);
WEIR_LAZY_FUNCTION(kLibpq, PQcmdTuples);
WEIR_LAZY_FUNCTION(kLibpq, PQconndefaults);
WEIR_LAZY_FUNCTION(kLibpq, PQconnectdb);
WEIR_LAZY_FUNCTION(kLibpq, PQconninfoFree);
WEIR_LAZY_FUNCTION(kLibpq, PQconninfoParse);
WEIR_LAZY_FUNCTION(kLibpq, PQconsumeInput);
WEIR_LAZY_FUNCTION(kLibpq, PQerrorMessage);
WEIR_LAZY_FUNCTION(kLibpq, PQfinish);
WEIR_LAZY_FUNCTION(kLibpq, PQflush);
WEIR_LAZY_FUNCTION(kLibpq, PQfmod);
WEIR_LAZY_FUNCTION(kLibpq, PQfname);
WEIR_LAZY_FUNCTION(kLibpq, PQfreemem);
WEIR_LAZY_FUNCTION(kLibpq, PQftable);
WEIR_LAZY_FUNCTION(kLibpq, PQftablecol);
WEIR_LAZY_FUNCTION(kLibpq, PQftype);
WEIR_LAZY_FUNCTION(kLibpq, PQgetCopyData);
WEIR_LAZY_FUNCTION(kLibpq, PQgetResult);
WEIR_LAZY_FUNCTION(kLibpq, PQgetvalue);
WEIR_LAZY_FUNCTION(kLibpq, PQisBusy);
WEIR_LAZY_FUNCTION(kLibpq, PQnfields);
WEIR_LAZY_FUNCTION(kLibpq, PQntuples);
WEIR_LAZY_FUNCTION(kLibpq, PQputCopyData);
WEIR_LAZY_FUNCTION(kLibpq, PQputCopyEnd);
WEIR_LAZY_FUNCTION(kLibpq, PQresultErrorField);
WEIR_LAZY_FUNCTION(kLibpq, PQresultErrorMessage);
WEIR_LAZY_FUNCTION(kLibpq, PQresultStatus);
WEIR_LAZY_FUNCTION(kLibpq, PQsendDescribePrepared);
WEIR_LAZY_FUNCTION(kLibpq, PQsendPrepare);
WEIR_LAZY_FUNCTION(kLibpq, PQsendQuery);
WEIR_LAZY_FUNCTION(kLibpq, PQsendQueryParams);
WEIR_LAZY_FUNCTION(kLibpq, PQsetNoticeProcessor);
WEIR_LAZY_FUNCTION(kLibpq, PQsetnonblocking);
WEIR_LAZY_FUNCTION(kLibpq, PQsocket);
WEIR_LAZY_FUNCTION(kLibpq, PQstatus);

}  // namespace weir
