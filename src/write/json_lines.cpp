#include "write/json_lines.h"

#include <fmt/core.h>

#include "base/text.h"
#include "write/text_writer.h"

namespace outfeed {
namespace {

// Floats are left out because NaN and the infinities must be strings.
constexpr TypeSet kBareInJson = {Type::integer, Type::decimal, Type::boolean};

class JsonLineWriter : public TextWriter {
 public:
  JsonLineWriter(const Format& format, const RecordShape& shape, const std::string& line_end)
      : TextWriter(format, shape), labels_(field_names(shape)), last_("}" + line_end) {
    require_distinct_names(shape, labels_);
    rules_.special.add_controls();
    rules_.special.add("\"\\");
    const TypeSet strings = (kBareInJson | TypeSet{Type::null, Type::floating}).inverse();
    for (const FieldShape& field : shape.fields) {
      Buffer key;
      key.push_back(keys_.empty() ? '{' : ',');
      write_string(field.name, key);
      key.push_back(':');
      keys_.emplace_back(key.view());
      const std::string quote = strings.has(field.type) ? "\"" : "";
      add_field(keys_.back() + quote, quote + (keys_.size() == shape.fields.size() ? last_ : ""),
                quote.empty() ? kBareInJson : strings);
    }
  }

  std::vector<std::string> labels() const override { return labels_; }

 private:
  void write_string(std::string_view text, Buffer& to) const {
    to.push_back('"');
    append_escaped(text, rules_.special, to, [&](std::string_view rest) {
      const size_t known = std::string_view("\"\\\n\r\t\b\f").find(rest.front());
      to.push_back('\\');
      if (known == std::string_view::npos) return to.append(fmt::format("u{:04x}", static_cast<int>(rest.front())));
      to.push_back("\"\\nrtbf"[known]);
    });
    to.push_back('"');
  }

  void write_with_care(size_t field, const Cell& cell, Buffer& to) const override {
    to.append(keys_[field]);
    if (cell.is_null()) {
      to.append("null");
    } else if (kBareInJson.has(cell.type) || (cell.type == Type::floating && is_digit(cell.text().back()))) {
      to.append(cell.text());
    } else {
      write_string(cell.text(), to);
    }
    if (field + 1 == keys_.size()) to.append(last_);
  }

  std::vector<std::string> labels_;
  std::vector<std::string> keys_;
  std::string last_;
};

class JsonLinesFormat : public Format {
 public:
  explicit JsonLinesFormat(const FormatOptions& options) : Format(options, "\n", false) {}
  std::unique_ptr<RecordWriter> writer(const RecordShape& shape) const override {
    return std::make_unique<JsonLineWriter>(*this, shape, utf8_line_end());
  }
};

}  // namespace

std::unique_ptr<Format> make_json_lines_format(const FormatOptions& options) {
  return std::make_unique<JsonLinesFormat>(options);
}

}  // namespace outfeed
