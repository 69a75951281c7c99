// Borrows the memory of a DLPack tensor. Its owner stays the caller, who also calls its deleter.
#pragma once

#include <axfold/interop/dlpack_types.hpp>
#include <axfold/runtime/tensor_desc.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

template <class T>
concept dlpack_struct = one_of<std::remove_cv_t<T>, DLTensor, DLManagedTensor, DLManagedTensorVersioned>;

// Pinned and managed memory can be read from the CPU too.
constexpr bool is_on_host(DLDeviceType device) {
  return device == kDLCPU || device == kDLCUDAHost || device == kDLROCMHost || device == kDLCUDAManaged;
}

inline status check_fields(const DLTensor& x) {
  if (!is_on_host(x.device.device_type)) {
    return status::failure(errc::invalid_argument, "DLTensor: it is on device %d of type %d; copy it to the CPU first",
                           x.device.device_id, static_cast<int>(x.device.device_type));
  }
  if (!dtype_from(x.dtype)) {
    return status::failure(errc::unsupported_type, "DLTensor: no element type has code %d, %d bits and %d lanes",
                           x.dtype.code, x.dtype.bits, x.dtype.lanes);
  }
  if (x.ndim < 0 || x.ndim > max_rank) {
    return status::failure(errc::invalid_argument, "DLTensor: ndim is %d; it must be from 0 to %d", x.ndim, max_rank);
  }
  if (x.shape == nullptr && x.ndim > 0) {
    return status::failure(errc::null_pointer, "DLTensor: shape is null, but ndim is %d", x.ndim);
  }
  if (x.byte_offset > std::min<std::uint64_t>(INT64_MAX, ~std::bit_cast<std::uintptr_t>(x.data))) {
    return status::failure(errc::invalid_argument, "DLTensor: byte_offset %llu from %p is out of the address space",
                           static_cast<unsigned long long>(x.byte_offset), x.data);
  }
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::inline AXFOLD_ISA {

// A DLTensor, a DLManagedTensor or a DLManagedTensorVersioned, or a pointer to one.
template <class T>
concept dlpack_tensor = detail::plans::dlpack_struct<std::remove_pointer_t<T>>;

}  // namespace axfold::inline AXFOLD_ISA

namespace axfold::runtime::inline AXFOLD_ISA {

// What `describe` returns. If it tests false, its data is null and no plan takes its descriptor.
class described_tensor {
 public:
  explicit operator bool() const { return status_.ok(); }
  [[nodiscard]] const runtime::status& status() const { return status_; }

  [[nodiscard]] const tensor_desc& desc() const { return desc_; }
  [[nodiscard]] bool is_read_only() const { return read_only_; }

  // The element at position 0 of every axis: `byte_offset` is already added.
  [[nodiscard]] const void* data() const { return data_; }

  // Null for a read-only tensor, so that a plan refuses to write it.
  [[nodiscard]] void* writable_data() const { return read_only_ ? nullptr : data_; }

 private:
  template <dlpack_tensor Tensor>
  friend described_tensor describe(const Tensor& x) noexcept;

  described_tensor() = default;

  runtime::status read(const DLTensor& x) {
    if (auto checked = detail::plans::check_fields(x); !checked.ok()) return checked;
    const dtype type = detail::plans::dtype_from(x.dtype).value_or(dtype{});
    const detail::index_span extents(x.shape, static_cast<std::size_t>(x.ndim));
    const tensor_desc desc = x.strides == nullptr ? tensor_desc(type, extents)
                                                  : tensor_desc(type, extents, std::span(x.strides, extents.size()));
    if (auto checked = desc.check("DLTensor"); !checked.ok()) return checked;
    if (x.data == nullptr && detail::product(extents) > 0) {
      return runtime::status::failure(errc::null_pointer, "DLTensor: data is null, but extents %s need elements",
                                      detail::list_text(extents).c_str());
    }
    desc_ = desc;
    if (x.data != nullptr) data_ = static_cast<std::byte*>(x.data) + x.byte_offset;
    return {};
  }

  runtime::status read(const DLManagedTensor& x) { return read(x.dl_tensor); }

  // Under another major version, no other field may be read.
  runtime::status read(const DLManagedTensorVersioned& x) {
    if (x.version.major != DLPACK_MAJOR_VERSION) {
      return runtime::status::failure(errc::invalid_argument,
                                      "DLTensor: its DLPack version is %u.%u, but only %d.x can be read",
                                      x.version.major, x.version.minor, DLPACK_MAJOR_VERSION);
    }
    read_only_ = (x.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    return read(x.dl_tensor);
  }

  template <class Tensor>
  runtime::status read(const Tensor* x) {
    return x != nullptr ? read(*x)
                        : runtime::status::failure(errc::null_pointer, "DLTensor: the pointer to it is null");
  }

  runtime::status status_;
  tensor_desc desc_{dtype{-1}, {}};
  void* data_ = nullptr;
  bool read_only_ = false;
};

template <dlpack_tensor Tensor>
described_tensor describe(const Tensor& x) noexcept {
  described_tensor described;
  described.status_ = described.read(x);
  return described;
}

}  // namespace axfold::runtime::inline AXFOLD_ISA

namespace axfold::detail::inline AXFOLD_ISA::plans {

template <class T>
status check_viewable(const runtime::described_tensor& x, int rank) {
  if (!x) return x.status();
  if (x.desc().type() != runtime::dtype_of<T>) {
    return status::failure(errc::unsupported_type, "from_dlpack: the tensor holds %s, but the view is of %s",
                           runtime::name_of(x.desc().type()), runtime::name_of(runtime::dtype_of<T>));
  }
  if (x.desc().rank() != rank) {
    return status::failure(errc::shape_mismatch, "from_dlpack: the tensor has shape %s, but the view has rank %d",
                           list_text(x.desc().extents()).c_str(), rank);
  }
  if (x.is_read_only() && !std::is_const_v<T>) {
    return status::failure(errc::invalid_argument, "from_dlpack: the tensor is read-only; ask for const elements");
  }
  if (std::bit_cast<std::uintptr_t>(x.data()) % alignof(T) == 0 || product(x.desc().extents()) == 0) return {};
  return status::failure(errc::invalid_argument, "from_dlpack: the data is at %p, but %s needs a multiple of %zu",
                         x.data(), runtime::name_of(x.desc().type()), alignof(T));
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::inline AXFOLD_ISA {

// Throws unless the tensor has exactly this element type and rank.
template <element T, int Rank, dlpack_tensor Tensor>
view<T, Rank> from_dlpack(const Tensor& x) {
  const runtime::described_tensor described = runtime::describe(x);
  detail::require(detail::plans::check_viewable<T>(described, Rank));
  return {static_cast<T*>(const_cast<void*>(described.data())), described.desc().extents().first<std::size_t{Rank}>(),
          described.desc().strides().first<std::size_t{Rank}>()};
}

}  // namespace axfold::inline AXFOLD_ISA
