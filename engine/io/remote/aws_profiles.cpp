#include "engine/io/remote/aws_profiles.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <fstream>

#include "engine/core/text.h"

namespace weir {
namespace {

constexpr std::string_view kSpace = " \t\r";

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace({text.data(), text.size()}));
}

// Empty for another kind of section.
std::string ProfileName(std::string_view header, bool is_config) {
  constexpr std::string_view kPrefix = "profile ";
  std::string name = Trimmed(header.substr(1, header.find(']') - 1));
  if (!is_config || name == "default") return name;
  return name.starts_with(kPrefix) ? Trimmed(name.substr(kPrefix.size())) : "";
}

}  // namespace

AwsProfiles::AwsProfiles(const StorageSettings& settings)
    : chosen_(FirstGiven({settings.Variable("AWS_PROFILE"), "default"})) {
  const std::string home = settings.Variable("HOME");
  const auto in_home = [&](const char* name) { return home.empty() ? "" : home + "/.aws/" + name; };
  Read(FirstGiven({settings.Variable("AWS_CONFIG_FILE"), in_home("config")}), true);
  Read(FirstGiven({settings.Variable("AWS_SHARED_CREDENTIALS_FILE"), in_home("credentials")}), false);
}

std::string AwsProfiles::Get(const std::string& profile, const std::string& key) const {
  if (!Has(profile) || !profiles_.at(profile).contains(key)) return {};
  return profiles_.at(profile).at(key);
}

void AwsProfiles::Read(const std::string& path, bool is_config) {
  std::ifstream file(path);
  std::string profile;
  size_t key_indent = std::string::npos;  // Lines that are indented further belong to the key above them.
  for (std::string raw; std::getline(file, raw);) {
    const std::string line = Trimmed(raw.substr(0, std::min(raw.find(" #"), raw.find(" ;"))));
    const size_t equals = line.find('=');
    if (line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[')) {
      profile = ProfileName(line, is_config);
      if (!profile.empty()) profiles_.try_emplace(profile);
      key_indent = std::string::npos;
    } else if (!profile.empty() && equals != line.npos && raw.find_first_not_of(kSpace) <= key_indent) {
      key_indent = raw.find_first_not_of(kSpace);
      profiles_[profile][AsciiLower(Trimmed(line.substr(0, equals)))] = Trimmed(line.substr(equals + 1));
    }
  }
}

std::string FirstGiven(std::initializer_list<std::string> choices) {
  const auto* given = std::ranges::find_if_not(choices, &std::string::empty);
  return given == choices.end() ? "" : *given;
}

std::string ConfiguredAwsRegion(const StorageSettings& settings) {
  const AwsProfiles profiles(settings);
  return FirstGiven({settings.config.Text(hadoop::kRegion), settings.Variable("AWS_REGION"),
                     settings.Variable("AWS_DEFAULT_REGION"), profiles.Get(profiles.chosen(), "region")});
}

std::string AwsEndpoint(std::string_view service, std::string_view region) {
  if (region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != region.npos) {
    Fail("INVALID_OPTION_VALUE", fmt::format("{} is not the name of a region", Quoted(region)),
         "give one such as eu-west-1");
  }
  return fmt::format("https://{}.{}.amazonaws.com{}", service, region, region.starts_with("cn-") ? ".cn" : "");
}

}  // namespace weir
