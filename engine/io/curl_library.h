#pragma once

#include <curl/curl.h>

#include "engine/io/lazy_library.h"

// The functions of libcurl that weir calls.
namespace weir {

inline constexpr const char* kCurl = "libcurl.so.4";

WEIR_LAZY_FUNCTION(kCurl, curl_easy_cleanup);
WEIR_LAZY_FUNCTION(kCurl, curl_easy_init);
WEIR_LAZY_FUNCTION(kCurl, curl_easy_perform);
WEIR_LAZY_FUNCTION(kCurl, curl_easy_reset);
WEIR_LAZY_FUNCTION(kCurl, curl_easy_setopt);
WEIR_LAZY_FUNCTION(kCurl, curl_easy_strerror);
WEIR_LAZY_FUNCTION(kCurl, curl_slist_append);
WEIR_LAZY_FUNCTION(kCurl, curl_slist_free_all);

}  // namespace weir
