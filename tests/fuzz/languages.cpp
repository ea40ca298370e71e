// What users write: SQL, types, query files, and the patterns that functions and options take.

#include "engine/formats/format.h"
#include "engine/functions/evaluator.h"
#include "engine/functions/strings/regex_syntax.h"
#include "engine/plan/explain.h"
#include "engine/plan/optimizer.h"
#include "engine/plan/streaming_checks.h"
#include "engine/values/time_pattern.h"
#include "engine/values/type_json.h"
#include "engine/values/type_text.h"
#include "server/api/json.h"
#include "server/query_file/query_file.h"
#include "tests/fuzz/targets.h"

namespace weir::fuzz {
namespace {

Catalog MakeCatalog() {
  Catalog catalog{.session = PowerlessSession(), .functions = &AllFunctions()};
  catalog.session.zone = TimeZone::Named("America/New_York");
  const Type schema = ParseSchema("k STRING, v INT, ts TIMESTAMP, a ARRAY<INT>, s STRUCT<x: DOUBLE>");
  for (const auto& [name, streaming] : {std::pair{"t", false}, std::pair{"events", true}}) {
    PlanPtr scan = MakeScan(std::make_shared<const Relation>(Relation{name, schema, streaming}));
    if (streaming) scan = Extend(scan, plan::Watermark{.name = name, .column = scan->output[2].id});
    catalog.tables.emplace_back(name, scan);
  }
  return catalog;
}

const Catalog& TheCatalog() {
  static const Catalog kCatalog = MakeCatalog();
  return kCatalog;
}

void FuzzSql(std::string_view input) {
  const PlanPtr plan = Optimize(PlanSql(WholeText(input), TheCatalog()), TheCatalog().session);
  Explain(*plan);
  if (plan->streaming) CheckStreaming(plan, OutputMode::kAppend);
}

// Values at the edges of their types, where arithmetic overflows.
std::vector<ExprPtr> MakeEdgeValues() {
  const PlanPtr plan = PlanSql(WholeText(R"(SELECT
      NULL, true, 0, 1, -1, 2, 64, 1000, 2147483647, int(-2147483648), -128Y, -32768S, 9223372036854775807,
      bigint(-9223372036854775808), 0.5, -0.0D, 1e308D, double('NaN'), double('-Infinity'), float(3e38), 4.9e-324D,
      99999999999999999999999999999999999999BD, -0.99999999999999999999999999999999999999BD,
      '', 'a', 'é😀', string(X'C3'), X'', X'00FF', 'UTC', 'YEAR', 'MICROSECOND', 'yyyy-MM-dd', '$.a[0]', '999D99',
      '{"a": [1, null]}', DATE'2024-02-29', date_from_unix_date(2147483647), date_from_unix_date(int(-2147483648)),
      TIMESTAMP'2024-03-10 02:30:00', timestamp_micros(9223372036854775807),
      timestamp_micros(bigint(-9223372036854775808)), TIMESTAMP_NTZ'0001-01-01 00:00:00', INTERVAL 1 DAY,
      INTERVAL '-178956970-8' YEAR TO MONTH, INTERVAL '106751991 04:00:54.775807' DAY TO SECOND,
      make_interval(0, int(-2147483648), 0, 2147483647), array(), array(1, NULL, 3), array('a', ''), array(array(1)),
      map('a', 1), struct(1, 'a'), array(struct(1, 2)), parse_json('[1e3, {"a": "b"}]'))"),
                               TheCatalog());
  std::vector<ExprPtr> values;
  for (const ExprPtr& expr : plan->As<plan::Project>()->exprs) values.push_back(Literal(EvaluateConstant(expr)));
  return values;
}

// One call on constants, as the planner folds it: the function's name, and then a part for each argument. A part of
// one byte chooses an edge value, and any other is a string.
void FuzzFunctions(std::string_view input) {
  static const std::vector<ExprPtr> kEdges = MakeEdgeValues();
  Call call{.name = std::string(TakePart(input)), .session = TheCatalog().session};
  const Function* function = AllFunctions().Find(call.name);
  if (function == nullptr || !function->scalar) return;
  while (!input.empty()) {
    std::string_view part = TakePart(input);
    call.args.push_back(part.size() == 1 ? kEdges[TakeChoice(part, kEdges.size())] : StringLiteral(part));
  }
  function->CheckArity(call);
  TouchValues({{EvaluateConstant(function->scalar(call))}, 1});
}

std::vector<std::string> FunctionSeeds() {
  std::vector<std::string> seeds;
  for (const auto& [name, function] : AllFunctions().all()) {
    if (!function.scalar) continue;
    std::string& seed = seeds.emplace_back(name);
    for (size_t i = 0; i < std::min(function.most_args, function.least_args + 1); ++i) seed += {'\0', '\3'};
  }
  return seeds;
}

void FuzzDdl(std::string_view input) {
  const Type type = ParseSchema(input, WholeText(input));
  type.ToSql();
  TypeToJson(type);
}

void FuzzQueryFile(std::string_view input) {
  Variables none(std::vector<std::string>{});
  const std::string yaml = JsonAsYaml(std::string(input));
  ParseQueryFile({.file = "input", .name = "input", .folder = "/", .text = yaml}, none);
  YamlAsJson("input", yaml);
}

// A pattern, and a text to read by it.
void FuzzDatePattern(std::string_view input) {
  const std::string_view pattern = TakePart(input);
  const TimeZone& zone = TheCatalog().session.zone;
  const TimePattern writer(pattern, TimePattern::Use::kFormat);
  std::vector<std::string> texts{std::string(input)};
  for (const int64_t instant : {int64_t{1'719'000'000'123'456}, int64_t{-70'000'000'000'000'000}}) {
    std::vector<char> room(writer.max_chars() + 1);  // No more, so that an overrun is seen.
    texts.emplace_back(room.data(), writer.Write(room.data(), instant, zone));
  }
  const TimePattern reader(pattern, TimePattern::Use::kParse);
  for (const std::string& text : texts) {
    reader.Parse(text, zone);
    reader.ParseLocal(text);
  }
}

// Only the translation from Java's syntax is weir's own.
void FuzzRegex(std::string_view input) { TranslateJavaRegex(input); }

}  // namespace

std::vector<Target> LanguageTargets() {
  return {{"sql", FuzzSql},
          {"functions", FuzzFunctions, FunctionSeeds},
          {"ddl", FuzzDdl},
          {"query_file", FuzzQueryFile},
          {"date_pattern", FuzzDatePattern},
          {"regex", FuzzRegex}};
}

}  // namespace weir::fuzz
