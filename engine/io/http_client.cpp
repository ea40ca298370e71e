#include "engine/io/http_client.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <random>

#include "engine/core/error.h"
#include "engine/core/text.h"
#include "engine/io/curl_library.h"

namespace weir {
namespace {

constexpr size_t kMaxIdleHandles = 64;
constexpr size_t kMaxHeaderBytes = size_t{1} << 20;
constexpr size_t kMaxErrorBodyBytes = size_t{1} << 20;
constexpr long kTransferBufferBytes = 256 << 10;
constexpr int64_t kFirstPause = 50 * kMicrosPerMilli;
constexpr int64_t kLongestPause = 5 * kMicrosPerSecond;

using Handle = std::unique_ptr<CURL, void (*)(CURL*)>;
using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

// Each handle keeps its connections.
class HandlePool {
 public:
  // Never destroyed, as other threads may still be sending when the process ends.
  static HandlePool& Shared() {
    static auto* pool = new HandlePool;
    return *pool;
  }

  Handle Take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) idle_.emplace_back(curl_easy_init(), curl_easy_cleanup);
    Handle handle = std::move(idle_.back());
    idle_.pop_back();
    Require(handle != nullptr, "libcurl starts");
    return handle;
  }

  void GiveBack(Handle handle) {
    curl_easy_reset(handle.get());
    const std::lock_guard lock(mutex_);
    if (idle_.size() < kMaxIdleHandles) idle_.push_back(std::move(handle));
  }

 private:
  std::mutex mutex_;
  std::vector<Handle> idle_;
};

// A user, a path and a query can each hold a secret.
std::string Origin(std::string_view url) {
  const size_t scheme = url.find("://");
  if (scheme == std::string_view::npos) return "the URL";
  std::string_view host = url.substr(scheme + 3);
  host = host.substr(0, host.find_first_of("/?#"));
  return fmt::format("{}{}", url.substr(0, scheme + 3), host.substr(host.rfind('@') + 1));
}

[[noreturn]] void FailRequest(const HttpRequest& request, std::string_view why, bool transient) {
  throw Error({.code = "HTTP_REQUEST_FAILED",
               .cause = fmt::format("the request to {} failed: {}", Origin(request.url), why),
               .transient = transient});
}

bool IsFaultOfRequest(CURLcode code) {
  return code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT || code == CURLE_PEER_FAILED_VERIFICATION ||
         code == CURLE_SSL_CACERT_BADFILE;
}

bool BreaksLine(std::string_view text) { return text.find_first_of(std::string_view("\r\n\0", 3)) != text.npos; }

HeaderList ListHeaders(const HttpRequest& request) {
  curl_slist* first = curl_slist_append(nullptr, "Expect:");
  HeaderList list(first, curl_slist_free_all);
  bool has_type = false;
  for (const auto& [name, value] : request.headers) {
    if (name.empty() || name.find_first_of(":; ") != name.npos || BreaksLine(name) || BreaksLine(value)) {
      FailRequest(request, fmt::format("the header {} has a character that HTTP does not allow", Quoted(name)), false);
    }
    has_type |= EqualsIgnoringCase(name, "Content-Type");
    curl_slist_append(first, (value.empty() ? name + ";" : fmt::format("{}: {}", name, value)).c_str());
  }
  if (!has_type) curl_slist_append(first, "Content-Type:");  // Or libcurl calls every body a form.
  return list;
}

