#include "server/export/spark_program.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/io/path.h"
#include "engine/sql/parser/lexer.h"
#include "engine/values/sql_text.h"
#include "server/export/python_helpers.h"
#include "server/export/python_text.h"
#include "server/export/spark_limits.h"
#include "server/query_file/parameters.h"

namespace weir {
namespace {

using Calls = std::vector<std::string>;                             // A chain of them, such as `.format("json")`.
using Settings = std::vector<std::pair<std::string, std::string>>;  // A name, and Python for its value.

constexpr std::string_view kBatchParameter = "weir_batch_id";

std::string Backquoted(std::string_view name) {
  std::string out = "`";
  for (const char c : name) out.append(c == '`' ? 2 : 1, c);
  return out + '`';
}

// For the methods that parse a name.
std::string Name(std::string_view name) {
  const auto is_plain = [](char c) { return IsWordCharacter(c) && (c & 0x80) == 0; };
  const bool is_word = !name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, is_plain);
  return PythonString(is_word ? std::string(name) : Backquoted(name));
}

template <class Items, class Text>
std::string List(const Items& items, Text text) {
  std::vector<std::string> parts;
  for (const auto& item : items) parts.push_back(text(item));
  return JoinText(parts, ", ");
}

std::string Dictionary(const Settings& settings) {
  return '{' + List(settings, [](const auto& entry) { return PythonString(entry.first) + ": " + entry.second; }) + '}';
}

std::string TallDictionary(const Settings& settings) {
  std::string text = "{\n";
  for (const auto& [name, value] : settings) text += fmt::format("    {}: {},\n", PythonString(name), value);
  return text + '}';
}

void SetDefault(Settings& settings, std::string_view name, std::string_view value) {
  if (std::ranges::any_of(settings, [&](const auto& entry) { return EqualsIgnoringCase(entry.first, name); })) return;
  settings.emplace_back(name, PythonString(value));
}

std::span<const YamlNode::Entry> EntriesOf(const YamlNode* map, std::string_view key) {
  const YamlNode* found = map != nullptr ? FindKey(*map, key) : nullptr;
  return found != nullptr ? found->entries : std::span<const YamlNode::Entry>();
}

// The values come from the file as it was written, so that its variables stay variables.
class ProgramWriter {
 public:
  ProgramWriter(const QueryFile& file, const YamlNode& root, const SparkFit& fit, Variables& variables)
      : file_(file), root_(root), fit_(fit), variables_(variables) {}

  std::string Write() && {
    WriteFunctions();
    for (const InputSpec& input : file_.sources) WriteInput(input, Node("sources", input.name), /*is_stream=*/true);
    for (const InputSpec& input : file_.tables) WriteInput(input, Node("tables", input.name), /*is_stream=*/false);
    for (const ViewSpec& view : file_.views) {
      const YamlNode& node = Node("views", view.name);
      Line("rows = " + SqlCall("spark", FindKey(node, "sql")->text));
      WriteView(view.name, view.rules, node);
    }
    const bool streams = std::ranges::any_of(fit_.outputs, &SparkFit::Output::streaming);
    if (streams) Line("queries = []");
    for (size_t i = 0; i < file_.outputs.size(); ++i) WriteOutput(file_.outputs[i], fit_.outputs[i]);
    if (streams) Line("while not all([query.awaitTermination(1) for query in queries]):\n        pass");
    return Assemble();
  }

 private:
  const YamlNode& Node(std::string_view section, std::string_view name) const {
    return *FindKey(*FindKey(root_, section), name);
  }
  void Line(std::string_view text) { body_ += text.empty() ? "\n" : fmt::format("{}{}\n", indent_, text); }
  void Chain(std::string_view before, const Calls& calls, std::string_view after = ")") {
    Line(before);
    for (const std::string& call : calls) Line("    " + call);
    Line(after);
  }

  std::string Value(const YamlNode& node) {
    if (!Variables::AppearIn(node)) return PythonString(node.text);
    expands_ = true;
    return fmt::format("expand({})", PythonString(node.text));
  }
  std::string Path(const YamlNode& node) {
    has_paths_ = true;
    return fmt::format("path({})", Value(node));
  }

