#include <gtest/gtest.h>
#include <simdjson.h>

#include <algorithm>
#include <random>

#include "tests/formats/sample_file.h"

// The reader's short cuts must give what its careful way does, and accept no more.
namespace weir {
namespace {

class JsonShortCuts : public testing::Test {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }
  std::string OneOf(std::initializer_list<std::string_view> texts) {
    return std::string(texts.begin()[Below(texts.size())]);
  }
  std::string Digits(size_t least, size_t most) {
    std::string text(least + Below(most - least + 1), '0');
    for (char& digit : text) digit = static_cast<char>('0' + Below(10));
    return text;
  }

  std::string AnyValue(int depth) {
    if (depth == 0 || Below(3) == 0) {
      return OneOf(
          {"true", "false", "null", "0", "-7", "1.5", "2e1", R"("")", R"("a\n\"\\")", R"("\u00e9 and so on")"});
    }
    const bool object = Below(2) == 0;
    std::string text = object ? "{" : "[";
    for (size_t left = Below(4); left > 0; --left) {
      if (object) text += OneOf({R"("k":)", R"("k": )", R"("\t":)"});
      text += AnyValue(depth - 1) + (left > 1 ? OneOf({",", ", "}) : "");
    }
    return text + (object ? "}" : "]");
  }

  std::mt19937_64 random_{1};
};

TEST_F(JsonShortCuts, AFieldThatIsPassedOverIsStillChecked) {
  constexpr std::string_view kMarks = R"({}[]",:\ 0-.eut)";
  simdjson::dom::parser reference;
  std::string records;
  std::string expected;
  for (int row = 0; row < 20000; ++row) {
    std::string value = AnyValue(3);
    if (row % 4 != 0) value.replace(Below(value.size()), Below(2), Below(2), kMarks[Below(kMarks.size())]);
    const std::string record = fmt::format(R"({{"{}":{},"n":{}}})", OneOf({"s", "other"}), value, row);
    records += record + "\n";
    if (reference.parse(record).error() == simdjson::SUCCESS) expected += fmt::format("{{\"n\":{}}}\n", row);
  }
  EXPECT_EQ(SampleFile("a.json", records)
                .Read(
                    "n INT, s STRING", {}, [](const BadRecord&) {}, 1),
            expected);
}

TEST_F(JsonShortCuts, KeysAreFoundInAnyOrderAndSpacing) {
  std::vector<std::string> names;
  std::string schema;
  for (size_t i = 0; i < 40; ++i) {
    names.push_back(fmt::format("{}_{}", std::string(i * i / 5 + 1, 'k'), i % 7));
    schema += fmt::format("{}{} INT", i > 0 ? "," : "", names.back());
  }
  std::string records;
  std::string expected;
  for (int row = 0; row < 3000; ++row) {
    std::vector<std::string> members = {fmt::format(R"("unknown {}":1)", row)};
    std::string ordered;
    for (const std::string& name : names) {
      if (Below(3) != 0) continue;
      const size_t value = Below(1000);
      ordered += fmt::format(R"({}"{}":{})", ordered.empty() ? "" : ",", name, value);
      members.push_back(fmt::format(R"("{}"{}{})", name, OneOf({":", ": ", " :\t"}), value));
    }
    std::ranges::shuffle(members, random_);
    for (const std::string& member : members)
      records += (&member == members.data() ? "{" : OneOf({",", ", "})) + member;
    records += "}\n";
    expected += "{" + ordered + "}\n";
  }
  EXPECT_EQ(SampleFile("a.json", records).Read(schema), expected);
}

TEST_F(JsonShortCuts, EscapesAreReadWhereverTheyFall) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kReadAndWritten = {{{R"(\/)", "/"},
                                                                                             {R"(\")", R"(\")"},
                                                                                             {R"(\\)", R"(\\)"},
                                                                                             {R"(\u00E9)", "é"},
                                                                                             {R"(\ud83d\ude00)", "😀"},
                                                                                             {R"(\ud83d)", "?"}}};
  std::string records;
  std::string expected;
  for (int row = 0; row < 2000; ++row) {
    records += R"({"s":")";
    expected += R"({"s":")";
    for (size_t left = Below(5); left > 0; --left) {
      const auto& [read, written] = kReadAndWritten[Below(kReadAndWritten.size())];
      const std::string plain(Below(2) == 0 ? Below(70) : 0, 'x');
      records += plain;
      expected += plain;
      if (left == 1 && Below(2) == 0) break;
      records += read;
      expected += written;
    }
    records += "\"}\n";
    expected += "\"}\n";
  }
  EXPECT_EQ(SampleFile("a.json", records).Read("s STRING"), expected);
}

// With an exponent, a number takes none of them.
TEST_F(JsonShortCuts, PlainNumbersReadAsTheOthersDo) {
  std::string plain;
  std::string with_exponents;
  for (int row = 0; row < 20000; ++row) {
    const std::string number =
        OneOf({"", "-"}) + std::to_string(random_() >> Below(64)) + (Below(4) == 0 ? "" : "." + Digits(1, 18));
    plain += fmt::format("{{\"a\":{0},\"b\":{0},\"c\":{0}}}\n", number);
    with_exponents += fmt::format("{{\"a\":{0}e0,\"b\":{0}e0,\"c\":{0}e0}}\n", number);
  }
  constexpr std::string_view kSchema = "a DOUBLE, b DECIMAL(10, 3), c DECIMAL(38, 18)";
  const Options options = {{"mode", "PERMISSIVE"}};
  EXPECT_EQ(SampleFile("a.json", plain).Read(kSchema, options),
            SampleFile("a.json", with_exponents).Read(kSchema, options));
}

// A space before it keeps a timestamp from them.
TEST_F(JsonShortCuts, TimestampsOfOneMinuteReadAsTheOthersDo) {
  std::string plain;
  std::string spaced;
  for (int row = 0; row < 5000; ++row) {
    const std::string time = OneOf({"1969-12-31T23:59:", "2024-03-31 02:30:"}) + Digits(2, 2) +
                             (Below(3) == 0 ? "" : "." + Digits(0, 7)) + OneOf({"", "Z", "+05:30", "x"});
    plain += fmt::format("{{\"a\":\"{0}\",\"b\":\"{0}\"}}\n", time);
    spaced += fmt::format("{{\"a\":\" {0}\",\"b\":\" {0}\"}}\n", time);
  }
  constexpr std::string_view kSchema = "a TIMESTAMP, b TIMESTAMP_NTZ";
  const Options options = {{"mode", "PERMISSIVE"}, {"timeZone", "Europe/Paris"}};
  EXPECT_EQ(SampleFile("a.json", plain).Read(kSchema, options), SampleFile("a.json", spaced).Read(kSchema, options));
}

TEST_F(JsonShortCuts, AnIntegerMustFitItsColumn) {
  const SampleFile file("a.json",
                        "{\"n\":9223372036854775807}\n{\"n\":9223372036854775808}\n{\"n\":-9223372036854775808}\n"
                        "{\"n\":18446744073709551617}\n{\"n\":1.0}\n{\"n\":01}\n");
  EXPECT_EQ(file.Read("n BIGINT", {{"mode", "PERMISSIVE"}}),
            "{\"n\":9223372036854775807}\n{}\n{\"n\":-9223372036854775808}\n{}\n{}\n{}\n");
  size_t refused = 0;
  file.Read(
      "other INT, n BIGINT", {}, [&](const BadRecord&) { ++refused; }, 1);
  EXPECT_EQ(refused, 4);
}

}  // namespace
}  // namespace weir
