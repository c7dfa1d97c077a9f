#pragma once

#include "engine/rejects.h"
#include "layout/row_layout.h"

namespace outfeed {

struct ChildLoading {
  RunContext& run;
  const Variables& variables;
  Rejects& rejects;
  // For each child, while it is loaded and afterwards.
  size_t memory;
  // Cleared when a preview leaves rows unread.
  bool& whole;
};

// The child's source, asked for what the child wants of it.
std::unique_ptr<Source> open_child(const ChildSpec& spec, RunContext& run, const Variables& variables);

// Fills the lookups of a child and its descendants. A child that cannot be read, or that has no parent in the whole of
// `parent_source`, goes to the rejects.
void load_child(Child& child, const std::string& parent_source, const ChildLoading& loading);

// With itself.
size_t count_descendants(Child& child);

}  // namespace outfeed
