#include <axfold/eigen.hpp>
#include <catch2/catch_template_test_macros.hpp>

#include "support/errors.hpp"
#include "support/values.hpp"

namespace eigen_views {

namespace ax = axfold;
using Eigen::Dynamic, Eigen::fix, Eigen::seq, Eigen::seqN, Eigen::indexing::all;
using support::elements_of, support::list;

using column_major = Eigen::Matrix<float, Dynamic, Dynamic, Eigen::ColMajor>;
using row_major = Eigen::Matrix<float, Dynamic, Dynamic, Eigen::RowMajor>;

// Element (i, j) is 6 i + j.
template <class Matrix>
Matrix numbered() {
  Matrix m(6, 6);
  for (int i = 0; i < 36; ++i) m(i / 6, i % 6) = static_cast<float>(i);
  return m;
}

// No two elements under x are equal, so a view that reads the right ones also writes the right ones.
template <class X>
bool views_own_coefficients(X&& x) {
  static_assert(ax::output<X>);
  list own;
  for (Eigen::Index i = 0; i < x.rows(); ++i)
    for (Eigen::Index j = 0; j < x.cols(); ++j) own.push_back(x(i, j));
  return !own.empty() && elements_of(ax::as_view(x)) == own;
}

TEMPLATE_TEST_CASE("an indexed view has Eigen's coefficients", "", column_major, row_major) {
  auto m = numbered<TestType>();
  CHECK(views_own_coefficients(m(2, seq(0, 4, 2))));
  CHECK(views_own_coefficients(m(seq(1, 5, 2), 3)));
  CHECK(views_own_coefficients(m(seq(0, 4, 2), all)));
  CHECK(views_own_coefficients(m(seq(5, 0, -2), seqN(1, fix<2>, fix<3>))));
  CHECK(views_own_coefficients(m.transpose()(all, seq(1, 4, 3))));
  CHECK(views_own_coefficients(m.row(1)(seq(0, 5, 2))));
  CHECK(elements_of(ax::as_view(m(seq(0, 4, 2), all).transpose())).at(1) == 12);
  CHECK(ax::as_view(m(seqN(9, 0, 2), all)).size() == 0);
  static_assert(!ax::output<decltype(std::as_const(m)(2, seq(0, 4, 2)))>);
  CHECK(support::fails_with(ax::errc::index_out_of_range, [&] { (void)ax::as_view(m(2, seq(0, 6, 2))); }, {"6"}));

  CHECK(ax::sum(m(2, seq(0, 4, 2))) == 42);
  CHECK(ax::sum(m(std::vector{4, 1}, seq(2, 0, fix<-2>))) == 64);
  TestType expected = m;
  expected(2, 0) = expected(2, 2) = expected(2, 4) = -1;
  ax::assign(m(2, seq(0, 4, 2)), -1);
  CHECK(m == expected);
}

TEMPLATE_TEST_CASE("blocks, diagonals and wrappers have Eigen's coefficients", "", column_major, row_major) {
  auto m = numbered<TestType>();
  Eigen::Map<TestType, 0, Eigen::Stride<Dynamic, Dynamic>> spaced(m.data(), 3, 3, {12, 2});
  CHECK(views_own_coefficients(spaced.diagonal()));
  CHECK(views_own_coefficients(spaced.diagonal(-1)));
  CHECK(views_own_coefficients(spaced.template diagonal<1>().transpose()));
  CHECK(views_own_coefficients(spaced.row(1).tail(2)));
  CHECK(views_own_coefficients(spaced.array().transpose().bottomRows(2).matrix()));
  CHECK(elements_of(ax::as_view(spaced.diagonal().tail(2))) == list{14, 28});
}

TEST_CASE("a reshaped view steps as the object under it does") {
  auto rows = numbered<row_major>();
  auto columns = numbered<column_major>();
  CHECK(views_own_coefficients(columns.reshaped(4, 9)));
  CHECK(views_own_coefficients(columns.middleCols(1, 2).reshaped()));
  CHECK(views_own_coefficients(rows.reshaped<Eigen::RowMajor>(4, 9)));
  CHECK(elements_of(ax::as_view(rows.col(1).reshaped(2, 3))) == list{1, 13, 25, 7, 19, 31});
  CHECK(elements_of(ax::as_view(columns.row(1).reshaped<Eigen::RowMajor>(2, 3))) == list{6, 7, 8, 9, 10, 11});
  CHECK(elements_of(ax::as_view(rows.col(1).reshaped(2, 3).col(2))) == list{25, 31});
}

TEST_CASE("the parts of complex coefficients are views") {
  Eigen::MatrixXcf z(2, 3);
  z.real() << 1, 2, 3, 4, 5, 6;
  z.imag() = -z.real();
  CHECK(views_own_coefficients(z.real()));
  CHECK(views_own_coefficients(z.row(1).imag()));
  CHECK(elements_of(ax::as_view(z.imag().diagonal())) == list{-1, -5});
}

TEST_CASE("a column vector broadcasts along the axis that it is given") {
  const Eigen::Matrix3f points{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const Eigen::Vector3f q(1, 4, 7);
  CHECK(elements_of(ax::eval(points - ax::new_axis<1>(q))) == list{0, 1, 2, 0, 1, 2, 0, 1, 2});
  CHECK(elements_of(ax::eval(ax::as_view(points) - q.transpose())) == list{0, -2, -4, 3, 1, -1, 6, 4, 2});
  CHECK(ax::sum(ax::as_view(q) * q) == 66);
  const ax::view<const float, 1> plain = ax::as_view(q);
  CHECK(plain(2) == 7);
}

TEST_CASE("an expression of named Eigen objects, maps and views may be held, and gives current values") {
  auto m = numbered<column_major>();
  const auto block = m.col(1);
  const auto e = ax::as_view(m.col(0)) + block + Eigen::Map<column_major>(m.data(), 6, 6).col(2);
  m.setOnes();
  CHECK(ax::sum(e) == 18);
}

TEST_CASE("temporary Eigen blocks and expressions serve within their statement") {
  const auto m = numbered<column_major>();
  CHECK(ax::sum(ax::slice<0>(numbered<column_major>().col(0), 1, 3) + (m * 2).col(1).head(2)) == 34);
  CHECK(ax::sum(ax::max<1>(m.topRows(2), ax::where(m.topRows(2).array() < 9), ax::defer) * 2) == 26);
}

}  // namespace eigen_views
