// What Eigen's dense and tensor sides share: its 16-bit floats, which have the bits of axfold's, and its base classes.
#pragma once

#include <Eigen/Core>
#include <axfold/core/element.hpp>

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#include "axfold needs Eigen 3.4 or later, but the include path has an older one"
#endif

namespace axfold::detail {

template <>
struct element_traits<Eigen::half> {
  using canonical = float16;
};

template <>
struct element_traits<Eigen::bfloat16> {
  using canonical = bfloat16;
};

// What an Eigen result holds in place of T.
template <class T>
using eigen_scalar_t = std::conditional_t<std::same_as<T, float16>, Eigen::half,
                                          std::conditional_t<std::same_as<T, bfloat16>, Eigen::bfloat16, T>>;

template <template <class> class Base, class Derived>
void as_base(const Base<Derived>* object);

// Whether X has a base class Base<something>.
template <class X, template <class> class Base>
concept derives_from = requires(const X* x) { as_base<Base>(x); };

}  // namespace axfold::detail
