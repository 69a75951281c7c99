// The options that carry operands, axes or executors.
#pragma once

#include <axfold/algo/common/back_end.hpp>
#include <axfold/algo/common/held_options.hpp>
#include <axfold/core/axes.hpp>
#include <axfold/core/options.hpp>
#include <axfold/expr/expression.hpp>

#include <initializer_list>

namespace axfold::detail::inline AXFOLD_ISA {

template <class... Views>
struct outputs : option_of<kind::into> {
  using elements = type_list<typename Views::value_type...>;

  std::tuple<Views...> views;

  static consteval bool has_ranks(int least, int most) {
    return ((Views::rank >= least && Views::rank <= most) && ...);
  }
};

template <class Expression>
struct masking : option_of<kind::where> {
  Expression mask;
};

// The mask of `where`, which must broadcast to that shape.
template <int Rank, class... Options>
const auto& mask_among(const dims<Rank>& shape, const Options&... options) {
  const auto& mask = get_option<kind::where>(options...).mask;
  static_assert(std::remove_cvref_t<decltype(mask)>::rank <= Rank,
                "axfold: the mask of where has more axes than the tensor that it masks");
  check_column_broadcast<marks_of<option_t<kind::where, Options...>>, Rank>();
  require(check_broadcast("where: the mask", mask.shape, shape));
  return mask;
}

// One more than the highest rank: a longer list has gone wrong by then.
class axis_list : public option_of<kind::along> {
 public:
  template <class Range>
  explicit axis_list(const Range& axes) {
    for (const auto axis : axes) {
      using wide = integer_of_size<8, std::is_signed_v<decltype(axis)>>;
      if (count_ < axes_.size()) axes_[count_++] = static_cast<index_t>(std::min<wide>(axis, INT64_MAX));
    }
  }

  status resolve(axis_bits& set, int rank) const {
    set = 0;
    for (const index_t given : std::span(axes_).first(count_)) {
      if (given < -rank || given >= rank) {
        return status::failure(errc::invalid_argument,
                               "along: axis %lld is out of range for rank %d; it must be from %d to %d", printed(given),
                               rank, -rank, rank - 1);
      }
      const int axis = static_cast<int>(given < 0 ? given + rank : given);
      if (contains(set, axis)) {
        return status::failure(errc::invalid_argument, "along: axis %d is repeated in %s; name each one once", axis,
                               list_text(std::span(axes_).first(count_)).c_str());
      }
      set |= axis_bit(axis);
    }
    return {};
  }

 private:
  std::array<index_t, max_rank + 1> axes_{};
  std::size_t count_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// One output for each result.
template <operand... Outputs>
auto into(Outputs&&... out) {
  return detail::outputs<decltype(detail::as_output(std::forward<Outputs>(out)))...>{
      {}, {detail::as_output(std::forward<Outputs>(out))...}};
}

template <operand Mask>
auto where(Mask&& mask) {
  static_assert(!detail::number<std::remove_cvref_t<Mask>>,
                "axfold: where takes a mask, not a plain bool; did a comparison have no tensor on either side?");
  if constexpr (std::same_as<detail::element_t<Mask>, bool>) {
    return detail::with_marks<detail::marks_of<Mask>>(
        detail::masking<detail::expression_t<Mask>>{{}, detail::to_expression(std::forward<Mask>(mask))});
  } else {
    static_assert(detail::never<Mask>, "axfold: where takes a mask of bool; write mask != 0");
    return detail::masking<detail::expression_t<bool>>{};  // so that the call adds no error of its own
  }
}

// The executor must outlive the call.
template <executor E>
detail::execution_on<detail::executor_ref> on(E&& target) {
  return {{}, detail::executor_ref(target)};
}

#ifdef __CUDACC__
inline detail::execution on(cuda::stream target) { return {{}, target}; }
#endif

inline detail::axis_list along(std::initializer_list<index_t> axes) { return detail::axis_list(axes); }

template <std::integral I>
detail::axis_list along(std::initializer_list<I> axes) {
  return detail::axis_list(axes);
}

template <class Range>
  requires requires(const Range& axes) { requires std::integral<std::remove_cvref_t<decltype(*std::begin(axes))>>; }
detail::axis_list along(const Range& axes) {
  return detail::axis_list(axes);
}

}  // namespace axfold::inline AXFOLD_ISA