  Settings OptionsOf(const YamlNode* node) {
    Settings options;
    for (const auto& [key, value] : EntriesOf(node, "options")) {
      const std::string name = AsciiLower(key->text);
      if (IsWeirsOption(name) || name == "path") continue;
      const bool is_path = sql::ListsWord("basepath sourcearchivedir avroschemaurl", name);
      options.emplace_back(key->text, is_path ? Path(*value) : Value(*value));
    }
    return options;
  }
  static void AddOptions(const Settings& options, Calls& calls) {
    for (const auto& [name, value] : options)
      calls.push_back(fmt::format(".option({}, {})", PythonString(name), value));
  }
  // Empty if there is none.
  std::string PathOf(const YamlNode* node) {
    if (const YamlNode* path = node != nullptr ? FindKey(*node, "path") : nullptr) return Path(*path);
    for (const auto& [key, value] : EntriesOf(node, "options")) {
      if (EqualsIgnoringCase(key->text, "path")) return Path(*value);
    }
    return "";
  }
  std::string SchemaOf(const YamlNode& node, const Type& schema) {
    const YamlNode& written = *FindKey(node, "schema");
    const bool is_json = written.text.starts_with('{');
    return is_json ? PythonString(schema.ToSql()) : Value(written);
  }

  // With the paths of json.`path` made absolute, and batch_id() made a parameter.
  std::string SparkSql(const std::string& text) const {
    const Location whole{std::make_shared<const SourceText>(SourceText{.text = text}), 0, text.size()};
    const std::vector<sql::Token> tokens = sql::Tokenize(whole);
    std::string out;
    size_t copied = 0;
    const auto replace = [&](const sql::Token& first, const sql::Token& last, const std::string& with) {
      out += text.substr(copied, first.offset - copied) + with;
      copied = last.end();
    };
    for (size_t i = 1; i + 2 < tokens.size(); ++i) {
      const sql::Token& last = tokens[i + 2];
      if (tokens[i].Is("BATCH_ID") && tokens[i + 1].Is("(")) {
        replace(tokens[i], last, fmt::format("CAST(:{} AS BIGINT)", kBatchParameter));
      }
      const std::string format = AsciiLower(tokens[i].value);
      const bool is_table = tokens[i - 1].IsOneOf("FROM JOIN TABLE") ||
                            (tokens[i - 1].Is(",") && last.value.find_first_of("/.") != std::string::npos);
      if (is_table && tokens[i + 1].Is(".") && last.IsName() &&
          (FindFileFormat(format) != nullptr || format == "delta")) {
        const std::string path = ResolvePath(file_.session.folder, last.IsBare() ? last.text : last.value);
        replace(last, last, Backquoted(IsRemotePath(path) ? path : "file:" + path));
      }
    }
    return out + text.substr(copied);
  }

  std::string SqlCall(std::string_view session, const std::string& text, std::string_view args = "") const {
    if (args.empty() && !file_.parameters.empty()) args = "PARAMS";
    return fmt::format("{}.sql({}{}{})", session, PythonString(SparkSql(text)), args.empty() ? "" : ", args=", args);
  }

  // Spark must know a function before another calls it.
  void WriteFunction(const SqlFunction& function, std::set<std::string>& written) {
    if (!written.insert(function.name).second) return;
    for (const sql::Token& token : sql::Tokenize(function.body)) {
      for (const SqlFunction& other : file_.functions) {
        if (token.IsName() && EqualsIgnoringCase(token.value, other.name)) WriteFunction(other, written);
      }
    }
    const std::string args = List(function.parameters.fields(),
                                  [](const Field& arg) { return Backquoted(arg.name) + " " + arg.type.ToSql(); });
    Line(SqlCall("spark",
                 fmt::format("CREATE OR REPLACE TEMPORARY FUNCTION {}({}){} RETURN {}", Backquoted(function.name), args,
                             function.returns ? " RETURNS " + function.returns->ToSql() : "",
                             FindKey(Node("functions", function.name), "sql")->text)));
  }

