#include "server/assembly/assemble.h"

#include "engine/io/path.h"
#include "engine/plan/optimizer.h"
#include "engine/plan/streaming_checks.h"
#include "engine/sql/row_condition.h"
#include "server/assembly/cluster_setup.h"
#include "server/assembly/query_catalog.h"
#include "server/assembly/set_aside.h"

namespace weir {
namespace {

class Assembler {
 public:
  Assembler(const QueryFile& file, const OutputSpec& output, const AssemblyServices& services)
      : file_(file), output_(output), services_(services), catalog_(file, services.query, services.wrap_files) {}

  AssembledQuery Assemble() && {
    query_.name = JoinPath(file_.name, output_.name);
    query_.files = catalog_.files();
    query_.session = catalog_.session();
    query_.programs = catalog_.programs();
    query_.models = catalog_.models();
    catalog_.AddRelations(file_,
                          [&](const InputSpec& input, bool is_stream) { return RouteBadRecords(input, is_stream); });

    const PlanPtr bound = catalog_.Bind(output_.sql);
    query_.inputs = catalog_.TakeInputs(*bound);
    query_.plan = Optimize(bound, *query_.session, output_.late_rows ? std::optional(output_.mode) : std::nullopt);
    if (bound->streaming) SetUpStream();
    if (output_.for_each_batch) AddForEachBatch();
    if (output_.late_rows) AddLateRows(*output_.late_rows);

    // What for_each_batch returns is new rows, whatever the mode of the query before it.
    const OutputMode mode = output_.for_each_batch ? OutputMode::kAppend : query_.mode;
    query_.sink = Connect(output_.sink, {query_.name, assembled_.result_type(), mode, bound->streaming});
    return std::move(assembled_);
  }

 private:
  std::unique_ptr<Sink> Connect(const SinkSpec& spec, SinkInput input) const {
    input.bind_condition = [this](const Location& sql, const std::vector<Attribute>& columns) {
      return BindRowCondition(sql, columns, catalog_.names());
    };
    return MakeSink(spec, input, {*query_.session, *query_.files, services_.console, services_.memory_tables});
  }

  std::unique_ptr<Sink> ConnectSide(const SinkSpec& spec, std::string_view kind, Type schema) const {
    return Connect(
        spec,
        {.query_name = JoinPath(query_.name, kind), .schema = std::move(schema), .streaming = !file_.sources.empty()});
  }

  BadRecordHandler RouteBadRecords(const InputSpec& input, bool is_stream) {
    std::shared_ptr<BadRecordOutput>& bad_records = bad_records_[input.bad_records_path];
    if (!bad_records) {
      const SinkSpec spec{
          .format = "json", .path = JoinPath(input.bad_records_path, output_.name), .location = input.source.location};
      bad_records = std::make_shared<BadRecordOutput>(SideOutputKey("bad_records", spec, file_.session.folder),
                                                      ConnectSide(spec, "bad_records", BadRecordOutput::Schema()));
      query_.side_outputs.push_back(bad_records);
    }
    const bool read_once = is_stream || file_.sources.empty();
    return read_once ? bad_records->HandlerForOnePass() : bad_records->HandlerForTable(input.name);
  }

  void SetUpStream() {
    query_.mode = output_.mode;
    query_.stream = file_.stream;
    query_.stream.checkpoint = JoinPath(file_.stream.checkpoint, output_.name);
    query_.stream.trigger = output_.trigger;
    query_.stream.state_ttl = output_.state_ttl;
    try {
      assembled_.notes = CheckStreaming(query_.plan, query_.mode);
    } catch (Error& error) {
      error.Locate(output_.sql);
      throw;
    }
    if (output_.state_ttl) assembled_.notes.clear();  // They are of state that would grow for ever.
  }

  void AddForEachBatch() {
    auto table = std::make_unique<BatchTable>(query_.plan->row_type());
    catalog_.AddTable("batch", MakeScan(table->relation()));
    query_.for_each_batch = {
        std::move(table),
        catalog_.PlanBatchQuery(output_.for_each_batch, "`for_each_batch` reads the table `batch`, and static tables")};
  }

  void AddLateRows(const SinkSpec& spec) {
    const LateRowLayout layout(*query_.plan, query_.mode);
    if (layout.type().fields().empty()) {
      assembled_.notes.emplace_back("`late_rows` gets nothing, as this query drops no row as late");
      return;
    }
    query_.late_rows = std::make_shared<LateRowOutput>(SideOutputKey("late_rows", spec, file_.session.folder),
                                                       ConnectSide(spec, "late_rows", layout.type()), layout);
    query_.side_outputs.push_back(query_.late_rows);
  }

  const QueryFile& file_;
  const OutputSpec& output_;
  const AssemblyServices& services_;
  QueryCatalog catalog_;
  AssembledQuery assembled_;
  QueryDefinition& query_ = assembled_.definition;
  std::map<std::string, std::shared_ptr<BadRecordOutput>> bad_records_;  // By path.
};

}  // namespace

AssembledQuery AssembleQuery(const QueryFile& file, const OutputSpec& output, const AssemblyServices& services) {
  AssembledQuery query = AssembleAlone(file, output, services);
  SetUpCluster(file, output, services, query.definition);
  return query;
}

AssembledQuery AssembleAlone(const QueryFile& file, const OutputSpec& output, const AssemblyServices& services) {
  return Assembler(file, output, services).Assemble();
}

}  // namespace weir
