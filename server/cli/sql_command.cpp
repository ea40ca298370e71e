#include "server/cli/sql_command.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "engine/core/text.h"
#include "server/assembly/query_catalog.h"
#include "server/cli/foreground.h"
#include "server/cli/line_editor.h"
#include "server/cli/statements.h"
#include "sinks/input_order.h"
#include "sources/file/file_source.h"

namespace weir {
namespace {

// Prints a result in order, in a file format.
class EncodedResult final : public SinkBatch {
 public:
  EncodedResult(const FileEncoder& encoder, CommandContext& context) : encoder_(encoder), context_(context) {}

  void Append(const Chunk& rows, const Lane& lane) override {
    Buffer text;
    encoder_.Encode(rows, text);
    parts_.Add(lane, rows.rows, std::move(text));
  }

  void Commit() override {
    Buffer header;
    encoder_.WriteHeader(header);
    if (!header.empty()) context_.Print(header.view());
    for (const Buffer& text : parts_.Take()) context_.Print(text.view());
  }

 private:
  const FileEncoder& encoder_;
  CommandContext& context_;
  InputOrder<Buffer> parts_;
};

class EncodedResultSink final : public Sink {
 public:
  EncodedResultSink(std::unique_ptr<FileEncoder> encoder, CommandContext& context)
      : encoder_(std::move(encoder)), context_(context) {}

  void Open(const SinkContext& /*context*/) override {}
  std::unique_ptr<SinkBatch> Begin(BatchId /*id*/) override {
    return std::make_unique<EncodedResult>(*encoder_, context_);
  }

 private:
  std::unique_ptr<FileEncoder> encoder_;
  CommandContext& context_;
};

Options WithoutStreamOptions(const Options& options) {
  Options kept;
  for (const Options::Entry& entry : options.entries()) {
    const auto names_entry = [&](const OptionSpec& option) { return options.Find(option) == &entry; };
    if (std::ranges::none_of(FileStreamOptions(), names_entry)) kept.Add(entry);
  }
  return kept;
}

// The file with its file sources as static tables, so that a stream's SQL can be tried on all that is there.
QueryFile WithFilesAsTables(QueryFile file) {
  const auto files = std::ranges::stable_partition(
      file.sources, [](const InputSpec& input) { return FindFileFormat(AsciiLower(input.source.format)) == nullptr; });
  for (InputSpec& input : files) input.source.options = WithoutStreamOptions(input.source.options);
  file.tables.insert(file.tables.begin(), files.begin(), files.end());
  file.sources.erase(files.begin(), files.end());
  const auto forget_nothing = [](RowRules& rules) {
    if (rules.drop_duplicates) rules.drop_duplicates->within_watermark = false;
  };
  for (InputSpec& table : file.tables) forget_nothing(table.rules);
  for (ViewSpec& view : file.views) forget_nothing(view.rules);
  return file;
}

QueryFile ReadTables(const std::string& path, CommandContext& context) {
  if (path.empty()) return {.session = {.folder = std::filesystem::current_path()}};
  return WithFilesAsTables(ReadQueryFile(path, context.variables()));
}

class SqlSession {
 public:
  SqlSession(const QueryFile& file, std::string format, CommandContext& context)
      : format_(std::move(format)), context_(context), catalog_(file, context.services().query) {
    // The folders for bad records belong to the file's own queries, so here such records are only skipped.
    catalog_.AddRelations(file, [](const InputSpec&, bool) { return [](const BadRecord&) {}; });
  }

  // Stops at the first statement that fails.
  ExitStatus RunScript(std::string origin, const std::function<bool(std::string&)>& read_lines) {
    StatementSplitter splitter(std::move(origin));
    for (std::string lines; read_lines(lines);) {
      splitter.Add(lines + "\n");
      while (const std::optional<Location> statement = splitter.Next()) {
        if (const ExitStatus status = Run(*statement); status != ExitStatus::kDone) return status;
      }
    }
    const std::optional<Location> last = splitter.Rest();
    return last ? Run(*last) : ExitStatus::kDone;
  }

  void RunShell() {
    context_.terminal().Say("End each statement with a semicolon. Ctrl-D or `exit` leaves.");
    LineEditor editor;
    while (RunTypedStatement(editor)) continue;
  }

 private:
  // Returns false once the user leaves.
  bool RunTypedStatement(LineEditor& editor) {
    StatementSplitter splitter("sql");
    std::string typed;
    do {
      const std::optional<std::string> line = editor.ReadLine(typed.empty() ? "weir> " : "   -> ");
      if (!line) {
        context_.terminal().Say("");
        return editor.interrupted();
      }
      const std::string word = AsciiLower(line->substr(0, line->find_last_not_of("; ") + 1));
      if (typed.empty() && (word == "exit" || word == "quit")) return false;
      typed += *line + "\n";
      splitter.Add(*line + "\n");
      while (const std::optional<Location> statement = splitter.Next()) Run(*statement);
    } while (splitter.mid_statement());
    editor.Remember(typed);
    return true;
  }

  ExitStatus Run(const Location& sql) {
    std::optional<ForegroundQuery> query;
    if (!context_.Attempt([&] { query.emplace(Define(sql), context_.services().query); })) return ExitStatus::kInvalid;
    const bool succeeded = context_.Attempt([&] {
      RunInForeground({&*query, 1}, context_.terminal(), StopSignals());
      if (query->error) std::rethrow_exception(query->error);
    });
    return succeeded ? ExitStatus::kDone : ExitStatus::kFailed;
  }

  QueryDefinition Define(const Location& sql) {
    QueryDefinition query{.name = "sql",
                          .session = catalog_.session(),
                          .plan = catalog_.PlanBatchQuery(sql, "put the query in a file, for `weir run`")};
    query.programs = catalog_.programs();
    query.sink = MakeResultSink(query.plan->row_type(), *query.session);
    return query;
  }

  std::unique_ptr<Sink> MakeResultSink(const Type& schema, const Session& session) {
    if (format_ == "table") {
      const AssemblyServices services = context_.services();
      return MakeSink({.format = "console", .options = {{"truncate", "false"}, {"numRows", "1000"}}},
                      {.schema = schema, .streaming = false}, {session, services.query.files, services.console});
    }
    const bool csv = format_ == "csv";
    const Options options = csv ? Options{{"header", "true"}} : Options{};
    return std::make_unique<EncodedResultSink>(
        FindFileFormat(csv ? "csv" : "json")->make_encoder(schema, options, session), context_);
  }

  std::string format_;
  CommandContext& context_;
  QueryCatalog catalog_;
};

}  // namespace

ExitStatus SqlCommand(const SqlOptions& options, CommandContext& context) {
  ExitStatus status = ExitStatus::kInvalid;
  context.Attempt([&] {
    SqlSession session(ReadTables(options.query_file, context), options.format, context);
    if (options.statements) {
      status = session.RunScript("sql", [&, given = false](std::string& lines) mutable {
        lines = *options.statements;
        return !std::exchange(given, true);
      });
    } else if (isatty(STDIN_FILENO) == 0) {
      status =
          session.RunScript("stdin", [](std::string& line) { return static_cast<bool>(std::getline(std::cin, line)); });
    } else {
      session.RunShell();
      status = ExitStatus::kDone;
    }
  });
  return status;
}

}  // namespace weir
