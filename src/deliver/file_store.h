#pragma once

#include "deliver/destination.h"
#include "publish/staged_file.h"

namespace outfeed {

// A destination that has files and can rename them. A shipment is uploaded under a hidden name, checked for size and
// renamed, and the rename is its stake. Names start at the destination's folder.
class FileStore : public Destination {
 public:
  void send(const Attempt& attempt) final;
  Arrival look_for(const Shipment& shipment) final;

 private:
  // Nothing when there is no such file.
  virtual std::optional<uint64_t> size_of(const std::string& name) = 0;
  // False when the server does not let files be read back.
  virtual bool read(const std::string& name, const ByteSink& sink) = 0;
  // Makes missing folders, and overwrites.
  virtual void write(const std::string& name, const File& bytes) = 0;
  // Within one folder. False when it was refused, which some servers do whenever `to` exists.
  virtual bool rename(const std::string& from, const std::string& to, IfExists if_exists) = 0;
  virtual void remove(const std::string& name) = 0;

  // Nothing when it has the size and cannot be read.
  std::optional<bool> holds(const Shipment& shipment);
  void reveal(const Attempt& attempt, const std::string& hidden);
};

}  // namespace outfeed
