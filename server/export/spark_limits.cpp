#include "server/export/spark_limits.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/plan/event_time.h"
#include "engine/sql/parser/lexer.h"
#include "server/query_file/user_code.h"
#include "sources/kafka/kafka_source.h"

namespace weir {
namespace {

bool IsOneOf(std::string_view name, std::string_view words) { return sql::ListsWord(words, AsciiLower(name)); }

// Whether it has a `*` that stands for columns.
bool SelectsAll(std::span<const sql::Token> tokens) {
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i].Is("*") && tokens[i - 1].IsOneOf("SELECT DISTINCT ALL , .")) return true;
  }
  return false;
}

bool Mentions(std::span<const sql::Token> tokens, std::string_view name) {
  return std::ranges::any_of(
      tokens, [&](const sql::Token& token) { return token.IsName() && EqualsIgnoringCase(token.value, name); });
}

class Fitter {
 public:
  Fitter(const QueryFile& file, const YamlNode& root) : file_(file), root_(root) {}

  SparkFit Fit(const AssemblyServices& services) && {
    for (const ModelSpec& model : file_.models) Refuse(model.location, "a model of weir's");
    if (const YamlNode* functions = FindKey(root_, "functions")) {
      for (const YamlNode::Entry& function : functions->entries) {
        RefuseKey(*function.value, "command", "a function that is a `command`; register a PySpark UDF in its place");
      }
    }
    for (const SqlFunction& function : file_.functions) CheckSql(function.body);
    for (const InputSpec& input : file_.sources) CheckInput(input, /*is_stream=*/true);
    for (const InputSpec& input : file_.tables) CheckInput(input, /*is_stream=*/false);
    for (const ViewSpec& view : file_.views) {
      CheckSql(view.sql);
      CheckRules(view.rules);
      if (view.transform) Refuse(view.transform->location, "a state handler; rewrite it for transformWithState");
    }
    for (const OutputSpec& output : file_.outputs) CheckSql(output.sql);
    RefuseKey(root_, "state_ttl", kTtl);
    for (const OutputSpec& output : file_.outputs) CheckOutput(output, services);
    if (refusals_.empty()) return std::move(fit_);
    std::string cause = "Spark cannot run these parts of the query:";
    for (const auto& [line, refusal] : refusals_) cause += fmt::format("\n  line {}: {}", line, refusal);
    throw Error({.code = "UNSUPPORTED_IN_SPARK", .place = root_.location.source->file, .cause = cause});
  }

 private:
  static constexpr std::string_view kTtl = "`state_ttl`, as only a watermark evicts its state";

  void Refuse(const Location& given, std::string_view what) {
    const Location& location = given ? given : root_.location;
    const std::string_view before = std::string_view(location.source->text).substr(0, location.offset);
    refusals_.emplace(location.source->first_line + std::ranges::count(before, '\n'), what);
  }
  void RefuseKey(const YamlNode& map, std::string_view key, std::string_view what) {
    if (const YamlNode* value = FindKey(map, key)) Refuse(value->location, what);
  }
  void Differs(std::string_view how) { fit_.differences.emplace(how); }

  void CheckSql(const Location& text, bool knows_batch = false) {
    const std::vector<sql::Token> tokens = sql::Tokenize(text);
    for (size_t i = 0; i + 1 < tokens.size(); ++i) {
      const sql::Token& token = tokens[i];
      if (token.Is("BATCH_ID") && tokens[i + 1].Is("(") && !knows_batch)
        Refuse({text.source, token.offset}, "`batch_id()` outside `for_each_batch`");
      if (token.Is("STATESTORE") && tokens[i + 1].Is(".")) Refuse({text.source, token.offset}, "weir's state");
      if (token.IsOneOf("FROM_AVRO TO_AVRO SCHEMA_OF_AVRO")) UseFormat("avro");
      if (token.IsOneOf("FROM_PROTOBUF TO_PROTOBUF")) fit_.packages.emplace("org.apache.spark:spark-protobuf_2.13");
      if (!tokens[i + 1].Is(".") || tokens[i + 2].kind != sql::TokenKind::kQuotedName) continue;
      UseFormat(AsciiLower(token.value));
      if (token.IsOneOf("JSON CSV")) Differs("In files that SQL names by their path, a malformed record gives nulls.");
    }
    if (!knows_batch) statements_.push_back(tokens);
  }

  void UseFormat(std::string_view format) {
    if (format == "kafka") fit_.packages.emplace("org.apache.spark:spark-sql-kafka-0-10_2.13");
    if (format == "avro") fit_.packages.emplace("org.apache.spark:spark-avro_2.13");
    if (format == "delta") fit_.packages.emplace("io.delta:delta-spark_2.13");
    if (format == "postgres" || format == "jdbc") fit_.packages.emplace("org.postgresql:postgresql");
  }

