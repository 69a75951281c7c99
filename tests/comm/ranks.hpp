// Runs one body on several ranks. The same tests link to on_threads.cpp or to on_mpi.cpp, which supply them.
#pragma once

#include <axfold/collective.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstring>
#include <functional>
#include <initializer_list>
#include <source_location>
#include <string>
#include <vector>

namespace ranks {

namespace ax = axfold;
namespace op = axfold::op;
using ax::errc;
using ax::index_t;

struct member {
  ax::communicator comm;
  int rank = 0;
  int size = 0;
  std::function<void()> barrier;  // Works without the communicator.

  [[nodiscard]] bool is_last() const { return rank == size - 1; }
};

using body = std::function<void(member&)>;

// Each size gets fresh communicators. Under MPI, sizes above the number of processes are left out.
void on(std::initializer_list<int> sizes, const body& test);
void on_threads(int size, const body& test);

inline void on_any_size(const body& test) { on({1, 2, 3, 5}, test); }
inline void on_several(const body& test) { on({2, 3, 5}, test); }

// Catch2's assertions are for one thread, so ranks note their failures and the main thread reports them.
void run_noting_failures(member self, const body& test);
void report_failures();

using place = std::source_location;
void expect(bool holds, const std::string& note = "", place where = place::current());
void expect_error(errc code, std::initializer_list<std::string> words, const std::function<void()>& call,
                  place where = place::current());

// The communicator still sums correctly.
void expect_usable(const ax::communicator& comm, place where = place::current());

// Values that depend only on the rank and the position, and whose sums round differently in another order.
float sample(int rank, index_t position);
std::vector<float> samples(int rank, index_t count);

// A plain loop over the ranks in float. Each eight of them then go to a total in double.
std::vector<float> plain_sums(int size, index_t count);

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

// One length that travels with the agreement check, and one that takes several rounds.
inline constexpr index_t small = 67;
inline constexpr index_t large = 140'003;

}  // namespace ranks
