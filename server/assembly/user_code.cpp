#include "server/assembly/user_code.h"

#include "engine/clients/child/user_function.h"
#include "engine/clients/child/user_handler.h"
#include "engine/core/text.h"
#include "engine/formats/column_names.h"
#include "server/assembly/row_rules.h"
#include "server/query_file/user_code.h"

namespace weir {
namespace {

template <class Make>
auto Located(const Location& location, Make make) {
  try {
    return make();
  } catch (Error& error) {
    error.Locate(location);
    throw;
  }
}

size_t FindEventTimeColumn(const std::vector<Attribute>& output, const ColumnName& name, const Session& session) {
  const Attribute column = FindColumns(output, name, session)[0];
  if (!column.type.Is(TypeId::kTimestamp)) {
    FailAt(name.location, "EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
           fmt::format("event time needs a TIMESTAMP, but `{}` is {}", name.name, column.type.ToSql()));
  }
  return std::ranges::find(output, column.id, &Attribute::id) - output.begin();
}

}  // namespace

void UserCode::DefineFunction(const CommandFunction& spec, FunctionRegistry& functions, const Session& session) {
  const auto function =
      Located(spec.program.location, [&] { return std::make_shared<child::UserFunction>(spec, session); });
  programs_.emplace_back(function, &function->program);
  functions.Define(AsciiLower(spec.program.name), child::MakeSqlFunction(function));
}

PlanPtr UserCode::Transformed(const PlanPtr& input, const TransformSpec& spec, const Session& session) {
  plan::Transform transform{.columns = input->refs(), .time_mode = spec.time_mode};
  std::vector<Field> key;
  for (const ColumnName& name : spec.key) {
    const Attribute column = FindColumns(input->output, name, session)[0];
    transform.keys.push_back(column.Ref());
    key.push_back({column.name, column.type});
  }
  std::vector<Attribute> output;
  for (const Field& field : spec.schema.fields()) output.push_back(Attribute::New(field.name, field.type));
  if (spec.event_time_column) transform.event_time = FindEventTimeColumn(output, *spec.event_time_column, session);

  const child::UserHandler::Types types{Type::Struct(std::move(key)), input->row_type(), spec.schema};
  const auto handler = Located(spec.location, [&] {
    for (const Type& row : {types.input, types.output}) RejectRepeatedColumns(row, session);
    return std::make_shared<child::UserHandler>(spec.program, types, TimeModeName(spec.time_mode), session);
  });
  programs_.emplace_back(handler, &handler->program());
  transform.handler = handler;
  return MakePlan(std::move(transform), {input}, std::move(output), spec.location);
}

void UserCode::Open(const std::atomic<bool>* cancelled) {
  for (const auto& program : programs_) program->Open(cancelled);
}

void UserCode::Close() {
  for (const auto& program : programs_) program->Close();
}

}  // namespace weir