  void WriteFunctions() {
    std::set<std::string> written;
    for (const SqlFunction& function : file_.functions) WriteFunction(function, written);
    if (!written.empty()) Line("");
  }

  void WriteInput(const InputSpec& input, const YamlNode& node, bool is_stream) {
    const SourceSpec& source = input.source;
    const std::string format = AsciiLower(source.format);
    const bool is_database = format == "postgres" || format == "jdbc";
    const bool reads_files = FindFileFormat(format) != nullptr;
    Calls calls{fmt::format("spark.{}.format({})", is_stream ? "readStream" : "read",
                            PythonString(is_database ? "jdbc" : source.format))};
    Settings options = OptionsOf(&node);
    if (source.schema && reads_files) calls.push_back(fmt::format(".schema({})", SchemaOf(node, *source.schema)));
    if (format == "json" || format == "csv") SetDefault(options, "mode", "FAILFAST");
    if (format == "csv" && source.schema && source.options.Boolean({"header", "false"}))
      SetDefault(options, "enforceSchema", "false");
    if (reads_files && is_stream) SetDefault(options, "maxFileAge", "36500d");
    if (format == "kafka") SetDefault(options, "kafka.isolation.level", "read_committed");
    if (is_database) SetDefault(options, "driver", "org.postgresql.Driver");
    infers_ |= reads_files && is_stream && !source.schema;
    AddOptions(options, calls);
    calls.push_back(fmt::format(".load({})", PathOf(&node)));
    if (is_database && source.schema)
      calls.push_back(fmt::format(".select({})", List(source.schema->fields(), [](const Field& field) {
                                    return fmt::format("F.col({}).cast({})", Name(field.name),
                                                       PythonString(field.type.ToSql()));
                                  })));
    RowRules rules = input.rules;
    if (source.key || source.value) AddDecoding(input, node, calls, rules);
    Chain("rows = (", calls);
    WriteView(input.name, rules, node);
  }

  // A struct, or for the values of JSON a struct for each object.
  std::string Decoded(const MessageSpec& message, const YamlNode& node, std::string_view column) {
    const std::string format = AsciiLower(message.format);
    const std::string text = fmt::format("F.col(\"{}\").cast(\"string\")", column);
    if (format == "text") {
      const std::string name = message.schema ? message.schema->fields().at(0).name : "value";
      return fmt::format("F.when({0}.isNotNull(), F.struct({0}.alias({1})))", text, PythonString(name));
    }
    Settings options = OptionsOf(&node);
    SetDefault(options, "mode", "FAILFAST");
    const bool is_strict = EqualsIgnoringCase(message.options.Text({"mode", "FAILFAST"}), "FAILFAST");
    const bool spreads = format == "json" && column == "value" && is_strict;
    const Type& schema = message.schema.value();
    const std::string call =
        fmt::format("F.from_{}(F.when(F.trim({}) != \"\", {}), {}, {})", format, text, text,
                    PythonString((spreads ? Type::Array(schema) : schema).ToSql()), Dictionary(options));
    return spreads ? fmt::format("F.explode({})", call) : call;
  }

  void AddDecoding(const InputSpec& input, const YamlNode& node, Calls& calls, RowRules& rules) {
    const SourceSpec& source = input.source;
    if (source.key)
      calls.push_back(fmt::format(".withColumn(\"key\", {})", Decoded(*source.key, *FindKey(node, "key"), "key")));
    if (!source.value) return;
    calls.push_back(
        fmt::format(".withColumn(\"value\", {})", Decoded(*source.value, *FindKey(node, "value"), "value")));
    calls.emplace_back(".where(\"value IS NOT NULL\")");
    const Type fields = source.value->schema.value_or(Type::Struct({{"value", TypeId::kString}}));
    const auto needed = fit_.kafka_columns.find(input.name);
    std::vector<std::string> columns{"value.*"};
    std::vector<ColumnName> shown;
    for (const Field& field : fields.fields()) shown.push_back({field.name});
    for (const std::string_view own :
         {"key", "topic", "partition", "offset", "timestamp", "timestampType", "headers"}) {
      std::string name(own);
      while (fields.FindField(name)) name.insert(0, "kafka_");
      const bool is_shown = own == "key" && source.key;
      if (is_shown) shown.push_back({name});
      if (is_shown || (needed != fit_.kafka_columns.end() && needed->second.contains(name)))
        columns.push_back(name == own ? name : fmt::format("{} AS {}", own, name));
    }
    calls.push_back(fmt::format(".selectExpr({})", List(columns, PythonString)));
    if (rules.drop_duplicates && !rules.drop_duplicates->columns) rules.drop_duplicates->columns = shown;
  }

