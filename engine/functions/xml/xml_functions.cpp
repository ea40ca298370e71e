#include "engine/functions/xml/xml_functions.h"

#include <algorithm>
#include <pugixml.hpp>

#include "engine/core/text.h"
#include "engine/functions/cast.h"
#include "engine/functions/casts/scalar_casts.h"
#include "engine/functions/vectorise.h"
#include "engine/values/type_text.h"

// pugixml expands no entity that a document declares, and opens no file that one names.
namespace weir {
namespace {

pugi::xml_parse_result Parse(std::string_view xml, pugi::xml_document& document) {
  constexpr unsigned kEveryNode = pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_comments | pugi::parse_pi;
  return document.load_buffer(xml.data(), xml.size(), kEveryNode, pugi::encoding_utf8);
}

using Path = std::shared_ptr<const pugi::xpath_query>;
using AppendMatch = void (*)(const pugi::xpath_query&, const pugi::xml_document&, Column& out);

[[noreturn]] void FailPath(const pugi::xpath_exception& error, const Location& location = {}) {
  FailAt(location, "INVALID_PARAMETER_VALUE.XPATH", fmt::format("the path cannot be used: {}", error.what()));
}

// A path such as //a//b finds each node once for every level above it.
class DepthCheck final : public pugi::xml_tree_walker {
 public:
  static constexpr int kMaxDepth = 1000;

  bool for_each(pugi::xml_node& /*node*/) override {
    if (depth() > kMaxDepth) Fail("INVALID_XML", fmt::format("the XML nests more than {} deep", kMaxDepth));
    return true;
  }
};

ColumnPtr Evaluate(const pugi::xpath_query& path, AppendMatch append, const KernelInput& in) {
  const MutableColumnPtr result = Column::Make(in.type);
  pugi::xml_document document;
  for (size_t row = 0; row < in.rows; ++row) {
    const std::string_view xml = in.arg(0).IsNull(row) ? "" : in.arg(0).Get<std::string_view>(row);
    if (xml.empty()) {
      result->AppendNull();
      continue;
    }
    if (const pugi::xml_parse_result parsed = Parse(xml, document); !parsed) {
      Fail("INVALID_XML",
           fmt::format("{} is not XML: {} at byte {}", Quoted(xml), parsed.description(), parsed.offset));
    }
    if (DepthCheck check; xml.size() > DepthCheck::kMaxDepth) document.traverse(check);
    try {
      append(path, document, *result);
    } catch (const pugi::xpath_exception& error) {
      FailPath(error);
    }
  }
  return result;
}

ScalarBinder XPath(const Type& type, AppendMatch append) {
  return [type, append](Call& call) {
    call.Expect({TypeId::kString});
    const ColumnPtr constant = call.Constant(1);
    if (constant && (constant->IsNull(0) || constant->Get<std::string_view>(0).empty())) return NullLiteral(type);
    const std::string text(call.RequireConstant(1, TypeId::kString)->Get<std::string_view>(0));
    try {
      const Path path = std::make_shared<const pugi::xpath_query>(text.c_str());
      return call.Make(type, [path, append](const KernelInput& in) { return Evaluate(*path, append, in); });
    } catch (const pugi::xpath_exception& error) {
      FailPath(error, call.location);
    }
  };
}

void AppendTruth(const pugi::xpath_query& path, const pugi::xml_document& document, Column& out) {
  out.Append(path.evaluate_boolean(document));
}

void AppendText(const pugi::xpath_query& path, const pugi::xml_document& document, Column& out) {
  out.Append(out.arena().Copy(path.evaluate_string(document)));
}

// As Java narrows a double.
template <class T>
void AppendNumber(const pugi::xpath_query& path, const pugi::xml_document& document, Column& out) {
  const double number = path.evaluate_number(document);
  if constexpr (std::is_floating_point_v<T>) {
    out.Append(static_cast<T>(number));
  } else {
    const int64_t whole = SaturateToInt64(number);
    out.Append(static_cast<T>(sizeof(T) == sizeof(whole) ? whole : std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX)));
  }
}

void AppendValues(const pugi::xpath_query& path, const pugi::xml_document& document, Column& out) {
  Column& values = out.mutable_child(0);
  const size_t first = values.size();
  pugi::xpath_node_set found = path.evaluate_node_set(document);
  found.sort();
  for (const pugi::xpath_node& match : found) {
    if (match.node().type() == pugi::node_element || match.node().type() == pugi::node_document) {
      values.AppendNull();
    } else {
      values.Append(values.arena().Copy(match.attribute() ? match.attribute().value() : match.node().value()));
    }
  }
  out.AppendList(first);
}

// The same shape, with a string for each single value.
Type AsTexts(const Type& type, const Location& location) {
  if (type.Is(TypeId::kArray) && !type.element().IsList()) return Type::Array(AsTexts(type.element(), location));
  if (type.IsList() || type.Is(TypeId::kVariant)) {
    FailAt(location, "UNSUPPORTED_DATATYPE", fmt::format("`from_xml` cannot read {}", type.ToSql()));
  }
  if (!type.Is(TypeId::kStruct)) return TypeId::kString;
  std::vector<Field> fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, AsTexts(field.type, location)});
  return Type::Struct(std::move(fields));
}

