#include "engine/clients/postgres/keywords.h"

#include <algorithm>
#include <cstring>

#include "engine/clients/postgres/postgres_library.h"
#include "engine/io/path.h"

namespace weir::postgres {
namespace {

using OptionList = std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)>;

constexpr const char* kFileKeywords[] = {"passfile", "sslcert", "sslcrl", "sslcrldir", "sslkey", "sslrootcert"};
// An empty name would mean the usual file in the home folder.
constexpr const char* kNoFile = "/dev/null/none";

std::string ValueOf(const Keywords& keywords, const std::string& name) {
  const auto found = keywords.find(name);
  return found == keywords.end() ? "" : found->second;
}

[[noreturn]] void Deny(std::string_view what, std::string_view remedy) {
  Fail("PERMISSION_DENIED", fmt::format("this query may not {}", what), remedy);
}

// A missing or empty host means the default socket, and @ an abstract one.
bool NamesSocket(const std::string& hosts) {
  const std::string list = ',' + hosts + ',';
  return std::ranges::any_of(std::initializer_list<const char*>{",,", ",/", ",@"},
                             [&](const char* start) { return list.find(start) != std::string::npos; });
}

void CheckFiles(Keywords& keywords, const Session& session) {
  if (ValueOf(keywords, "sslkey").find(':') != std::string::npos && !session.permissions.libraries) {
    Deny("load an OpenSSL engine", "give `sslkey` a file whose path has no colon");
  }
  for (const char* name : kFileKeywords) {
    const auto file = keywords.find(name);
    if (file == keywords.end()) continue;
    if (file->second.empty()) {
      keywords.erase(file);
    } else {
      file->second = ResolvePath(session.folder, file->second);
      session.permissions.check_path(file->second, {});
    }
  }
}

void ShutOutEnvironment(Keywords& keywords) {
  if (keywords.contains("service")) Deny("read PostgreSQL's service file", "give the host and the user in `url`");
  if (NamesSocket(ValueOf(keywords, "host"))) {
    Deny("reach PostgreSQL by a Unix socket, which vouches for the process's user", "name a host in `url`");
  }
  if (ValueOf(keywords, "user").empty()) Deny("log in to PostgreSQL as the process's user", "add the option `user`");
  for (const char* name : kFileKeywords) keywords.emplace(name, kNoFile);
  // Kerberos would use the process's tickets, but finds none for this service.
  keywords["gssencmode"] = "disable";
  keywords["krbsrvname"] = "weir-no-kerberos";

  const OptionList defaults(PQconndefaults(), PQconninfoFree);
  if (!defaults) throw std::bad_alloc();
  for (const PQconninfoOption* option = defaults.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr || std::strcmp(option->keyword, "service") == 0) continue;
    keywords.emplace(option->keyword, option->compiled != nullptr ? option->compiled : "");
  }
}

}  // namespace

Keywords ParseKeywords(const std::string& text) {
  const OptionList parsed(PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  Keywords keywords;
  for (const PQconninfoOption* option = parsed.get(); option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) keywords[option->keyword] = option->val;
  }
  // An unescaped password spills into the host, the port or the database, which messages show.
  const bool spills = ValueOf(keywords, "port").find_first_not_of("0123456789,") != std::string::npos ||
                      ValueOf(keywords, "host").find('@', 1) != std::string::npos ||
                      ValueOf(keywords, "dbname").find_first_of("@=") != std::string::npos;
  if (!parsed || spills) {
    Fail("INVALID_OPTION_VALUE", "the option `url` is not a PostgreSQL address",
         "write jdbc:postgresql://host:5432/database or postgresql://user:password@host:5432/database, with any "
         "special character of a password percent-encoded");
  }
  return keywords;
}

std::string PlaceOf(const Keywords& keywords) {
  const std::string port = ValueOf(keywords, "port");
  return fmt::format("postgresql://{}{}{}/{}", ValueOf(keywords, "host"), port.empty() ? "" : ":", port,
                     ValueOf(keywords, "dbname"));
}

std::string ConnectionText(Keywords keywords, const Session& session) {
  keywords["client_encoding"] = "UTF8";
  // So that a server which has vanished is given up in about a minute.
  keywords.insert({{"connect_timeout", "10"},
                   {"keepalives_idle", "30"},
                   {"keepalives_interval", "10"},
                   {"keepalives_count", "3"},
                   {"tcp_user_timeout", "60000"},
                   {"fallback_application_name", "weir"}});
  CheckFiles(keywords, session);
  if (!session.permissions.environment) ShutOutEnvironment(keywords);

  // As text, since PQconnectdbParams takes an empty value for a missing one.
  std::string text;
  for (const auto& [name, value] : keywords) {
    if (value.find('\0') != std::string::npos)
      Fail("INVALID_OPTION_VALUE", fmt::format("`{}` holds a zero byte", name));
    text += name + "='";
    for (const char c : value) text += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
    text += "' ";
  }
  return text;
}

}  // namespace weir::postgres
