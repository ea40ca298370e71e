#include "engine/io/remote/lease.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <charconv>
#include <condition_variable>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "engine/core/error.h"
#include "engine/io/descriptor.h"
#include "engine/io/path.h"

namespace weir {
namespace {

constexpr std::string_view kReleased = "released";
constexpr std::string_view kClockFile = "clock";
constexpr int kLooksPerRenewal = 10;

// Goes on while the machine sleeps.
int64_t Uptime() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * kMicrosPerSecond + now.tv_nsec / 1000;
}

// Is the same for processes that share abstract socket names. One that cannot tell shares them with nobody.
const std::string& ThisHost() {
  static const std::string kHost = [] {
    std::string boot;
    struct stat network {};
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    if (boot.empty() || ::stat("/proc/self/ns/net", &network) != 0) return UniqueName();
    return fmt::format("{}/{}", boot, network.st_ino);
  }();
  return kHost;
}

// The kernel frees the name when its holder dies, and not when it is only paused. Nothing listens on it.
Descriptor TakeLocalName(std::string_view token) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("weir-lease-{}", token).copy(address.sun_path + 1, sizeof(address.sun_path) - 1);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) return {};
  return socket;
}

bool HasEnded(std::string_view claim) {
  const std::string here = ThisHost() + " ";
  return claim == kReleased || (claim.starts_with(here) && TakeLocalName(claim.substr(here.size())));
}

// When each was last renewed, by the store's clock.
using Claims = std::map<int64_t, int64_t>;

Claims ClaimsAmong(const std::vector<FileInfo>& entries) {
  Claims claims;
  for (const FileInfo& entry : entries) {
    int64_t number = -1;
    std::from_chars(entry.name.data(), entry.name.data() + entry.name.size(), number);
    if (number >= 0 && std::to_string(number) == entry.name) claims[number] = entry.modified;
  }
  return claims;
}

// The claims that a newcomer finds.
class Predecessors {
 public:
  Predecessors(FileSystem& files, const std::string& folder)
      : files_(files), folder_(folder), entries_(files.List(folder)), claims_(ClaimsAmong(entries_)) {}

  int64_t next_number() const { return claims_.empty() ? 0 : claims_.rbegin()->first + 1; }

  // Returns false as soon as one is seen to live.
  bool AwaitExpiry(const LeaseTimes& times) {
    if (HaveAllEnded()) return true;
    int64_t renewed = 0;
    for (const auto& claim : claims_) renewed = std::max(renewed, ended_.contains(claim.first) ? 0 : claim.second);
    const int64_t age = std::max<int64_t>(0, StoreTime() - renewed);
    for (const int64_t deadline = Uptime() + times.expiry - age; Uptime() < deadline;) {
      SystemClock().Sleep(times.renewal / kLooksPerRenewal);
      // A release within a second of the last renewal may not show in the store's times.
      if (HaveAllEnded()) return true;
      if (!AreStill(ClaimsAmong(files_.List(folder_)))) return false;
    }
    return true;
  }

  // Whether nobody has claimed or renewed since.
  bool AreStill(const Claims& now) const {
    return std::ranges::all_of(now, [&](const auto& claim) {
      const auto before = claims_.find(claim.first);
      return before != claims_.end() && (before->second == claim.second || ended_.contains(claim.first));
    });
  }

  void Remove() {
    for (const FileInfo& entry : entries_) files_.Remove(JoinPath(folder_, entry.name));
  }

 private:
  bool HaveAllEnded() {
    for (const auto& [number, renewed] : claims_) {
      if (!ended_.contains(number) && HasEnded(Read(number))) ended_.insert(number);
    }
    return ended_.size() == claims_.size();
  }

  std::string Read(int64_t number) const {
    try {
      return std::string(ReadWholeFile(files_, JoinPath(folder_, std::to_string(number))).view());
    } catch (const Error& error) {
      if (error.code() != "PATH_NOT_FOUND") throw;
      return {};
    }
  }

  // Machines' clocks may disagree, so ages are measured by the store's alone.
  int64_t StoreTime() const {
    const std::string path = JoinPath(folder_, kClockFile);
    files_.WriteAtomically(path, {}, IfExists::kReplace);
    return files_.Stat(path).value_or(FileInfo{}).modified;
  }

  FileSystem& files_;
  std::string folder_;
  std::vector<FileInfo> entries_;
  Claims claims_;
  std::set<int64_t> ended_;
};

}  // namespace

