#include "engine/clients/postgres/connection.h"

#include <poll.h>

#include <algorithm>

#include "engine/clients/postgres/postgres_library.h"
#include "engine/core/clock.h"

namespace weir::postgres {
namespace {

constexpr int kPollMillis = 100;

// Starts of SQLSTATEs: lost connections, conflicts, lack of resources, lock timeouts, shutdowns and disk faults.
constexpr std::string_view kPassingStates[] = {"080", "40", "53", "55P03", "57", "58"};
// libpq gives no SQLSTATE for a failure to connect.
constexpr std::string_view kLastingRefusals[] = {
    "authentication",  "certificate",   "does not exist", "invalid ",          "no password",
    "not support SSL", "not permitted", "pg_hba.conf",    "permission denied", "private key"};

constexpr std::pair<std::string_view, std::string_view> kRemedies[] = {
    {"23505", "name the unique columns in the sink's `key`, so that rows are updated"},
    {"42P10", "`key` must be the columns of the table's primary key, or of a unique index"},
    {"22021", "clean the text in the query, or cast it to BINARY"},
};

std::string OneLine(std::string_view message) {
  std::string line;
  for (const char c : message) {
    const bool is_space = c == '\n' || c == '\t' || c == ' ';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace

Result::Result(pg_result* result) : result_(result, PQclear) {}

int Result::rows() const { return PQntuples(result_.get()); }

std::string Result::Text(int row, int column) const {
  const char* text = PQgetvalue(result_.get(), row, column);
  return text == nullptr ? "" : text;
}

int64_t Result::Integer(int row, int column) const { return std::strtoll(Text(row, column).c_str(), nullptr, 10); }

int64_t Result::changed_rows() const { return std::strtoll(PQcmdTuples(result_.get()), nullptr, 10); }

Connection::Connection(const Server& server, const std::atomic<bool>* cancelled)
    : server_(server), cancelled_(cancelled), connection_(PQconnectdb(server.connection_text.c_str()), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    const std::string_view cause = PQerrorMessage(connection_.get());
    FailConnection(cause, std::ranges::none_of(kLastingRefusals, [&](std::string_view words) {
                     return cause.find(words) != std::string_view::npos;
                   }));
  }
  PQsetnonblocking(connection_.get(), 1);
  PQsetNoticeProcessor(
      connection_.get(), [](void* /*argument*/, const char* /*notice*/) {}, nullptr);
  if (!server.session_setup.empty()) RunScript(server.session_setup);
}

void Connection::Begin(Access access) {
  access_ = access;
  if (access == Access::kRead) return RunScript("BEGIN READ ONLY;" + server_.transaction_setup);
  // The checkpoint moves on once COMMIT returns, so that has to mean durable.
  RunScript(
      "BEGIN ISOLATION LEVEL READ COMMITTED;" + server_.transaction_setup +
      "SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'");
}

Result Connection::Run(const std::string& statement) {
  return Finish(PQsendQueryParams(connection_.get(), statement.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0));
}

std::vector<ResultColumn> Connection::Describe(const std::string& query) {
  Finish(PQsendPrepare(connection_.get(), "", query.c_str(), 0, nullptr));
  const Result described = Finish(PQsendDescribePrepared(connection_.get(), ""));
  const PGresult* result = described.result_.get();
  std::vector<ResultColumn> columns;
  for (int i = 0; i < PQnfields(result); ++i) {
    columns.push_back(
        {PQfname(result, i), PQftype(result, i), PQfmod(result, i), PQftable(result, i), PQftablecol(result, i)});
  }
  return columns;
}

void Connection::PutCopyData(std::string_view bytes) {
  // libpq moves what it could not send to the front of its buffer each time, so that is kept small.
  constexpr size_t kMessageBytes = size_t{128} << 10;
  for (size_t start = 0; start < bytes.size(); start += kMessageBytes) {
    const std::string_view part = bytes.substr(start, kMessageBytes);
    if (PQputCopyData(connection_.get(), part.data(), static_cast<int>(part.size())) != 1) {
      FailConnection(PQerrorMessage(connection_.get()));
    }
    Flush();
  }
}

void Connection::EndCopy() { Finish(PQputCopyEnd(connection_.get(), nullptr)); }

bool Connection::GetCopyData(Buffer& out) {
  char* message = nullptr;
  int size = 0;
  while ((size = PQgetCopyData(connection_.get(), &message, /*async=*/1)) == 0) Await(POLLIN);
  if (size < 0) {
    Finish(size == -1 ? 1 : 0);
    return false;
  }
  const std::unique_ptr<char, void (*)(void*)> owner(message, PQfreemem);
  out.Append({message, static_cast<size_t>(size)});
  return true;
}

void Connection::RunScript(const std::string& statements) {
  Finish(PQsendQuery(connection_.get(), statements.c_str()));
}

// Waits for the last result of what was sent, or for the start of a COPY.
Result Connection::Finish(int was_sent) {
  if (was_sent != 1) FailConnection(PQerrorMessage(connection_.get()));
  Flush();
  Result last(nullptr);
  while (true) {
    while (PQisBusy(connection_.get()) != 0) Await(POLLIN);
    Result next(PQgetResult(connection_.get()));
    if (!next.result_) return last;
    const ExecStatusType status = PQresultStatus(next.result_.get());
    if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) FailStatement(next.result_.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) return next;
    last = std::move(next);
  }
}

void Connection::Flush() {
  int state = 0;
  while ((state = PQflush(connection_.get())) > 0) Await(POLLIN | POLLOUT);
  if (state < 0) FailConnection(PQerrorMessage(connection_.get()));
}

// May return early, since TLS can hold bytes of which the socket says nothing.
void Connection::Await(short events) {
  pollfd socket{.fd = PQsocket(connection_.get()), .events = events};
  const bool is_ready = socket.fd < 0 || ::poll(&socket, 1, kPollMillis) != 0;
  silence_ = is_ready ? 0 : silence_ + kPollMillis * kMicrosPerMilli;
  if (cancelled_ != nullptr && *cancelled_) Fail("QUERY_CANCELLED", "the query was cancelled");
  if (server_.max_silence > 0 && silence_ > server_.max_silence) {
    FailConnection("the server has been silent for longer than `socketTimeout`");
  }
  if (PQconsumeInput(connection_.get()) == 0) FailConnection(PQerrorMessage(connection_.get()));
}

void Connection::FailStatement(const pg_result* result) const {
  const auto field = [&](int code) {
    const char* text = PQresultErrorField(result, code);
    return OneLine(text == nullptr ? "" : text);
  };
  const std::string state = field(PG_DIAG_SQLSTATE);
  if (state.empty()) FailConnection(PQresultErrorMessage(result));
  Error::Details details{
      .code = "POSTGRES_ERROR",
      .place = server_.place,
      .cause = fmt::format("{} (SQLSTATE {})", field(PG_DIAG_MESSAGE_PRIMARY), state),
      .remedy = field(PG_DIAG_MESSAGE_HINT),
      .transient = std::ranges::any_of(kPassingStates, [&](auto start) { return state.starts_with(start); })};
  // A primary that has just become a standby.
  if (state == "25006" && access_ == Access::kWrite) details.transient = true;
  for (const int code : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT}) {
    if (const std::string more = field(code); !more.empty()) details.cause += "; " + more;
  }
  for (const auto& [known_state, remedy] : kRemedies) {
    if (state == known_state) details.remedy = remedy;
  }
  throw Error(std::move(details));
}

void Connection::FailConnection(std::string_view cause, bool transient) const {
  throw Error({.code = "POSTGRES_ERROR",
               .place = server_.place,
               .cause = OneLine(cause),
               .remedy = transient ? "" : "check the options `url`, `user` and `password`, and those for TLS",
               .transient = transient});
}

}  // namespace weir::postgres
