// What a collective costs: the bytes and messages that a rank sends, and the memory that it holds.
#include "ranks.hpp"
#include "support/allocations.hpp"

namespace ranks {
namespace {

using ax::detail::status;
using ax::detail::comm::link;
using ax::detail::comm::seconds;

// Stands between a communicator and its transport.
class meter final : public ax::detail::comm::transport {
 public:
  static meter& on(const ax::communicator& comm) {
    auto& wire = ax::detail::comm::access::session_of(comm).wire;
    wire = std::make_unique<meter>(std::move(wire));
    return static_cast<meter&>(*wire);
  }

  explicit meter(std::unique_ptr<transport> inner) : inner_(std::move(inner)) {}

  status exchange(std::span<link> links, seconds timeout) override {
    for (const link& each : links) {
      ++messages;
      bytes += each.sent.size();
    }
    return inner_->exchange(links, timeout);
  }

  status release(std::span<const link> links, seconds timeout) override { return inner_->release(links, timeout); }
  [[nodiscard]] bool lends() const override { return inner_->lends(); }
  void close(const status& reason) override { inner_->close(reason); }
  status check_caller() override { return inner_->check_caller(); }
  status new_channel(int& channel) override { return inner_->new_channel(channel); }
  std::unique_ptr<transport> subgroup(std::span<const int> members, std::span<const int> channels, int rank) override {
    return inner_->subgroup(members, channels, rank);
  }

  std::size_t messages = 0;
  std::size_t bytes = 0;

 private:
  std::unique_ptr<transport> inner_;
};

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t header = 16;

}  // namespace

TEST_CASE("a rank sends at most its input, its result and headers", "[huge]") {
  on({2, 3, 5, 64}, [](member& self) {
    meter& sent = meter::on(self.comm);
    const auto expect_at_most = [&](std::size_t bytes, place where = place::current()) {
      expect(sent.bytes > mebibyte / 4 && sent.bytes <= bytes + header * sent.messages, std::to_string(sent.bytes),
             where);
      sent.bytes = sent.messages = 0;
    };
    std::vector<float> x(mebibyte / sizeof(float) + 1);
    ax::all_reduce<op::sum>(self.comm, x);
    expect_at_most(2 * mebibyte);
    ax::all_reduce<op::var>(self.comm, x);  // Its state is several times the size of a float.
    expect_at_most(2 * mebibyte);
    std::vector<std::int8_t> narrow(mebibyte);
    ax::all_reduce<op::sum>(self.comm, narrow);
    expect_at_most(2 * mebibyte);
  });
}

TEST_CASE("messages are as many as the manual calculates", "[huge]") {
  on({2, 3, 5, 64}, [](member& self) {
    meter& sent = meter::on(self.comm);
    const auto peers = static_cast<std::size_t>(self.size - 1);
    expect_usable(self.comm);
    if (self.size < 64) expect(sent.messages == peers);

    const std::size_t length = 4 * mebibyte;
    const std::size_t round =
        (peers + 1) * (ax::detail::comm::tuning::chunk_bytes / std::min<std::size_t>(peers + 1, 8));
    const std::size_t rounds = (length + round - 1) / round;
    std::vector<float> x(length / sizeof(float));
    sent.messages = 0;
    ax::all_reduce<op::sum>(self.comm, x);
    const bool swaps = self.size == 2 && !sent.lends();
    expect(sent.messages == peers * (1 + (swaps ? 1 : 2) * rounds));
  });
}

TEST_CASE("scratch is bounded by the chunk, and a second call allocates nothing", "[huge]") {
  on({1, 2, 3, 5, 9}, [](member& self) {
    std::vector<float> x(4 * mebibyte);
    const ax::view<float, 1> backwards(&x.back(), {x.size()}, {-1});
    // The count is of the whole process, which may hold all the ranks.
    const auto allocated = [&] {
      self.barrier();
      const auto made = support::allocations_of([&] {
        self.barrier();
        ax::all_reduce<op::sum>(self.comm, backwards);
        self.barrier();
      });
      self.barrier();
      return made.bytes /
             (ax::detail::comm::access::session_of(self.comm).wire->lends() ? static_cast<std::size_t>(self.size) : 1);
    };
    const std::size_t first = allocated(), second = allocated();
    expect(first > 0 && first < 8 * ax::detail::comm::tuning::chunk_bytes, std::to_string(first));
    expect(second == 0, std::to_string(second));
  });
}

TEST_CASE("groups share their scratch") {
  on({2, 3}, [](member& self) {
    constexpr std::size_t groups = 40;
    std::vector<float> x(large);
    ax::all_reduce<op::sum>(self.comm, x);
    self.barrier();
    const auto made = support::allocations_of([&] {
      for (std::size_t i = 0; i < groups; ++i)
        ax::all_reduce<op::sum>(self.comm.create_group(std::to_string(i), std::views::iota(0, self.size)), x);
    });
    // The count may include the other ranks.
    expect(made.bytes < groups * 16'384, std::to_string(made.bytes));
  });
}

TEST_CASE("calls with one fusion id travel as one collective") {
  on_several([](member& self) {
    meter& sent = meter::on(self.comm);
    std::vector<float> x(100);
    ax::batch calls(self.comm);
    for (int i = 0; float& each : x) calls.all_reduce<op::sum>(each, ax::fusion_id(i++ % 2));
    calls.run();
    expect(sent.messages == 2 * static_cast<std::size_t>(self.size - 1));
  });
}

}  // namespace ranks
