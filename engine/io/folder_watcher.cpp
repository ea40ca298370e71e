#include "engine/io/folder_watcher.h"

#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/core/buffer.h"
#include "engine/io/descriptor.h"
#include "engine/io/path.h"

namespace weir {
namespace {

constexpr uint32_t kEvents = IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE | IN_DELETE | IN_MOVE_SELF |
                             IN_EXCL_UNLINK | IN_ONLYDIR;
constexpr size_t kMaxChanges = 100'000;

// These accept a watch, but say nothing of what other machines write.
bool IsShared(const struct statfs& system) {
  constexpr uint32_t kLustre = 0x0BD00BD0;
  constexpr uint32_t kGfs2 = 0x01161970;
  constexpr uint32_t kGpfs = 0x47504653;
  constexpr uint32_t kVirtualBox = 0x786F4256;
  constexpr auto kShared = std::to_array<uint32_t>(
      {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, SMB2_SUPER_MAGIC, CIFS_SUPER_MAGIC, FUSE_SUPER_MAGIC, CEPH_SUPER_MAGIC,
       V9FS_MAGIC, AFS_FS_MAGIC, OCFS2_SUPER_MAGIC, kLustre, kGfs2, kGpfs, kVirtualBox});
  return std::ranges::count(kShared, static_cast<uint32_t>(system.f_type)) > 0;
}

}  // namespace

struct FolderWatcher::State {
  std::function<void()> on_change;
  Changes changes;

  // Nothing for an overflow.
  void Note(std::optional<std::string> path) {
    if (changes.overflowed) return;
    if (changes.paths.empty()) on_change();
    if (path && changes.paths.size() < kMaxChanges) {
      changes.paths.insert(std::move(*path));
    } else {
      changes = {.overflowed = true};
    }
  }
};

class FolderWatcher::Hub {
 public:
  // Never destroyed, as its thread runs until the process ends.
  static Hub& Instance() {
    static Hub& hub = *new Hub;
    return hub;
  }

  bool Watch(State& watcher, const std::string& folder, const std::string& label) {
    struct statfs system {};
    if (!inotify_ || IsRemotePath(folder) || ::statfs(folder.c_str(), &system) != 0 || IsShared(system)) return false;
    const std::lock_guard lock(mutex_);
    const int watch = ::inotify_add_watch(inotify_.get(), folder.c_str(), kEvents);
    if (watch < 0) return false;
    watches_[watch].emplace(&watcher, label);
    if (!thread_.joinable()) thread_ = std::thread([this] { Listen(); });
    return true;
  }

  Changes Take(State& watcher) {
    const std::lock_guard lock(mutex_);
    if (inotify_) ReadEvents();
    return std::exchange(watcher.changes, {});
  }

  void Leave(State& watcher) {
    const std::lock_guard lock(mutex_);
    for (auto watch = watches_.begin(); watch != watches_.end();) {
      std::erase_if(watch->second, [&](const Listener& listener) { return listener.first == &watcher; });
      watch = watch->second.empty() ? End(watch) : std::next(watch);
    }
  }

 private:
  using Listener = std::pair<State*, std::string>;  // With its label for the folder.
  using Watches = std::map<int, std::set<Listener>>;

  [[noreturn]] void Listen() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (pollfd readable{.fd = inotify_.get(), .events = POLLIN};;) {
      ::poll(&readable, 1, -1);
      const std::lock_guard lock(mutex_);
      ReadEvents();
    }
  }

  // Events that there was no memory to note are lost for every query, just as in an overflow.
  void ReadEvents() {
    try {
      ReadQueuedEvents();
    } catch (const std::bad_alloc&) {
      Overflow();
    }
  }

  // Only those that are queued now, so that a flood cannot keep the lock.
  void ReadQueuedEvents() {
    int queued = 0;
    if (::ioctl(inotify_.get(), FIONREAD, &queued) != 0 || queued == 0) return;
    Buffer bytes;
    char* at = bytes.Room(queued);
    const char* end = at + std::max<ssize_t>(0, ::read(inotify_.get(), at, queued));
    while (at < end) {
      const auto& event = *reinterpret_cast<const inotify_event*>(at);
      Deliver(event);
      at += sizeof(event) + event.len;
    }
  }

  void Overflow() {
    for (const auto& [watch, listeners] : watches_) {
      for (const auto& [watcher, label] : listeners) watcher->Note(std::nullopt);
    }
  }

  void Deliver(const inotify_event& event) {
    if ((event.mask & IN_Q_OVERFLOW) != 0) Overflow();
    const auto watch = watches_.find(event.wd);
    const bool folder_is_gone = (event.mask & (IN_MOVE_SELF | IN_IGNORED)) != 0;
    if (watch == watches_.end() || (event.len == 0 && !folder_is_gone)) return;
    for (const auto& [watcher, label] : watch->second) {
      watcher->Note(folder_is_gone ? label : JoinPath(label, event.name));
    }
    if (folder_is_gone) End(watch);
  }

  Watches::iterator End(Watches::iterator watch) {
    ::inotify_rm_watch(inotify_.get(), watch->first);
    return watches_.erase(watch);
  }

  Descriptor inotify_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  std::mutex mutex_;  // For all below, and the watchers' changes.
  Watches watches_;
  std::thread thread_;
};

FolderWatcher::FolderWatcher(std::function<void()> on_change)
    : state_(std::make_unique<State>(State{.on_change = std::move(on_change)})) {}

FolderWatcher::~FolderWatcher() { Hub::Instance().Leave(*state_); }

bool FolderWatcher::Watch(const std::string& folder, const std::string& label) {
  return Hub::Instance().Watch(*state_, folder, label);
}

FolderWatcher::Changes FolderWatcher::Take() { return Hub::Instance().Take(*state_); }

}  // namespace weir
