#include "server/query_file/user_code.h"

#include <array>

#include "engine/values/duration_option.h"

namespace weir {
namespace {

using TimeMode = plan::Transform::TimeMode;

child::ProgramSpec ReadProgram(const std::string& name, const Section& section) {
  const Setting& command = section.Get("command");
  child::ProgramSpec program{.name = name, .location = command.name_location()};
  for (const Setting& word : command.Items()) program.command.push_back(word.Text());
  if (const Setting* timeout = section.Find("timeout")) {
    Options options;  // Spelled as the foreach sink's.
    options.Add({timeout->name(), timeout->Text(), timeout->name_location(), timeout->location()});
    program.timeout = *DurationOption(options, {"timeout"}, kMicrosPerSecond);
    if (program.timeout == 0) timeout->Reject("longer than 0");
  }
  return program;
}

Type ReadOutputColumns(const Setting& setting) {
  Type columns = setting.Columns();
  if (columns.fields().empty()) setting.Reject("at least one column");
  return columns;
}

std::shared_ptr<const CommandFunction> ReadCommandFunction(const Setting& entry, const Section& section,
                                                           Type parameters) {
  if (const Setting* sql = section.Find("sql")) {
    FailAt(sql->name_location(), "UNKNOWN_KEY", "a function has either `sql` or `command`", "remove one of them");
  }
  if (entry.name().find('(') != std::string::npos) {
    FailAt(entry.name_location(), "INVALID_NAME", "a function's name has no parentheses",
           "list its parameters in `args`");
  }
  CommandFunction function{.program = ReadProgram(entry.name(), section), .parameters = std::move(parameters)};
  if (const Setting* kind = section.Find("kind")) {
    function.kind = static_cast<CommandFunction::Kind>(kind->Choice({"scalar", "table", "aggregate"}));
  }
  const Setting& returns = section.Get("returns");
  function.returns = function.kind == CommandFunction::Kind::kTable ? ReadOutputColumns(returns) : returns.Schema();
  return std::make_shared<const CommandFunction>(std::move(function));
}

}  // namespace

std::string_view TimeModeName(TimeMode mode) {
  return std::array{"none", "processing_time", "event_time"}[static_cast<size_t>(mode)];
}

void ReadFunction(const Setting& entry, QueryFile& file) {
  const Section section(entry, {"args", "returns", "sql", "command", "kind", "timeout"});
  const Setting* args = section.Find("args");
  const Type parameters = args != nullptr ? args->Columns() : Type::Struct({});
  if (section.Find("command") != nullptr) {
    return file.command_functions.push_back(ReadCommandFunction(entry, section, parameters));
  }
  const Section in_sql(entry, {"args", "returns", "sql"});
  SqlFunction function{.name = entry.name(), .parameters = parameters, .body = in_sql.Get("sql").Sql()};
  if (const Setting* returns = in_sql.Find("returns")) function.returns = returns->Schema();
  file.functions.push_back(std::move(function));
}

std::shared_ptr<const TransformSpec> ReadTransform(const std::string& view, const Setting& setting) {
  const Section section(setting, {"key", "schema", "command", "time_mode", "event_time_column", "timeout"});
  TransformSpec spec{.program = ReadProgram(view, section),
                     .schema = ReadOutputColumns(section.Get("schema")),
                     .location = setting.name_location()};
  for (const Setting& column : section.Get("key").Items()) spec.key.push_back({column.Text(), column.location()});
  if (const Setting* column = section.Find("event_time_column")) {
    spec.event_time_column = ColumnName{column->Text(), column->location()};
    spec.time_mode = TimeMode::kEventTime;
  }
  if (const Setting* mode = section.Find("time_mode")) {
    spec.time_mode = static_cast<TimeMode>(mode->Choice({"none", "processing_time", "event_time"}));
    if (spec.event_time_column && spec.time_mode != TimeMode::kEventTime) {
      mode->Reject("`event_time` where there is an `event_time_column`");
    }
  }
  return std::make_shared<const TransformSpec>(std::move(spec));
}

}  // namespace weir
