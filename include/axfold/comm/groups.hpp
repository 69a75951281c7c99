// Checks, makes and finds named groups of ranks.
#pragma once

#include <axfold/comm/agreement.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

inline status check_name(std::string_view name) {
  constexpr std::size_t longest = 127;
  if (!name.empty() && name.size() <= longest) return {};
  return status::failure(errc::invalid_argument, "a group's name has 1 to %zu bytes, but this one has %zu", longest,
                         name.size());
}

inline status check_rank(const char* role, index_t rank, int size) {
  if (0 <= rank && rank < size) return {};
  return status::failure(errc::invalid_argument, "%s %lld is outside a group of %d ranks", role, printed(rank), size);
}

// Looks at a communicator and its groups, then in the same way at the one that it was made from.
inline std::shared_ptr<session> find_group(std::shared_ptr<session> from, std::string_view name) {
  for (; from; from = from->parent.lock()) {
    if (from->name == name) return from;
    const auto found = std::ranges::find(from->groups, name, &session::name);
    if (found != from->groups.end()) return *found;
  }
  return nullptr;
}

inline status check_group(const std::shared_ptr<session>& parent, std::string_view name,
                          std::span<const index_t> members) {
  if (status named = check_name(name); !named.ok()) return named;
  std::vector<bool> listed(static_cast<std::size_t>(parent->size));
  for (const index_t member : members) {
    if (status inside = check_rank("member", member, parent->size); !inside.ok()) return inside;
    if (listed[static_cast<std::size_t>(member)]) {
      return status::failure(errc::invalid_argument, "rank %lld is repeated in the members %s", printed(member),
                             list_text(members).c_str());
    }
    listed[static_cast<std::size_t>(member)] = true;
  }
  if (name != "world" && !find_group(parent, name)) return {};
  return status::failure(errc::invalid_argument, "there is already a group named \"%s\"", std::string(name).c_str());
}

inline std::shared_ptr<session> make_group(const std::shared_ptr<session>& parent, std::string_view name,
                                           std::span<const index_t> members) {
  const auto own_place = std::ranges::find(members, parent->rank);
  if (own_place == members.end()) {
    raise(status::failure(errc::invalid_argument, "rank %d calls create_group, but is not one of the members %s",
                          parent->rank, list_text(members).c_str()));
  }
  // Even with a bad name or list, the members that exist are told.
  std::vector<int> ranks;
  for (const index_t member : members) {
    if (0 <= member && member < parent->size) ranks.push_back(static_cast<int>(member));
  }
  const std::vector<int> ordered = ranks;
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());

  const auto describe = [&](statement& terms) {
    terms.add("call", label("create_group"));
    terms.add("name", label(name));
    terms.add("members", members);
  };
  turn call(*parent);
  int channel = 0;
  status local_error = check_group(parent, name, members);
  if (local_error.ok()) local_error = parent->wire->new_channel(channel);
  const auto offers = agree(call, {ranks, local_error, digest_of(describe), raw_bytes(channel)}, describe);
  std::vector<int> channels(ordered.size());
  std::ranges::transform(ordered, channels.begin(), [&](int member) {
    return from_bytes<int>(offers[static_cast<std::size_t>(std::ranges::lower_bound(ranks, member) - ranks.begin())]);
  });
  call.release();

  const auto rank = static_cast<int>(own_place - members.begin());
  auto group = std::make_shared<session>(parent->wire->subgroup(ordered, channels, rank),
                                         static_cast<int>(ordered.size()), rank, name);
  group->timeout = parent->timeout;
  group->parent = parent;
  group->scratch = parent->scratch;
  parent->groups.push_back(group);
  call.finish();
  return group;
}

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
