// The check that opens every call: all ranks are there, none has a bad argument, and all make the same call.
#pragma once

#include <axfold/comm/statement.hpp>
#include <axfold/comm/turn.hpp>

#include <algorithm>
#include <cstring>
#include <functional>

namespace axfold::detail::comm::inline AXFOLD_ISA {

template <class T>
bytes raw_bytes(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class T>
T from_bytes(bytes message) {
  std::array<std::byte, sizeof(T)> copy;
  std::memcpy(copy.data(), message.data(), sizeof copy);
  return std::bit_cast<T>(copy);
}

// What every rank sends to every other, followed by a payload.
struct greeting {
  static constexpr std::uint64_t objecting = 0;

  std::uint64_t digest = objecting;
  std::uint64_t subset = 0;  // Tells apart the sets of ranks that may take part; 0 for all.
};

// Depends on the group alone, so that a peer which makes another call cannot send more than is expected.
inline index_t payload_capacity(const session& group) {
  return std::max(tuning::least_eager_bytes, tuning::eager_bytes / std::max(group.size - 1, 1));
}

// Fails the call with this rank's local error, or else with the first that a peer has.
[[gnu::cold, gnu::noinline]] inline void share_local_errors(turn& call, std::span<const int> ranks,
                                                            const status& local_error) {
  status verdict = local_error;
  const auto local_errors = call.broadcast(ranks, raw_bytes(local_error), sizeof local_error);
  for (std::size_t i = 0; i < ranks.size() && verdict.ok(); ++i) {
    const auto other = from_bytes<status>(local_errors[i]);
    if (!other.ok()) verdict = status::failure(other.code(), "on rank %d: %s", ranks[i], other.message());
  }
  call.release();
  if (!verdict.ok()) call.reject(verdict);
}

// Compares the ranks' terms one by one, and fails the call on the first that differs.
[[noreturn, gnu::cold, gnu::noinline]] inline void name_difference(turn& call, std::span<const int> ranks,
                                                                   std::span<const std::string> terms) {
  constexpr std::size_t longest_term = 4096;
  constexpr std::size_t longest_shown = 130;
  const auto shown = [&](bytes term) {
    return std::string(reinterpret_cast<const char*>(term.data()), std::min(term.size(), longest_shown));
  };
  for (std::size_t i = 0; i <= terms.size(); ++i) {
    const auto term = (i < terms.size() ? std::string_view(terms[i]) : "nothing more").substr(0, longest_term);
    const auto all = call.broadcast(ranks, std::as_bytes(std::span(term)), longest_term);
    const auto other = std::ranges::find_if(all, [&](bytes each) { return !std::ranges::equal(each, all[0]); });
    status verdict;
    if (other != all.end()) {
      verdict = status::failure(errc::collective_mismatch, "the ranks disagree: rank %d has %s, rank %d has %s",
                                ranks[0], shown(all[0]).c_str(), ranks[static_cast<std::size_t>(other - all.begin())],
                                shown(*other).c_str());
    }
    call.release();
    if (!verdict.ok()) call.reject(verdict);
  }
  call.reject(status::failure(errc::collective_mismatch,
                              "the ranks disagree, past the first %zu bytes of a list or name", longest_term));
}

using describer = std::function<void(statement&)>;

struct proposal {
  std::span<const int> ranks;  // Those that take part, ascending.
  const status& local_error;   // What is wrong with this rank's own arguments, if anything.
  std::uint64_t digest = 0;
  bytes payload = {};
  int reader = every_rank;  // Who needs the payload.
};

// Returns each rank's payload, valid until call.release(). Every rank sees every greeting, so all come to the same
// verdict; `describe` is called only to explain it.
inline std::span<const bytes> agree(turn& call, const proposal& own, const describer& describe) {
  session& group = call.group();
  greeting header;
  if (own.local_error.ok()) header.digest = std::max<std::uint64_t>(own.digest, 1);
  if (std::ssize(own.ranks) != group.size) {
    statement subset;
    subset.add("ranks", own.ranks);
    header.subset = subset.digest();
  }
  const std::span message(call.scratch().greeting.reserve(sizeof header + own.payload.size()),
                          sizeof header + own.payload.size());
  std::memcpy(message.data(), &header, sizeof header);
  std::copy_n(own.payload.data(), own.payload.size(), message.data() + sizeof header);

  const std::size_t capacity = sizeof header + static_cast<std::size_t>(payload_capacity(group));
  call.exchange(own.ranks, message, [&](int peer) {
    const bool reads = own.reader == every_rank || own.reader == peer;
    return link{peer, reads ? message : message.first(sizeof header), capacity, {}};
  });
  std::vector<bytes>& messages = call.scratch().messages;
  bool agreed = own.local_error.ok();
  for (std::size_t i = 0; i < own.ranks.size(); ++i) {
    const auto other = from_bytes<greeting>(messages[i]);
    if (other.subset != header.subset) {
      // Some rank now waits for a message that another has taken, so there is no way back into step.
      call.abandon(status::failure(errc::collective_mismatch,
                                   "ranks %d and %d disagree on the members of a new group, or on making one",
                                   group.rank, own.ranks[i]));
    }
    agreed = agreed && other.digest == header.digest;
    messages[i] = messages[i].subspan(sizeof header);
  }
  if (agreed) return messages;

  call.release();
  share_local_errors(call, own.ranks, own.local_error);
  statement spelled(true);
  describe(spelled);
  name_difference(call, own.ranks, spelled.terms());
}

// Runs a step of this rank's own. If it throws an error, the other ranks fail with it too.
template <class Step>
auto on_own([[maybe_unused]] turn& call, const Step& step) {
#ifdef __cpp_exceptions
  try {
    return step();
  } catch (const error& caught) {
    agree(call, {call.group().everyone, status::failure(caught.code(), "%s", caught.what())}, {});
    __builtin_unreachable();  // no call with a local error is agreed
  }
#else
  return step();
#endif
}

inline std::uint64_t digest_of(const describer& describe) {
  statement terms;
  describe(terms);
  return terms.digest();
}

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
