#include "server/daemon/output_monitor.h"

#include "engine/core/redaction.h"
#include "engine/io/path.h"

namespace weir {
namespace {

constexpr size_t kBatchesKept = 100;  // As Spark keeps.
constexpr std::chrono::seconds kTimeToAnswerSearch(10);

// A random UUID.
std::string NewRunId() {
  const std::string digits = UniqueName() + UniqueName();
  return fmt::format("{}-{}-4{}-a{}-{}", digits.substr(0, 8), digits.substr(8, 4), digits.substr(13, 3),
                     digits.substr(17, 3), digits.substr(20));
}

struct Search {
  StateAnswer answer;
  std::future<StateRows> rows;
};

// nullopt if the key has too few columns for the question.
std::optional<Search> Ask(Query& query, size_t table, const StateQuestion& question) {
  const StateView& view = query.state_tables()[table];
  StateAnswer answer{.table = table, .name = view.name};
  StateSearch search{.table = table, .key = question.named, .limit = question.limit};
  auto value = question.values.begin();
  for (size_t column = 0; column < view.key_columns; ++column) {
    const Field& field = view.type.fields()[column];
    answer.key.push_back(field.name);
    if (!field.type.Is(TypeId::kStruct) && value != question.values.end())
      search.key.emplace_back(field.name, *value++);
  }
  if (value != question.values.end()) return std::nullopt;
  return Search{std::move(answer), query.Search(std::move(search))};
}

std::vector<Search> AskAll(Query& query, const StateQuestion& question) {
  const size_t tables = query.state_tables().size();
  if (question.table && *question.table >= tables) {
    Fail("STATE_NOT_FOUND", fmt::format("the query has {} stateful operators, numbered from 0", tables));
  }
  std::vector<Search> searches;
  for (size_t table = 0; table < tables; ++table) {
    if (question.table.value_or(table) != table) continue;
    if (std::optional<Search> search = Ask(query, table, question)) searches.push_back(std::move(*search));
  }
  if (searches.empty() && tables > 0) Fail("INVALID_STATE_KEY", "there are more values than the key has plain columns");
  return searches;
}

JsonTable AsJson(const StateRows& found, const Session& session) {
  JsonTable table{.type = found.type, .truncated = found.more};
  RowJson(found.type, session, /*keep_nulls=*/true).ForEach(found.rows, [&](std::string_view row) {
    table.rows.emplace_back(row);
    return true;
  });
  return table;
}

// A key that suits only some of the operators is answered by those.
std::vector<StateAnswer> AwaitAnswers(std::vector<Search> searches, const Session& session) {
  const auto deadline = std::chrono::steady_clock::now() + kTimeToAnswerSearch;
  std::vector<StateAnswer> answers;
  for (Search& search : searches) {
    if (search.rows.wait_until(deadline) != std::future_status::ready) {
      Fail("UNAVAILABLE", "state is read between batches, and the running one has not ended", "ask again");
    }
    try {
      search.answer.rows = AsJson(search.rows.get(), session);
      answers.push_back(std::move(search.answer));
    } catch (const Error&) {
      if (answers.empty() && &search == &searches.back()) throw;
    }
  }
  return answers;
}

}  // namespace

OutputMonitor::Run::Run(OutputMonitor& monitor, LoadedQueryPtr loaded, const OutputSpec& output,
                        AssembledQuery assembled)
    : monitor_(monitor),
      loaded_(std::move(loaded)),
      session_(assembled.definition.session),
      streaming_(!assembled.definition.inputs.empty()),
      id_(NewRunId()),
      sink_(output.sink.format) {
  monitor_.tail_.BeginRun(assembled.result_type(), *session_);
  std::vector<std::string> notes = loaded_->NotesOn(output, assembled);
  assembled.definition.observer = Observer();
  query_ = MakeQuery(std::move(assembled.definition), loaded_->services());
  const std::lock_guard lock(monitor_.mutex_);
  monitor_.status_.notes = std::move(notes);
  monitor_.run_ = this;
}

OutputMonitor::Run::~Run() {
  const std::lock_guard lock(monitor_.mutex_);
  monitor_.last_operators_ = monitor_.OperatorsLocked();
  monitor_.run_ = nullptr;
}

QueryObserver OutputMonitor::Run::Observer() {
  const auto warn = [this](const std::string& warning) {
    monitor_.runtime_.log.Warn(monitor_.full_name_, Redact(loaded_->Conceal(warning)));
  };
  return {.on_rows = std::bind_front(&Tail::Stage, &monitor_.tail_),
          .on_batch = std::bind_front(&Run::Record, this),
          .on_outage = [warn](const std::string& outage) { warn(outage.empty() ? "no longer waiting" : outage); },
          .on_warning = warn};
}

void OutputMonitor::Run::Record(const BatchReport& report) {
  const int64_t since_previous = report.started - previous_start_.value_or(report.started);
  previous_start_ = report.started;
  monitor_.runtime_.metrics.RecordBatch(monitor_.full_name_, report);
  monitor_.tail_.Commit(report.id);
  const Progress progress = query_->progress();

  const std::lock_guard lock(monitor_.mutex_);
  Status& status = monitor_.status_;
  ++status.batches;
  status.input_rows += report.input_rows;
  status.output_rows += report.output_rows;
  status.late_rows += report.late_rows;
  status.bad_rows += report.bad_records;
  status.state_size = progress.state;
  status.watermark = progress.watermark;
  status.input_rows_per_second = PerSecond(report.input_rows, since_previous);
  status.last_batch = {report.started, report.times.total};
  if (monitor_.batches_.size() == kBatchesKept) monitor_.batches_.pop_front();
  monitor_.batches_.push_back({report, streaming_ ? progress.query_id : id_, id_, since_previous, sink_});
}

OutputMonitor::OutputMonitor(const std::string& query, std::string output, Runtime& runtime)
    : name_(std::move(output)),
      full_name_(JoinPath(query, name_)),
      runtime_(runtime),
      status_{.name = name_, .state = QueryState::kStarting} {}

void OutputMonitor::SetState(QueryState state, std::string waiting_for) {
  const std::lock_guard lock(mutex_);
  if (HasEnded(state) && !HasEnded(status_.state)) tail_.End();
  status_.state = state;
  status_.waiting_for.clear();
  if (!waiting_for.empty()) status_.waiting_for.push_back(std::move(waiting_for));
}

void OutputMonitor::SetFailure(std::optional<Failure> failure) {
  const std::lock_guard lock(mutex_);
  status_.failure = std::move(failure);
}

void OutputMonitor::CountRestart() {
  runtime_.metrics.CountRestart(full_name_);
  const std::lock_guard lock(mutex_);
  ++status_.restarts;
}

void OutputMonitor::Retire() {
  const std::lock_guard lock(mutex_);
  retired_ = true;
  tail_.End();
  runtime_.metrics.Remove(full_name_);
  runtime_.tables.Drop(full_name_);
}

Status OutputMonitor::StatusLocked() const {
  Status status = status_;
  if (run_ == nullptr) {
    status.input_rows_per_second = 0;
    return status;
  }
  const Progress progress = run_->query().progress();
  if (!progress.outage.empty()) status.waiting_for.push_back(Redact(run_->loaded_->Conceal(progress.outage)));
  status.cluster = progress.cluster;
  if (!run_->is_open(progress)) return status;
  if (status.state == QueryState::kStarting) status.state = QueryState::kRunning;
  status.state_size = progress.state;
  status.watermark = progress.watermark;
  for (const std::string& input : progress.waiting_for) {
    status.waiting_for.push_back(fmt::format("the input `{}` holds the watermark back", input));
  }
  return status;
}

Status OutputMonitor::status() const {
  const std::lock_guard lock(mutex_);
  return StatusLocked();
}

void OutputMonitor::PublishState() const {
  const std::lock_guard lock(mutex_);
  if (retired_) return;
  runtime_.metrics.SetState(full_name_, StateName(StatusLocked().state));
  if (run_ != nullptr) runtime_.metrics.SetProgress(full_name_, run_->query().progress());
}

std::vector<BatchRecord> OutputMonitor::recent_batches(size_t most) const {
  const std::lock_guard lock(mutex_);
  return {batches_.end() - std::min(most, batches_.size()), batches_.end()};
}

std::vector<OperatorReport> OutputMonitor::OperatorsLocked() const {
  if (run_ == nullptr) return last_operators_;
  std::vector<OperatorReport> operators = run_->query().operators();
  for (OperatorReport& report : operators) report.text = Redact(run_->loaded_->Conceal(std::move(report.text)));
  return operators;
}

std::vector<OperatorReport> OutputMonitor::operators() const {
  const std::lock_guard lock(mutex_);
  return OperatorsLocked();
}

std::vector<StateAnswer> OutputMonitor::SearchState(const StateQuestion& question) const {
  std::unique_lock lock(mutex_);
  if (run_ == nullptr) Fail("QUERY_NOT_RUNNING", "only a running stream has live state", "start it");
  std::vector<Search> searches = AskAll(run_->query(), question);
  const Session session = *run_->session_;
  lock.unlock();
  return AwaitAnswers(std::move(searches), session);
}

}  // namespace weir