  void WriteView(const std::string& name, const RowRules& rules, const YamlNode& node) {
    if (rules.watermark) {
      Line(fmt::format("rows = rows.withWatermark({}, {})", Name(rules.watermark->column.name),
                       Value(*FindKey(*FindKey(node, "watermark"), "delay"))));
    }
    if (const auto& drop = rules.drop_duplicates) {
      const auto quoted = [](const ColumnName& column) { return PythonString(column.name); };
      Line(fmt::format("rows = rows.dropDuplicates{}({})", drop->within_watermark ? "WithinWatermark" : "",
                       drop->columns ? '[' + List(*drop->columns, quoted) + ']' : ""));
    }
    Line(fmt::format("rows.createOrReplaceTempView({})", Name(name)));
    Line("");
  }

  void WriteEncoding(const SinkSpec& sink, const YamlNode* node, const Type& result) {
    if (!EqualsIgnoringCase(sink.format, "kafka") || (!sink.value && sink.key.empty())) return;
    Calls columns;
    const std::string keys = List(sink.key, [](const ColumnName& key) { return Name(key.name); });
    if (sink.key.size() == 1) columns.push_back(fmt::format("F.col({}).cast(\"string\").alias(\"key\"),", keys));
    if (sink.key.size() > 1) columns.push_back(fmt::format("F.to_json(F.struct({})).alias(\"key\"),", keys));
    if (sink.value) {
      const std::string format = AsciiLower(sink.value->format);
      const std::string options = Dictionary(OptionsOf(FindKey(*node, "value")));
      columns.push_back((format == "text" ? "rows[0]" : fmt::format("F.to_{}(F.struct(\"*\"), {})", format, options)) +
                        ".alias(\"value\"),");
    }
    for (const std::string_view own : {"key", "value", "topic", "partition", "headers"}) {
      const bool is_replaced = own == "key" ? !sink.key.empty() : sink.value && (own == "value" || own == "partition");
      const std::optional<size_t> field = is_replaced ? std::nullopt : result.FindField(own);
      if (!field) continue;
      const Type& type = result.fields()[*field].type;
      const bool is_data = sink.value && !(own == "headers" ? type.IsList() : type.IsBytes());
      if (!is_data) columns.push_back(PythonString(own) + ",");
    }
    Chain("rows = rows.select(", columns);
  }

  Calls SinkCalls(const SinkSpec& sink, const YamlNode* node, std::string_view writer) {
    const bool is_database = sql::ListsWord("postgres jdbc", AsciiLower(sink.format));
    Calls calls{
        fmt::format("rows.{}.format({})", writer, PythonString(is_database ? "jdbc" : AsciiLower(sink.format)))};
    Settings options = OptionsOf(node);
    if (is_database) {
      SetDefault(options, "driver", "org.postgresql.Driver");
      SetDefault(options, "truncate", "true");
    }
    if (const std::string path = PathOf(node); !path.empty()) options.emplace_back("path", path);
    AddOptions(options, calls);
    if (!sink.partition_by.empty())
      calls.push_back(fmt::format(".partitionBy({})", List(sink.partition_by, PythonString)));
    return calls;
  }

  static bool PrintsJson(const SinkSpec& sink) { return EqualsIgnoringCase(sink.options.Text({"style"}), "jsonl"); }

