#pragma once

#include "engine/engine.h"

namespace outfeed {

// Throws a bad job for a [notify] that cannot work.
void check_notice(const Job& job);

// Mails the outcome of a run if [notify] asks for it. `published` is false when the run ended with the summary's error
// before its commit. A mail that cannot be sent is only a warning.
void send_notice(const Job& job, const RunSummary& summary, bool published, Reporter& reporter);

}  // namespace outfeed
