#include "server/api/replies.h"

#include <nlohmann/json.hpp>

#include "cluster/status.h"
#include "engine/core/text.h"
#include "server/api/json.h"

namespace weir {
namespace {

using Json = nlohmann::ordered_json;

std::string Text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

double Seconds(int64_t micros) { return static_cast<double>(micros) / kMicrosPerSecond; }
int64_t Millis(int64_t micros) { return (micros + kMicrosPerMilli / 2) / kMicrosPerMilli; }

// That of a drained query is the end of time, which few readers could parse.
std::string WatermarkText(int64_t watermark) {
  constexpr int64_t kYear1 = -62'135'596'800 * kMicrosPerSecond;
  constexpr int64_t kYear10000 = 253'402'300'800 * kMicrosPerSecond;
  return UtcText(std::clamp(watermark, kYear1, kYear10000 - 1));
}

Json Describe(const std::optional<Failure>& failure) {
  if (!failure) return nullptr;
  return {{"code", failure->error.code()}, {"message", failure->error.what()}, {"at", UtcText(failure->at)}};
}

Json Describe(const ClusterStatus& cluster) {
  Json members = Json::array();
  for (const ClusterStatus::Member& member : cluster.members)
    members.push_back({{"name", member.name}, {"leader", member.leads}, {"tasks", member.tasks}});
  Json tasks = Json::array();
  for (const ClusterStatus::Task& task : cluster.tasks) {
    tasks.push_back({{"id", tasks.size()},
                     {"member", task.member.empty() ? Json() : Json(task.member)},
                     {"partitions", task.partitions},
                     {"first_key_group", task.first_key_group},
                     {"last_key_group", task.last_key_group},
                     {"lag_rows", task.rows_behind},
                     {"state_rows", task.state_rows}});
  }
  return {{"group", cluster.group},
          {"worker", cluster.self},
          {"members", members},
          {"tasks", tasks},
          {"repartitioned_bytes", cluster.repartitioned_bytes}};
}

Json Describe(const Status& status) {
  return {{"name", status.name},
          {"state", StateName(status.state)},
          {"waiting_for", status.waiting_for},
          {"error", Describe(status.failure)},
          {"restarts", status.restarts},
          {"batches", status.batches},
          {"input_rows", status.input_rows},
          {"output_rows", status.output_rows},
          {"late_rows", status.late_rows},
          {"bad_rows", status.bad_rows},
          {"state_rows", status.state_size.rows},
          {"state_bytes", status.state_size.memory_bytes},
          {"watermark", status.watermark == kNoWatermark ? Json() : Json(WatermarkText(status.watermark))},
          {"input_rows_per_second", status.input_rows_per_second},
          {"last_batch_at", status.last_batch ? Json(UtcText(status.last_batch->started)) : Json()},
          {"last_batch_seconds", status.last_batch ? Json(Seconds(status.last_batch->micros)) : Json()}};
}

Json Describe(const QueryStatus& status) {
  Json query = Describe(status.whole);
  query["origin"] = status.origin == Origin::kApi ? "api" : "folder";
  query["notes"] = status.whole.notes;
  query["outputs"] = Json::array();
  for (const Status& output : status.outputs) {
    Json& shown = query["outputs"].emplace_back(Describe(output));
    if (output.cluster) shown["cluster"] = Describe(*output.cluster);
  }
  return query;
}

Json Durations(const BatchReport::Times& times) {
  return {{"addBatch", Millis(times.running + times.committing)},
          {"commitOffsets", Millis(times.finishing)},
          {"getBatch", 0},
          {"latestOffset", Millis(times.planning)},
          {"queryPlanning", 0},
          {"triggerExecution", Millis(times.total)},
          {"walCommit", Millis(times.logging)}};
}

Json StateOperators(const BatchReport& report) {
  Json operators = Json::array();
  for (const StateReport& state : report.state) {
    operators.push_back({{"operatorName", state.name},
                         {"numRowsTotal", state.size.rows},
                         {"numRowsUpdated", state.rows_updated},
                         {"numRowsRemoved", state.rows_removed},
                         {"memoryUsedBytes", state.size.memory_bytes},
                         {"numRowsDroppedByWatermark", operators.empty() ? report.late_rows : 0}});
  }
  return operators;
}

Json Sources(const BatchRecord& batch) {
  const auto offset = [](const std::string& text) { return Json::accept(text) ? Json::parse(text) : Json(text); };
  Json sources = Json::array();
  for (const SourceReport& source : batch.report.sources) {
    Json metrics = Json::object();
    if (source.rows_behind) metrics["rowsBehindLatest"] = std::to_string(*source.rows_behind);
    sources.push_back({{"description", fmt::format("{}[{}]", source.format, source.name)},
                       {"startOffset", offset(source.start)},
                       {"endOffset", offset(source.end)},
                       {"numInputRows", source.rows},
                       {"inputRowsPerSecond", PerSecond(source.rows, batch.since_previous)},
                       {"processedRowsPerSecond", PerSecond(source.rows, batch.report.times.total)},
                       {"metrics", metrics}});
  }
  return sources;
}

// Without braces. The rows are JSON already, and parsing them again would round their decimals.
std::string TableFields(const JsonTable& table) {
  Json columns = Json::array();
  for (const Field& field : table.type.fields())
    columns.push_back({{"name", field.name}, {"type", field.type.ToString()}});
  return fmt::format(R"("columns":{},"rows":[{}],"truncated":{})", Text(columns), JoinText(table.rows, ","),
                     table.truncated);
}

}  // namespace

std::string QueryJson(const QueryStatus& status, const std::string& definition) {
  Json query = Describe(status);
  query["definition"] = definition;
  return Text(query);
}

std::string QueryListJson(const std::vector<QueryStatus>& queries) {
  Json list = Json::array();
  for (const QueryStatus& query : queries) list.push_back(Describe(query));
  return fmt::format(R"({{"queries":{}}})", Text(list));
}

std::string ValidationJson(const std::string& name, const Validation& validation) {
  Json outputs = Json::array();
  for (const OutputPlan& output : validation.outputs) {
    outputs.push_back(
        {{"name", output.name}, {"streaming", output.streaming}, {"schema", output.schema}, {"plan", output.plan}});
  }
  return Text({{"name", name}, {"notes", validation.notes}, {"outputs", outputs}});
}

std::string ProgressJson(const std::string& name, const BatchRecord& batch) {
  const BatchReport& report = batch.report;
  Json event_time = Json::object();
  if (const EventTimeRange& times = report.event_times; times.rows > 0) {
    event_time = {{"avg", WatermarkText(static_cast<int64_t>(times.sum / times.rows))},
                  {"max", WatermarkText(times.greatest)},
                  {"min", WatermarkText(times.least)}};
  }
  if (report.watermark != kNoWatermark) event_time["watermark"] = WatermarkText(report.watermark);
  return Text({{"id", batch.query_id},
               {"runId", batch.run_id},
               {"name", name},
               {"timestamp", UtcText(report.started)},
               {"batchId", report.id},
               {"batchDuration", Millis(report.times.total)},
               {"numInputRows", report.input_rows},
               {"inputRowsPerSecond", PerSecond(report.input_rows, batch.since_previous)},
               {"processedRowsPerSecond", PerSecond(report.input_rows, report.times.total)},
               {"durationMs", Durations(report.times)},
               {"eventTime", event_time},
               {"stateOperators", StateOperators(report)},
               {"sources", Sources(batch)},
               {"sink", {{"description", batch.sink}, {"numOutputRows", report.output_rows}}}});
}

std::string PlanJson(const std::vector<OperatorReport>& operators) {
  // The engine lists the root last.
  const auto flip = [&](size_t place) { return operators.size() - 1 - place; };
  Json list = Json::array();
  for (size_t id = 0; id < operators.size(); ++id) {
    const OperatorReport& report = operators[flip(id)];
    std::vector<size_t> inputs;
    std::ranges::transform(report.inputs, std::back_inserter(inputs), flip);
    const size_t detail = std::min(report.text.find_first_not_of(", ", report.name.size()), report.text.size());
    list.push_back({{"id", id},
                    {"name", report.name},
                    {"detail", report.text.substr(detail)},
                    {"inputs", inputs},
                    {"rows", report.rows},
                    {"seconds", Seconds(report.micros)}});
  }
  return fmt::format(R"({{"operators":{}}})", Text(list));
}

std::string TableJson(const JsonTable& table) { return "{" + TableFields(table) + "}"; }

std::string StateJson(const std::vector<StateAnswer>& answers) {
  std::vector<std::string> operators;
  for (const StateAnswer& answer : answers) {
    operators.push_back(fmt::format(R"({{"id":{},"name":{},"key":{},{}}})", answer.table, JsonString(answer.name),
                                    Text(answer.key), TableFields(answer.rows)));
  }
  return fmt::format(R"({{"operators":[{}]}})", JoinText(operators, ","));
}

}  // namespace weir
