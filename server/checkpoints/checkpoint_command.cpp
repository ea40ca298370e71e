#include "server/checkpoints/checkpoint_command.h"

#include <algorithm>
#include <filesystem>

#include "engine/io/path.h"
#include "engine/io/remote/routing_file_system.h"
#include "server/checkpoints/spark_import.h"
#include "server/checkpoints/stored_checkpoint.h"
#include "sources/file/file_cleaner.h"

namespace weir {
namespace {

// Links are resolved, so that two names of one folder are equal.
std::string Absolute(const std::string& path) {
  const std::string resolved = ResolvePath(std::filesystem::current_path(), path);
  return IsRemotePath(resolved) ? resolved : std::filesystem::weakly_canonical(resolved).string();
}

void CheckArguments(const CheckpointOptions& options) {
  const bool rewinds = options.action == "rewind";
  const bool imports = options.action == "import-spark";
  const bool takes_other = imports || options.action == "copy";
  if (rewinds == options.to.has_value() && takes_other != options.other.empty() && (rewinds || !options.dry_run) &&
      (imports || options.moved_from.empty())) {
    return;
  }
  Fail("INVALID_ARGUMENTS", fmt::format("the command is `weir checkpoint {} {}`", options.action,
                                        imports       ? "SPARK_CHECKPOINT QUERY [--moved-from FOLDER]"
                                        : takes_other ? "CHECKPOINT DESTINATION"
                                        : rewinds     ? "CHECKPOINT --to BATCH [--dry-run]"
                                                      : "CHECKPOINT"));
}

// A checkpoint, named by its folder or by its query file, which then also says how to reach it.
class Subject {
 public:
  Subject(const CheckpointOptions& options, Variables& variables) {
    const bool imports = options.action == "import-spark";
    const std::string& path = imports ? options.other : options.path;
    if (!imports && !std::filesystem::is_regular_file(path)) {
      folder = JoinPath(Absolute(path), options.output);
      return;
    }
    file = ReadQueryFile(path, variables);
    RequireOutputs(file, path);
    if (file.stream.checkpoint.empty()) {
      throw Error({.code = "MISSING_KEY", .place = path, .cause = "the query has no `checkpoint`"});
    }
    const auto found = std::ranges::find(file.outputs, options.output, &OutputSpec::name);
    if (found == file.outputs.end()) {
      std::vector<std::string> names;
      for (const OutputSpec& each : file.outputs) names.push_back(each.name);
      Fail("INVALID_ARGUMENTS", "--output names one of a query file's `outputs`, each of which has its own checkpoint",
           names.front().empty() ? "leave it out" : SuggestName(options.output, names));
    }
    output = &*found;
    folder = JoinPath(Absolute(file.stream.checkpoint), output->name);
  }

  QueryFile file;
  const OutputSpec* output = nullptr;
  std::string folder;
};

std::string Act(const CheckpointOptions& options, const Subject& subject, const AssemblyServices& services) {
  if (options.action == "import-spark") {
    const std::string& moved_from = options.moved_from;
    return ImportSparkCheckpoint(Absolute(options.path),
                                 moved_from.empty() ? "" : ResolvePath(std::filesystem::current_path(), moved_from),
                                 subject.file, *subject.output, services);
  }
  const Session& session = subject.file.session;
  const std::shared_ptr<FileSystem> files =
      MakeRoutingFileSystem(services.query.files, session.config, session.permissions);
  if (options.action == "inspect") return InspectCheckpoint({*files, subject.folder});
  if (options.action == "verify") return VerifyCheckpoint(*files, subject.folder);
  if (options.action == "copy") return CopyCheckpoint(*files, subject.folder, Absolute(options.other));
  for (const InputSpec& input : subject.file.sources) {
    if (!CleansSource(input.source.options)) continue;
    FailAt(input.source.location, "CANNOT_REWIND", "`cleanSource` has taken away the files that would be read again",
           "put them back, and name the checkpoint's folder in place of the query file");
  }
  return RewindCheckpoint(*files, subject.folder, options.to.value(), options.dry_run);
}

}  // namespace

ExitStatus CheckpointCommand(const CheckpointOptions& options, CommandContext& context) {
  std::optional<Subject> subject;
  const bool valid = context.Attempt([&] {
    CheckArguments(options);
    subject.emplace(options, context.variables());
  });
  if (!valid) return ExitStatus::kInvalid;
  const auto act = [&] { context.Print(context.variables().Conceal(Act(options, *subject, context.services()))); };
  return context.Attempt(act) ? ExitStatus::kDone : ExitStatus::kFailed;
}

}  // namespace weir
