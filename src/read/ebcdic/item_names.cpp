#include "read/ebcdic/item_names.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace outfeed {
namespace {

struct Namesake {
  const CopybookItem* item;
  // The named groups above it, outermost first.
  std::vector<std::string_view> groups;

  std::string qualified(size_t depth) const {
    std::string name;
    for (size_t index = groups.size() - std::min(depth, groups.size()); index < groups.size(); ++index) {
      name.append(groups[index]).push_back('_');
    }
    return name + item->name;
  }
};

using NamesakesByName = std::map<std::string, std::vector<Namesake>>;

void collect_namesakes(const CopybookItem& item, std::vector<std::string_view> groups, NamesakesByName& all) {
  if (!item.name.empty()) {
    if (item.format) all[upper_case(item.name)].push_back({&item, groups});
    groups.push_back(item.name);
  }
  for (const CopybookItem& child : item.children) collect_namesakes(child, groups, all);
}

size_t qualifiers_needed(const std::vector<Namesake>& namesakes) {
  const CopybookItem& first = *namesakes[0].item;
  const auto is_same_field = [&](const Namesake& other) {
    return other.item->offset == first.offset && other.item->format == first.format;
  };
  if (std::ranges::all_of(namesakes, is_same_field)) return 0;
  size_t best_depth = 0;
  size_t most_names = 1;
  for (size_t depth = 1;; ++depth) {
    std::set<std::string> names;
    bool has_more = false;
    for (const Namesake& namesake : namesakes) {
      names.insert(upper_case(namesake.qualified(depth)));
      has_more = has_more || namesake.groups.size() > depth;
    }
    if (names.size() > most_names) best_depth = depth;
    most_names = std::max(most_names, names.size());
    if (!has_more) return best_depth;
  }
}

}  // namespace

std::unordered_map<const CopybookItem*, std::string> name_items(const CopybookItem& root) {
  NamesakesByName all;
  collect_namesakes(root, {}, all);
  std::unordered_map<const CopybookItem*, std::string> names;
  for (const auto& [name, namesakes] : all) {
    const size_t depth = qualifiers_needed(namesakes);
    for (const Namesake& namesake : namesakes) names[namesake.item] = namesake.qualified(depth);
  }
  return names;
}

}  // namespace outfeed
