#pragma once

#include <functional>
#include <string>

#include "server/options.h"

namespace outfeed {

// Serves the designer for the current folder, on loopback, until the process is interrupted; then cancels the runs that
// it started. Port 0 takes a free one. `announce` is given the page's address, token and all.
void serve_designer(int port, const DesignerOptions& options,
                    const std::function<void(const std::string& address)>& announce);

}  // namespace outfeed
