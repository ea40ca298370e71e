#include "sinks/postgres/postgres_sink.h"

#include <array>
#include <mutex>

#include "engine/clients/postgres/names.h"
#include "engine/core/row_codec.h"
#include "sinks/noop/noop_sink.h"
#include "sinks/postgres/commit_table.h"
#include "sinks/postgres/table_writer.h"
#include "sinks/shared_sink.h"

namespace weir::postgres {
namespace {

constexpr OptionSpec kTruncate{"truncate", "false", "Whether complete mode empties the table by TRUNCATE."};
constexpr OptionSpec kCascadeTruncate{"cascadeTruncate", "false", "Whether that also empties tables that refer to it."};
constexpr OptionSpec kCommitTable{"commitTable", "", "Where batch ids are kept; by default weir_commits, beside it."};
constexpr std::array kOptions{kTruncate,          kCascadeTruncate, kCommitTable,
                              kCreateColumnTypes, kCreateOptions,   kAllowMissingTableBatches};

// An advisory lock, "weir" in ASCII, under which tables are made.
constexpr int64_t kSetupLock = 0x77656972;

class PostgresSink final : public Sink, public LockingSink {
 public:
  PostgresSink(const SinkSpec& spec, const SinkInput& input, const Session& session)
      : session_(session),
        server_(spec.options, kOptions, session),
        rules_(spec, input, session),
        replaces_(input.streaming && input.mode == OutputMode::kComplete),
        truncates_(spec.options.Boolean(kTruncate)),
        cascades_(spec.options.Boolean(kCascadeTruncate)),
        allow_missing_batches_(spec.options.Boolean(kAllowMissingTableBatches)) {
    if (!spec.options.Has(kDbTable)) Fail("MISSING_OPTION", "the option `dbtable` is missing", "name the table in it");
    table_ = QuoteTableName(spec.options, kDbTable);
    if (spec.options.Has(kCommitTable)) commit_table_name_ = QuoteTableName(spec.options, kCommitTable);
  }

  void EndStalledRuns() override { ends_stalled_runs_ = true; }

  void Open(const SinkContext& context) override {
    if (context.run.stop != nullptr) cancelled_ = &context.run.stop->cancelled();
    BeginTransaction();
    if (ends_stalled_runs_) EndEarlierTransactions(context);
    connection_->Run(fmt::format("SELECT pg_advisory_xact_lock({})", kSetupLock));
    const bool is_new = FindTable().rows() == 0;
    if (is_new) connection_->Run(fmt::format("CREATE TABLE {} {}", table_, rules_.definition));
    const Result found = FindTable();
    table_ = found.Text(0, 0) + '.' + found.Text(0, 1);
    FitToTable();
    writer_->Check(*connection_);
    if (!context.query_id.empty()) TakeOver(context, found.Text(0, 0), is_new);
    connection_->Run("COMMIT");
  }

  std::unique_ptr<SinkBatch> Begin(BatchId id) override {
    if (id <= newest_) return std::make_unique<DiscardedBatch>();
    return std::make_unique<Transaction>(*this, id);
  }

 private:
  // It begins on the server with its first rows, which may come long after the batch does.
  class Transaction final : public SinkBatch {
   public:
    Transaction(PostgresSink& sink, BatchId id) : sink_(sink), id_(id) {}

    ~Transaction() override {
      if (state_ != State::kIdle) sink_.connection_.reset();
    }

    void Append(const Chunk& rows, const Lane& lane) override {
      if (rows.rows == 0) return;
      if (state_ != State::kCopying) Exclusively([this] { StartCopy(); });
      const EvalContext context{.batch_id = id_, .now = now_, .seed = static_cast<uint64_t>(now_), .lane = lane};
      const Buffer bytes = sink_.writer_->Encode(rows, context, rows_.fetch_add(static_cast<int64_t>(rows.rows)));
      Exclusively([&] { sink_.connection_->PutCopyData(bytes.view()); });
    }

    void Commit() override {
      if (state_ == State::kIdle) Start();
      if (state_ == State::kCopying) sink_.writer_->FinishCopy(*sink_.connection_);
      // Last, so that a run which stalls does not hold the row that its successor needs.
      if (sink_.commits_) sink_.commits_->Record(*sink_.connection_, id_);
      sink_.connection_->Run("COMMIT");
      if (sink_.commits_) sink_.newest_ = id_;
      state_ = State::kIdle;
    }

