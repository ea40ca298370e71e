#include "server/cli/query_commands.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "engine/core/redaction.h"
#include "engine/plan/explain.h"
#include "server/cli/foreground.h"
#include "server/cli/progress_text.h"

namespace weir {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "weir-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      Fail("IO_ERROR", fmt::format("cannot make a temporary checkpoint: {}", std::strerror(errno)),
           "give the query a `checkpoint`, or set TMPDIR");
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

QueryFile ReadQueries(const std::string& path, CommandContext& context) {
  QueryFile file = ReadQueryFile(path, context.variables());
  RequireOutputs(file, path);
  for (const std::string& note : file.notes) context.Note(note);
  return file;
}

AssembledQuery Assemble(const QueryFile& file, const OutputSpec& output, CommandContext& context) {
  AssembledQuery query = AssembleQuery(file, output, context.services());
  for (const std::string& note : query.notes) context.Note(output.name.empty() ? note : output.name + ": " + note);
  return query;
}

// Prints what `describe` says of each output, once all have been planned down to their operators.
ExitStatus Describe(const std::string& path, CommandContext& context,
                    const std::function<std::string(const OutputSpec&, const AssembledQuery&)>& describe) {
  const bool valid = context.Attempt([&] {
    const QueryFile file = ReadQueries(path, context);
    std::string text;
    for (const OutputSpec& output : file.outputs) {
      AssembledQuery query = Assemble(file, output, context);
      text += describe(output, query);
      MakeQuery(std::move(query.definition), context.services().query);
    }
    context.Print(text);
  });
  return valid ? ExitStatus::kDone : ExitStatus::kInvalid;
}

class Run {
 public:
  explicit Run(CommandContext& context) : context_(context) {}

  void Prepare(const std::string& path, const RunOptions& options) {
    QueryFile& file = file_ = ReadQueries(path, context_);
    file.stream.drain = options.drain;
    file.stream.state.budget = std::make_shared<StateBudget>(options.state_memory);
    if (file.stream.checkpoint.empty() && !file.sources.empty()) file.stream.checkpoint = checkpoint_.emplace().path();
    for (const OutputSpec& output : file.outputs) {
      ForegroundQuery& query =
          queries_.emplace_back(Observed(Assemble(file, output, context_)), context_.services().query);
      query.remake = [this, &output] {
        return MakeQuery(Observed(AssembleQuery(file_, output, context_.services())), context_.services().query);
      };
      query.report_retry = [this, name = query.name](const Error& error) {
        Warn(name, error.what() + std::string("\nit will be started again"));
      };
      if (options.drain && !query.finite) {
        Fail("DRAIN_NEEDS_FINITE_RUN", "--drain acts at the end of the input, which this query never reaches",
             "set `trigger: available_now`");
      }
    }
  }

  bool Execute() {
    RunInForeground(queries_, context_.terminal(), signals_.emplace());
    bool succeeded = true;
    for (const ForegroundQuery& query : queries_) {
      const auto report = [&] {
        if (query.error) std::rethrow_exception(query.error);
        context_.terminal().Say(query.name + ": " + SummaryText(query.progress(), query.seconds, query.zone));
      };
      succeeded &= context_.Attempt(report, queries_.size() > 1 ? query.name : "");
    }
    return succeeded;
  }

 private:
  void Warn(const std::string& query, const std::string& warning) {
    context_.terminal().Say(Redact(context_.variables().Conceal(fmt::format("warning: {}: {}", query, warning))));
  }

  QueryDefinition Observed(AssembledQuery query) {
    const auto warn = std::bind_front(&Run::Warn, this, query.definition.name);
    query.definition.observer = {
        .on_outage = [warn](const std::string& outage) { warn(outage.empty() ? "no longer waiting" : outage); },
        .on_warning = warn};
    return std::move(query.definition);
  }

  CommandContext& context_;
  QueryFile file_;
  std::optional<StopSignals> signals_;  // It outlives the rest, so that a late signal cannot cut the cleaning short.
  std::optional<TemporaryFolder> checkpoint_;  // For a file that names none.
  std::vector<ForegroundQuery> queries_;
};

}  // namespace

ExitStatus RunCommand(const std::string& path, const RunOptions& options, CommandContext& context) {
  Run run(context);
  if (!context.Attempt([&] { run.Prepare(path, options); })) return ExitStatus::kInvalid;
  return run.Execute() ? ExitStatus::kDone : ExitStatus::kFailed;
}

ExitStatus CheckCommand(const std::string& path, bool schema_only, CommandContext& context) {
  return Describe(path, context, [&](const OutputSpec& output, const AssembledQuery& query) {
    const std::string type = query.result_type().ToString();
    if (schema_only) return fmt::format("{}{}{}\n", output.name, output.name.empty() ? "" : ": ", type);
    const QueryDefinition& definition = query.definition;
    const std::string kind =
        definition.inputs.empty() ? "batch query" : fmt::format("stream in {} mode", OutputModeName(definition.mode));
    return fmt::format("{}: a valid {}, giving {}\n", definition.name, kind, type);
  });
}

ExitStatus ExplainCommand(const std::string& path, CommandContext& context) {
  return Describe(path, context, [](const OutputSpec& output, const AssembledQuery& query) {
    std::string text = output.name.empty() ? "" : fmt::format("== {} ==\n", output.name);
    text += Explain(*query.definition.plan);
    if (const auto& step = query.definition.for_each_batch) text += "== for_each_batch ==\n" + Explain(*step->plan);
    return text;
  });
}

}  // namespace weir