  void CheckOptions(const Options& options) {
    for (const Options::Entry& option : options.entries()) {
      const auto refuse = [&](std::string_view why) {
        Refuse(option.name_location, fmt::format("the option `{}`{}", option.name, why));
      };
      if (IsOneOf(option.name, "badrecordspath") || (IsOneOf(option.name, "skiprows") && option.value != "0"))
        refuse("");
      if (IsOneOf(option.name, "url") && !option.value.starts_with("jdbc:")) refuse(", unless it starts with jdbc:");
      if (IsOneOf(option.name,
                  "kafka.sasl.username kafka.sasl.password kafka.sasl.mechanisms kafka.ssl.ca.location "
                  "kafka.ssl.certificate.location kafka.ssl.key.location")) {
        refuse(
            ", which is librdkafka's; use Java's, such as `kafka.sasl.jaas.config` or `kafka.ssl.truststore.location`");
      }
      if (IsOneOf(option.name, "fileorder"))
        Differs("Files are taken by modification time, whatever `fileOrder` says.");
      if (IsOneOf(option.name, "maxfilesize rollatsize rollafter"))
        Differs("Each batch writes files of its own, of any size.");
    }
  }

  void CheckMessage(const std::optional<MessageSpec>& message) {
    if (!message) return;
    const Options::Entry* mode = message->options.Find({"mode"});
    if (!IsOneOf(message->format, "json csv text")) {
      Refuse(message->format_location,
             fmt::format("messages in {}; use its `from_` and `to_` functions in SQL", Quoted(message->format)));
    } else if (mode != nullptr && IsOneOf(mode->value, "dropmalformed")) {
      Refuse(mode->value_location, "DROPMALFORMED for messages");
    }
  }

  void CheckRules(const RowRules& rules) {
    if (!rules.watermark) return;
    if (rules.watermark->max_ahead)
      Differs("One event stamped far in the future moves the watermark, and later rows are dropped.");
    if (rules.watermark->idle_after) Differs("A quiet input holds the watermark back, whatever `idle_after` says.");
    if (rules.watermark->per_partition.value_or(false))
      Differs("The watermark follows the fastest partition, not the slowest.");
    Differs("Events from before 1970 are late.");
    if (++watermarks_ > 1) Differs("A restart forgets how far each watermark had come by itself.");
  }

  void CheckInput(const InputSpec& input, bool is_stream) {
    const SourceSpec& source = input.source;
    const std::string format = AsciiLower(source.format);
    UseFormat(format);
    CheckOptions(source.options);
    CheckMessage(source.key);
    CheckMessage(source.value);
    CheckRules(input.rules);
    if (format == "statestore") Refuse(source.format_location, "weir's state");
    if (input.refresh) Refuse(source.location, "`refresh`, as it lists a table's files once");
    const bool is_strict = IsOneOf(format, "json csv") && !source.options.Has({"mode"});
    if (is_strict) Differs("A value that does not fit its column fails the query only if that column is read.");
    if (format == "json" && !file_.session.case_sensitive)
      Differs("A JSON key in another letter case than its column gives null.");
    if (format == "csv" && is_strict)
      Differs("CSV is read as its options say: no separator is detected, and \"\" is not a quote.");
    if (format == "csv" && source.schema && source.options.Boolean({"header", "false"}) &&
        !source.options.Has({"enforceSchema"})) {
      Differs("A CSV header in another order than the schema fails the query, where weir matches it by name.");
    }
    if (!is_stream) return;
    if (FindFileFormat(format) != nullptr) Differs("What is added to a file after it was read is never read.");
    if (format == "kafka") Differs("A topic that is deleted and made again may have its first records skipped.");
    if (format == "socket") Differs("A restart loses the socket's lines that were not written yet.");
  }

  void CheckOutput(const OutputSpec& output, const AssemblyServices& services) {
    const YamlNode& node = output.name.empty() ? root_ : *FindKey(*FindKey(root_, "outputs"), output.name);
    RefuseKey(node, "state_ttl", kTtl);
    if (output.late_rows) Refuse(output.late_rows->location, "`late_rows`, as it only counts them");
    if (output.for_each_batch) CheckSql(output.for_each_batch, /*knows_batch=*/true);
    if (output.trigger.continuous()) Differs("It runs batch after batch, as its continuous trigger may repeat rows.");
    try {
      const AssembledQuery query = AssembleAlone(file_, output, services);
      const bool streaming = !query.definition.inputs.empty();
      fit_.outputs.push_back({streaming, query.result_type()});
      CheckPlan(*query.definition.plan, output);
      CheckSink(output, streaming);
    } catch (const Error&) {
      if (refusals_.empty()) throw;  // A part that is refused need not work here either.
    }
  }

