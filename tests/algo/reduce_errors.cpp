#include <catch2/catch_test_macros.hpp>
#include <cstdint>

#include "support/errors.hpp"
#include "support/values.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::errc;
using namespace support;

TEST_CASE("an output or a mask of the wrong shape is an error before any write") {
  const ax::tensor<float, 2> x({3, 5});
  auto out = vector_of({1, 2, 3}), shorter = vector_of({1});
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::sum<0>(x, ax::into(out)); }, {"3", "5"}));
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::sum<1>(x, ax::into(shorter)); }, {"3", "1"}));
  ax::tensor<float, 2> unreduced({3, 5});
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::sum<1>(x, ax::into(unreduced)); }));
  std::vector<std::int16_t> indices(2);
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::max<1>(x, ax::into(out, indices), ax::with_index); }, {"2"}));

  const ax::tensor<bool, 1> mask({4});
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::mean<1>(x, ax::where(mask), ax::into(out)); }, {"4", "5"}));
  const ax::tensor<float, 2> one_column({3, 1});
  CHECK(fails_with(errc::shape_mismatch, [&] { ax::mean<1>(one_column, ax::where(mask), ax::into(out)); }));
  CHECK(elements_of(out) == list{1, 2, 3});
}

TEST_CASE("an output may keep or drop each reduced axis, beside kept axes of extent 1") {
  const auto sum_into = [](const ax::dims<4>& extents, const std::vector<int>& axes, const ax::dims<3>& out_extents) {
    const std::vector<float> ones(16, 1);
    ax::tensor<float, 3> out(out_extents);
    ax::sum(ax::view<const float, 4>(ones.data(), extents), ax::along(axes), ax::into(out));
    return elements_of(out);
  };
  CHECK(sum_into({4, 1, 1, 2}, {0}, {1, 1, 2}) == list{4, 4});
  CHECK(sum_into({4, 2, 1, 2}, {0, 1}, {1, 1, 2}) == list{8, 8});
  CHECK(sum_into({2, 4, 2, 1}, {1, 2}, {2, 1, 1}) == list{8, 8});
  CHECK(sum_into({4, 2, 2, 1}, {0, 2}, {1, 2, 1}) == list{8, 8});
  // A 1 before a longer axis cannot stand for one after it.
  CHECK(fails_with(errc::shape_mismatch, [&] { sum_into({4, 2, 2, 1}, {0, 1}, {1, 1, 2}); }));
  CHECK(fails_with(errc::shape_mismatch, [&] { sum_into({4, 1, 2, 1}, {0}, {1, 1, 2}); }));
  CHECK(fails_with(errc::shape_mismatch, [&] { sum_into({4, 2, 2, 1}, {0, 2}, {1, 1, 2}); }));
}

TEST_CASE("along refuses an axis that is out of range or repeated") {
  const ax::tensor<float, 3> x({2, 2, 2});
  const auto sum_along = [&](const std::vector<ax::index_t>& axes) {
    return [&x, axes] { (void)ax::sum(x, ax::along(axes)); };
  };
  CHECK(fails_with(errc::invalid_argument, sum_along({7}), {"7", "3"}));
  CHECK(fails_with(errc::invalid_argument, sum_along({-4}), {"-4"}));
  CHECK(fails_with(errc::invalid_argument, sum_along({ax::index_t{1} << 32}), {"4294967296"}));
  CHECK(fails_with(errc::invalid_argument, sum_along({2, -1})));
  CHECK(fails_with(errc::invalid_argument, sum_along(std::vector<ax::index_t>(20, 0))));
}

TEST_CASE("an op refuses parameters outside its domain") {
  const auto x = vector_of({1, 2});
  const auto with = [&]<class Op>(Op parameters) { return [&x, parameters] { (void)ax::reduce<Op>(x, parameters); }; };
  CHECK(fails_with(errc::invalid_argument, with(op::norm_lp{.p = 0.5}), {"p", "0.5"}));
  CHECK(fails_with(errc::invalid_argument, with(op::norm_lp{.p = quiet_nan})));
  CHECK(fails_with(errc::invalid_argument, with(op::norm_lp_sum{.p = infinity})));
  CHECK(fails_with(errc::invalid_argument, with(op::norm_lp_sum{.eps = -1}), {"eps", "-1"}));
  CHECK(fails_with(errc::invalid_argument, with(op::norm_lp_sum{.eps = infinity})));
}

TEST_CASE("the maximum along an empty axis is an error") {
  const ax::tensor<float, 2> x({2, 0});
  CHECK(fails_with(errc::invalid_argument, [&] { (void)ax::max<1>(x); }, {"if_empty"}));
  CHECK(ax::max<0>(x).size() == 0);
}

TEST_CASE("an index type must number the slice, and leave -1 free where a slice can be emptied") {
  const auto x = counting(ax::tensor<float, 1>({257}));
  const auto first = [&](ax::index_t n) { return ax::slice<0>(x, 0, n); };
  std::uint8_t index = 9;
  CHECK(fails_with(errc::invalid_argument, [&] { ax::argmax(first(257), ax::into(index)); }, {"257"}));
  CHECK(fails_with(errc::invalid_argument, [&] { ax::argmax(first(256), ax::into(index), ax::nan::omit); }, {"256"}));
  CHECK(index == 9);
  ax::argmax(first(256), ax::into(index));
  CHECK(index == 255);
  ax::argmax(first(255), ax::into(index), ax::nan::omit);
  CHECK(index == 254);
  CHECK(ax::argmax(first(128), ax::index_as<std::int8_t>) == 127);
  CHECK(fails_with(errc::invalid_argument, [&] { (void)ax::argmax(first(129), ax::index_as<std::int8_t>); }));
}

TEST_CASE("an exception from a user's function is passed on") {
  const auto x = vector_of({1, 2});
  CHECK_THROWS_AS(ax::sum(ax::elementwise([](float) -> float { throw std::domain_error("f"); }, x)), std::domain_error);
}

}  // namespace
