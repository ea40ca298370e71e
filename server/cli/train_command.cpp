#include "server/cli/train_command.h"

#include <algorithm>
#include <filesystem>

#include "engine/io/path.h"
#include "engine/ml/model_file.h"
#include "engine/ml/pipeline_model.h"
#include "server/assembly/row_rules.h"
#include "server/cli/foreground.h"
#include "server/query_file/training_file.h"
#include "sinks/input_order.h"

namespace weir {
namespace {

class GatheringSink final : public Sink {
 public:
  explicit GatheringSink(InputOrder<Chunk>& rows) : rows_(rows) {}

  void Open(const SinkContext& /*context*/) override {}
  std::unique_ptr<SinkBatch> Begin(BatchId /*id*/) override { return std::make_unique<Gathering>(rows_); }

 private:
  struct Gathering final : SinkBatch {
    explicit Gathering(InputOrder<Chunk>& to) : rows(to) {}
    void Append(const Chunk& chunk, const Lane& lane) override { rows.Add(lane, chunk.rows, Detach(chunk)); }
    void Commit() override {}

    InputOrder<Chunk>& rows;
  };

  InputOrder<Chunk>& rows_;
};

size_t CountRows(std::span<const Chunk> chunks) {
  size_t rows = 0;
  for (const Chunk& chunk : chunks) rows += chunk.rows;
  return rows;
}

// About a hundred files of JSON lines, in place of those of an earlier run. Returns how many.
size_t WriteTestFiles(std::span<const Chunk> chunks, const Type& type, const Session& session, FileSystem& files,
                      const std::string& folder) {
  constexpr size_t kFiles = 100;
  constexpr size_t kMostRows = 10000;
  const auto name_of = [](size_t number) { return fmt::format("test-{:06}.json", number); };
  files.MakeFolders(folder);
  for (const FileInfo& old : files.List(folder)) {
    const bool ours = old.name.starts_with("test-") && old.name == name_of(std::strtoul(&old.name[5], nullptr, 10));
    if (ours && !old.is_folder) files.Remove(JoinPath(folder, old.name));
  }
  const Options exact_times{{"timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"},
                            {"timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"}};
  const auto encoder = FindFileFormat("json")->make_encoder(type, exact_times, session);
  const size_t total = CountRows(chunks);
  const size_t per_file = std::min((total + kFiles - 1) / kFiles, kMostRows);
  Buffer text;
  size_t done = 0;
  size_t written = 0;
  for (const Chunk& chunk : chunks) {
    for (size_t first = 0; first < chunk.rows;) {
      const size_t count = std::min(chunk.rows - first, per_file - done % per_file);
      encoder->Encode(Slice(chunk, first, count), text);
      first += count;
      done += count;
      if (done % per_file != 0 && done < total) continue;
      files.WriteAtomically(JoinPath(folder, name_of(written++)), {text.view()}, IfExists::kReplace);
      text.Clear();
    }
  }
  return written;
}

std::string ConfusionText(const std::vector<std::vector<uint64_t>>& counts, std::vector<std::string> names) {
  const std::string corner = "actual \\ predicted";
  while (names.size() < counts.size()) names.push_back(std::to_string(names.size()));
  names.resize(counts.size());
  size_t width = 0;
  for (size_t each = 0; each < counts.size(); ++each) {
    width = std::max({width, names[each].size(), std::to_string(std::ranges::max(counts[each])).size()});
  }
  std::string text;
  const auto add_line = [&](const std::string& head, const auto& cells) {
    text += fmt::format("\n{:<{}}", head, std::max(width, corner.size()));
    for (const auto& cell : cells) text += fmt::format("  {:>{}}", cell, width);
  };
  add_line(corner, names);
  for (size_t each = 0; each < counts.size(); ++each) add_line(names[each], counts[each]);
  return Printable(text) + "\n";
}

std::string MetricsText(const ml::TrainedPipeline& trained) {
  std::string text;
  for (const auto& [name, value] : trained.metrics.values) text += fmt::format("{:<14}{:.7g}\n", name, value);
  if (trained.metrics.confusion.empty()) return text;
  return text +
         ConfusionText(trained.metrics.confusion, ml::ClassNames(trained.stages, *ml::LastModel(trained.stages)));
}

class Training {
 public:
  Training(const TrainOptions& options, CommandContext& context)
      : context_(context), file_(ReadTrainingFile(options.file, context.variables())) {
    for (const std::string& note : file_.query.notes) context.Note(note);
    if (!options.test_out.empty()) test_folder_ = ResolvePath(std::filesystem::current_path(), options.test_out);
    OutputSpec& output = file_.query.outputs.at(0);
    output.sink = {.format = "noop"};
    QueryDefinition query = AssembleQuery(file_.query, output, context.services()).definition;
    row_type_ = query.plan->row_type();
    ml::CheckColumns(file_.pipeline, row_type_);
    if (file_.split_column) FindSplitColumn(query.plan->output);
    files_ = query.files;
    if (files_->Stat(file_.model_path).value_or(FileInfo{}).is_folder) {
      throw Error({.code = "PATH_ALREADY_EXISTS", .place = file_.model_path, .cause = "`model` must not be a folder"});
    }
    query.sink = std::make_unique<GatheringSink>(rows_);
    query_.emplace(std::move(query), context.services().query);
  }

