#include "job/json_syntax.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/text.h"

namespace outfeed {
namespace {

// Takes the parser's events. They carry no positions, so it steps through the text beside them, a token at a time.
class JsonSettingBuilder {
 public:
  JsonSettingBuilder(std::string_view text, const std::string& file) : text_(text), here_{file, 1, 1} {}

  Setting result() { return std::move(root_); }

  bool null() { return add_scalar(Setting::Kind::null, {}); }
  bool boolean(bool value) { return add_scalar(Setting::Kind::boolean, value ? "true" : "false"); }
  bool number_integer(int64_t value) { return add_scalar(Setting::Kind::number, std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return add_scalar(Setting::Kind::number, std::to_string(value)); }
  bool number_float(double, const std::string& digits) { return add_scalar(Setting::Kind::number, digits); }
  bool string(std::string& value) { return add_scalar(Setting::Kind::text, std::move(value)); }
  bool binary(Json::binary_t&) { return false; }
  bool start_object(size_t) { return open(Setting::Kind::table); }
  bool start_array(size_t) { return open(Setting::Kind::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    key_origin_ = next_token();
    if (open_.back()->find(name)) throw Error::bad_job(key_origin_, shown(name) + " is given twice", "remove one");
    key_ = std::move(name);
    return true;
  }

  bool parse_error(size_t position, const std::string&, const Json::exception&) {
    const Code whole = {std::string(text_), {here_.file, 1, 1}};
    throw Error::bad_job(whole.at(position == 0 ? 0 : position - 1), "this is not valid JSON",
                         "look for a missing or extra comma, quote or bracket");
  }

 private:
  void advance_to(size_t offset) {
    here_ = Code{std::string(text_.substr(offset_, offset - offset_)), here_}.at(offset - offset_);
    offset_ = offset;
  }

  // The place of a token that the parser has accepted; for a string, of the character inside its quote.
  Origin next_token() {
    advance_to(text_.find_first_not_of(" \t\r\n,:]}", offset_));
    Origin start = here_;
    size_t end = offset_ + 1;
    if (text_[offset_] == '"') {
      ++start.column;
      while (text_[end] != '"') end += text_[end] == '\\' ? 2 : 1;
      ++end;
    } else if (text_[offset_] != '{' && text_[offset_] != '[') {
      end = std::min(text_.find_first_of(" \t\r\n,]}", end), text_.size());
    }
    advance_to(end);
    return start;
  }

  Setting& add(Setting::Kind kind, std::string text) {
    Setting value = {.kind = kind, .text = std::move(text), .origin = next_token()};
    if (open_.empty()) return root_ = std::move(value);
    if (open_.back()->is_table()) {
      value.key = std::move(key_);
      value.key_origin = key_origin_;
    }
    return open_.back()->add(std::move(value));
  }

  bool add_scalar(Setting::Kind kind, std::string text) {
    add(kind, std::move(text));
    return true;
  }

  bool open(Setting::Kind kind) {
    open_.push_back(&add(kind, {}));
    if (open_.size() > kMaxNesting) throw Error::bad_job(here_, fmt::format("nesting passes {} levels", kMaxNesting));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  size_t offset_ = 0;
  Origin here_;
  Setting root_;
  std::vector<Setting*> open_;
  std::string key_;
  Origin key_origin_;
};

}  // namespace

Setting parse_json(std::string_view text, const std::string& file) {
  JsonSettingBuilder builder(text, file);
  Json::sax_parse(text, &builder);
  return builder.result();
}

Json json_of(const Setting& value) {
  if (value.kind == Setting::Kind::number || value.kind == Setting::Kind::boolean) return Json::parse(value.text);
  if (value.is_scalar()) return value.text;
  if (!value.is_table() && !value.is_list()) return nullptr;
  Json container = value.is_table() ? Json::object() : Json::array();
  for (const Setting& item : value.items) {
    (value.is_table() ? container[item.key] : container.emplace_back()) = json_of(item);
  }
  return container;
}

std::string json_text(const Json& value, bool indented) {
  return value.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace outfeed