  void WriteBatchFunction(const OutputSpec& output, const YamlNode& node, const SparkFit::Output& planned) {
    Line("");
    Line("def write_batch(rows, batch_id):");
    indent_ += "    ";
    if (output.for_each_batch) {
      Line("rows.createOrReplaceTempView(\"batch\")");
      Line("rows = " + SqlCall("rows.sparkSession", FindKey(node, "for_each_batch")->text,
                               fmt::format("{{{}\"{}\": batch_id}}", file_.parameters.empty() ? "" : "**PARAMS, ",
                                           kBatchParameter)));
    }
    if (PrintsJson(output.sink)) {
      Line("for row in rows.toJSON().collect():");
      Line(R"(    print(f'{{"batch":{batch_id},"row":{row}}}', flush=True))");
    } else {
      const bool replaces = planned.streaming && output.mode == OutputMode::kComplete && !output.for_each_batch;
      WriteEncoding(output.sink, FindKey(node, "sink"), planned.result);
      Calls calls = SinkCalls(output.sink, FindKey(node, "sink"), "write");
      calls.insert(calls.end(), {replaces ? ".mode(\"overwrite\")" : ".mode(\"append\")", ".save()"});
      Chain("(", calls);
    }
    indent_.resize(indent_.size() - 4);
    Line("");
  }

  std::string TriggerCall(const OutputSpec& output, const YamlNode& node) {
    if (output.trigger.finite()) {
      return output.trigger.kind == TriggerSpec::Kind::kOnce ? ".trigger(once=True)" : ".trigger(availableNow=True)";
    }
    const YamlNode* trigger = FindKey(FindKey(node, "trigger") != nullptr ? node : root_, "trigger");
    const YamlNode* interval = trigger != nullptr ? FindKey(*trigger, "processing_time") : nullptr;
    return fmt::format(".trigger(processingTime={})", interval != nullptr ? Value(*interval) : "\"0 seconds\"");
  }

  void WriteOutput(const OutputSpec& output, const SparkFit::Output& planned) {
    const YamlNode& node = output.name.empty() ? root_ : Node("outputs", output.name);
    const YamlNode* sink = FindKey(node, "sink");
    const std::string format = AsciiLower(output.sink.format);
    const bool by_function = !planned.streaming || output.for_each_batch || PrintsJson(output.sink) ||
                             sql::ListsWord("postgres jdbc", format);
    Line("rows = " + SqlCall("spark", FindKey(node, "sql")->text));
    by_function ? WriteBatchFunction(output, node, planned) : WriteEncoding(output.sink, sink, planned.result);
    if (!planned.streaming) return Line("write_batch(rows, 0)");

    // Spark cannot read weir's checkpoint, so its own lies beside that.
    const YamlNode* folder = FindKey(root_, "checkpoint");
    const std::string checkpoint =
        folder == nullptr ? "None" : Path(*folder) + " + " + PythonString(JoinPath("-spark", output.name));
    if (!by_function && FindFileFormat(format) != nullptr) {
      guards_ = true;
      Line(fmt::format("require_own_output(spark, {}, {})", PathOf(sink), checkpoint));
    }
    Calls calls =
        by_function ? Calls{"rows.writeStream.foreachBatch(write_batch)"} : SinkCalls(output.sink, sink, "writeStream");
    if (format == "memory") calls.push_back(fmt::format(".queryName({})", Name(JoinPath(file_.name, output.name))));
    if (folder != nullptr && format != "memory")
      calls.push_back(fmt::format(".option(\"checkpointLocation\", {})", checkpoint));
    calls.insert(calls.end(), {fmt::format(".outputMode(\"{}\")", OutputModeName(output.mode)),
                               TriggerCall(output, node), ".start()"});
    Chain("queries.append(", calls);
  }

  std::string Parameter(const YamlNode& node) {
    if (node.kind == YamlNode::Kind::kList)
      return '[' + List(node.items, [&](const YamlNodePtr& item) { return Parameter(*item); }) + ']';
    const Type type = ReadParameter(Setting("params", node.location, node, variables_), file_.session)->type;
    if (type.Is(TypeId::kNull)) return "None";
    if (type.Is(TypeId::kString)) return Value(node);
    if (type.Is(TypeId::kBoolean)) return fmt::format("{}.lower() == \"true\"", Value(node));
    if (type.IsIntegral() && !Variables::AppearIn(node)) return node.text;
    has_decimals_ |= type.Is(TypeId::kDecimal);
    return fmt::format("{}({})",
                       type.IsIntegral()   ? "int"
                       : type.IsFloating() ? "float"
                                           : "decimal.Decimal",
                       Value(node));
  }

