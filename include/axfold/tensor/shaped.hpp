// What a view and a tensor share: storage, extents and strides.
#pragma once

#include <axfold/tensor/shape.hpp>

// A base's namespace takes part in argument-dependent lookup, so this one holds nothing else.
namespace axfold::detail::bases {

template <class Storage, int Rank>
class shaped {
 public:
  static constexpr int rank = Rank;

  [[nodiscard]] AXFOLD_PER_ISA const dims<Rank>& extents() const { return extents_; }
  [[nodiscard]] AXFOLD_PER_ISA const dims<Rank>& strides() const { return strides_; }
  [[nodiscard]] AXFOLD_PER_ISA index_t extent(int axis) const { return extents_.at(axis); }
  [[nodiscard]] AXFOLD_PER_ISA index_t stride(int axis) const { return strides_.at(axis); }
  [[nodiscard]] AXFOLD_PER_ISA index_t size() const { return product(extents_); }

 protected:
  [[gnu::always_inline]]
  AXFOLD_PER_ISA constexpr shaped(Storage storage, const dims<Rank>& extents, const dims<Rank>& strides)
      : storage_(storage), extents_(extents), strides_(strides) {}

  Storage storage_;
  dims<Rank> extents_, strides_;
};

}  // namespace axfold::detail::bases
