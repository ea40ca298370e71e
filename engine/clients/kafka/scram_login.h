#pragma once

#include "engine/clients/kafka/kafka_config.h"
#include "engine/clients/kafka/kafka_library.h"
#include "engine/clients/kafka/scram.h"

namespace weir::kafka {

// Logs in with SCRAM in librdkafka's place. Before 2.6.1 the library repeats its nonce, which Kafka 4 refuses.
//
// The library is told to use no SASL. Once it has opened a connection, and checked the broker's certificate, this logs
// in over that connection before the library sends its first request.
class ScramLogin {
 public:
  static bool IsWanted(const Settings& settings);

  // `on_failure` is called from the library's threads.
  ScramLogin(const Settings& settings, std::function<void(const Error&)> on_failure);

  // It must outlive the handle that is made from `conf`.
  void Install(rd_kafka_conf_t* conf);

 private:
  static rd_kafka_resp_err_t OnStateChange(rd_kafka_t* handle, int32_t broker, const char* protocol, const char* host,
                                           int port, const char* state, void* login);

  ScramUser user_;
  bool over_tls_;
  std::function<void(const Error&)> on_failure_;
};

}  // namespace weir::kafka
