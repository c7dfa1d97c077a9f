#include "server/tree.h"

#include <algorithm>

#include "job/json_building.h"
#include "job/scalars.h"

namespace outfeed {
namespace {

Setting::Kind kind_on_page(const Setting& value) {
  constexpr int64_t kLargestExact = int64_t{1} << 53;
  if (value.kind == Setting::Kind::moment) return Setting::Kind::text;
  if (value.kind != Setting::Kind::number) return value.kind;
  const std::optional<int64_t> whole = parse_whole_number(value.text);
  return whole && *whole < kLargestExact && *whole > -kLargestExact ? Setting::Kind::number : Setting::Kind::text;
}

size_t count_shared_members(const Setting& left, const Setting& right) {
  if (!left.is_table() || !right.is_table()) return 0;
  return std::ranges::count_if(left.items, [&](const Setting& member) {
    const Setting* other = right.find(member.key);
    return other != nullptr && is_same_tree(member, *other);
  });
}

using TextPosition = std::pair<int, int>;

// Of all that starts at or before `place`, finds the last, and of those that start together, the innermost.
void find_key_path(const Setting& container, TextPosition place, Json& path, TextPosition& best_start, Json& best) {
  for (const Setting& item : container.items) {
    const Origin& origin = container.is_table() && !item.is_table() ? item.key_origin : item.origin;
    const TextPosition start = {origin.line, origin.column};
    path.push_back(container.is_table() ? Json(item.key) : Json(&item - container.items.data()));
    if (start <= place && start >= best_start) {
      best_start = start;
      best = path;
    }
    find_key_path(item, place, path, best_start, best);
    path.erase(path.size() - 1);
  }
}

// The keys and positions that lead to what is written at `place`.
Json key_path_at(const Setting& document, const Origin& place) {
  Json path = Json::array();
  Json best = path;
  TextPosition best_start = {1, 1};
  find_key_path(document, {place.line, place.column}, path, best_start, best);
  return best;
}

// Takes "LINE:COLUMN: " off the front of a message.
std::optional<Origin> take_position(std::string_view& message) {
  const size_t colon = message.find(':');
  const size_t end = message.find(": ");
  if (colon >= end || end == std::string_view::npos) return std::nullopt;
  const auto line = parse_whole_number(message.substr(0, colon));
  const auto column = parse_whole_number(message.substr(colon + 1, end - colon - 1));
  if (!line || !column) return std::nullopt;
  message.remove_prefix(end + 2);
  return Origin{{}, static_cast<int>(*line), static_cast<int>(*column)};
}

}  // namespace

Setting as_page_holds(Setting value) {
  value.kind = kind_on_page(value);
  for (Setting& item : value.items) item = as_page_holds(std::move(item));
  return value;
}

bool is_same_tree(const Setting& left, const Setting& right) {
  if (kind_on_page(left) != kind_on_page(right) || left.items.size() != right.items.size()) return false;
  if (left.is_table()) return count_shared_members(left, right) == left.items.size();
  return left.is_list() ? std::ranges::equal(left.items, right.items, is_same_tree) : left.text == right.text;
}

std::vector<std::optional<size_t>> trace_items(const Setting& original, const Setting& edited) {
  std::vector<std::optional<size_t>> sources(edited.items.size());
  std::vector<bool> is_taken(original.items.size());
  const auto pair_up = [&](const auto& likeness) {
    for (size_t to = 0; to < sources.size(); ++to) {
      if (sources[to]) continue;
      size_t best = 0;
      for (size_t from = 0; from < is_taken.size(); ++from) {
        const size_t score = is_taken[from] ? 0 : likeness(from, to);
        if (score > best) sources[to] = from;
        best = std::max(best, score);
      }
      if (sources[to]) is_taken[*sources[to]] = true;
    }
  };
  const auto is_same = [&](size_t from, size_t to) { return is_same_tree(original.items[from], edited.items[to]); };
  pair_up([&](size_t from, size_t to) { return from == to && is_same(from, to); });
  pair_up(is_same);
  pair_up([&](size_t from, size_t to) {
    const size_t shared = count_shared_members(original.items[from], edited.items[to]);
    return shared == 0 ? 0 : 2 * shared + (from == to);
  });
  pair_up(std::equal_to<>());
  return sources;
}

Json problem_json(const Error& error, const Setting& document, const std::string& file) {
  std::string_view message = error.what();
  if (!error.fix().empty()) message.remove_suffix(error.fix().size() + 2);
  Json path = Json::array();
  if (!file.empty() && message.starts_with(file + ":")) {
    // A source that cannot be opened has its place only in its message.
    std::string_view rest = message.substr(file.size() + 1);
    if (const std::optional<Origin> place = take_position(rest)) {
      path = key_path_at(document, *place);
      message = rest;
    }
  }
  return {{"path", path}, {"message", message}, {"fix", error.fix()}};
}

}  // namespace outfeed
