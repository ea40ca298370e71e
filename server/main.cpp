#include <mimalloc.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>

#include "engine/formats/format.h"
#include "server/checkpoints/checkpoint_command.h"
#include "server/cli/client_commands.h"
#include "server/cli/function_reference.h"
#include "server/cli/query_commands.h"
#include "server/cli/serve_command.h"
#include "server/cli/sql_command.h"
#include "server/cli/train_command.h"
#include "server/export/spark_program.h"

namespace weir {
namespace {

constexpr int kMaxThreads = 1024;

// Each batch frees and takes back much memory, and faulting it in again a page at a time costs more than the batch's
// hashing. Huge pages apply only past each thread's first segment, so a small query stays small. Both hold tens of
// megabytes back, which a small budget cannot spare.
void TuneAllocator([[maybe_unused]] uint64_t state_memory) {
#ifndef WEIR_SANITIZE
  const bool is_ample = state_memory >= StateBudget::kDefaultBytes / 4;
  const long keep_freed_memory_millis = is_ample ? 1000 : 25;
  mi_option_set(mi_option_decommit_delay, keep_freed_memory_millis);
  mi_option_set(mi_option_segment_decommit_delay, keep_freed_memory_millis);
  mi_option_set_enabled(mi_option_large_os_pages, is_ample);
  // Each stop of a query ends threads, whose free pages would otherwise stay resident.
  mi_option_enable(mi_option_abandoned_page_decommit);
#endif
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "weir " WEIR_VERSION);
    app_.require_subcommand(0, 1);
    AddRun();
    AddCheck();
    AddExplain();
    AddSql();
    AddTrain();
    AddFunctions();
    AddCheckpoint();
    AddExport();
    AddServe();
    AddClients();
  }

