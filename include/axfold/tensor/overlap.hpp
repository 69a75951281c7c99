// Whether strided operands share bytes. That is a bounded subset sum, so the search may give up.
#pragma once

#include <axfold/tensor/strided.hpp>

#include <algorithm>
#include <bit>

namespace axfold::detail::inline AXFOLD_ISA {

enum class overlap : std::uint8_t { none, possible, certain };

// Looks for whole numbers k, each from 0 to its own limit, that put the sum of k * stride in a given range.
class stride_search {
 public:
  AXFOLD_SETUP [[gnu::cold]] void add(index_t stride, index_t limit) {
    if (stride == 0 || limit == 0) return;
    int at = 0;
    while (at < count_ && terms_[at].stride > stride) ++at;
    if (at == count_ || terms_[at].stride != stride) {
      for (int i = count_++; i > at; --i) terms_[i] = terms_[i - 1];
      terms_[at] = {stride, 0};
    }
    terms_[at].limit += limit;
    reach_ += wide{stride} * limit;
  }

  [[nodiscard]] overlap reaches(index_t low, index_t high) { return search(0, low, high, reach_); }

 private:
  using wide = __int128_t;

  AXFOLD_SETUP [[gnu::cold]] overlap search(int depth, wide low, wide high, wide reach) {
    if (high < 0 || low > reach) return overlap::none;
    if (depth == count_) return overlap::certain;
    const auto [stride, limit] = terms_[depth];
    const wide rest = reach - wide{stride} * limit;
    for (wide k = low > rest ? (low - rest - 1) / stride + 1 : 0; k <= limit && k * stride <= high; ++k) {
      if (--budget_ < 0) return overlap::possible;
      const overlap found = search(depth + 1, low - k * stride, high - k * stride, rest);
      if (found != overlap::none) return found;
    }
    return overlap::none;
  }

  struct term {
    index_t stride, limit;
  };
  term terms_[2 * max_rank] = {};  // by falling stride
  int count_ = 0;
  wide reach_ = 0;
  int budget_ = 4096;
};

struct address_range {
  index_t first, last;  // where the lowest and the highest element start
};

inline address_range addresses(const strided& x, index_span extents) {
  address_range range{std::bit_cast<index_t>(x.data), std::bit_cast<index_t>(x.data)};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const index_t reach = x.stride[axis] * (extents[axis] - 1);
    range.first += std::min<index_t>(reach, 0);
    range.last += std::max<index_t>(reach, 0);
  }
  return range;
}

AXFOLD_SETUP [[gnu::cold]] inline overlap interleaved_overlap(const strided& a, index_span a_extents, const strided& b,
                                                              index_span b_extents, index_t distance) {
  stride_search search;
  for (std::size_t axis = 0; axis < a_extents.size(); ++axis) search.add(absolute(a.stride[axis]), a_extents[axis] - 1);
  for (std::size_t axis = 0; axis < b_extents.size(); ++axis) search.add(absolute(b.stride[axis]), b_extents[axis] - 1);
  return search.reaches(distance - a.size + 1, distance + b.size - 1);
}

// Both must have elements.
inline overlap overlap_of(const strided& a, index_span a_extents, const strided& b, index_span b_extents) {
  const address_range in_a = addresses(a, a_extents);
  const address_range in_b = addresses(b, b_extents);
  if (in_a.last + a.size <= in_b.first || in_b.last + b.size <= in_a.first) return overlap::none;
  // Walking up from a's lowest element and down from b's highest, the two must meet.
  return interleaved_overlap(a, a_extents, b, b_extents, in_b.last - in_a.first);
}

// Two positions meet if they first differ on some axis, by a step forward, and the later axes make up for it.
AXFOLD_SETUP [[gnu::cold]] inline overlap tangled_overlap(const strided& x, index_span extents) {
  overlap worst = overlap::none;
  for (std::size_t first = 0; first < extents.size(); ++first) {
    if (extents[first] < 2) continue;
    stride_search search;
    search.add(absolute(x.stride[first]), extents[first] - 2);
    index_t target = -absolute(x.stride[first]);
    for (std::size_t axis = first + 1; axis < extents.size(); ++axis) {
      search.add(absolute(x.stride[axis]), 2 * (extents[axis] - 1));
      target += absolute(x.stride[axis]) * (extents[axis] - 1);
    }
    worst = std::max(worst, search.reaches(target, target));
  }
  return worst;
}

// x must have elements.
inline overlap self_overlap(const strided& x, index_span extents) {
  // The usual layouts, where each stride steps over all the smaller ones, need no search.
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] < 2) continue;
    index_t below = 0;
    for (std::size_t other = 0; other < extents.size(); ++other) {
      const index_t stride = absolute(x.stride[other]);
      if (other != axis && stride <= absolute(x.stride[axis])) below += stride * (extents[other] - 1);
    }
    if (absolute(x.stride[axis]) <= below) return tangled_overlap(x, extents);
  }
  return overlap::none;
}

// For outputs of one shape, which has elements.
AXFOLD_SETUP inline status check_outputs_apart(std::span<const strided> outputs, index_span extents) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (self_overlap(outputs[i], extents) == overlap::certain) {
      return status::failure(
          errc::invalid_argument,
          "output %zu overlaps itself, with extents %s and strides %s in bytes; each element needs a "
          "place of its own",
          i, list_text(extents).c_str(), list_text({outputs[i].stride, extents.size()}).c_str());
    }
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap_of(outputs[j], extents, outputs[i], extents) == overlap::certain) {
        return status::failure(errc::invalid_argument, "outputs %zu and %zu overlap; each needs memory of its own", j,
                               i);
      }
    }
  }
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
