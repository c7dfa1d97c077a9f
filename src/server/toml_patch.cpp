#include "server/toml_patch.h"

#include <algorithm>
#include <map>
#include <variant>

#include "base/text.h"
#include "job/option_table.h"
#include "job/toml_syntax.h"
#include "server/toml_scan.h"
#include "server/tree.h"

namespace outfeed {
namespace {

std::string patch_value(std::string_view text, const Setting& original, const Setting& edited);

// The page holds a decimal or a date as text, so an edit of one keeps the type if it can.
std::string patch_scalar(const Setting& original, const Setting& edited) {
  const bool may_be_bare = edited.text.find_first_not_of("0123456789+-.:TZ ") == std::string::npos;
  if (edited.kind == Setting::Kind::text && may_be_bare && as_page_holds(original).kind != original.kind) {
    try {
      const Setting bare = parse_toml_value(edited.text, {});
      if (bare.kind == original.kind && is_same_tree(bare, edited)) return edited.text;
    } catch (const Error&) {
      // It is only text now.
      return inline_toml(edited);
    }
  }
  return inline_toml(edited);
}

std::string patch_inline_table(std::string_view text, const Setting& original, const Setting& edited) {
  std::vector<std::string> members;
  Setting added = edited;
  for (const TomlPiece& member : toml_members(text)) {
    const std::string& key = member.key.front();
    if (member.key.size() > 1 || !edited.find(key)) continue;
    members.push_back(std::string(member.before) + patch_value(member.value, *original.find(key), *edited.find(key)));
    added.erase(key);
  }
  for (const Setting& member : added.items) members.push_back(toml_key(member.key) + " = " + inline_toml(member));
  return members.empty() ? "{}" : "{ " + joined(members, ", ") + " }";
}

std::string patch_array(std::string_view text, const Setting& original, const Setting& edited) {
  constexpr size_t kLongestArray = 90;
  const std::vector<TomlItem> items = toml_items(text);
  const std::vector<std::optional<size_t>> sources = trace_items(original, edited);
  const std::string_view opening = text.substr(0, items.size() > 1 ? items.front().value.data() - text.data() : 0);
  const bool had_lines = opening.find('\n') != std::string_view::npos;
  const std::string indent(had_lines ? opening.substr(opening.rfind('\n') + 1) : "  ");
  bool has_comments = false;
  std::vector<std::string> values;
  std::string lines;
  const auto add_comments_above = [&](const TomlItem& item) {
    for (const std::string_view comment : item.comments_above) lines += comment;
    has_comments |= !item.comments_above.empty() || !item.comment_beside.empty();
  };
  for (size_t index = 0; index < sources.size(); ++index) {
    const std::optional<size_t> from = sources[index];
    const TomlItem item = from ? items[*from] : TomlItem();
    values.push_back(from ? patch_value(item.value, original.items[*from], edited.items[index])
                          : inline_toml(edited.items[index]));
    add_comments_above(item);
    lines += indent + values.back() + "," + std::string(item.comment_beside) + "\n";
  }
  add_comments_above(items.back());
  const std::string one_line = "[" + joined(values, ", ") + "]";
  const bool needs_lines = has_comments || (values.size() > 1 && one_line.size() > kLongestArray);
  return needs_lines || (had_lines && !values.empty()) ? "[\n" + lines + "]" : one_line;
}

std::string patch_value(std::string_view text, const Setting& original, const Setting& edited) {
  if (is_same_tree(original, edited)) return std::string(text);
  if (original.is_list() && edited.is_list()) return patch_array(text, original, edited);
  if (original.is_table() && edited.is_table()) return patch_inline_table(text, original, edited);
  return patch_scalar(original, edited);
}

// Keys, and after that of a [[list]], a number that stays with one of its tables when they are moved.
using TomlPath = std::vector<std::variant<std::string, size_t>>;

TomlPath extended(TomlPath path, TomlPath::value_type step) {
  path.push_back(std::move(step));
  return path;
}

size_t shared_steps(const TomlPath& left, const TomlPath& right) {
  return std::ranges::mismatch(left, right).in1 - left.begin();
}

bool is_within(const TomlPath& path, const TomlPath& outer) { return shared_steps(path, outer) == outer.size(); }

std::string dotted_key(const TomlPath& path, size_t first = 0) {
  std::vector<std::string> keys;
  for (size_t step = first; step < path.size(); ++step) {
    if (const auto* key = std::get_if<std::string>(&path[step])) keys.push_back(toml_key(*key));
  }
  return joined(keys, ".");
}

// A document as the stretches from one heading to the next, each with the comments just above its heading.
class TomlPatcher {
 public:
  explicit TomlPatcher(std::string_view text) {
    std::map<TomlPath, size_t> list_sizes;
    for (const TomlPiece& piece : toml_statements(text)) {
      if (piece.kind == TomlPiece::Kind::heading || piece.kind == TomlPiece::Kind::list_heading) {
        start_stretch(piece, list_sizes);
        continue;
      }
      TomlPath path = piece.key.empty() ? TomlPath() : stretches_.back().path;
      path.insert(path.end(), piece.key.begin(), piece.key.end());
      stretches_.back().lines.push_back(
          {path, std::string(piece.before), std::string(piece.value), std::string(piece.after)});
    }
  }