  Settings Config() {
    Settings config;
    for (const auto& [key, value] : EntriesOf(&root_, "config")) {
      const std::string name = AsciiLower(key->text);
      if (!name.starts_with("weir."))
        config.emplace_back((name.starts_with("spark.") ? "" : "spark.hadoop.") + key->text, Value(*value));
    }
    SetDefault(config, "spark.sql.session.timeZone", "UTC");
    SetDefault(config, "spark.sql.ansi.enabled", "true");
    SetDefault(config, "spark.sql.variable.substitute", "false");
    if (infers_) SetDefault(config, "spark.sql.streaming.schemaInference", "true");
    if (fit_.packages.contains("io.delta:delta-spark_2.13")) {
      SetDefault(config, "spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension");
      SetDefault(config, "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    }
    return config;
  }

  std::string Assemble() {
    Settings parameters;
    for (const auto& [key, value] : EntriesOf(&root_, "params")) parameters.emplace_back(key->text, Parameter(*value));
    const Settings config = Config();
    const YamlNode* name = FindKey(root_, "name");
    const std::string application = name != nullptr ? Value(*name) : PythonString(file_.name);

    std::string text = "# A weir query, for Apache Spark 4.1 or later. Run it with spark-submit.\n";
    if (!fit_.packages.empty()) text += "#\n# It needs these --packages, in the versions that fit your Spark:\n";
    for (const std::string& package : fit_.packages) text += fmt::format("# - {}\n", package);
    if (!fit_.differences.empty()) text += "#\n# Unlike in weir:\n";
    for (const std::string& difference : fit_.differences) text += fmt::format("# - {}\n", difference);
    text += '\n';
    if (has_decimals_) text += "import decimal\n";
    if (expands_ || has_paths_) text += "import os\nimport re\n\n";
    text += "from pyspark.sql import SparkSession\n";
    if (body_.find("F.") != std::string::npos) text += "from pyspark.sql import functions as F\n";
    if (has_paths_) text += fmt::format("\nFOLDER = {}\n", PythonString(file_.session.folder));
    text += fmt::format("\n{}{}{}\n", expands_ ? kExpandHelper : "", has_paths_ ? kPathHelper : "",
                        guards_ ? kGuardHelper : "");
    text += fmt::format("CONFIG = {}\n", TallDictionary(config));
    if (!parameters.empty()) text += fmt::format("PARAMS = {}\n", TallDictionary(parameters));
    return text + fmt::format(
                      "\n\ndef run(spark):\n{}\n\nif __name__ == \"__main__\":\n"
                      "    run(SparkSession.builder.appName({}).config(map=CONFIG).getOrCreate())\n",
                      body_, application);
  }

  const QueryFile& file_;
  const YamlNode& root_;
  const SparkFit& fit_;
  Variables& variables_;
  std::string body_;  // Of the function `run`.
  std::string indent_ = "    ";
  bool expands_ = false;
  bool has_paths_ = false;
  bool has_decimals_ = false;
  bool guards_ = false;
  bool infers_ = false;
};

}  // namespace

ExitStatus ExportSparkCommand(const std::string& path, CommandContext& context) {
  const bool done = context.Attempt([&] {
    const QueryText query = ReadQueryText(path);
    const YamlNodePtr root = ParseYaml(query.file, query.text);
    const QueryFile file = ParseQueryFile(query, *root, context.variables());
    RequireOutputs(file, path);
    const SparkFit fit = FitToSpark(file, *root, context.services());
    context.Print(ProgramWriter(file, *root, fit, context.variables()).Write());
    if (!fit.differences.empty()) context.Note("the program's first lines say where Spark behaves differently");
  });
  return done ? ExitStatus::kDone : ExitStatus::kInvalid;
}

}  // namespace weir
