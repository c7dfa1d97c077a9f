#pragma once

#include "engine/engine.h"

// What the command line and the designer ask about a job's deliveries.

namespace outfeed {

struct OwedDelivery {
  uint64_t run = 0;
  // As the destination is to call it.
  std::string file;
  // A destination's name, an address with no password, or a command's program.
  std::string to;
  uint64_t bytes = 0;
  // It may have arrived. It is not sent again until a DeliveryRequest says so, and holds up those after it.
  bool is_unknown = false;
  // Why the last try failed.
  std::string error;
};

// What to do with the deliveries of one run, before all that are owed are tried.
struct DeliveryRequest {
  enum class Action : uint8_t {
    none,
    // Sends those whose outcome is unknown again. If there are none, sends all again.
    resend,
    // Takes those whose outcome is unknown to have arrived.
    arrived,
    // Gives up those that are unfinished.
    drop,
  };
  Action action = Action::none;
  uint64_t run = 0;
};

struct DeliveryReport {
  uint64_t sent = 0;
  std::vector<OwedDelivery> owed;
  // An Error::unfinished(), set when some are still owed.
  std::optional<Error> error;
};

// Oldest first. Takes no lock and changes nothing.
std::vector<OwedDelivery> owed_deliveries(const Job& job, const RunOptions& options);
// Takes the job's lock. Throws if it cannot, or if the request cannot be met.
DeliveryReport deliver_job(const Job& job, const RunOptions& options, const DeliveryRequest& request,
                           Reporter& reporter);

}  // namespace outfeed
