#define EIGEN_USE_THREADS
#include <axfold/eigen.hpp>
#include <catch2/catch_template_test_macros.hpp>

#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using namespace support;

template <int Order>
using order = std::integral_constant<int, Order>;
using by_columns = order<Eigen::ColMajor>;
using by_rows = order<Eigen::RowMajor>;

// Element (i, j, k) is the number with the digits i, j, k.
template <int Order>
Eigen::Tensor<float, 3, Order> digits() {
  Eigen::Tensor<float, 3, Order> t(2, 3, 4);
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 3; ++j)
      for (int k = 0; k < 4; ++k) t(i, j, k) = static_cast<float>(100 * i + 10 * j + k);
  return t;
}

template <class Object>
list elements(Object&& object) {
  return elements_of(ax::as_view(object));
}

TEMPLATE_TEST_CASE("an Eigen tensor gives an Eigen tensor of the same order", "", by_columns, by_rows) {
  constexpr int order = TestType::value;
  const auto t = digits<order>();
  const auto sums = ax::sum<1>(t);
  static_assert(std::is_same_v<decltype(sums), const Eigen::Tensor<float, 2, order>>);
  CHECK(sums.dimension(0) == 2);
  CHECK(sums(1, 2) == 336);
  CHECK(elements(sums) == list{30, 33, 36, 39, 330, 333, 336, 339});

  const auto [value, index] = ax::max<0, 2>(t, ax::with_index);
  static_assert(std::is_same_v<decltype(index), const Eigen::Tensor<ax::index_t, 1, order>>);
  CHECK(elements(value) == list{103, 113, 123});
  CHECK(elements(index) == list{7, 7, 7});
}

TEMPLATE_TEST_CASE("an Eigen tensor's maps, chips, slices and shuffles are views", "", by_columns, by_rows) {
  constexpr int order = TestType::value;
  using indices = Eigen::array<Eigen::Index, 3>;
  auto t = digits<order>();
  const Eigen::TensorMap<const Eigen::Tensor<float, 3, order>> map(t.data(), 2, 3, 4);
  CHECK(&ax::as_view(map)(1, 2, 1) == &t(1, 2, 1));
  CHECK(&ax::as_view(t.template chip<1>(2))(1, 3) == &t(1, 2, 3));
  CHECK(&ax::as_view(std::as_const(t).chip(3, 2))(1, 2) == &t(1, 2, 3));
  CHECK(&ax::as_view(map.shuffle(Eigen::array<int, 3>{2, 0, 1}))(3, 1, 2) == &t(1, 2, 3));
  CHECK(elements(t.slice(indices{1, 1, 2}, indices{1, 2, 2})) == list{112, 113, 122, 123});
  CHECK(elements(t.shuffle(indices{2, 1, 0}).chip(1, 2).chip(2, 1)) == list{120, 121, 122, 123});
  CHECK(fails_with(ax::errc::index_out_of_range,
                   [&] { (void)ax::as_view(t.slice(indices{0, 2, 0}, indices{1, 2, 1})); }));

  Eigen::TensorFixedSize<float, Eigen::Sizes<2, 3, 4>, order> fixed = t;
  CHECK(&ax::as_view(fixed)(1, 0, 2) == &fixed(1, 0, 2));

  Eigen::Tensor<float, 3, order> out(2, 2, 4);
  out.setZero();
  CHECK(allocations_of([&] { ax::sum<1>(map, ax::into(out.chip(1, 1))); }).count == 0);
  CHECK((out(1, 1, 2) == 336 && out(1, 0, 2) == 0));
}

TEMPLATE_TEST_CASE("matrices and arrays keep their family and order", "", by_columns, by_rows) {
  using matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, TestType::value>;
  Eigen::Matrix<float, 2, 3, TestType::value> m;
  m << 1, 2, 3, 4, 5, 6;
  const auto rows = ax::sum<1>(m);
  const auto kept = ax::sum<0>(m, ax::keepdims);
  const auto columns = ax::sum<0>(m.array());
  static_assert(std::is_same_v<decltype(rows), const Eigen::Vector2f>);
  static_assert(std::is_same_v<decltype(ax::sum<1>(matrix(m))), Eigen::VectorXf>);
  static_assert(std::is_same_v<decltype(kept), const matrix>);
  static_assert(std::is_same_v<decltype(columns), const Eigen::Array3f>);
  CHECK(elements(rows) == list{6, 15});
  CHECK((kept.rows() == 1 && kept(0, 2) == 9));
  CHECK(elements(columns) == list{5, 7, 9});

  CHECK(extents_of(ax::as_view(m.row(1))) == list{3});
  CHECK(elements(m.row(1)) == list{4, 5, 6});
  CHECK(elements(m.col(1)) == list{2, 5});
  CHECK(elements(m.diagonal()) == list{1, 5});
  CHECK(&ax::as_view(m.transpose())(2, 1) == &m(1, 2));
  CHECK(&ax::as_view(m.block(0, 1, 2, 2))(1, 1) == &m(1, 2));
  const Eigen::Ref<const matrix> reference = m;
  CHECK(&ax::as_view(reference)(1, 1) == &m(1, 1));

  matrix out = matrix::Zero(2, 2);
  out.col(0) = ax::sum<1>(m);
  ax::sum<1>(m.leftCols(2), ax::into(out.col(1)));
  CHECK(elements(out) == list{6, 3, 15, 9});
}

