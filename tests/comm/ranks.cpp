#include "ranks.hpp"

#include <barrier>
#include <cmath>
#include <list>
#include <map>
#include <mutex>

#include "support/small_stack.hpp"

namespace ranks {
namespace {

std::mutex notes_mutex;
std::vector<std::string> failures;
std::size_t checks = 0;
thread_local std::string current_rank;

}  // namespace

void expect(bool holds, const std::string& note, place where) {
  const std::lock_guard lock(notes_mutex);
  ++checks;
  if (!holds && failures.size() < 5)
    failures.push_back(std::string(where.file_name()) + ":" + std::to_string(where.line()) + current_rank + note);
}

void expect_error(errc code, std::initializer_list<std::string> words, const std::function<void()>& call, place where) {
  try {
    call();
    expect(false, "no error", where);
  } catch (const ax::error& caught) {
    const std::string message = caught.what();
    expect(caught.code() == code, "another code: " + message, where);
    for (const std::string& word : words) {
      expect(message.find(word) != std::string::npos, std::string(word).append(" is not in: ").append(message), where);
    }
  }
}

void expect_usable(const ax::communicator& comm, place where) {
  auto x = samples(comm.rank(), small);
  ax::all_reduce<op::sum>(comm, x);
  expect(same_bits(x, plain_sums(comm.size(), small)), "wrong sums", where);
}

void run_noting_failures(member self, const body& test) {
  current_rank = ", rank " + std::to_string(self.rank) + " of " + std::to_string(self.size) + ": ";
  self.comm.set_timeout(std::chrono::minutes(2));
  try {
    test(self);
  } catch (const std::exception& caught) {
    expect(false, caught.what());
  }
}

void report_failures() {
  for (const std::string& failure : std::exchange(failures, {})) FAIL_CHECK(failure);
  CHECK(std::exchange(checks, 0) > 0);
}

void on_threads(int size, const body& test) {
  ax::rendezvous hub;
  std::barrier barrier(size);
  {
    std::list<support::small_thread> threads;
    for (int rank = 0; rank < size; ++rank) {
      threads.emplace_back([&, rank] {
        run_noting_failures({hub.join("test", size, rank), rank, size, [&] { barrier.arrive_and_wait(); }}, test);
      });
    }
  }
  report_failures();
}

float sample(int rank, index_t position) {
  const std::uint64_t mixed =
      (static_cast<std::uint64_t>(position) * 67 + static_cast<std::uint64_t>(rank) + 1) * 0x9e3779b97f4a7c15U;
  return static_cast<float>(static_cast<std::int32_t>(mixed >> 32)) /
         static_cast<float>(1U << (24 + (mixed >> 20) % 8));
}

std::vector<float> samples(int rank, index_t count) {
  std::vector<float> values(static_cast<std::size_t>(count));
  for (index_t i = 0; float& value : values) value = sample(rank, i++);
  return values;
}

std::vector<float> plain_sums(int size, index_t count) {
  // Every rank asks for the same ones.
  static std::mutex mutex;
  static std::map<std::pair<int, index_t>, std::vector<float>> known;
  const std::lock_guard lock(mutex);
  std::vector<float>& sums = known[{size, count}];
  if (!sums.empty()) return sums;
  sums.resize(static_cast<std::size_t>(count));
  for (index_t i = 0; i < count; ++i) {
    double total = 0;
    for (int first = 0; first < size; first += 8) {
      float part = 0;
      for (int rank = first; rank < std::min(first + 8, size); ++rank) part += sample(rank, i);
      total += part;
    }
    sums[static_cast<std::size_t>(i)] = static_cast<float>(total);
  }
  return sums;
}

}  // namespace ranks
