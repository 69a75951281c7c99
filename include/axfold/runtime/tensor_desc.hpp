// The type and layout of a tensor, without its data. Any values may be put in; the plan that gets it checks them.
#pragma once

#include <axfold/runtime/dtype.hpp>
#include <axfold/tensor/overlap.hpp>

namespace axfold::detail {

// Extents or strides, from a braced list of any integers or a range. It counts those that it has no room for.
class index_list {
 public:
  AXFOLD_PER_ISA index_list() = default;

  template <std::integral... I>
  AXFOLD_PER_ISA index_list(I... values) {
    (append(static_cast<index_t>(values)), ...);
  }

  template <class Range>
    requires requires(const Range& range) { requires std::integral<std::remove_cvref_t<decltype(*std::begin(range))>>; }
  AXFOLD_PER_ISA index_list(const Range& range) {
    for (const auto value : range) append(static_cast<index_t>(value));
  }

  [[nodiscard]] AXFOLD_PER_ISA int count() const { return count_; }

  [[nodiscard]] AXFOLD_PER_ISA std::span<const index_t> values() const {
    return {values_.data(), static_cast<std::size_t>(std::min(count_, max_rank))};
  }

  AXFOLD_PER_ISA bool operator==(const index_list&) const = default;

 private:
  AXFOLD_PER_ISA void append(index_t value) {
    if (count_ < max_rank) values_[static_cast<std::size_t>(count_)] = value;
    ++count_;
  }

  std::array<index_t, max_rank> values_{};
  int count_ = 0;
};

}  // namespace axfold::detail

namespace axfold::detail::inline AXFOLD_ISA::plans {

// Strides without gaps, in which the axes nest as they do in `model`. Of two that tie there, the later is inside,
// and one that does not move is outermost. They wrap where the extents are too large.
inline void dense_strides(index_t* strides, index_span extents, const index_t* model, index_t innermost = 1) {
  const auto pitch = [&](std::size_t axis) {
    const auto stride = static_cast<std::uint64_t>(model[axis]);
    return (model[axis] < 0 ? -stride : stride) - 1;
  };
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    auto stride = static_cast<std::uint64_t>(innermost);
    for (std::size_t other = 0; other < extents.size(); ++other) {
      const bool inside = pitch(other) < pitch(axis) || (pitch(other) == pitch(axis) && other > axis);
      if (inside && extents[other] > 1) stride *= static_cast<std::uint64_t>(extents[other]);
    }
    strides[axis] = static_cast<index_t>(stride);
  }
}