  void Run() {
    Terminal& terminal = context_.terminal();
    ThreadPool& pool = context_.services().query.pool;
    RunInForeground({&*query_, 1}, terminal, StopSignals());
    if (query_->error) std::rethrow_exception(query_->error);
    ml::SplitRows rows = ml::SplitByRow(rows_.Take(), row_type_, file_.split, pool);
    Say(fmt::format("{} rows to train on, and {} to test", CountRows(rows.training), CountRows(rows.test)));
    const std::vector<Chunk> test_rows = test_folder_.empty() ? std::vector<Chunk>{} : rows.test;

    const ml::TrainedPipeline trained =
        ml::Train(file_.pipeline, row_type_, std::move(rows), pool,
                  {.status = [&](const std::string& status) { terminal.ShowStatus(status); },
                   .say = [this](const std::string& line) { Say(line); }});
    terminal.ClearStatus();
    ml::PipelineModel(trained.stages).ResultType(row_type_);  // What is saved can be applied.
    const ml::EncodedModel model(trained.stages);
    model.Write(*files_, file_.model_path);
    Say(fmt::format("saved version {} as {}", model.version(), file_.model_path));
    if (!test_folder_.empty()) {
      const size_t count = WriteTestFiles(test_rows, row_type_, file_.query.session, *files_, test_folder_);
      Say(fmt::format("wrote the test rows to {} files in {}, as {}", count, test_folder_, row_type_.ToSql()));
    }
    context_.Print(MetricsText(trained));
  }

 private:
  void Say(const std::string& line) { context_.terminal().Say(context_.variables().Conceal(line)); }

  void FindSplitColumn(std::span<const Attribute> columns) {
    const Attribute column = FindColumns(columns, *file_.split_column, file_.query.session)[0];
    if (!column.type.Is(TypeId::kBoolean)) {
      FailAt(file_.split_column->location, "DATATYPE_MISMATCH",
             fmt::format("the test rows are marked by a BOOLEAN, but `{}` is {}", column.name, column.type.ToSql()));
    }
    file_.split.column = std::ranges::find(columns, column.id, &Attribute::id) - columns.begin();
  }

  CommandContext& context_;
  TrainingFile file_;
  std::string test_folder_;
  Type row_type_;
  std::shared_ptr<FileSystem> files_;
  InputOrder<Chunk> rows_;
  std::optional<ForegroundQuery> query_;
};

}  // namespace

ExitStatus TrainCommand(const TrainOptions& options, CommandContext& context) {
  std::optional<Training> training;
  if (!context.Attempt([&] { training.emplace(options, context); })) return ExitStatus::kInvalid;
  return context.Attempt([&] { training->Run(); }) ? ExitStatus::kDone : ExitStatus::kFailed;
}

}  // namespace weir