class Leases::Lease final : public FileLock {
 public:
  Lease(Leases& owner, FileSystem& renewer, std::string folder, int64_t number)
      : owner_(owner),
        renewer_(renewer),
        folder_(std::move(folder)),
        number_(number),
        path_(JoinPath(folder_, std::to_string(number))) {
    const std::string token = UniqueName();
    local_name_ = TakeLocalName(token);
    claim_ = fmt::format("{} {}", local_name_ ? ThisHost() : "unknown", token);
  }

  ~Lease() override {
    if (!heartbeat_.joinable()) return;
    heartbeat_.request_stop();
    heartbeat_.join();
    {
      const std::lock_guard lock(owner_.mutex_);
      std::erase(owner_.held_, this);
    }
    try {
      renewer_.WriteAtomically(path_, {kReleased}, IfExists::kReplace);
    } catch (const std::exception&) {
      return;  // It expires.
    }
  }

  // Like a renewal, this writes and then looks, so of two that race at least one sees the other.
  bool Claim(FileSystem& files, const Predecessors& predecessors) {
    renewed_ = Uptime();
    if (!files.WriteAtomically(path_, {claim_}, IfExists::kFail)) return false;
    RequireExclusiveCreation(files);
    Claims others = ClaimsAmong(files.List(folder_));
    others.erase(number_);
    if (!predecessors.AreStill(others)) {
      files.Remove(path_);
      return false;
    }
    heartbeat_ = std::jthread([this](const std::stop_token& stop) { KeepRenewing(stop); });
    const std::lock_guard lock(owner_.mutex_);
    owner_.held_.push_back(this);
    return true;
  }

  void RenewIfOlderThan(int64_t age) {
    if (Uptime() - renewed_ < age) return;
    const std::lock_guard lock(renewing_);
    if (!owner_.lost_ && Uptime() - renewed_ >= age) Renew();
    if (owner_.lost_ || Uptime() - renewed_ < age) return;
    throw Error({.code = "IO_ERROR", .place = folder_, .cause = "the lease took too long to renew", .transient = true});
  }

 private:
  void RequireExclusiveCreation(FileSystem& files) const {
    if (!files.WriteAtomically(path_, {claim_}, IfExists::kFail)) return;
    throw Error({.code = "UNSUPPORTED_FILE_SYSTEM",
                 .place = std::string(RemoteRoot(path_)),
                 .cause = "this store ignores `If-None-Match`, so it cannot keep two writers apart",
                 .remedy = "if only one is ever started at a time, set `fs.s3a.create.conditional.enabled: false`"});
  }

  void Renew() {
    const int64_t start = Uptime();
    renewer_.WriteAtomically(path_, {claim_}, IfExists::kReplace);
    const Claims claims = ClaimsAmong(renewer_.List(folder_));
    if (claims.upper_bound(number_) != claims.end()) {
      owner_.lost_ = true;
    } else {
      renewed_ = start;
    }
  }

  void KeepRenewing(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    const std::chrono::microseconds period(owner_.times_.renewal);
    while (!never.wait_for(lock, stop, period, [&] { return stop.stop_requested() || owner_.lost_; })) {
      try {
        const std::lock_guard renewing(renewing_);
        Renew();
      } catch (const std::exception&) {
        continue;  // If this lasts, Confirm meets it too, and reports it.
      }
    }
  }

  Leases& owner_;
  FileSystem& renewer_;
  std::string folder_;
  int64_t number_;
  std::string path_;
  Descriptor local_name_;
  std::string claim_;
  std::mutex renewing_;
  std::atomic<int64_t> renewed_ = 0;  // When the last renewal that succeeded began.
  std::jthread heartbeat_;
};

std::unique_ptr<FileLock> Leases::TryLock(FileSystem& files, FileSystem& renewer, const std::string& path) {
  const std::string folder = path + ".leases";
  Predecessors predecessors(files, folder);
  if (predecessors.next_number() == 0) files.MakeFolders(folder);
  if (!predecessors.AwaitExpiry(times_)) return nullptr;
  auto lease = std::make_unique<Lease>(*this, renewer, folder, predecessors.next_number());
  if (!lease->Claim(files, predecessors)) return nullptr;
  predecessors.Remove();
  return lease;
}

void Leases::Confirm() {
  const std::shared_lock lock(mutex_);
  for (Lease* lease : held_) lease->RenewIfOlderThan(times_.trust);
  RequireNoneLost();
}

void Leases::RequireNoneLost() const {
  if (!lost_) return;
  Fail("CONCURRENT_STREAM_LOG_UPDATE",
       "another run has taken over this query's checkpoint or output, while this one was paused or cut off",
       "leave the other running, or stop it before you start this one again");
}

}  // namespace weir
