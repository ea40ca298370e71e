#include "engine/core/thread_pool.h"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace weir {
namespace {

// The shell's line editor raises Ctrl-C again from its handler. A worker that took it might note it too late, and the
// shell would see the end of its input instead.
void LeaveInterruptsToOtherThreads() {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  ::pthread_sigmask(SIG_BLOCK, &interrupt, nullptr);
}

}  // namespace

class ThreadPool::Workers {
 public:
  explicit Workers(size_t size) {
    for (size_t worker = 1; worker < size; ++worker) threads_.emplace_back([this, worker] { Serve(worker); });
  }

  ~Workers() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_arrived_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void Run(size_t count, const Task& task) {
    Job job{.task = task, .count = count};
    std::unique_lock lock(mutex_);
    job.place = waiting_.insert(waiting_.end(), &job);
    work_arrived_.notify_all();
    while (job.next < job.count) RunNext(job, 0, lock);
    job.finished.wait(lock, [&] { return job.running == 0; });
    if (job.error) std::rethrow_exception(job.error);
  }

 private:
  struct Job {
    const Task& task;
    size_t count;
    size_t next = 0;
    size_t running = 0;
    size_t error_index = 0;
    std::exception_ptr error;
    std::condition_variable finished;
    std::list<Job*>::iterator place;
  };

  void Serve(size_t worker) {
    LeaveInterruptsToOtherThreads();
    std::unique_lock lock(mutex_);
    while (true) {
      work_arrived_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
      if (stopping_) return;
      RunNext(*waiting_.front(), worker, lock);
    }
  }

  void RunNext(Job& job, size_t worker, std::unique_lock<std::mutex>& lock) {
    const size_t index = job.next++;
    ++job.running;
    // Going to the back of the queue after each task is what shares the workers fairly. It allocates nothing, so it
    // cannot throw on a worker.
    waiting_.splice(waiting_.end(), waiting_, job.place);
    if (job.next == job.count) waiting_.pop_back();
    lock.unlock();
    std::exception_ptr error;
    try {
      job.task(index, worker);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (error && (!job.error || index < job.error_index)) {
      job.error = error;
      job.error_index = index;
      job.next = job.count;
      std::erase(waiting_, &job);
    }
    if (--job.running == 0) job.finished.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::list<Job*> waiting_;  // Jobs with tasks that have not started.
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(size_t size) : size_(std::max<size_t>(size, 1)), workers_(std::make_unique<Workers>(size_)) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::ParallelFor(size_t count, const Task& task) {
  if (count > 1 && size_ > 1) return workers_->Run(count, task);
  for (size_t index = 0; index < count; ++index) task(index, 0);
}

}  // namespace weir
