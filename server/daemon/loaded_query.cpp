#include "server/daemon/loaded_query.h"

#include <algorithm>
#include <cctype>

#include "engine/core/redaction.h"
#include "engine/core/text.h"
#include "engine/formats/path_option.h"
#include "engine/io/path.h"
#include "engine/io/remote/routing_file_system.h"
#include "engine/plan/explain.h"
#include "server/daemon/checkpoint_folder.h"
#include "server/daemon/confinement.h"

namespace weir {
namespace {

constexpr size_t kMaxNameBytes = 128;

Variables VariablesFor(Origin origin, const Allowances& allow) {
  return origin == Origin::kFolder || allow.environment ? Variables() : Variables(allow.variables);
}

void RequireNoRedaction(const QueryText& query) {
  for (const TextSpan& secret : FindSecrets(query.text, TextKind::kYaml)) {
    if (query.text.compare(secret.begin, secret.end - secret.begin, kRedacted) != 0) continue;
    FailAt({std::make_shared<const SourceText>(SourceText{query.file, query.text}), secret.begin, kRedacted.size()},
           "REDACTED_VALUE", "this stands for a secret that the daemon left out", "put the secret back");
  }
}

// The query's file system would refuse these too, but only once it ran.
void CheckPaths(const QueryFile& file, const Confinement& confinement) {
  const auto check = [&](const std::string& path, const Location& location) {
    if (!path.empty()) confinement.Check(path, location);
  };
  const auto check_sink = [&](const SinkSpec& sink) {
    check(PathOrOption(sink.path, sink.options, file.session), sink.location);
  };
  check(file.stream.checkpoint, {});
  for (const auto* inputs : {&file.sources, &file.tables}) {
    for (const InputSpec& input : *inputs) {
      check(input.source.path, input.source.path_location);
      check(input.bad_records_path, input.source.location);
    }
  }
  for (const OutputSpec& output : file.outputs) {
    check_sink(output.sink);
    if (output.late_rows) check_sink(*output.late_rows);
  }
}

}  // namespace

bool IsQueryName(std::string_view name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
  return !name.empty() && name.size() <= kMaxNameBytes && name[0] != '.' && name[0] != '-' &&
         std::ranges::all_of(name, fits);
}

void AddNotes(const std::vector<std::string>& notes, std::vector<std::string>& to) {
  for (const std::string& note : notes) {
    if (std::ranges::find(to, note) == to.end()) to.push_back(note);
  }
}

LoadedQuery::LoadedQuery(QueryText text, Origin origin, Runtime& runtime)
    : text_(std::move(text)),
      origin_(origin),
      runtime_(runtime),
      variables_(VariablesFor(origin, runtime.config.allow)) {
  try {
    Load();
  } catch (const Error& error) {
    throw Conceal(error);
  }
}

void LoadedQuery::Load() {
  RequireNoRedaction(text_);
  file_ = ParseQueryFile(text_, variables_);
  RequireOutputs(file_, text_.file);
  if (name().empty()) Fail("MISSING_KEY", "the query has no name", "add `name:` to the file");
  if (!IsQueryName(name())) {
    Fail("INVALID_NAME", fmt::format("{} cannot name a query", Quoted(name())),
         fmt::format("use up to {} letters, digits, `_`, `-` and `.`, with neither of the last two first",
                     kMaxNameBytes));
  }
  const std::string own_checkpoint = runtime_.config.checkpoint_of(name());
  if (file_.stream.checkpoint.empty()) file_.stream.checkpoint = own_checkpoint;
  file_.stream.state.budget = runtime_.state_budget;
  if (origin_ == Origin::kApi) Confine(own_checkpoint);
  if (file_.sources.empty()) return;
  for (const OutputSpec& output : file_.outputs) {
    checkpoints_.push_back(RealPath(JoinPath(file_.stream.checkpoint, output.name)));
  }
}

void LoadedQuery::Confine(const std::string& own_checkpoint) {
  const Allowances& allow = runtime_.config.allow;
  const auto confinement = std::make_shared<const Confinement>(runtime_.config, own_checkpoint);
  CheckPaths(file_, *confinement);
  files_ = ConfinedFiles(confinement);
  file_.session.permissions = {
      .commands = allow.commands,
      .libraries = allow.libraries,
      .environment = allow.environment,
      .check_path = [confinement](const std::string& path, const Location& at) { confinement->Check(path, at); }};
}

AssembledQuery LoadedQuery::Assemble(const OutputSpec& output) const {
  return AssembleQuery(file_, output, {.query = services(), .memory_tables = &runtime_.tables});
}

std::vector<std::string> LoadedQuery::NotesOn(const OutputSpec& output, const AssembledQuery& query) const {
  std::vector<std::string> notes = file_.notes;
  for (const std::string& note : query.notes) notes.push_back(output.name.empty() ? note : output.name + ": " + note);
  for (std::string& note : notes) note = Conceal(std::move(note));
  return notes;
}

Validation LoadedQuery::Validate(bool against_checkpoint) const try {
  Validation validation;
  for (const OutputSpec& output : file_.outputs) {
    AssembledQuery query = Assemble(output);
    AddNotes(NotesOn(output, query), validation.notes);
    validation.outputs.push_back({output.name, !query.definition.inputs.empty(), query.result_type().ToString(),
                                  Redact(Conceal(Explain(*query.definition.plan)))});
    const std::unique_ptr<Query> planned = MakeQuery(std::move(query.definition), services());
    if (against_checkpoint) planned->RequireFit();
  }
  return validation;
} catch (const Error& error) {
  throw Conceal(error);
}

std::shared_ptr<FileSystem> LoadedQuery::Files() const {
  return MakeRoutingFileSystem(services().files, file_.session.config, file_.session.permissions);
}

void LoadedQuery::RemoveCheckpoints() const try {
  if (file_.sources.empty()) return;
  const std::shared_ptr<FileSystem> files = Files();
  const std::string& checkpoint = file_.stream.checkpoint;
  for (const OutputSpec& output : file_.outputs) RemoveCheckpoint(*files, JoinPath(checkpoint, output.name));
  // The daemon's own folder may also hold the checkpoints of outputs that the query no longer has.
  if (checkpoint == runtime_.config.checkpoint_of(name())) files->Remove(checkpoint);
  RemoveIfEmpty(*files, checkpoint);
} catch (const Error& error) {
  throw Conceal(error);
}

}  // namespace weir
