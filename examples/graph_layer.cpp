// One message-passing layer of a graph network. Each node attends to the nodes that point at it, and adds the weighted
// mean of their features to its own. Then the nodes of each graph in the batch are pooled.
#include <axfold/axfold.hpp>
#include <cmath>
#include <iostream>
#include <vector>

namespace ax = axfold;
namespace op = ax::op;

// The softmax of the scores over the edges into each node. The greatest score is taken out first and by itself: in a
// logsumexp of large scores, the logarithm of the sum would be rounded away.
ax::tensor<float, 1> edge_softmax(const ax::tensor<float, 1>& score, const std::vector<int>& to, ax::index_t nodes) {
  const auto peak = ax::scatter_reduce<op::max, 0>(score, to, ax::num_slots(nodes));
  const auto share = ax::eval(ax::exp(score - ax::gather<0>(peak, to)));
  const auto total = ax::scatter_reduce<op::sum, 0>(share, to, ax::num_slots(nodes));
  return ax::eval(share / ax::gather<0>(total, to));
}

int main() {
  // Two graphs: nodes 0 to 2, and nodes 3 and 4. Edge e goes from from[e] to to[e].
  const std::vector<int> first_node{0, 3, 5};
  const std::vector<int> from{1, 2, 0, 4};
  const std::vector<int> to{0, 0, 1, 3};
  const std::vector<float> features{1, 0, 1, 2, 0, 4, -1, 1, 3, -2};
  const ax::view<const float, 2> h(features.data(), {5, 2});
  const ax::index_t nodes = h.extent(0);

  // An edge's score is the dot product of its ends, and its weight the softmax over the edges into the same node.
  const auto score = ax::sum<1>(ax::gather<0>(h, from) * ax::gather<0>(h, to));
  const auto weight = edge_softmax(score, to, nodes);

  // The messages, a row for each edge, are never stored.
  const auto messages = ax::gather<0>(h, from) * ax::new_axis<1>(weight);
  const auto next = ax::scatter_reduce<op::sum, 0>(messages, to, ax::initial(h));
  const auto pooled = ax::segment_reduce<op::max, 0>(next, first_node);
  std::cout << "nodes\n" << next << "\ngraphs\n" << pooled << '\n';

  // Node 0 hears nodes 1 and 2 with scores 1 and 0, and node 3 only node 4.
  const float share = std::exp(1.0F) / (std::exp(1.0F) + 1);
  const bool right = std::abs(next(0, 0) - (1 + share)) < 1e-5F && std::abs(next(0, 1) - (4 - 2 * share)) < 1e-5F &&
                     pooled(0, 1) == 4 && pooled(1, 0) == 3 && pooled(1, 1) == -1;
  // Two edges of one score share the weight, however low it is.
  const auto faint = edge_softmax(ax::eval(ax::tensor<float, 1>({2}) - 1e9F), {0, 0}, 1);
  return right && faint(0) == 0.5F && faint(1) == 0.5F ? 0 : 1;
}
