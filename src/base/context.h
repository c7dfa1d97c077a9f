#pragma once

#include "base/error.h"

namespace outfeed {

// Runs `work`, naming the column in any BadValue that it throws.
template <class Work>
decltype(auto) in_column(std::string_view name, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (BadValue& bad) {
    bad.in_column(name);
    throw;
  }
}

// Runs `work` on values that come from the job, so that a BadValue is a bad job.
template <class Work>
decltype(auto) in_job(const Origin& origin, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const BadValue& bad) {
    throw Error::bad_job(origin, bad.reason(), bad.fix);
  }
}

}  // namespace outfeed
