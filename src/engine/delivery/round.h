#pragma once

#include "deliver/outbox.h"
#include "engine/delivery/deliver.h"

namespace outfeed {

// A stored delivery's settings, as the job gives them now.
struct Itinerary {
  Target target;
  IfExists if_exists;
};

// Throws when the job no longer says where the delivery goes.
Itinerary itinerary_of(const Delivery& delivery, const Job& job, Outbox& outbox);

std::vector<OwedDelivery> owed_in(Outbox& outbox);

// Tries every delivery that is owed, oldest first. One that fails holds up only those after it to the same destination.
// What a run has not committed is discarded first. Every failure is in the report.
DeliveryReport deliver_owed(const Job& job, JobState& state, Reporter& reporter);

}  // namespace outfeed
