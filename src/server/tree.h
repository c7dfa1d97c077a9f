#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "job/setting.h"

// Settings as they go to and from the page, where they are JSON.

namespace outfeed {

// Turns what JavaScript would not hand back as it was (a decimal, a huge number, a date) into text.
Setting as_page_holds(Setting value);
// Whether the page would hold the two as equal. The order of a table's keys does not count.
bool is_same_tree(const Setting& left, const Setting& right);
// For each item of the list `edited`, the position in `original` of the item that it most likely came from.
std::vector<std::optional<size_t>> trace_items(const Setting& original, const Setting& edited);
// The keys and positions that lead to what is written at `place`.
Setting key_path_at(const Setting& document, const Origin& place);

// A value of a reply.
struct Json : Setting {
  struct Member;

  Json(Setting value) : Setting(std::move(value)) {}
  Json(std::string_view text) : Setting(of_text(std::string(text))) {}
  Json(const std::string& text) : Setting(of_text(text)) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Json(Number number) : Setting{.kind = Kind::number, .text = std::to_string(number)} {
    if constexpr (std::is_same_v<Number, bool>) Setting::operator=(of_boolean(number));
  }
  Json(std::nullopt_t) : Setting{.kind = Kind::null} {}
  template <class Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json(std::nullopt)) {}
};

struct Json::Member {
  std::string_view key;
  Json value;
};

Json json_object(std::initializer_list<Json::Member> members);

template <class Items, class Convert = std::identity>
Json json_list(const Items& items, const Convert& convert = {}) {
  Setting list = Setting::of_list();
  for (const auto& item : items) list.add(Json(convert(item)));
  return list;
}

// {path, message, fix}. The path is in `document`, when the error has a place in `file`.
Json problem_json(const Error& error, const Setting& document = {}, const std::string& file = {});

}  // namespace outfeed
