// What an Eigen user would write: results that convert, ranges of vectors and records, and compound assignment.
#define EIGEN_USE_THREADS  // for the files that are compiled after this one
#include <axfold/eigen.hpp>

#include "support/errors.hpp"

namespace at_home {

namespace ax = axfold;

TEST_CASE("a tensor converts and assigns to Eigen's types") {
  ax::tensor<float, 2> t({2, 3});
  for (float next = 0; float& each : t) each = ++next;
  const Eigen::Matrix<float, 2, 3> wanted{{1, 2, 3}, {4, 5, 6}};
  const Eigen::MatrixXf matrix = t;
  Eigen::Array<float, -1, -1, Eigen::RowMajor> array;
  array = t;
  Eigen::Tensor<float, 2> by_columns = t;
  Eigen::Tensor<float, 2, Eigen::RowMajor> by_rows;
  by_rows = t;
  CHECK((matrix == wanted && array.matrix() == wanted && by_columns(1, 0) == 4 && by_rows(1, 0) == 4));
  by_columns = ax::eval(ax::permute<1, 0>(t));
  CHECK((by_columns.dimension(0) == 3 && by_columns(2, 0) == 3));

  Eigen::VectorXf column = ax::sum<0>(t);
  const Eigen::RowVector3f row(ax::sum<0>(t));
  CHECK((column == Eigen::Vector3f(5, 7, 9) && row == column.transpose()));
  column = ax::sum<1>(t);
  CHECK(column == Eigen::Vector2f(6, 15));
  Eigen::Vector3f fixed = Eigen::Vector3f::Ones();
  CHECK(support::fails_with(ax::errc::shape_mismatch, [&] { fixed = ax::sum<1>(t); }, {"[2]", "3 x 1"}));
  CHECK(fixed == Eigen::Vector3f::Ones());
  static_assert(!std::is_convertible_v<ax::tensor<float, 1>, Eigen::VectorXd>);
  static_assert(!std::is_convertible_v<ax::tensor<float, 2>, Eigen::VectorXf>);
}

TEST_CASE("new calls give Eigen results for Eigen operands") {
  const Eigen::MatrixXf m{{1, 2}, {3, 6}};
  const Eigen::RowVector2f w(3, 1);
  CHECK(ax::mean<1>(m, ax::weights(w)) == Eigen::Vector2f(1.25, 3.75));
  CHECK(ax::dot<1>(m, w) == Eigen::Vector2f(5, 15));
  CHECK(std::get<1>(ax::sum<0>(ax::zip(m, w))) == Eigen::Vector2f(6, 2));
  CHECK(ax::cumsum<0>(m) == Eigen::Matrix2f{{1, 2}, {4, 8}});
  CHECK(ax::median<0>(m) == Eigen::Vector2f(2, 4));
}

TEST_CASE("ranges of vectors, and members of records, are views") {
  struct point {
    Eigen::Vector3f place;
    std::uint8_t colour[3];
    double intensity;
  };
  std::vector<point> records{{{1, 2, 3}, {10, 20, 30}, 0.5}, {{3, 4, 5}, {50, 60, 70}, 1.5}};
  const std::vector<Eigen::Vector3f> cloud{records[0].place, records[1].place};
  CHECK(std::ranges::equal(ax::mean<0>(cloud), std::vector{2, 3, 4}));
  CHECK(&ax::member(records, &point::place)(1, 2) == &records[1].place.z());
  CHECK(&ax::member(std::as_const(records), &point::colour)(1, 1) == &records[1].colour[1]);
  ax::member(records, &point::intensity) *= 4;
  CHECK((records[0].intensity == 2 && records[1].intensity == 6));
  records.clear();
  CHECK(ax::member(records, &point::place).extents() == ax::dims<2>{0, 3});
}

TEST_CASE("compound assignment writes in place") {
  ax::tensor<float, 1> t({2});
  ((t += std::vector{510, 255}) /= 255) -= 1;
  Eigen::Vector2f v(1, 1);
  v += t;
  CHECK((t[0] == 1 && t[1] == 0 && v == Eigen::Vector2f(2, 1)));
}

TEST_CASE("unravel turns an index into a position") {
  const Eigen::MatrixXf image{{1, 2, 9}, {4, 5, 6}};
  const auto [row, column] = ax::unravel(ax::argmax(image), ax::as_view(image).extents());
  CHECK((row == 0 && column == 2));
  CHECK(support::fails_with(ax::errc::index_out_of_range, [] { ax::unravel(6, ax::dims<2>{2, 3}); }, {"6", "[2, 3]"}));
}

}  // namespace at_home
