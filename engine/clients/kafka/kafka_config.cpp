#include "engine/clients/kafka/kafka_config.h"

#include <algorithm>
#include <array>

#include "engine/clients/kafka/java_security.h"
#include "engine/clients/kafka/kafka_library.h"
#include "engine/core/text.h"
#include "engine/io/file_system.h"
#include "engine/io/path.h"

namespace weir::kafka {
namespace {

using Names = std::initializer_list<std::string_view>;

constexpr std::string_view kPrefix = "kafka.";

// Java's names, and librdkafka's second ones, so that each property has one name here.
constexpr auto kRenamed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"compression.codec", "compression.type"},
    {"delivery.timeout.ms", "message.timeout.ms"},
    {"fetch.max.wait.ms", "fetch.wait.max.ms"},
    {"fetch.message.max.bytes", "max.partition.fetch.bytes"},
    {"max.in.flight.requests.per.connection", "max.in.flight"},
    {"max.request.size", "message.max.bytes"},
    {"message.send.max.retries", "retries"},
    {"queue.buffering.max.ms", "linger.ms"},
    {"request.required.acks", "acks"},
    {"sasl.mechanisms", "sasl.mechanism"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
});

bool IsOneOf(std::string_view name, Names names) { return std::ranges::find(names, name) != names.end(); }

// Java's, for machinery that is not here.
bool MeansNothing(std::string_view name) {
  return name.starts_with("metric") || IsOneOf(name, {"buffer.memory",
                                                      "client.dns.lookup",
                                                      "default.api.timeout.ms",
                                                      "enable.metrics.push",
                                                      "exclude.internal.topics",
                                                      "group.protocol",
                                                      "max.block.ms",
                                                      "max.poll.records",
                                                      "metadata.max.idle.ms",
                                                      "partition.assignment.strategy",
                                                      "receive.buffer.bytes",
                                                      "retry.backoff.max.ms",
                                                      "send.buffer.bytes",
                                                      "socket.connection.setup.timeout.max.ms",
                                                      "ssl.enabled.protocols",
                                                      "ssl.keymanager.algorithm",
                                                      "ssl.keystore.type",
                                                      "ssl.protocol",
                                                      "ssl.trustmanager.algorithm",
                                                      "ssl.truststore.type"});
}

// What these would change is what the guarantees rest on. Spark refuses its share of them too.
bool IsReserved(std::string_view name) {
  if (name.starts_with("topic.")) name.remove_prefix(std::string_view("topic.").size());
  return name.starts_with("offset.store.") || name.ends_with("serializer") ||
         IsOneOf(name, {"auto.commit.enable", "auto.offset.reset", "consume.callback.max.messages",
                        "delivery.report.only.error", "enable.auto.commit", "enable.auto.offset.store",
                        "enable.partition.eof", "enabled_events", "interceptor.classes", "internal.termination.signal",
                        "log.queue", "metadata.broker.list"});
}

bool IsSecret(std::string_view name) {
  return std::ranges::any_of(Names{"password", "secret", "config", "key.pem", "keystore.key"},
                             [&](std::string_view end) { return name.ends_with(end); });
}

class Translator {
 public:
  explicit Translator(const Session& session) : session_(session) {}

  void Add(const Options::Entry& entry) {
    std::string name = AsciiLower(std::string_view(entry.name).substr(kPrefix.size()));
    if (MeansNothing(name)) return;
    for (const auto& [other, ours] : kRenamed) {
      if (name == other) name = ours;
    }
    // An error would quote the line.
    if (!IsSecret(name)) locations_[name] = entry.name_location;
    if (IsReserved(name)) {
      Refuse(name, "UNSUPPORTED_OPTION", "cannot be set, as weir keeps offsets and reads bytes by itself",
             "remove it; `startingOffsets` says where to start, and `value` how to decode");
    }
    const bool is_path = name.ends_with(".location") || name.ends_with(".keytab");
    settings_[name] = is_path ? CheckedPath(entry) : entry.value;
  }

  Settings Finish() && {
    TranslateJaas();
    TranslateTrustStore();
    TranslateKeyStore();
    const auto identification = settings_.find("ssl.endpoint.identification.algorithm");
    if (identification != settings_.end() && identification->second.empty()) identification->second = "none";
    CheckPermissions();
    CheckWithLibrary();
    return std::move(settings_);
  }

 private:
  [[noreturn]] void Refuse(const std::string& name, std::string_view code, std::string_view cause,
                           std::string_view remedy = {}) {
    const Location& location = locations_[name];
    throw Error({.code = std::string(code),
                 .place = location ? "" : "Kafka's options",
                 .cause = fmt::format("`{}{}` {}", kPrefix, name, cause),
                 .remedy = std::string(remedy),
                 .location = location});
  }

  std::string CheckedPath(const Options::Entry& entry) const {
    std::string path = ResolvePath(session_.folder, entry.value, entry.value_location);
    if (IsRemotePath(path)) FailAt(entry.value_location, "INVALID_OPTION_VALUE", "this must be a local file");
    session_.permissions.check_path(path, entry.value_location);
    return path;
  }

  std::string Get(const std::string& name) const { return settings_.contains(name) ? settings_.at(name) : ""; }
  std::string Take(const std::string& name) {
    auto node = settings_.extract(name);
    return node ? node.mapped() : "";
  }