void AppendTrimmed(std::string_view text, Column& out) { out.Append(out.arena().Copy(TrimForCast(text))); }
void AppendElement(pugi::xml_node element, Column& out);

void AppendField(pugi::xml_node parent, const std::string& name, Column& out) {
  const pugi::xml_node child = parent.child(name.c_str());
  if (child && out.type().IsList()) {
    const size_t first = out.child(0).size();
    for (const pugi::xml_node each : parent.children(name.c_str())) AppendElement(each, out.mutable_child(0));
    return out.AppendList(first);
  }
  if (child) return AppendElement(child, out);
  if (out.type().IsNested() || !name.starts_with('_')) return out.AppendNull();
  if (name == "_VALUE" && parent.text()) return AppendTrimmed(parent.text().get(), out);
  const pugi::xml_attribute attribute = parent.attribute(name.c_str() + 1);
  attribute ? AppendTrimmed(attribute.value(), out) : out.AppendNull();
}

void AppendElement(pugi::xml_node element, Column& out) {
  if (!out.type().IsNested()) {
    std::string text;
    for (const pugi::xml_node part : element.children()) {
      if (part.type() == pugi::node_pcdata || part.type() == pugi::node_cdata) text += part.value();
    }
    return AppendTrimmed(text, out);
  }
  for (size_t i = 0; i < out.children().size(); ++i)
    AppendField(element, out.type().fields()[i].name, out.mutable_child(i));
  out.AppendStruct();
}

ColumnPtr ReadTexts(const KernelInput& in) {
  const MutableColumnPtr result = Column::Make(in.type);
  pugi::xml_document document;
  for (size_t row = 0; row < in.rows; ++row) {
    if (in.arg(0).IsNull(row)) {
      result->AppendNull();
    } else {
      const bool parsed = Parse(in.arg(0).Get<std::string_view>(row), document);
      AppendElement(parsed ? document.document_element() : pugi::xml_node(), *result);
    }
  }
  return result;
}

ExprPtr BindFromXml(Call& call) {
  call.Expect({TypeId::kString});
  const Type type = ParseSchema(call.RequireConstant(1, TypeId::kString)->Get<std::string_view>(0));
  if (!type.Is(TypeId::kStruct)) call.Mismatch(1, "a list of columns");
  return Cast(call.Make(AsTexts(type, call.location), ReadTexts), type, call.session, call.location, OnError::kNull);
}

}  // namespace

void RegisterXmlFunctions(FunctionRegistry& functions) {
  functions.StartFamily("XML");
  functions.Add(
      {"from_xml(xmlStr, schema)", "An element as a struct: `_name` is an attribute, and `_VALUE` its own text."},
      BindFromXml);
  functions.Add({"xpath(xml, xpath)", "The values of the nodes that match; NULL for an element."},
                XPath(Type::Array(TypeId::kString), AppendValues));
  functions.Add({"xpath_boolean(xml, xpath)", "Whether the path is true, or matches."},
                XPath(TypeId::kBoolean, AppendTruth));
  functions.Add({"xpath_string(xml, xpath)", "The text of the first match."}, XPath(TypeId::kString, AppendText));
  functions.Add({"xpath_short(xml, xpath)", "The first match as a SMALLINT; 0 if it is no number."},
                XPath(TypeId::kSmallInt, AppendNumber<int16_t>));
  functions.Add({"xpath_int(xml, xpath)", "The first match as an INT; 0 if it is no number."},
                XPath(TypeId::kInt, AppendNumber<int32_t>));
  functions.Add({"xpath_long(xml, xpath)", "The first match as a BIGINT; 0 if it is no number."},
                XPath(TypeId::kBigInt, AppendNumber<int64_t>));
  functions.Add({"xpath_float(xml, xpath)", "The first match as a FLOAT; NaN if it is no number."},
                XPath(TypeId::kFloat, AppendNumber<float>));
  functions.Add({"xpath_double|xpath_number(xml, xpath)", "The first match as a DOUBLE; NaN if it is no number."},
                XPath(TypeId::kDouble, AppendNumber<double>));
}

}  // namespace weir
