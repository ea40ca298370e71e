// The only file that includes Beast and Asio, which are slow to compile.
#include "server/http/server.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>
#include <future>
#include <list>

#include "engine/core/error.h"
#include "engine/core/text.h"

namespace weir::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using std::chrono::steady_clock;
using namespace std::chrono_literals;
using Parser = beast::request_parser<beast::string_body>;

constexpr size_t kMaxHeadBytes = 16 << 10;
constexpr size_t kReadBytes = 16 << 10;
constexpr size_t kThreadsForReads = 8;
constexpr size_t kThreadsForChanges = 16;
constexpr auto kStreamPoll = 20ms;
constexpr auto kTimeToLinger = 2s;
constexpr auto kTimeToFinish = 1s;
constexpr auto kPauseAfterFailedAccept = 100ms;

// A client's socket, with or without TLS. Once it is closed, all that waits on it throws.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, std::optional<asio::ssl::context>& tls)
      : socket_(std::move(socket)), deadline_(socket_.get_executor()) {
    if (tls) tls_.emplace(socket_, *tls);
    socket_.set_option(tcp::no_delay(true), ignored_);
  }

  void Close() { socket_.close(ignored_); }
  void CloseAfter(steady_clock::duration time) {
    deadline_.expires_after(time);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->Close();
    });
  }
  void KeepOpen() { deadline_.cancel(); }

  awaitable<void> Handshake() {
    if (tls_) co_await tls_->async_handshake(asio::ssl::stream_base::server, use_awaitable);
  }

  // Feeds `parser` until it has the head, or if it has that already, the body.
  awaitable<error_code> Parse(Parser& parser) {
    const bool wants_body = parser.is_header_done();
    while (!(wants_body ? parser.is_done() : parser.is_header_done())) {
      error_code error = beast::error::need_more;
      if (!received_.empty()) received_.erase(0, parser.put(asio::buffer(received_), error));
      if (!error) continue;
      if (error != beast::error::need_more) co_return error;
      if (received_.size() > kMaxHeadBytes) co_return beast::error::header_limit;  // Of a chunk, or a trailer.
      co_await Receive();
    }
    co_return error_code();
  }

  awaitable<void> Send(std::string bytes) {
    if (tls_) {
      co_await asio::async_write(*tls_, asio::buffer(bytes), use_awaitable);
    } else {
      co_await asio::async_write(socket_, asio::buffer(bytes), use_awaitable);
    }
  }

  // Waits for the client to close, as closing with its bytes unread would reset the connection and lose the reply.
  awaitable<void> Linger() {
    CloseAfter(kTimeToLinger);
    if (tls_) co_await tls_->async_shutdown(asio::redirect_error(use_awaitable, ignored_));
    tls_.reset();
    socket_.shutdown(tcp::socket::shutdown_send);
    for (;; received_.clear()) co_await Receive();
  }

  // Since when it has had no request worth answering. Such a connection makes room for a new one.
  std::optional<steady_clock::time_point> idle_since = steady_clock::now();

 private:
  awaitable<void> Receive() {
    std::array<char, kReadBytes> bytes;
    size_t size = 0;
    if (tls_) {
      size = co_await tls_->async_read_some(asio::buffer(bytes), use_awaitable);
    } else {
      size = co_await socket_.async_read_some(asio::buffer(bytes), use_awaitable);
    }
    received_.append(bytes.data(), size);
  }

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer deadline_;
  std::string received_;
  error_code ignored_;
};

using ConnectionPtr = std::shared_ptr<Connection>;

std::optional<Request> ReadHead(const Parser::value_type& message) {
  const auto url = boost::urls::parse_origin_form(message.target());
  if (!url) return std::nullopt;
  Request request{.method = message.method() == beast::verb::head ? "GET" : std::string(message.method_string())};
  for (const auto segment : url->encoded_segments()) request.path.push_back(segment.decode());
  boost::urls::encoding_opts form;
  form.space_as_plus = true;
  for (const auto parameter : url->encoded_params()) {
    request.parameters.emplace_back(parameter.key.decode(form), parameter.value.decode(form));
  }
  for (const auto& field : message) request.headers.emplace_back(AsciiLower(field.name_string()), field.value());
  return request;
}

// How a reply is to be sent.
struct Framing {
  bool keep_alive = false;
  bool with_body = true;
  bool may_chunk = false;
};

