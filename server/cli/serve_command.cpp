#include "server/cli/serve_command.h"

#include <sys/resource.h>

#include <filesystem>
#include <thread>

#include "engine/core/machine.h"
#include "server/api/api.h"
#include "server/cli/stop_signals.h"

namespace weir {
namespace {

constexpr std::chrono::milliseconds kTick(100);

std::atomic<bool> reload_asked = false;

// Each query keeps a few files open, and the usual soft limit is 1,024.
void RaiseFileLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void MakeDataFolders(const DaemonConfig& config) {
  LocalFileSystem().MakeFolders(config.store_folder());
  std::filesystem::permissions(config.store_folder(), std::filesystem::perms::owner_all);  // Queries hold secrets.
  if (config.allow.roots[0] == config.default_root()) LocalFileSystem().MakeFolders(config.default_root());
}

void AnswerSignals(Daemon& daemon, const StopSignals& signals) {
  for (; signals.count() == 0; std::this_thread::sleep_for(kTick)) {
    if (!daemon.is_active()) daemon.TryToActivate();
    if (reload_asked.exchange(false)) daemon.ReloadFolder();
  }
}

void Serve(const DaemonConfig& config, const std::string& version) {
  const StopSignals signals;
  std::signal(SIGHUP, [](int) { reload_asked = true; });
  RaiseFileLimit();
  MakeDataFolders(config);
  Runtime runtime{config};
  Daemon daemon(runtime);
  ApiContext context{runtime, daemon, version};
  Api api(context);
  http::Server server(config.http, api);
  if (config.tokens.empty()) runtime.log.Info("", "the admin's token is in " + config.token_file());
  daemon.TryToActivate();
  server.Start();
  runtime.log.Info("", fmt::format("weir {} is listening on {}", version, server.url()));

  AnswerSignals(daemon, signals);
  runtime.log.Info("", "shutting down");
  if (daemon.Shutdown()) return;
  runtime.log.Fault("", "a query is stuck inside a source or sink; its checkpoint is as safe as after any crash");
  signals.Die();
}

}  // namespace

ExitStatus ServeCommand(const ServeOptions& options, CommandContext& context) {
  DaemonConfig config;
  if (!context.Attempt([&] { config = ReadDaemonConfig(options.config, context.variables()); }))
    return ExitStatus::kInvalid;
  if (config.threads == 0) config.threads = UsableCores();
  options.on_state_memory(config.state_memory);
  try {
    Serve(config, options.version);
    return ExitStatus::kDone;
  } catch (...) {
    const Error error = CurrentError();
    Log(config.log_format).Fault("", error.what());
    return error.code() == "TLS_REQUIRED" || error.code() == "INVALID_TLS_FILE" ? ExitStatus::kInvalid
                                                                                : ExitStatus::kFailed;
  }
}

}  // namespace weir