  ExitStatus Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? ExitStatus::kDone : ExitStatus::kInvalid;
    }
    if (!command_) {
      std::fputs(app_.help().c_str(), stderr);
      return ExitStatus::kInvalid;
    }
    TuneAllocator(run_.state_memory);
    CommandContext context(threads_);
    return command_(context);
  }

 private:
  using Command = std::function<ExitStatus(CommandContext&)>;

  CLI::App& Add(const std::string& name, const std::string& summary, const Command& command) {
    return *app_.add_subcommand(name, summary)->callback([this, command] { command_ = command; });
  }
  void TakeQueryFile(CLI::App& command) { command.add_option("QUERY", path_, "The query file")->required(); }
  void TakeThreads(CLI::App& command) {
    command.add_option("--threads", threads_, "Workers (default: one for each usable core)")
        ->check(CLI::Range(1, kMaxThreads));
  }

  void AddRun() {
    CLI::App& run = Add("run", "Run a query file in the foreground",
                        [this](CommandContext& context) { return RunCommand(path_, run_, context); });
    TakeQueryFile(run);
    TakeThreads(run);
    run.add_flag("--drain", run_.drain, "Close every open window at the end of a finite run, for good");
    run.add_option("--state-memory", run_.state_memory, "Memory for the cache of state, such as 512m (default: 2g)")
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false));
  }

  void AddCheck() {
    CLI::App& check = Add("check", "Validate and plan a query file, without running it",
                          [this](CommandContext& context) { return CheckCommand(path_, schema_only_, context); });
    TakeQueryFile(check);
    check.add_flag("--schema", schema_only_, "Print only the type of the result");
  }

  void AddExplain() {
    TakeQueryFile(Add("explain", "Print the optimized plan of a query file",
                      [this](CommandContext& context) { return ExplainCommand(path_, context); }));
  }

  void AddSql() {
    CLI::App& sql = Add("sql", "Run batch SQL: the statements given, those on standard input, or a shell",
                        [this](CommandContext& context) { return SqlCommand(sql_, context); });
    sql.add_option_function<std::string>(
        "SQL", [this](const std::string& text) { sql_.statements = text; }, "Statements, separated by semicolons");
    sql.add_option("--format", sql_.format, "How results are printed")->check(CLI::IsMember({"table", "jsonl", "csv"}));
    sql.add_option("--tables", sql_.query_file, "A query file whose tables, views and functions the SQL may use");
    TakeThreads(sql);
  }

  void AddTrain() {
    CLI::App& train = Add("train", "Fit a pipeline to a table, test it, and save it as a model",
                          [this](CommandContext& context) { return TrainCommand(train_, context); });
    train.add_option("MODEL", train_.file, "The training file")->required();
    train.add_option("--test-out", train_.test_out, "A folder for the test rows, as many small JSON files");
    TakeThreads(train);
  }

  void AddFunctions() {
    const auto list = [this](CommandContext& context) {
      const auto print = [&] { context.Print((markdown_ ? FunctionReference : FunctionList)(AllFunctions())); };
      return context.Attempt(print) ? ExitStatus::kDone : ExitStatus::kFailed;
    };
    Add("functions", "List the SQL functions", list).add_flag("--markdown", markdown_, "As a page of reference");
  }

  void AddCheckpoint() {
    CLI::App& app = Add("checkpoint", "Inspect, verify, rewind or copy a checkpoint, or take one over from Spark",
                        [this](CommandContext& context) { return CheckpointCommand(checkpoint_, context); });
    app.add_option("ACTION", checkpoint_.action, "What to do")
        ->required()
        ->check(CLI::IsMember({"inspect", "verify", "rewind", "copy", "import-spark"}));
    app.add_option("CHECKPOINT", checkpoint_.path, "Its folder or its query file; for import-spark, Spark's folder")
        ->required();
    app.add_option("TARGET", checkpoint_.other, "For copy, a new folder; for import-spark, the query file");
    app.add_option("--output", checkpoint_.output, "One of the query's `outputs`");
    app.add_option("--to", checkpoint_.to, "For rewind: the last batch that stays done");
    app.add_flag("--dry-run", checkpoint_.dry_run, "For rewind: only say what would happen");
    app.add_option("--moved-from", checkpoint_.moved_from, "For import-spark: the folder in which Spark saw the files");
  }

  void AddExport() {
    CLI::App& app = Add("export", "Print a query file as a PySpark program",
                        [this](CommandContext& context) { return ExportSparkCommand(path_, context); });
    app.add_option("ENGINE", "The engine to write for")->required()->check(CLI::IsMember({"spark"}));
    TakeQueryFile(app);
  }

  void AddServe() {
    Add("serve", "Run the daemon", [this](CommandContext& context) {
      return ServeCommand(serve_, context);
    }).add_option("CONFIG", serve_.config, "Its configuration file (default: none)");
  }

  CLI::App& AddClient(const std::string& name, const std::string& summary, ClientCommand command) {
    CLI::App& app = Add(name, summary, [this, command](CommandContext& context) { return command(client_, context); });
    app.add_option("--url", client_.url, "The daemon's address (default: WEIR_URL, or http://127.0.0.1:4040)");
    app.add_option("--token", client_.token, "Its token (default: WEIR_TOKEN)");
    app.add_option("--token-file", client_.token_file, "A file that holds its token (default: WEIR_TOKEN_FILE)");
    app.add_option("--ca-file", client_.ca_file, "Certificates to trust, for https (default: WEIR_CA_FILE)");
    if (name != "tail" && name != "remove") app.add_flag("--json", client_.json, "Print the daemon's reply as it is");
    if (name != "submit" && name != "list") app.add_option("NAME", client_.subject, "The query's name")->required();
    return app;
  }

  void AddClients() {
    CLI::App& submit = AddClient("submit", "Give the daemon a query file to run", SubmitCommand);
    submit.add_option("QUERY", client_.subject, "The query file")->required();
    submit.add_flag("--replace", client_.replace, "Replace any query of that name");
    AddClient("list", "List the daemon's queries", ListCommand);
    AddClient("status", "Show how a query of the daemon is doing", StatusCommand);
    AddClient("stop", "Stop a query of the daemon", StopCommand);
    AddClient("start", "Start a query of the daemon again", StartCommand);
    AddClient("drain", "Have a query of the daemon close every open window, and finish", DrainCommand);
    CLI::App& tail = AddClient("tail", "Print a query's output rows as they come", TailCommand);
    tail.add_option("--output", client_.output, "One of its `outputs` (default: the first)");
    tail.add_option("-n,--limit", client_.limit, "End after this many rows")->check(CLI::PositiveNumber);
    AddClient("remove", "Stop a query of the daemon, and forget it", RemoveCommand)
        .add_flag("--delete-checkpoint", client_.delete_checkpoint, "Delete its checkpoint too");
  }

  CLI::App app_{"Spark SQL over streams, exactly once.", "weir"};
  Command command_;
  std::string path_;
  int threads_ = 0;
  RunOptions run_;
  SqlOptions sql_;
  TrainOptions train_;
  ServeOptions serve_{.version = WEIR_VERSION, .on_state_memory = TuneAllocator};
  ClientOptions client_;
  CheckpointOptions checkpoint_;
  bool schema_only_ = false;
  bool markdown_ = false;
};

}  // namespace
}  // namespace weir

#ifndef WEIR_SANITIZE
// Debian builds mimalloc as C, so its own `new` ends the process where it should throw.
void* operator new(size_t bytes) {
  if (void* memory = mi_malloc(bytes)) return memory;
  throw std::bad_alloc();
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete(void* memory) noexcept { mi_free(memory); }
void operator delete[](void* memory) noexcept { mi_free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { mi_free(memory); }
void operator delete[](void* memory, size_t /*bytes*/) noexcept { mi_free(memory); }
#endif

int main(int argc, char** argv) {
  // A closed pipe or an oversized file is then an error like any other, which stops the query in good order.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(weir::CommandLine().Run(argc, argv));
}