std::string HeadText(const Response& response, const Framing& framing) {
  std::string text = fmt::format("HTTP/1.1 {} {}\r\nConnection: {}\r\n", response.status, StatusTitle(response.status),
                                 framing.keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
  if (!response.content_type.empty()) text += fmt::format("Content-Type: {}\r\n", response.content_type);
  if (response.stream && framing.may_chunk) text += "Transfer-Encoding: chunked\r\n";
  if (!response.stream && response.status != 204) text += fmt::format("Content-Length: {}\r\n", response.body.size());
  return text + "\r\n";
}

asio::ssl::context LoadCertificate(const ServerOptions& options) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  const auto require = [](const error_code& error, const std::string& path, std::string_view what) {
    if (!error) return;
    throw Error({.code = "INVALID_TLS_FILE",
                 .place = path,
                 .cause = fmt::format("cannot load {}: {}", what, error.message()),
                 .remedy = "give a certificate and its unencrypted key, as PEM files that the daemon may read"});
  };
  error_code error;
  context.set_password_callback([](size_t, auto) { return std::string(); });  // OpenSSL would ask on the terminal.
  context.use_certificate_chain_file(options.certificate, error);
  require(error, options.certificate, "the certificate");
  context.use_private_key_file(options.private_key, asio::ssl::context::pem, error);
  require(error, options.private_key, "the key");
  return context;
}

}  // namespace

// One thread does all the waiting on sockets. The handler runs on others, with some kept for GET, so that a status is
// never stuck behind changes.
class Server::Impl {
 public:
  Impl(ServerOptions options, Handler& handler) : options_(std::move(options)), handler_(handler) {
    if (!options_.certificate.empty()) tls_ = LoadCertificate(options_);
    Listen();
  }

  void Start() {
    KeepAccepting();
    network_thread_ = std::async(std::launch::async, [this] { RunNetwork(); });
  }

  ~Impl() {
    if (!network_thread_.valid()) return;
    asio::post(network_, [this] {
      acceptor_.close();
      while (CloseLongestIdle()) continue;
    });
    network_thread_.wait_for(kTimeToFinish);
    network_.stop();
    network_thread_.wait();
    reads_.join();
    changes_.join();
  }

  const std::string& url() const { return url_; }

 private:
  steady_clock::duration timeout() const { return std::chrono::microseconds(options_.client_timeout); }

