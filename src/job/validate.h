#pragma once

#include "expr/variables.h"
#include "job/option_table.h"
#include "job/setting.h"

namespace outfeed {

// Checks a table and all that it holds against the option table, and expands each setting that is wholly one
// placeholder. Afterwards every value has its option's shape and can be read as its kind, or is faulty.
//
// An unset placeholder is left in Setting::fault and not reported: a shared file may name the passwords of sources
// that this job does not use.
void validate(Setting& table, Section section, const Variables& variables, Problems& problems);
// The same for one member.
void validate(Setting& member, const JobOption& option, const Variables& variables, Problems& problems);

}  // namespace outfeed