TEST_CASE("a deferred result has the storage order, and so the bits, of the eager one") {
  Eigen::Tensor<float, 3> t(300, 200, 2);
  t.setRandom();
  const Eigen::Tensor<float, 1> eager = ax::sum<1>(ax::sum<2>(t));
  const auto deferred = ax::sum<1>(ax::sum<2>(t, ax::defer));
  CHECK(std::equal(eager.data(), eager.data() + 300, deferred.data()));
}

TEST_CASE("a map keeps its strides") {
  const float data[] = {0, 1, 2, 3, 4, 5, 6, 7};
  CHECK(elements(Eigen::Map<const Eigen::RowVectorXf, 0, Eigen::InnerStride<3>>(data, 3)) == list{0, 3, 6});
  CHECK(elements(Eigen::Map<const Eigen::MatrixXf, 0, Eigen::Stride<5, 2>>(data, 2, 2)) == list{0, 5, 2, 7});
  CHECK(ax::sum(Eigen::VectorXf()) == 0);
}

TEST_CASE("any other Eigen expression is evaluated first") {
  Eigen::MatrixXf m(2, 2);
  m << 1, 2, 3, 4;
  const Eigen::VectorXf product = ax::sum<1>(m * m);
  CHECK(elements(product) == list{17, 37});
  CHECK(ax::sum(m, ax::where(m.array() > 2)) == 7);
  const auto t = digits<Eigen::ColMajor>();
  using indices = Eigen::array<Eigen::Index, 3>;
  const Eigen::Tensor<float, 2> doubled = ax::sum<1>((t + t).slice(indices{}, indices{2, 3, 1}));
  CHECK(elements(doubled) == list{60, 660});
}

TEST_CASE("an expression owns an Eigen temporary") {
  const auto row = vector_of({1, 2});
  const auto e = [&] { return row + Eigen::VectorXf(Eigen::VectorXf::Constant(2, 10)) + Eigen::VectorXf::Ones(2); }();
  CHECK(elements_of(ax::eval(e)) == list{12, 13});
}

TEST_CASE("a using-directive leaves Eigen's operators and functions alone") {
  using namespace axfold;
  const Eigen::ArrayXf a = Eigen::ArrayXf::Zero(2);
  const Eigen::ArrayXf b = exp(a) + abs(a) * 2 + square(a) + sqrt(a) + pow(a, 2.0F) + floor(a) + round(-a);
  CHECK((b == 1 && !isnan(a)).all());
  const Eigen::Matrix2f ones = Eigen::Matrix2f::Ones();
  CHECK((ones * ones)(0, 0) == 2);
}

TEST_CASE("Eigen's 16-bit floats are elements") {
  Eigen::Matrix<Eigen::half, 2, 2> halves;
  halves << Eigen::half(1.5F), Eigen::half(6e4F), Eigen::half(-2.0F), Eigen::half(6e4F);
  CHECK(elements(ax::sum<0>(halves)) == list{-0.5, 12e4});
  const Eigen::Matrix<Eigen::half, Eigen::Dynamic, 1> least = ax::min<1>(halves);
  CHECK(static_cast<float>(least(1)) == -2);

  Eigen::Tensor<Eigen::bfloat16, 1> ones(4096), total(1);
  ones.setConstant(Eigen::bfloat16(1.0F));
  ax::sum(ones, ax::into(total));
  CHECK(static_cast<float>(total(0)) == 4096);
}

TEST_CASE("to_eigen maps a tensor") {
  auto t = counting(ax::tensor<float, 2>({2, 3}));
  ax::to_eigen(t)(1, 0) = 9;
  CHECK(t(1, 0) == 9);
  const Eigen::Tensor<float, 1, Eigen::RowMajor> sums = ax::to_eigen(std::as_const(t)).sum(Eigen::array<int, 1>{1});
  CHECK(elements(sums) == list{3, 18});
}

TEST_CASE("a ThreadPoolDevice is an executor") {
  Eigen::ThreadPool pool(3);
  const Eigen::ThreadPoolDevice device(&pool, 3);
  const Eigen::MatrixXf m = Eigen::MatrixXf::Random(1000, 1001);
  CHECK(ax::sum(m, ax::on(device)) == ax::sum(m));
  const auto fail = [](float) -> float { throw std::domain_error("task"); };
  CHECK_THROWS_AS(ax::sum(ax::elementwise(fail, m), ax::on(device)), std::domain_error);
  CHECK(ax::sum<1>(m, ax::on(device)) == ax::sum<1>(m));
}

}  // namespace