  void TranslateJaas() {
    const std::string name = "sasl.jaas.config";
    const std::string text = Take(name);
    if (text.empty()) return;
    std::optional<JaasLogin> login = ParseJaas(text);
    if (!login || !IsOneOf(login->module, {"PlainLoginModule", "ScramLoginModule"}) ||
        !login->options.contains("username") || !login->options.contains("password")) {
      Refuse(name, "INVALID_OPTION_VALUE", "must name PlainLoginModule or ScramLoginModule, a username and a password",
             "write `org.apache.kafka.common.security.plain.PlainLoginModule required username=\"...\" "
             "password=\"...\";`, or use librdkafka's `kafka.sasl.*` options");
    }
    settings_["sasl.username"] = login->options["username"];
    settings_["sasl.password"] = login->options["password"];
    if (login->module == "PlainLoginModule") settings_.try_emplace("sasl.mechanism", "PLAIN");
  }

  // nullopt for a PEM file, which librdkafka reads by itself.
  static std::optional<PemStore> ReadStore(const std::string& path, const std::string& password,
                                           const std::string& key_password) {
    const Buffer bytes = ReadWholeFile(LocalFileSystem(), path);
    if (bytes.view().find("-----BEGIN ") != std::string_view::npos) return std::nullopt;
    return ReadJavaStore(path, bytes.view(), password, key_password.empty() ? password : key_password);
  }

  void TranslateTrustStore() {
    const std::string path = Take("ssl.truststore.location");
    const std::string password = Take("ssl.truststore.password");
    if (path.empty()) return;
    if (const std::optional<PemStore> store = ReadStore(path, password, password)) {
      settings_["ssl.ca.pem"] = store->certificates;
    } else {
      settings_["ssl.ca.location"] = path;
    }
  }

  void TranslateKeyStore() {
    const std::string path = Take("ssl.keystore.location");
    const std::string password = Take("ssl.keystore.password");
    if (path.empty()) return;
    if (const std::optional<PemStore> store = ReadStore(path, password, Get("ssl.key.password"))) {
      settings_["ssl.certificate.pem"] = store->certificates;
      settings_["ssl.key.pem"] = store->key;
    } else {
      settings_["ssl.certificate.location"] = settings_["ssl.key.location"] = path;
    }
  }

  void CheckPermissions() {
    const Permissions& may = session_.permissions;
    for (const auto& [name, value] : settings_) {
      if (!may.libraries &&
          (name.starts_with("ssl.engine") || IsOneOf(name, {"plugin.library.paths", "ssl.providers"}))) {
        Refuse(name, "PERMISSION_DENIED", "loads code, which this query may not do");
      }
      if (!may.commands && name == "sasl.kerberos.kinit.cmd") {
        Refuse(name, "PERMISSION_DENIED", "runs a program, which this query may not do");
      }
      if (name.ends_with(".url") && !value.starts_with("https://") && !value.starts_with("http://")) {
        Refuse(name, "INVALID_OPTION_VALUE", "must start with https:// or http://");
      }
    }
    const std::string mechanism = Get("sasl.mechanism");
    const bool uses_kerberos = AsciiLower(Get("security.protocol")).find("sasl") != std::string::npos &&
                               (mechanism.empty() || EqualsIgnoringCase(mechanism, "GSSAPI"));
    if (uses_kerberos && !(may.commands && may.environment)) {
      Refuse("sasl.mechanism", "PERMISSION_DENIED",
             "is GSSAPI, which runs kinit and uses the process's tickets, and this query may not",
             "set it to PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512");
    }
  }

  static std::vector<std::string> KnownNames(rd_kafka_conf_t* conf) {
    size_t count = 0;
    const char** names_and_values = rd_kafka_conf_dump(conf, &count);
    std::vector<std::string> names;
    for (size_t i = 0; i < count; i += 2) names.push_back(fmt::format("{}{}", kPrefix, names_and_values[i]));
    rd_kafka_conf_dump_free(names_and_values, count);
    for (const std::string_view name : {"acks", "linger.ms", "sasl.jaas.config", "ssl.truststore.location"}) {
      names.push_back(fmt::format("{}{}", kPrefix, name));
    }
    return names;
  }

  void CheckWithLibrary() {
    const std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)> conf(rd_kafka_conf_new(), rd_kafka_conf_destroy);
    for (const auto& [name, value] : settings_) {
      std::array<char, 512> why{};
      const rd_kafka_conf_res_t result =
          rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), why.data(), why.size());
      if (result == RD_KAFKA_CONF_UNKNOWN) {
        Refuse(name, "UNKNOWN_OPTION", "is not a property of the Kafka client",
               SuggestName(std::string(kPrefix) + name, KnownNames(conf.get())));
      }
      if (result != RD_KAFKA_CONF_OK) {
        Refuse(name, "INVALID_OPTION_VALUE",
               IsSecret(name) ? "is not valid" : fmt::format("is not valid: {}", why.data()));
      }
    }
  }

  const Session& session_;
  Settings settings_;
  std::map<std::string, Location> locations_;
};

}  // namespace

Settings ReadSettings(const Options& options, std::span<const OptionSpec> known, const Session& session) {
  Options own;
  Translator translator(session);
  for (const Options::Entry& entry : options.entries()) {
    if (AsciiLower(entry.name).starts_with(kPrefix)) {
      translator.Add(entry);
    } else {
      own.Add(entry);
    }
  }
  own.RejectUnknown(known);
  Settings settings = std::move(translator).Finish();
  if (options.Text(kBootstrapServers).empty()) {
    Fail("MISSING_OPTION", fmt::format("the option `{}` is missing", kBootstrapServers.name),
         "give the brokers, such as localhost:9092");
  }
  return settings;
}

Settings WithDefaults(Settings settings, const Settings& defaults) {
  settings.insert(defaults.begin(), defaults.end());
  return settings;
}

}  // namespace weir::kafka