   private:
    enum class State : uint8_t { kIdle, kStarted, kCopying };

    // After one worker has failed, the others repeat its error rather than use the connection.
    template <class Use>
    void Exclusively(Use use) {
      const std::lock_guard lock(mutex_);
      if (failure_) throw Error(*failure_);
      try {
        use();
      } catch (const Error& error) {
        failure_ = error;
        throw;
      }
    }

    void Start() {
      state_ = State::kStarted;
      sink_.BeginTransaction();
      if (sink_.ends_stalled_runs_) sink_.MarkTransaction();
      if (sink_.replaces_) sink_.EmptyTable();
    }

    void StartCopy() {
      if (state_ == State::kCopying) return;
      Start();
      sink_.FitToTable();
      sink_.writer_->StartCopy(*sink_.connection_);
      state_ = State::kCopying;
    }

    PostgresSink& sink_;
    BatchId id_;
    int64_t now_ = SystemClock().NowMicros();
    std::atomic<State> state_ = State::kIdle;
    std::atomic<int64_t> rows_ = 0;
    std::mutex mutex_;
    std::optional<Error> failure_;
  };

  // A connection that was lost while it stood idle is made again.
  void BeginTransaction() {
    try {
      if (connection_) return connection_->Begin(Connection::Access::kWrite);
    } catch (const Error& error) {
      if (!error.details().transient) throw;
    }
    connection_.emplace(server_, cancelled_).Begin(Connection::Access::kWrite);
  }

  // A shared lock, which nobody waits for, shows whose a transaction is.
  void MarkTransaction() { connection_->Run(fmt::format("SELECT pg_advisory_xact_lock_shared({})", mark_)); }

  void EndEarlierTransactions(const SinkContext& context) {
    mark_ = static_cast<int64_t>(HashBytes(WriterId(context)) >> 1);
    MarkTransaction();
    connection_->Run(fmt::format(
        "SELECT pg_terminate_backend(pid) FROM pg_catalog.pg_locks JOIN pg_catalog.pg_stat_activity USING (pid) "
        "WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = {} "
        "AND usename = session_user AND datname = current_database() AND pid <> pg_backend_pid()",
        mark_));
  }

  // Its schema and name, quoted.
  Result FindTable() {
    return connection_->Run(
        fmt::format("SELECT quote_ident(nspname), quote_ident(relname) FROM pg_catalog.pg_class c "
                    "JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass({})",
                    QuoteText(table_)));
  }

  // Before each COPY, which would misread the bytes for a column whose type has been changed.
  void FitToTable() {
    std::vector<ResultColumn> columns = connection_->Describe("SELECT * FROM " + table_);
    if (writer_ && columns == columns_) return;
    writer_.emplace(rules_, table_, LookUp(*connection_, columns), session_);
    columns_ = std::move(columns);
  }

  void TakeOver(const SinkContext& context, const std::string& schema, bool is_new) {
    commits_.emplace(*connection_, commit_table_name_.value_or(schema + ".weir_commits"), table_, context);
    if (is_new) commits_->Forget(*connection_);
    const TablePosition position = commits_->TakeOver(*connection_);
    // Where each batch replaces the last, none can be missing.
    CheckTablePosition(position, context, allow_missing_batches_ || replaces_);
    newest_ = position.newest;
  }

  void EmptyTable() {
    connection_->Run(truncates_ ? fmt::format("TRUNCATE {}{}", table_, cascades_ ? " CASCADE" : "")
                                : "DELETE FROM " + table_);
  }

  const Session& session_;
  Server server_;
  WriteRules rules_;
  bool replaces_;
  bool truncates_;
  bool cascades_;
  bool allow_missing_batches_;
  std::string table_;  // Quoted; with its schema once the sink is open.
  std::optional<std::string> commit_table_name_;
  const std::atomic<bool>* cancelled_ = nullptr;
  std::optional<Connection> connection_;
  std::vector<ResultColumn> columns_;  // What `writer_` was made for.
  std::optional<TableWriter> writer_;
  std::optional<CommitTable> commits_;  // A batch query has none, as it is never replayed.
  BatchId newest_ = -1;
  bool ends_stalled_runs_ = false;
  int64_t mark_ = 0;
};

}  // namespace
}  // namespace weir::postgres

namespace weir {

std::unique_ptr<Sink> MakePostgresSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services) {
  return std::make_unique<postgres::PostgresSink>(spec, input, services.session);
}

}  // namespace weir
