#include "support/property.hpp"

namespace users {

// On scalars, with a parameter and a state of another type than the elements'.
struct count_above {
  float threshold;
  axfold::index_t identity() const { return 0; }
  axfold::index_t lift(float x) const { return x > threshold ? 1 : 0; }
  axfold::index_t combine(axfold::index_t a, axfold::index_t b) const { return a + b; }
  axfold::index_t finish(axfold::index_t state) const { return state; }
};

// On packs, with a state of two members. Its lift does not take 0 to the identity, so a padded lane would show.
struct shifted_mean {
  static constexpr bool takes_packs = true;

  template <class V>
  struct state {
    V total, count;
  };

  template <class V>
  state<V> identity() const {
    return {V(0), V(0)};
  }
  template <class V>
  state<V> lift(const V& x) const {
    return {x + V(4), V(1)};
  }
  template <class V>
  state<V> combine(const state<V>& a, const state<V>& b) const {
    return {a.total + b.total, a.count + b.count};
  }
  template <class V>
  V finish(const state<V>& s) const {
    return s.total / s.count;
  }
};

support::expected reference(count_above op, const support::slice& s, support::wide) {
  const auto above = [&](const support::element& e) { return e.value.real() > op.threshold; };
  return {static_cast<support::wide>(std::ranges::count_if(s, above))};
}

support::expected reference(shifted_mean, support::slice s, support::wide u) {
  for (support::element& e : s) e.value += 4;
  return support::reference(axfold::op::mean{}, s, support::size_of(s) * u);  // A user's op has a plain loop's bound.
}

static_assert(axfold::reduction_op<count_above> && axfold::reduction_op<shifted_mean> && !axfold::reduction_op<int>);

TEST_CASE("a user's op agrees with its reference") {
  support::check_property<float>(count_above{-0.25F}, count_above{-0.25F}, support::random_mask{});
  support::check_property<float>(shifted_mean{}, axfold::nan::omit);
}

}  // namespace users
