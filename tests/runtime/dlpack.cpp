#include <axfold/dlpack.hpp>

#include "runtime/any_tensor.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace plans {
namespace {

// A 2 by 3 matrix that starts at the second float.
struct foreign_matrix {
  std::array<float, 7> memory{-1, 0, 1, 2, 3, 4, 5};
  std::array<std::int64_t, 2> shape{2, 3};
  DLTensor dl{memory.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, sizeof(float)};
};

using managed = std::unique_ptr<DLManagedTensorVersioned, decltype([](DLManagedTensorVersioned* x) { x->deleter(x); })>;

TEST_CASE("A DLTensor is viewed in place, from its byte_offset, and is row-major without strides") {
  foreign_matrix m;
  const auto dense = ax::from_dlpack<float, 2>(m.dl);
  CHECK(dense.data() == &m.memory[1]);
  CHECK(support::elements_of(dense) == support::list{0, 1, 2, 3, 4, 5});

  std::array<std::int64_t, 2> strides{-1, 2};
  m.dl.strides = strides.data();
  const DLManagedTensor legacy{m.dl, nullptr, nullptr};
  CHECK(support::elements_of(ax::from_dlpack<const float, 2>(&legacy)) == support::list{0, 2, 4, -1, 1, 3});
  CHECK(describe(legacy).desc() == tensor_desc(dtype::f32, {2, 3}, {-1, 2}));
  CHECK(describe(&m.dl).data() == &m.memory[1]);

  m.dl = {&m.memory[3], {kDLCUDAHost, 0}, 0, m.dl.dtype, nullptr, nullptr, 0};
  CHECK(ax::from_dlpack<float, 0>(m.dl)() == 2);
  m.shape[0] = 0;
  m.dl = {nullptr, {kDLCPU, 0}, 2, m.dl.dtype, m.shape.data(), nullptr, 8};
  CHECK(ax::from_dlpack<float, 2>(m.dl).size() == 0);
}

TEST_CASE("Each dtype has DLPack's code and width") {
  constexpr std::array<std::array<std::uint8_t, 2>, 15> names{{{kDLBool, 8},
                                                               {kDLInt, 8},
                                                               {kDLInt, 16},
                                                               {kDLInt, 32},
                                                               {kDLInt, 64},
                                                               {kDLUInt, 8},
                                                               {kDLUInt, 16},
                                                               {kDLUInt, 32},
                                                               {kDLUInt, 64},
                                                               {kDLFloat, 16},
                                                               {kDLBfloat, 16},
                                                               {kDLFloat, 32},
                                                               {kDLFloat, 64},
                                                               {kDLComplex, 64},
                                                               {kDLComplex, 128}}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const managed made(allocate_dlpack({all_types[i], {2}}));
    CHECK(std::array{made->dl_tensor.dtype.code, made->dl_tensor.dtype.bits} == names[i]);
    CHECK(describe(made.get()).desc().type() == all_types[i]);
  }
}

TEST_CASE("describe and from_dlpack refuse the same bad tensors") {
  const auto both_refuse = [](auto spoil, errc code, std::initializer_list<std::string_view> words) {
    foreign_matrix m;
    spoil(m.dl);
    const described_tensor described = describe(m.dl);
    return !described && described.data() == nullptr && !plan_reduce({}, described.desc(), {dtype::f32, {}}) &&
           refused(described.status(), code, words) &&
           support::fails_with(code, [&] { ax::from_dlpack<const float, 2>(m.dl); }, words);
  };
  CHECK(both_refuse([](DLTensor& x) { x.device = {kDLCUDA, 1}; }, errc::invalid_argument, {"device 1 of type 2"}));
  CHECK(both_refuse([](DLTensor& x) { x.dtype.lanes = 4; }, errc::unsupported_type, {"4 lanes"}));
  CHECK(both_refuse([](DLTensor& x) { x.dtype = {kDLFloat8_e4m3, 8, 1}; }, errc::unsupported_type, {"code 8, 8 bits"}));
  CHECK(both_refuse([](DLTensor& x) { x.dtype = {kDLBool, 1, 1}; }, errc::unsupported_type, {"1 bits"}));
  CHECK(both_refuse([](DLTensor& x) { x.ndim = 9; }, errc::invalid_argument, {"ndim is 9"}));
  CHECK(both_refuse([](DLTensor& x) { x.ndim = -1; }, errc::invalid_argument, {"ndim is -1"}));
  CHECK(both_refuse([](DLTensor& x) { x.shape = nullptr; }, errc::null_pointer, {"shape"}));
  CHECK(both_refuse([](DLTensor& x) { x.shape[1] = -3; }, errc::invalid_argument, {"[2, -3]"}));
  CHECK(both_refuse([](DLTensor& x) { x.data = nullptr; }, errc::null_pointer, {"data", "[2, 3]"}));
  CHECK(both_refuse([](DLTensor& x) { x.byte_offset = UINT64_MAX; }, errc::invalid_argument, {"byte_offset"}));
  CHECK(refused(describe(static_cast<DLTensor*>(nullptr)).status(), errc::null_pointer, {"null"}));
}

TEST_CASE("A view needs the tensor's own type, rank and alignment") {
  foreign_matrix m;
  CHECK(support::fails_with(errc::unsupported_type, [&] { ax::from_dlpack<int, 2>(m.dl); }, {"f32", "i32"}));
  CHECK(support::fails_with(errc::shape_mismatch, [&] { ax::from_dlpack<float, 1>(m.dl); }, {"[2, 3]", "rank 1"}));
  m.dl.byte_offset = 1;
  CHECK(support::fails_with(errc::invalid_argument, [&] { ax::from_dlpack<float, 2>(m.dl); }, {"multiple of 4"}));
}

TEST_CASE("A read-only tensor is never written, and another major version is not read") {
  foreign_matrix m;
  DLManagedTensorVersioned x{{1, 99}, nullptr, nullptr, DLPACK_FLAG_BITMASK_READ_ONLY, m.dl};
  CHECK(ax::from_dlpack<const float, 2>(x)(1, 2) == 5);
  CHECK(support::fails_with(errc::invalid_argument, [&] { ax::from_dlpack<float, 2>(x); }, {"read-only"}));
  CHECK((describe(x).is_read_only() && describe(x).writable_data() == nullptr));
  x.flags = DLPACK_FLAG_BITMASK_IS_COPIED;
  CHECK(describe(x).writable_data() == &m.memory[1]);
  x.version.major = 2;
  CHECK(refused(describe(x).status(), errc::invalid_argument, {"2.99"}));
}

TEST_CASE("to_dlpack hands over a tensor's own memory") {
  auto t = support::matrix_of<double>({{1, 2, 3}, {4, 5, 6}});
  const double* const memory = t.data();
  const managed x(ax::to_dlpack(std::move(t)));
  const DLTensor& dl = x->dl_tensor;
  CHECK((x->version.major == DLPACK_MAJOR_VERSION && x->flags == 0 && dl.device.device_type == kDLCPU));
  CHECK((dl.data == memory && dl.byte_offset == 0 && dl.ndim == 2));
  CHECK(std::array{dl.shape[0], dl.shape[1], dl.strides[0], dl.strides[1]} == std::array<std::int64_t, 4>{2, 3, 3, 1});
  CHECK(ax::from_dlpack<double, 2>(x.get())(1, 1) == 5);

  ax::tensor<int, 0> one;
  one() = 7;
  const managed lone(ax::to_dlpack(std::move(one)));
  CHECK(ax::from_dlpack<int, 0>(*lone)() == 7);
  CHECK(ax::from_dlpack<short, 1>(*managed(ax::to_dlpack(std::vector<short>{8, 9})))(1) == 9);
  CHECK(managed(ax::to_dlpack(ax::tensor<float, 2>({0, 3})))->dl_tensor.data == nullptr);
}

TEST_CASE("to_legacy_dlpack hands a tensor over without a version") {
  auto t = support::matrix_of<double>({{1, 2, 3}, {4, 5, 6}});
  const double* const memory = t.data();
  DLManagedTensor* const x = ax::to_legacy_dlpack(std::move(t));
  CHECK(x->dl_tensor.data == memory);
  CHECK(describe(x).desc() == tensor_desc(dtype::f64, {2, 3}));
  CHECK(ax::from_dlpack<double, 2>(x)(1, 1) == 5);
  x->deleter(x);
}

TEST_CASE("A plan goes from one DLPack tensor to a new one") {
  const foreign_matrix m;
  const described_tensor input = describe(m.dl);
  const auto plan = plan_reduce({.op = reduce_op::sum}, input.desc(), {dtype::i16, {1, 3}, {0, -1}});
  const managed result(allocate_dlpack(plan.output()));
  REQUIRE(plan.run({.input = input.data(), .output = describe(*result).writable_data(), .beta = 1}).ok());
  CHECK(support::elements_of(ax::from_dlpack<std::int16_t, 2>(*result)) == support::list{3, 5, 7});
  CHECK(std::bit_cast<std::uintptr_t>(result->dl_tensor.data) % 256 == 0);
  CHECK(allocate_dlpack({dtype::f32, {-1}}) == nullptr);
}

}  // namespace
}  // namespace plans
