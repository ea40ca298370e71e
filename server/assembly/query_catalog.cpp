#include "server/assembly/query_catalog.h"

#include <algorithm>
#include <set>

#include "engine/core/text.h"
#include "engine/io/path.h"
#include "engine/io/remote/routing_file_system.h"
#include "engine/ml/query_models.h"
#include "engine/operators/state_layout.h"
#include "engine/plan/optimizer.h"
#include "server/assembly/row_rules.h"
#include "sources/file/file_cleaner.h"
#include "sources/kafka/kafka_source.h"

namespace weir {
namespace {

PlanPtr ScanOf(Relation relation) { return MakeScan(std::make_shared<const Relation>(std::move(relation))); }

const FunctionRegistry& StreamFunctions() {
  static const FunctionRegistry kFunctions = WithRecipes(AllFunctions());
  return kFunctions;
}

// Counts the times that a table has been found older than `period`.
std::function<uint64_t()> RefreshEvery(int64_t period, Clock& clock) {
  return [period, &clock, generation = uint64_t{0}, read_at = clock.NowMicros()]() mutable {
    const int64_t now = clock.NowMicros();
    if (now - read_at >= period || now < read_at) {
      read_at = now;
      ++generation;
    }
    return generation;
  };
}

void RefuseCleaning(const Options& options) {
  if (CleansSource(options)) options.Reject(kCleanSource, "off with several outputs, as each reads at its own pace");
}

// A repeated record has another offset, so that must not count as part of the row.
RowRules WithinColumns(RowRules rules, std::span<const Attribute> columns) {
  if (!rules.drop_duplicates || rules.drop_duplicates->columns) return rules;
  std::vector<ColumnName>& names = rules.drop_duplicates->columns.emplace();
  for (const Attribute& column : columns) names.push_back({column.name, rules.drop_duplicates->location});
  return rules;
}

std::set<const Relation*> RelationsOf(const Plan& root) {
  std::set<const Relation*> relations;
  std::set<const Plan*> seen;
  for (std::vector<const Plan*> waiting{&root}; !waiting.empty();) {
    const Plan* plan = waiting.back();
    waiting.pop_back();
    if (!seen.insert(plan).second) continue;
    if (const auto* scan = plan->As<plan::Scan>()) relations.insert(scan->relation.get());
    for (const PlanPtr& input : plan->inputs) waiting.push_back(input.get());
  }
  return relations;
}

}  // namespace

QueryCatalog::QueryCatalog(const QueryFile& file, const QueryServices& services, const WrapFiles& wrap_files)
    : files_(MakeRoutingFileSystem(services.files, file.session.config, file.session.permissions)),
      clock_(services.clock),
      catalog_(
          std::make_shared<Catalog>(Catalog{.session = file.session,
                                            .functions = file.sources.empty() ? &AllFunctions() : &StreamFunctions(),
                                            .parameters = file.parameters,
                                            .sql_functions = file.functions})) {
  if (wrap_files) files_ = wrap_files(files_);
  const SourceServices plain{catalog_->session, *files_, clock_};
  catalog_->open_files = [plain](std::string_view format, std::string_view path) -> PlanPtr {
    const std::string name = AsciiLower(format);
    if (FindFileFormat(name) == nullptr && name != "delta" && name != "statestore") return nullptr;
    return ScanOf(
        MakeTable(std::string(path), {.format = name, .path = ResolvePath(plain.session.folder, path)}, plain));
  };
  if (!file.models.empty()) AddModels(file.models);
  for (const auto& function : file.command_functions)
    programs_->DefineFunction(*function, OwnFunctions(), catalog_->session);
}

void QueryCatalog::AddModels(std::span<const ModelSpec> specs) {
  auto models = std::make_shared<ml::QueryModels>(files_, clock_);
  for (const ModelSpec& spec : specs) models->Add(spec.name, spec.path, spec.location);
  models->DefinePredict(OwnFunctions());
  models_ = std::move(models);
}

FunctionRegistry& QueryCatalog::OwnFunctions() {
  if (!own_functions_) own_functions_ = std::make_unique<FunctionRegistry>(*catalog_->functions);
  catalog_->functions = own_functions_.get();
  return *own_functions_;
}

SourceServices QueryCatalog::ServicesFor(const InputSpec& input, bool is_stream, const BadRecordRouter& route) const {
  return {catalog_->session, *files_, clock_, input.bad_records_path.empty() ? nullptr : route(input, is_stream)};
}

void QueryCatalog::AddRelations(const QueryFile& file, const BadRecordRouter& route) {
  const auto add = [&](const InputSpec& input, const PlanPtr& scan) {
    const size_t shown = scan->output.size() - CountRecordMetadata(input.source, scan->row_type());
    const bool hides_some = shown < scan->output.size();
    Add(input.name, scan, hides_some ? WithinColumns(input.rules, std::span(scan->output).first(shown)) : input.rules);
    if (hides_some) catalog_->shown_columns[catalog_->tables.back().second] = shown;
    if (FindFileFormat(input.source.format) != nullptr) catalog_->file_tables.push_back(catalog_->tables.back().second);
  };
  for (const InputSpec& input : file.sources) {
    if (file.outputs.size() > 1) RefuseCleaning(input.source.options);
    inputs_.push_back(std::make_unique<StreamInput>(input.name, AsciiLower(input.source.format),
                                                    MakeSource(input.source, ServicesFor(input, true, route))));
    add(input, MakeScan(inputs_.back()->relation()));
  }
  for (const InputSpec& input : file.tables) {
    Relation table = MakeTable(input.name, input.source, ServicesFor(input, false, route));
    if (input.refresh) table.generation = RefreshEvery(*input.refresh, clock_);
    add(input, ScanOf(std::move(table)));
  }
  for (const ViewSpec& view : file.views) {
    Add(view.name, Bind(view.sql), view.rules);
    PlanPtr& rows = catalog_->tables.back().second;
    if (view.transform) rows = programs_->Transformed(rows, *view.transform, catalog_->session);
  }
}

void QueryCatalog::Add(const std::string& name, const PlanPtr& plan, const RowRules& rules) {
  // A view may hide a source of its own name, and each keeps its own watermark.
  const bool hides = std::ranges::any_of(catalog_->tables, [&](const auto& table) { return table.first == name; });
  AddTable(name, ApplyRowRules(plan, rules, hides ? name + " (view)" : name, catalog_->session));
}

PlanPtr QueryCatalog::PlanBatchQuery(const Location& sql, std::string_view why_no_stream) const {
  const PlanPtr plan = Bind(sql);
  if (plan->streaming) FailAt(sql, "STREAM_IN_BATCH_QUERY", "a stream cannot be read here", why_no_stream);
  return Optimize(plan, catalog_->session);
}

StreamInputs QueryCatalog::TakeInputs(const Plan& plan) {
  const std::set<const Relation*> read = RelationsOf(plan);
  StreamInputs taken;
  for (auto& input : inputs_) {
    if (read.contains(input->relation().get())) taken.push_back(std::move(input));
  }
  std::erase(inputs_, nullptr);
  return taken;
}

}  // namespace weir
