#pragma once

#include <map>

#include "deliver/outbox.h"

namespace outfeed {

// Makes deliveries, noting each step in the outbox so that nothing arrives twice. It keeps its connections open.
class Courier {
 public:
  Courier(Outbox& outbox, Reporter& reporter) : outbox_(outbox), reporter_(reporter) {}

  // Tries as often as `retries` allows. If it throws, the delivery is still owed, or its status is `unknown`.
  void deliver(Delivery& delivery, const Target& target);

 private:
  void try_once(Delivery& delivery, const Target& target, Destination& destination);
  void check_copy(const Delivery& delivery) const;

  Outbox& outbox_;
  Reporter& reporter_;
  std::map<std::pair<const DeliveryOptions*, std::string>, std::unique_ptr<Destination>> destinations_;
};

}  // namespace outfeed
