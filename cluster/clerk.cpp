#include "cluster/clerk.h"

#include "cluster/key_ranges.h"

namespace weir::cluster {
namespace {

using namespace std::chrono_literals;

News FirstNews(const Job& job) {
  News news{.leader = RandomId(), .fingerprint = job.fingerprint};
  const size_t tasks = job.layout.tasks;
  for (size_t task = 0; task < tasks; ++task) {
    news.status.tasks.push_back(
        {.first_key_group = FirstKeyGroup(task, tasks), .last_key_group = FirstKeyGroup(task + 1, tasks) - 1});
  }
  return news;
}

}  // namespace

Clerk::Clerk(const Job& job, Post& post, const Query& query, StopRequest& leader)
    : job_(job),
      post_(post),
      query_(query),
      roster_(job.layout.tasks, job.fingerprint),
      news_(FirstNews(job)),
      duty_(std::bind_front(&Clerk::Listen, this), [&leader] { leader.Cancel(); }) {
  const std::future<void> listening = listening_.get_future();
  while (listening.wait_for(100ms) != std::future_status::ready && !leader.stopping()) continue;
}

void Clerk::Listen(const StopRequest& stop) {
  Listener listener(
      post_, post_.to_leader(), [&stop] { stop.Wake(); }, job_.RunUntil(stop));
  listening_.set_value();
  for (std::optional<Stopwatch> since_news; !stop.stopping(); stop.Sleep(250 * kMicrosPerMilli)) {
    if (!Hear(listener.Take<ToLeader>()) && since_news && since_news->Micros() < kMicrosPerSecond) continue;
    Announce(News::Phase::kLeading);
    since_news.emplace();
  }
}

bool Clerk::Hear(std::vector<ToLeader> messages) {
  const std::lock_guard lock(mutex_);
  bool changed = false;
  for (ToLeader& message : messages) {
    if (auto* presence = std::get_if<Presence>(&message)) {
      changed |= roster_.Add(std::move(*presence));
    } else {
      reports_.push_back(std::move(std::get<Report>(message)));
    }
  }
  has_heard_ |= changed || !reports_.empty();
  if (has_heard_) heard_.notify_one();
  return changed;
}

std::vector<uint64_t> Clerk::Tokens() {
  const std::lock_guard lock(mutex_);
  return roster_.Tokens();
}

bool Clerk::has_other_versions() {
  const std::lock_guard lock(mutex_);
  return roster_.has_other_versions();
}

std::vector<Report> Clerk::AwaitReports() {
  std::unique_lock lock(mutex_);
  heard_.wait_for(lock, 100ms, [this] { return has_heard_; });
  has_heard_ = false;
  return std::exchange(reports_, {});
}

void Clerk::Update(const std::function<void(News&)>& change) {
  const std::lock_guard lock(mutex_);
  change(news_);
}

void Clerk::Announce(News::Phase phase) {
  Progress progress = query_.progress();
  std::unique_lock lock(mutex_);
  news_.phase = std::max(news_.phase, phase);
  News news = news_;
  roster_.Describe(job_.worker, news.status);
  lock.unlock();
  news.query_id = std::move(progress.query_id);
  news.watermark = progress.watermark;
  news.waiting_for = std::move(progress.waiting_for);
  news.outage = std::move(progress.outage);
  post_.Tell(news, job_.run);
}

}  // namespace weir::cluster
