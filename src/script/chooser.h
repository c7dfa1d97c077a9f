#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "expr/variables.h"
#include "script/jvm.h"
#include "value/schema.h"

namespace outfeed {

// A job's Groovy script, whose chooseMultiFileId(row) names a file for each row. One thread uses it at a time.
//
// A script that does not compile is a bad job at its place. A missing Java, an exception in the script or a Java that
// dies is Error::failed, after which the chooser can only be destroyed.
class Chooser {
 public:
  // Starts Java, compiles the script and runs its top-level statements, which takes a second or two.
  Chooser(const Code& script, const Schema& schema, const Clock& clock);

  // Each row is all of its cells, as put_cell() writes them. Give rows in order, a few thousand at a time. `names`
  // becomes one text or NULL cell for each, valid until the next call.
  void choose(std::span<const std::string_view> rows, std::vector<Cell>& names);

 private:
  std::string describe(std::string_view row) const;

  Code script_;
  std::vector<std::string> column_names_;
  Jvm jvm_;
  Buffer request_;
  uint64_t rows_done_ = 0;
};

// Throws what Chooser would for a script that does not compile or lacks the method, and runs none of it.
void compile_script(const Code& script);

}  // namespace outfeed