  void patch_table(const TomlPath& path, const Setting& original, const Setting& edited) {
    for (const Setting& member : original.items) {
      if (!edited.find(member.key)) remove(extended(path, member.key));
    }
    for (const Setting& member : edited.items) {
      const Setting* before = original.find(member.key);
      before ? patch_member(path, *before, member) : add(path, member);
    }
    // A table that only its members' keys implied still has to be written.
    if (edited.items.empty() && !original.items.empty() && find_home(path) == stretches_.end()) {
      add({path.begin(), path.end() - 1}, edited);
    }
  }

  std::string text() const {
    std::string text;
    for (const Stretch& stretch : stretches_) {
      const bool follows_text = !text.empty() && !text.ends_with("\n\n");
      if (stretch.needs_gap && follows_text && !stretch.heading.starts_with('\n')) text += '\n';
      text += stretch.heading;
      for (const Line& line : stretch.lines) text += line.before + line.value + line.after;
    }
    return text;
  }

 private:
  struct Line {
    // Empty for a remark.
    TomlPath path;
    std::string before;
    std::string value;
    std::string after;
  };
  struct Stretch {
    TomlPath path;
    std::string heading;
    std::vector<Line> lines;
    bool needs_gap = false;
  };
  using Place = std::vector<Stretch>::iterator;

  void start_stretch(const TomlPiece& heading, std::map<TomlPath, size_t>& list_sizes) {
    Stretch stretch = {.heading = std::string(heading.after)};
    for (const std::string& key : heading.key) {
      stretch.path.emplace_back(key);
      if (&key == &heading.key.back() && heading.kind == TomlPiece::Kind::list_heading) ++list_sizes[stretch.path];
      if (list_sizes.contains(stretch.path)) stretch.path.emplace_back(list_sizes[stretch.path] - 1);
    }
    std::vector<Line>& above = stretches_.back().lines;
    auto first = above.end();
    for (const bool blank : {false, true}) {
      while (first != above.begin() && first[-1].path.empty() && trimmed(first[-1].after).empty() == blank) --first;
    }
    // Comments that open the file are about all of it.
    if (stretches_.size() == 1 && first == above.begin()) first = above.end();
    for (auto line = above.end(); line != first;) stretch.heading.insert(0, (--line)->after);
    above.erase(first, above.end());
    stretches_.push_back(std::move(stretch));
  }

  void patch_member(const TomlPath& table, const Setting& original, const Setting& edited) {
    if (is_same_tree(original, edited)) return;
    const TomlPath path = extended(table, edited.key);
    for (Stretch& stretch : stretches_) {
      const auto line = std::ranges::find(stretch.lines, path, &Line::path);
      if (line == stretch.lines.end()) continue;
      line->value = patch_value(line->value, original, edited);
      return;
    }
    if (original.is_table() && edited.is_table()) return patch_table(path, original, edited);
    if (original.is_list() && is_list_of_tables(edited)) return patch_list(path, original, edited);
    remove(path);
    add(table, edited);
  }

  void patch_list(const TomlPath& path, const Setting& original, const Setting& edited) {
    const std::vector<std::optional<size_t>> sources = trace_items(original, edited);
    TomlPath previous;
    for (size_t index = 0; index < sources.size(); ++index) {
      const TomlPath item = extended(path, sources[index].value_or(original.items.size() + index));
      const auto place = index == 0 ? first_within(path) : after_nearest(previous);
      if (!sources[index]) {
        add_stretch(place, item, edited.items[index]);
      } else {
        if (first_within(item) < place) move_before(place, item);
        patch_table(item, original.items[*sources[index]], edited.items[index]);
      }
      previous = item;
    }
    for (size_t index = 0; index < original.items.size(); ++index) {
      if (std::ranges::count(sources, index) == 0) remove(extended(path, index));
    }
  }

  void move_before(Place place, const TomlPath& path) {
    const auto stays = [&](const Stretch& stretch) { return !is_within(stretch.path, path); };
    std::stable_partition(stretches_.begin(), place, stays);
    first_within(path)->needs_gap = true;
  }

