#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace outfeed {

// A name, keyword, picture or literal; or "." for the period that ends an entry.
struct CopybookWord {
  std::string text;
  int line;
  int column;
};

// Leaves out comments, and the sequence numbers and identification in the margins of a copybook that has them.
std::vector<CopybookWord> copybook_words(std::string_view text);

}  // namespace outfeed