  void CheckSink(const OutputSpec& output, bool streaming) {
    const SinkSpec& sink = output.sink;
    const std::string format = AsciiLower(sink.format);
    const bool is_database = IsOneOf(format, "postgres jdbc");
    const bool writes_files = FindFileFormat(format) != nullptr;
    if (!writes_files && !is_database && !IsOneOf(format, "kafka delta console noop memory")) {
      return Refuse(sink.format_location, fmt::format("the {} sink; call your code from foreachBatch", format));
    }
    UseFormat(format);
    CheckOptions(sink.options);
    CheckMessage(sink.value);
    if (is_database && !sink.key.empty()) Refuse(sink.key[0].location, "a sink's `key`, as JDBC only appends");
    if (format == "memory" && (!streaming || output.for_each_batch))
      Refuse(sink.format_location, "the memory sink for a batch query");
    if (!streaming) return;
    if (format == "kafka" || is_database || (output.for_each_batch && (writes_files || format == "delta"))) {
      Differs("A batch that is replayed after a crash is written to the sink twice.");
    }
    if (writes_files) Differs("After a crash, a reader who lists the sink's folder sees the files of failed attempts.");
  }

  void CheckPlan(const Plan& plan, const OutputSpec& output) {
    for (const PlanPtr& input : plan.inputs) CheckPlan(*input, output);
    if (const auto* scan = plan.As<plan::Scan>()) CheckScan(*scan);
    if (!plan.streaming) return;
    const Location& location = plan.location ? plan.location : output.sql;
    if (plan.As<plan::Over>() != nullptr) Refuse(location, "OVER on a stream; move it into `for_each_batch`");
    if (IsStreamStreamJoin(plan) && plan.As<plan::Join>()->kind != plan::JoinKind::kInner) {
      Differs("An outer join of two streams may match null with null, or never pad a row.");
    }
    const auto* aggregate = plan.As<plan::Aggregate>();
    if (aggregate == nullptr) return;
    Differs("If an aggregate is changed between runs, old state may be read as the new one's.");
    if (output.mode == OutputMode::kUpdate && FindSessionKey(plan)) Refuse(location, "session windows in update mode");
    if (std::ranges::any_of(aggregate->calls, [](const auto& call) { return call.name.ends_with(" distinct"); })) {
      Refuse(location, "a DISTINCT aggregate on a stream; try approx_count_distinct or collect_set");
    }
  }

  // A view in Spark has no columns that `*` leaves out, so it gets only those that are needed.
  void CheckScan(const plan::Scan& scan) {
    const Relation& relation = *scan.relation;
    const std::vector<InputSpec>& inputs = relation.streaming ? file_.sources : file_.tables;
    const auto input = std::ranges::find(inputs, relation.name, &InputSpec::name);
    if (input == inputs.end()) return;
    const std::vector<Field>& fields = relation.schema.fields();
    for (size_t i = fields.size() - CountRecordMetadata(input->source, relation.schema); i < fields.size(); ++i) {
      bool is_named = false;
      bool is_starred = false;
      for (const std::vector<sql::Token>& tokens : statements_) {
        if (!Mentions(tokens, relation.name)) continue;
        is_named |= Mentions(tokens, fields[i].name);
        is_starred |= SelectsAll(tokens);
      }
      const bool is_read = std::ranges::count(scan.request.columns, i) > 0;
      const bool is_needed = is_read || (is_named && !is_starred);
      if (is_needed) fit_.kafka_columns[relation.name].insert(fields[i].name);
      if (is_needed && is_starred) {
        Refuse(input->source.location,
               fmt::format("`*` on this source beside Kafka's column `{}`; list the columns", fields[i].name));
      }
    }
  }

  const QueryFile& file_;
  const YamlNode& root_;
  SparkFit fit_;
  std::set<std::pair<size_t, std::string>> refusals_;  // By line.
  std::vector<std::vector<sql::Token>> statements_;
  int watermarks_ = 0;
};

}  // namespace

SparkFit FitToSpark(const QueryFile& file, const YamlNode& root, const AssemblyServices& services) {
  return Fitter(file, root).Fit(services);
}

bool IsWeirsOption(std::string_view name) {
  return IsOneOf(name,
                 "allowmissingbatches committable delivery fileorder filestillafter kafka.transactional.id "
                 "maxfilesize maxlinebytes rollafter rollatsize skiprows style");
}

const YamlNode* FindKey(const YamlNode& map, std::string_view key) {
  const auto found =
      std::ranges::find(map.entries, key, [](const auto& entry) { return std::string_view(entry.key->text); });
  return found == map.entries.end() ? nullptr : found->value.get();
}

}  // namespace weir
