#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "expr/expression.h"

namespace outfeed {

// The placeholders that only the caller can fill.
struct TemplateSlots {
  // Such as "header" and "record". They hide columns and variables of the same name.
  std::vector<std::string> reserved;
  // Allows `{}`.
  bool script = false;
};

// Text with {placeholders}. Whatever is fixed for the export is expanded when compiling, which throws a bad job at
// the place of the fault. Thread-safe.
class Template {
 public:
  struct Piece {
    enum class Kind : uint8_t {
      // `text` was written in the template.
      literal,
      // `text` came from a variable, the environment, the clock, or an expression of those alone.
      variable,
      // {COLUMN}, {=EXPRESSION}, {part}, {file_number} or {sequence}; `text` is what stood between the braces.
      expression,
      script,
      // `text` is one of TemplateSlots::reserved.
      reserved,
    };
    Kind kind;
    std::string text;
    std::optional<Expression> expression;
    Origin origin;
  };

  Template(const Code& code, const Scope& scope, const TemplateSlots& slots = {});

  const std::vector<Piece>& pieces() const { return pieces_; }
  const Uses& uses() const { return uses_; }
  // Appends the text, with nothing for NULL or a slot. Throws BadValue.
  void render(const Row& row, Buffer& to) const;

 private:
  std::vector<Piece> pieces_;
  Uses uses_;
};

// Expands a template that can have no columns.
std::string expand(const Code& code, const Variables& variables);

// For a setting that is not a template: its value when it is wholly one placeholder, such as "{env.PASSWORD}", else
// nothing. What only looks like one ("{}", "{a, b}", "{ODBC Driver}") is literal; an unset name is a bad job.
std::optional<std::string> expand_whole_placeholder(const Code& code, const Variables& variables);

}  // namespace outfeed