  void remove(const TomlPath& path) {
    std::erase_if(stretches_, [&](const Stretch& stretch) { return is_within(stretch.path, path); });
    for (Stretch& stretch : stretches_) {
      std::erase_if(stretch.lines, [&](const Line& line) { return is_within(line.path, path); });
    }
  }

  void add(const TomlPath& table, const Setting& member) {
    const TomlPath path = extended(table, member.key);
    auto home = find_home(table);
    const bool is_dotted = home != stretches_.end() && home->path != table;
    const bool can_be_headed = !is_dotted && (member.is_table() || is_list_of_tables(member));
    if (can_be_headed && (has_heading(member, dotted_key(table)) || holds_named_tables(table))) {
      return add_with_heading(path, member);
    }
    if (home == stretches_.end()) home = add_stretch(after_nearest(table), table, {});
    const auto is_sibling = [&](const Line& line) { return !line.path.empty() && is_within(line.path, table); };
    const auto last = std::find_if(home->lines.rbegin(), home->lines.rend(), is_sibling);
    const std::string outer = is_dotted ? dotted_key(table, home->path.size()) + "." : "";
    const bool is_first_of_file = table.empty() && last == home->lines.rend();
    if (is_first_of_file && stretches_.size() > 1) stretches_[1].needs_gap = true;
    home->lines.insert(is_first_of_file ? home->lines.end() : last.base(), {path, outer + toml_line(member)});
  }

  void add_with_heading(const TomlPath& path, const Setting& member) {
    if (member.is_list()) {
      for (size_t index = 0; index < member.items.size(); ++index) {
        add_stretch(after_nearest(path), extended(path, index), member.items[index]);
      }
    } else if (holds_named_tables(path) && !member.items.empty()) {
      for (const Setting& item : member.items) add(path, item);
    } else {
      add_stretch(after_nearest(path), path, member);
    }
  }

  Place add_stretch(Place place, const TomlPath& path, const Setting& table) {
    const std::string heading = "[" + dotted_key(path) + "]";
    const bool is_item = std::holds_alternative<size_t>(path.back());
    const auto position = place - stretches_.begin();
    if (place != stretches_.end()) place->needs_gap = true;
    stretches_.insert(place, {path, (is_item ? "[" + heading + "]" : heading) + "\n", {}, true});
    for (const Setting& member : table.items) add(path, member);
    return stretches_.begin() + position;
  }

  // The stretch with the table's heading, or with dotted keys that define it.
  Place find_home(const TomlPath& table) {
    const auto is_member = [&](const Line& line) { return is_within(line.path, table); };
    return std::ranges::find_if(stretches_, [&](const Stretch& stretch) {
      return stretch.path == table || (is_within(table, stretch.path) && std::ranges::any_of(stretch.lines, is_member));
    });
  }

  Place first_within(const TomlPath& path) {
    return std::ranges::find_if(stretches_, [&](const Stretch& stretch) { return is_within(stretch.path, path); });
  }

  // After the last of the path's closest relatives, where a heading belongs to the right table of each [[list]].
  Place after_nearest(const TomlPath& path) {
    const auto closeness = [&](const Stretch& stretch) { return shared_steps(stretch.path, path); };
    const auto nearest = std::ranges::max_element(stretches_.rbegin(), stretches_.rend(), {}, closeness);
    const auto& key = std::get<std::string>(path.front());
    const bool goes_first = closeness(*nearest) == 0 && (key == "vars" || key == "source" || key == "defaults");
    return goes_first ? first_within({std::string("export")}) : nearest.base();
  }

  static bool is_list_of_tables(const Setting& value) {
    return value.is_list() && !value.items.empty() && std::ranges::all_of(value.items, &Setting::is_table);
  }

  static bool holds_named_tables(const TomlPath& path) {
    const JobOption* option = path.size() == 1 ? find_option(Section::job, std::get<std::string>(path[0])) : nullptr;
    return option != nullptr && option->holds && option->shape == OptionShape::map;
  }

  // The first has no heading.
  std::vector<Stretch> stretches_ = {Stretch{{}, {}, {}, false}};
};

}  // namespace

std::string patch_toml(std::string_view text, const Setting& tree) {
  const Setting original = parse_toml(text, {});
  if (is_same_tree(original, tree)) return std::string(text);
  TomlPatcher patcher(std::string(text) + (text.empty() || text.ends_with('\n') ? "" : "\n"));
  patcher.patch_table({}, original, tree);
  std::string patched = patcher.text();
  bool is_faithful = false;
  Problems().guard([&] { is_faithful = is_same_tree(parse_toml(patched, {}), tree); });
  if (!is_faithful) throw Error::failed("this change cannot be written into the job's file", "make it in an editor");
  return patched;
}

}  // namespace outfeed