uint32_t NumberIn(std::string_view header, const HttpReply& reply) {
  const std::string_view text = reply.Header(header);
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Gathers one reply. No exception may pass through libcurl, so one is kept for later.
struct Receiver {
  const HttpRequest& request;
  HttpReply reply;
  size_t header_bytes = 0;
  bool had_enough = false;
  std::exception_ptr failure;

  bool TakeHeader(std::string_view line) {
    header_bytes += line.size();
    if (header_bytes > kMaxHeaderBytes) FailRequest(request, "the reply's headers are longer than 1 MiB", false);
    if (line.starts_with("HTTP/")) {
      reply = {};  // That of a proxy, or an interim one, may have come first.
      line.remove_prefix(line.find(' ') + 1);
      std::from_chars(line.data(), line.data() + line.size(), reply.status);
    } else if (const size_t colon = line.find(':'); colon != line.npos) {
      reply.headers.emplace_back(line.substr(0, colon),
                                 std::string(absl::StripAsciiWhitespace(std::string(line.substr(colon + 1)))));
    }
    return true;
  }

  bool TakeBody(std::string_view bytes) {
    if (reply.ok() && request.on_data) return request.on_data(bytes);
    if (reply.ok() && reply.body.size() + bytes.size() > request.max_reply_bytes) {
      FailRequest(request, fmt::format("the reply is longer than {} bytes", request.max_reply_bytes), false);
    }
    if (reply.body.empty())
      reply.body.reserve(std::min<size_t>(NumberIn("Content-Length", reply), request.max_reply_bytes));
    reply.body += bytes;
    return reply.ok() || reply.body.size() < kMaxErrorBodyBytes;
  }

  template <bool (Receiver::*Take)(std::string_view)>
  static size_t Callback(char* data, size_t /*one*/, size_t bytes, void* context) {
    Receiver& self = *static_cast<Receiver*>(context);
    try {
      self.had_enough = !(self.*Take)({data, bytes});
    } catch (...) {
      self.failure = std::current_exception();
    }
    return self.had_enough || self.failure ? CURL_WRITEFUNC_ERROR : bytes;
  }
};

int HideFromChildren(void* /*context*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  ::fcntl(socket, F_SETFD, FD_CLOEXEC);
  return CURL_SOCKOPT_OK;
}

void SetConnection(CURL* curl, const HttpRequest& request) {
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "weir");
  curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, HideFromChildren);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, kTransferBufferBytes);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, std::max<long>(1, request.timeout / kMicrosPerMilli));
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, std::max<long>(1, request.timeout / kMicrosPerSecond));
  if (!request.use_proxy) curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  if (request.ca_file.empty()) return;
  curl_easy_setopt(curl, CURLOPT_CAINFO, request.ca_file.c_str());
  curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
}

void SetMethod(CURL* curl, const HttpRequest& request) {
  if (request.method.empty() || !std::ranges::all_of(request.method, [](char c) { return c >= 'A' && c <= 'Z'; })) {
    FailRequest(request, fmt::format("{} is not a method", Quoted(request.method)), false);
  }
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "HEAD") {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  } else if (!request.body.empty() || (request.method != "GET" && request.method != "DELETE")) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }
}

bool IsWorthRepeating(int status) { return status == 408 || status == 429 || status / 100 == 5; }

}  // namespace

std::string_view HttpReply::Header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (EqualsIgnoringCase(key, name)) return value;
  }
  return {};
}

HttpReply SendHttp(const HttpRequest& request) {
  const HeaderList headers = ListHeaders(request);
  Receiver receiver{.request = request};
  Handle handle = HandlePool::Shared().Take();
  CURL* curl = handle.get();
  SetConnection(curl, request);
  SetMethod(curl, request);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &Receiver::Callback<&Receiver::TakeHeader>);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &receiver);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &Receiver::Callback<&Receiver::TakeBody>);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &receiver);
  const CURLcode code = curl_easy_perform(curl);
  // A server under load is best asked again on a new connection.
  if (!IsWorthRepeating(receiver.reply.status)) HandlePool::Shared().GiveBack(std::move(handle));

  if (receiver.failure) std::rethrow_exception(receiver.failure);
  if (code != CURLE_OK && !receiver.had_enough) FailRequest(request, curl_easy_strerror(code), !IsFaultOfRequest(code));
  return std::move(receiver.reply);
}

HttpReply RetryHttp(const std::function<HttpReply()>& attempt, int64_t patience) {
  thread_local std::minstd_rand random(std::random_device{}());
  std::optional<std::chrono::steady_clock::time_point> first_failure;  // So that a timeout too is tried again.
  const auto time_left = [&] {
    const auto now = std::chrono::steady_clock::now();
    if (!first_failure) first_failure = now;
    return patience - (now - *first_failure) / std::chrono::microseconds(1);
  };
  for (int64_t step = kFirstPause;; step = std::min(2 * step, kLongestPause)) {
    int64_t pause = std::uniform_int_distribution<int64_t>(step / 2, step)(random);
    try {
      HttpReply reply = attempt();
      if (!IsWorthRepeating(reply.status) || time_left() <= 0) return reply;
      pause = std::max(pause, NumberIn("Retry-After", reply) * kMicrosPerSecond);
    } catch (const Error& error) {
      if (!error.details().transient || time_left() <= 0) throw;
    }
    SystemClock().Sleep(std::max<int64_t>(0, std::min(pause, time_left())));
  }
}

std::string PercentEncode(std::string_view text, std::string_view keep) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < 0x80 && std::isalnum(byte) != 0) || c == '-' || c == '.' || c == '_' || c == '~' ||
        keep.find(c) != keep.npos) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace weir