  void Listen() {
    const std::string place = fmt::format("{}:{}", options_.host, options_.port);
    try {
      const tcp::endpoint endpoint =
          *tcp::resolver(network_).resolve(options_.host, std::to_string(options_.port)).begin();
      if (!endpoint.address().is_loopback() && !tls_ && !options_.plain_off_loopback) {
        throw Error({.code = "TLS_REQUIRED",
                     .place = place,
                     .cause = "off loopback, plain HTTP would show the tokens to the network",
                     .remedy = "set `tls: {certificate: FILE, key: FILE}`, or behind a proxy, `tls: disabled`"});
      }
      acceptor_.open(endpoint.protocol());
      ::fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);  // A query's command must not keep the port.
      acceptor_.set_option(tcp::acceptor::reuse_address(true));
      acceptor_.bind(endpoint);
      acceptor_.listen();
      const std::string address = endpoint.address().to_string();
      url_ = fmt::format("http{}://{}:{}", tls_ ? "s" : "", endpoint.address().is_v6() ? "[" + address + "]" : address,
                         acceptor_.local_endpoint().port());
    } catch (const boost::system::system_error& error) {
      throw Error({.code = "CANNOT_LISTEN",
                   .place = place,
                   .cause = "cannot listen here: " + error.code().message(),
                   .remedy = "set `listen` to a free port of this machine"});
    }
  }

  // A query that takes all the memory makes allocations fail here too, which may cost a connection but no more.
  void RunNetwork() {
    while (!network_.stopped()) {
      try {
        network_.run();
      } catch (const std::bad_alloc&) {
        continue;
      }
    }
  }

  void KeepAccepting() {
    asio::co_spawn(network_, Accept(), [this](const std::exception_ptr& failure) {
      if (failure) KeepAccepting();
    });
  }

  awaitable<void> Pause(steady_clock::duration time) {
    asio::steady_timer timer(network_, time);
    co_await timer.async_wait(use_awaitable);
  }

  awaitable<void> Accept() {
    while (acceptor_.is_open()) {
      error_code error;
      tcp::socket socket = co_await acceptor_.async_accept(asio::redirect_error(use_awaitable, error));
      if (error) {
        if (acceptor_.is_open()) co_await Pause(kPauseAfterFailedAccept);
        continue;
      }
      if (connections_.size() >= options_.max_connections && !CloseLongestIdle()) continue;
      ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
      Open(std::move(socket));
    }
  }

  void Open(tcp::socket socket) {
    const auto connection = std::make_shared<Connection>(std::move(socket), tls_);
    connections_.push_back(connection.get());
    // Whatever goes wrong with a connection ends only that connection.
    asio::co_spawn(network_, Converse(connection),
                   [this, connection](const std::exception_ptr&) { connections_.remove(connection.get()); });
  }

  bool CloseLongestIdle() {
    const auto longest = std::ranges::min_element(connections_, {}, [](const Connection* connection) {
      return connection->idle_since.value_or(steady_clock::time_point::max());
    });
    if (longest == connections_.end() || !(*longest)->idle_since) return false;
    (*longest)->Close();
    connections_.erase(longest);
    return true;
  }

  awaitable<void> Converse(ConnectionPtr connection) {
    connection->CloseAfter(timeout());
    co_await connection->Handshake();
    for (bool more = true; more;) {
      Parser parser;
      parser.header_limit(kMaxHeadBytes);
      parser.body_limit(options_.max_body_bytes);
      connection->CloseAfter(timeout());
      const Response response = co_await Respond(*connection, parser);
      more = parser.is_done() && parser.keep_alive() && !response.stream && acceptor_.is_open();
      const Framing framing{more, parser.get().method() != beast::verb::head, parser.get().version() > 10};
      co_await Send(*connection, response, framing);
      connection->idle_since = steady_clock::now();
    }
    if (acceptor_.is_open()) co_await connection->Linger();
  }

  Response Refuse(const error_code& error) const {
    if (error == beast::error::body_limit) {
      return handler_.Refuse(413, fmt::format("a request's body may hold up to {} bytes", options_.max_body_bytes));
    }
    if (error == beast::error::header_limit) {
      return handler_.Refuse(431, fmt::format("a request's head may hold up to {} bytes", kMaxHeadBytes));
    }
    return handler_.Refuse(400, "the request is not valid HTTP: " + error.message());
  }

  awaitable<Response> Respond(Connection& connection, Parser& parser) {
    error_code error = co_await connection.Parse(parser);
    if (error) co_return Refuse(error);
    std::optional<Request> request = ReadHead(parser.get());
    if (!request) co_return Refuse(beast::error::bad_target);
    if (std::optional<Response> early = handler_.Screen(*request)) co_return std::move(*early);

    connection.idle_since.reset();
    connection.CloseAfter(timeout());
    if (EqualsIgnoringCase(request->Header("expect"), "100-continue")) {
      co_await connection.Send("HTTP/1.1 100 Continue\r\n\r\n");
    }
    error = co_await connection.Parse(parser);
    if (error) co_return Refuse(error);
    request->body = std::move(parser.get().body());
    connection.KeepOpen();
    if (request->method == "GET") co_return co_await asio::co_spawn(reads_, Answer(*request), use_awaitable);
    co_return co_await asio::co_spawn(changes_, AnswerOnNewThread(*request), use_awaitable);
  }

  awaitable<Response> Answer(const Request& request) { co_return handler_.Answer(request); }

  // The allocator gives back what a thread has freed only when that thread allocates again, or ends. So each idle
  // thread of the pool would hold the memory of its largest change, such as a folder's listing.
  awaitable<Response> AnswerOnNewThread(const Request& request) {
    co_return std::async([&] { return handler_.Answer(request); }).get();
  }

  awaitable<void> Send(Connection& connection, const Response& response, Framing framing) {
    std::string text = HeadText(response, framing);
    if (framing.with_body) text += response.body;
    connection.CloseAfter(timeout());
    co_await connection.Send(std::move(text));
    for (bool more = response.stream && framing.with_body; more;) {
      std::optional<std::string> news = response.stream();
      more = news.has_value();
      connection.CloseAfter(timeout());
      if (more && news->empty()) {
        co_await Pause(kStreamPoll);
        continue;
      }
      text = std::move(news).value_or("");
      if (framing.may_chunk) text = fmt::format("{:x}\r\n{}\r\n", text.size(), text);
      co_await connection.Send(std::move(text));
    }
  }

  ServerOptions options_;
  Handler& handler_;
  std::string url_;
  std::optional<asio::ssl::context> tls_;
  std::list<Connection*> connections_;
  asio::io_context network_{1};
  tcp::acceptor acceptor_{network_};
  asio::thread_pool reads_{kThreadsForReads};
  asio::thread_pool changes_{kThreadsForChanges};
  std::future<void> network_thread_;
};

Server::Server(ServerOptions options, Handler& handler) : impl_(std::make_unique<Impl>(std::move(options), handler)) {}

Server::~Server() = default;

void Server::Start() { impl_->Start(); }

const std::string& Server::url() const { return impl_->url(); }

std::string_view StatusTitle(int status) { return beast::obsolete_reason(static_cast<beast::status>(status)); }

}  // namespace weir::http
