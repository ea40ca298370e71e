#include "engine/clients/child/user_function.h"

#include <array>

#include "engine/core/text.h"
#include "engine/functions/aggregates/aggregates.h"
#include "engine/values/type_json.h"

namespace weir::child {
namespace {

using Kind = CommandFunction::Kind;

std::vector<std::string> NamesOf(const Type& structure) {
  std::vector<std::string> names;
  for (const Field& field : structure.fields()) names.push_back(field.name);
  return names;
}

std::string RoleOf(Kind kind) {
  return std::array{"function", "table_function", "aggregate"}[static_cast<size_t>(kind)];
}

void CastArguments(const UserFunction& function, Call& call) {
  for (size_t i = 0; i < call.args.size(); ++i) call.Expect(i, function.spec.parameters.fields()[i].type);
}

ColumnPtr Evaluate(UserFunction& function, const KernelInput& in) {
  ColumnPtr result;
  function.program.Talk([&](Child& child) {
    Buffer request;
    request.Append(fmt::format(R"({{"count":{},"args":)", in.rows));
    function.arguments.Write({{in.args.begin(), in.args.end()}, in.rows}, child.takes_packed(), request);
    request.Append('}');
    child.Send("call", request);
    result = function.ReceiveResult(child, in.rows);
  });
  return result;
}

// Never folded, so that planning starts no child.
ExprPtr BindCall(const std::shared_ptr<UserFunction>& function, Call& call) {
  CastArguments(*function, call);
  return call.Make(
      function->result_type, [function](const KernelInput& in) { return Evaluate(*function, in); }, Volatility::kBatch);
}

// Through a registry of its own, which sees to DISTINCT and the other modifiers.
AggregateBinder BinderOfAggregate(const std::shared_ptr<UserFunction>& function) {
  FunctionRegistry one;
  AggregateRegistry(one).Add({"f()"}, Takes::kNothing, [function](Call& call, const AggregateModifiers& /*modifiers*/) {
    CastArguments(*function, call);
    // The setting keeps its stored state apart from that of a built-in aggregate of its name.
    return BoundAggregate{function->result_type, MakeUserAggregator(function), "command"};
  });
  return one.Find("f")->aggregate;
}

}  // namespace

UserFunction::UserFunction(const CommandFunction& given, const Session& session)
    : spec(given),
      usage(fmt::format("{}({})", spec.program.name, JoinText(NamesOf(spec.parameters), ", "))),
      result_type(spec.kind == Kind::kTable ? Type::Array(spec.returns) : spec.returns),
      arguments(spec.parameters, session),
      result({spec.program.name, result_type}, session),
      program(spec.program, RoleOf(spec.kind),
              fmt::format(R"("args":{},"returns":{})", TypeToJson(spec.parameters), TypeToJson(spec.returns)),
              session) {}

ColumnPtr UserFunction::ReceiveResult(Child& child, size_t rows) const {
  Answer answer(child.Receive());
  answer.RequireKind("result");
  ColumnPtr column = result.Read(answer);
  answer.RequireCount(column->size(), rows);
  return column;
}

Function MakeSqlFunction(const std::shared_ptr<UserFunction>& function) {
  const size_t arity = function->spec.parameters.fields().size();
  Function sql{.doc = {function->usage, "Runs a program that the query file names."},
               .family = "This query's own",
               .least_args = arity,
               .most_args = arity};
  if (function->spec.kind == Kind::kAggregate) {
    sql.aggregate = BinderOfAggregate(function);
  } else if (function->spec.kind == Kind::kTable) {
    sql.generator = [function](Call& call) {
      return GeneratorCall{.list = BindCall(function, call), .spread = true, .names = NamesOf(function->spec.returns)};
    };
  } else {
    sql.scalar = [function](Call& call) { return BindCall(function, call); };
  }
  return sql;
}

}  // namespace weir::child
