#include "engine/clients/kafka/kafka_client.h"

#include <array>

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

Settings CommonDefaults() {
  return {{"client.id", "weir"},
          {"socket.nagle.disable", "true"},
          {"socket.keepalive.enable", "true"},
          {"reconnect.backoff.max.ms", "1000"},
          // Some calls learn of a new leader in no other way.
          {"topic.metadata.refresh.interval.ms", "10000"}};
}

Owned<rd_kafka_conf_t> MakeConf(const Settings& settings) {
  Owned<rd_kafka_conf_t> conf(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  if (!settings.contains("debug")) rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  for (const auto& [name, value] : settings) {
    Require(rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), nullptr, 0) == RD_KAFKA_CONF_OK,
            "Kafka's settings have been checked");
  }
  return conf;
}

void ForwardEvents(rd_kafka_t* handle, rd_kafka_queue_t* to) {
  for (rd_kafka_queue_t* queue : {rd_kafka_queue_get_main(handle), rd_kafka_queue_get_consumer(handle)}) {
    if (queue == nullptr) continue;  // Only a client with a group has the second.
    rd_kafka_queue_forward(queue, to);
    rd_kafka_queue_destroy(queue);
  }
}

}  // namespace

PartitionList ToList(const Positions& positions) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(positions.size())),
                     rd_kafka_topic_partition_list_destroy);
  for (const auto& [partition, position] : positions) {
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.partition)->offset = position;
  }
  return list;
}

Client::Client(rd_kafka_type_t type, Settings settings, OnDelivery on_delivery)
    : settings_(WithDefaults(std::move(settings), CommonDefaults())), on_delivery_(std::move(on_delivery)) {
  Owned<rd_kafka_conf_t> conf = MakeConf(settings_);
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_ERROR | (on_delivery_ ? RD_KAFKA_EVENT_DR : 0));
  rd_kafka_conf_set_background_event_cb(conf.get(), OnEvent);
  if (ScramLogin::IsWanted(settings_)) {
    scram_.emplace(settings_, [this](const Error& error) {
      const bool refused = error.code() == "KAFKA_AUTHENTICATION_FAILED";
      NoteFailure(refused ? RD_KAFKA_RESP_ERR__AUTHENTICATION : RD_KAFKA_RESP_ERR__TRANSPORT, error.details().cause);
    });
    scram_->Install(conf.get());
  }
  std::array<char, 512> why{};
  handle_ = rd_kafka_new(type, conf.get(), why.data(), why.size());
  if (handle_ == nullptr) Fail("KAFKA_INVALID_SETTINGS", why.data(), "correct the `kafka.*` options");
  static_cast<void>(conf.release());  // The handle has taken it.

  // So that nobody has to poll.
  ForwardEvents(handle_, Owned<rd_kafka_queue_t>(rd_kafka_queue_get_background(handle_), rd_kafka_queue_destroy).get());
}

Client::~Client() {
  ForwardEvents(handle_, nullptr);
  for (const auto& [name, topic] : topics_) rd_kafka_topic_destroy(topic);
  rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void Client::OnEvent(rd_kafka_t* /*handle*/, rd_kafka_event_t* event, void* client) {
  const Owned<rd_kafka_event_t> owned(event, rd_kafka_event_destroy);
  Client& self = *static_cast<Client*>(client);
  if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR) return self.on_delivery_(event);
  const rd_kafka_resp_err_t code = rd_kafka_event_error(event);
  if (rd_kafka_event_type(event) != RD_KAFKA_EVENT_ERROR || code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) return;
  self.NoteFailure(code, rd_kafka_event_error_string(event));
}

void Client::NoteFailure(rd_kafka_resp_err_t code, std::string text) {
  const auto now = std::chrono::steady_clock::now();
  const std::lock_guard lock(failure_mutex_);
  // A refused login also closes the connection, which says less.
  if (last_failure_.code == RD_KAFKA_RESP_ERR__AUTHENTICATION && now - last_failure_.when < 2s) return;
  last_failure_ = {code, std::move(text), now};
}

Client::Failure Client::last_failure() {
  const std::lock_guard lock(failure_mutex_);
  return last_failure_;
}

rd_kafka_topic_t* Client::Topic(std::string_view name) {
  const std::lock_guard lock(topics_mutex_);
  auto found = topics_.find(name);
  if (found == topics_.end()) {
    const std::string key(name);
    rd_kafka_topic_t* topic = rd_kafka_topic_new(handle_, key.c_str(), nullptr);
    if (topic == nullptr) Fail("KAFKA_INVALID_SETTINGS", rd_kafka_err2str(rd_kafka_last_error()));
    found = topics_.emplace(key, topic).first;
  }
  return found->second;
}

void Client::Connect(std::string_view topic, const ConnectorContext& run) {
  rd_kafka_topic_t* only = topic.empty() ? nullptr : Topic(topic);
  Wait wait(run);
  for (int timeout_ms = 250;; timeout_ms += 250, wait.Retry(Trouble())) {
    const rd_kafka_metadata_t* reply = nullptr;
    if (rd_kafka_metadata(handle_, 0, only, &reply, timeout_ms) == 0) return rd_kafka_metadata_destroy(reply);
    const Failure failure = last_failure();
    if (failure.code == RD_KAFKA_RESP_ERR__AUTHENTICATION) {
      Fail("KAFKA_AUTHENTICATION_FAILED", failure.text, "check the username, the password and `kafka.sasl.mechanism`");
    }
    if (failure.code == RD_KAFKA_RESP_ERR__SSL && failure.text.find("SSL routines") != std::string::npos) {
      Fail("KAFKA_TLS_FAILED", failure.text, "check the certificates, and that this port speaks TLS");
    }
    // One that refuses is given less time than one that is silent.
    if (wait.elapsed() > (failure.text.empty() ? 7s : 3s)) {
      Fail("KAFKA_UNREACHABLE", "cannot reach any broker: " + (failure.text.empty() ? "no answer" : failure.text),
           "check `kafka.bootstrap.servers` and `kafka.security.protocol`, and that a broker is running",
           /*transient=*/true);
    }
  }
}

std::pair<rd_kafka_resp_err_t, std::string> Client::FatalError() {
  std::array<char, 512> text{};
  const rd_kafka_resp_err_t code = rd_kafka_fatal_error(handle_, text.data(), text.size());
  return {code, text.data()};
}

std::string Client::Trouble() {
  const Failure failure = last_failure();
  const bool is_recent = !failure.text.empty() && std::chrono::steady_clock::now() - failure.when < 1min;
  return fmt::format("Kafka at {}{}{}", settings_.at("bootstrap.servers"), is_recent ? ": " : "",
                     is_recent ? failure.text : "");
}

void Client::Fail(std::string_view code, std::string cause, std::string_view remedy, bool transient) {
  throw Error({.code = std::string(code),
               .place = "Kafka at " + settings_.at("bootstrap.servers"),
               .cause = std::move(cause),
               .remedy = std::string(remedy),
               .transient = transient});
}

// librdkafka 2.0 has no call for just this. Giving it the credentials that it already has does nothing else.
void Client::WakeFetchers() {
  const auto setting = [&](const char* name) { return settings_.contains(name) ? settings_.at(name).c_str() : ""; };
  rd_kafka_sasl_set_credentials(handle_, setting("sasl.username"), setting("sasl.password"));
}

}  // namespace weir::kafka