inline index_list dense_strides(index_span extents, const index_t* model = std::array<index_t, max_rank>{}.data()) {
  per_axis strides{};
  dense_strides(strides, extents, model);
  return index_span(strides, extents.size());
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::runtime {

// In the place of an output's strides: the plan chooses them, and plan.output() tells.
struct any_layout_t {};
inline constexpr any_layout_t any_layout{};

class tensor_desc {
 public:
  // One float.
  AXFOLD_PER_ISA tensor_desc() = default;

  // Row-major.
  AXFOLD_PER_ISA tensor_desc(dtype type, const detail::index_list& extents)
      : tensor_desc(type, extents, detail::plans::dense_strides(extents.values())) {}

  // Strides are in elements, and may be zero or negative.
  AXFOLD_PER_ISA tensor_desc(dtype type, const detail::index_list& extents, const detail::index_list& strides)
      : type_(type), extents_(extents), strides_(strides) {}

  // Deduced, so that a braced list always means strides.
  AXFOLD_PER_ISA tensor_desc(dtype type, const detail::index_list& extents, std::same_as<any_layout_t> auto /*tag*/)
      : tensor_desc(type, extents) {
    any_layout_ = true;
  }

  [[nodiscard]] AXFOLD_PER_ISA dtype type() const { return type_; }
  [[nodiscard]] AXFOLD_PER_ISA int rank() const { return extents_.count(); }
  [[nodiscard]] AXFOLD_PER_ISA std::span<const index_t> extents() const { return extents_.values(); }
  [[nodiscard]] AXFOLD_PER_ISA std::span<const index_t> strides() const { return strides_.values(); }
  [[nodiscard]] AXFOLD_PER_ISA bool has_any_layout() const { return any_layout_; }

  // From the lowest element to the end of the highest. 0 if there is none, or if check() fails.
  [[nodiscard]] AXFOLD_PER_ISA std::size_t size_bytes() const {
    if (!check().ok() || detail::product(extents()) == 0) return 0;
    index_t elements = 1;
    for (std::size_t axis = 0; axis < extents().size(); ++axis) {
      elements += detail::absolute(strides()[axis] * (extents()[axis] - 1));
    }
    return static_cast<std::size_t>(elements) * size_of(type_);
  }

  // Whether a tensor could look like this. `name` starts the message.
  AXFOLD_PER_ISA status check(const char* name = "tensor") const {
    if (status checked = detail::plans::check_dtype(name, type_); !checked.ok()) return checked;
    if (rank() > max_rank) {
      return status::failure(errc::invalid_argument, "%s: the rank is %d; it must be from 0 to %d", name, rank(),
                             max_rank);
    }
    if (strides_.count() != rank()) {
      return status::failure(errc::invalid_argument, "%s: there are %d extents but %d strides", name, rank(),
                             strides_.count());
    }
    status checked = detail::check_extents(extents());
    if (checked.ok()) checked = detail::check_strides(extents(), strides(), detail::plans::bytes_per(type_));
    return checked.ok() ? checked : status::failure(checked.code(), "%s: %s", name, checked.message());
  }

  AXFOLD_PER_ISA bool operator==(const tensor_desc&) const = default;

 private:
  dtype type_ = dtype::f32;
  detail::index_list extents_, strides_;
  bool any_layout_ = false;
};

}  // namespace axfold::runtime

namespace axfold::detail::inline AXFOLD_ISA::plans {

using runtime::tensor_desc;

// The descriptor must have passed its check.
inline strided erase(const tensor_desc& desc, const void* data) {
  strided erased{static_cast<std::byte*>(const_cast<void*>(data)), bytes_per(desc.type()), {}};
  for (std::size_t axis = 0; axis < desc.extents().size(); ++axis) {
    if (desc.extents()[axis] > 1) erased.stride[axis] = desc.strides()[axis] * erased.size;
  }
  return erased;
}

inline status check_input(const char* name, const tensor_desc& desc) {
  if (!desc.has_any_layout()) return desc.check(name);
  return status::failure(errc::invalid_argument, "%s: any_layout is for an output; give the strides of an input", name);
}

// Rank 0 acts as the shape [1].
inline index_span at_least_a_line(const tensor_desc& x) {
  static constexpr index_t one = 1;
  return x.rank() > 0 ? x.extents() : index_span(&one, 1);
}

// A negative one counts from the end.
inline status find_axis(int& axis, const char* name, index_t given, const tensor_desc& x) {
  const int rank = std::max(x.rank(), 1);
  if (given < -rank || given >= rank) {
    return status::failure(errc::invalid_argument, "%s: %lld is out of range for rank %d; it must be from %d to %d",
                           name, printed(given), x.rank(), -rank, rank - 1);
  }
  axis = static_cast<int>(given < 0 ? given + rank : given);
  return {};
}

inline status check_same_shape(const char* name, const tensor_desc& x, const char* owner, const tensor_desc& model) {
  if (std::ranges::equal(x.extents(), model.extents())) return {};
  return status::failure(errc::shape_mismatch, "%s: the shape is %s, but %s's is %s; they must be the same", name,
                         list_text(x.extents()).c_str(), owner, list_text(model.extents()).c_str());
}

// Gives `any_layout` the order of the input's axes. Both have passed their checks, and have one rank.
inline status resolve_output(tensor_desc& output, const tensor_desc& input) {
  if (output.has_any_layout()) {
    output = {output.type(), output.extents(), dense_strides(output.extents(), input.strides().data())};
    return output.check("output");
  }
  if (product(output.extents()) == 0 || self_overlap(erase(output, nullptr), output.extents()) != overlap::certain) {
    return {};
  }
  return status::failure(errc::invalid_argument,
                         "output: it overlaps itself, with extents %s and strides %s; each element needs its own place",
                         list_text(output.extents()).c_str(), list_text(output.strides()).c_str());
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
