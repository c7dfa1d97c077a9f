#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/file.h"
#include "base/reporter.h"

namespace outfeed {

// What an append is to do to the file as it was seen.
struct AppendPlan {
  // The destination's name in its folder.
  std::string name;
  uint64_t existing_size = 0;
  // The last bytes of the file, which the new ones replace.
  std::string tail;
  // What goes first should the file turn out to be gone.
  std::string head;
  // The new bytes are plain, not compressed.
  bool plain = true;
  // The file's last line has no end, so the new bytes start with one.
  bool open_line = false;
  // A job has committed the bytes, so they must be written whatever has become of the file.
  bool owed = false;
};

// A staged file that holds the bytes to append and then their plan. Renaming it to path_for() its destination begins
// the append, which from then on anyone who holds the destination's lock can complete. Every `target` here is the
// destination, locked.
class AppendJournal {
 public:
  // Writes the plan after the `size` new bytes.
  static void seal(const File& staged, uint64_t size, const AppendPlan& plan);
  static std::string path_for(const std::string& destination);
  static bool is_journal_name(const std::string& name);
  // Nothing when there is no such file.
  static std::optional<AppendJournal> open(const std::string& path);

  const std::string& destination_name() const { return name_; }
  // Before it has begun: moves the append to the end of a file that has changed since it was seen.
  void aim(File& target);
  // Writes whatever of a begun append is not there yet. It does not sync.
  void write(File& target, Reporter& reporter);
  // Puts the file back as it was. False, with nothing removed, when someone else has added to it.
  bool take_back(File& target) const;
  // True when the destination is gone or cut short, and nobody is owed the bytes.
  bool is_void(uint64_t target_size) const { return numbers_.owed == 0 && target_size < numbers_.offset; }

 private:
  // The end of the file, in this machine's byte order.
  struct Numbers {
    // Where in the destination the new bytes from `skip` on belong.
    uint64_t offset;
    uint64_t skip;
    // How much of the tail is at `offset`: all or none.
    uint64_t replaces;
    uint64_t size;
    uint64_t name_size;
    uint64_t tail_size;
    uint64_t head_size;
    uint8_t plain;
    uint8_t open_line;
    uint8_t owed;
    uint8_t version;
    uint32_t unused;
  };

  explicit AppendJournal(File file);
  uint64_t length() const { return numbers_.size - numbers_.skip; }
  bool is_untouched(const File& target) const;
  uint64_t count_written(const File& target) const;
  std::string line_end() const;
  uint64_t whole_lines(uint64_t written) const;
  void move_to_end(File& target, uint64_t skip);

  File file_;
  Numbers numbers_ = {};
  std::string name_;
  std::string tail_;
  std::string head_;
};

// Completes and syncs the append to `target` that an earlier run began, if there is one.
void complete_append(File& target, Reporter& reporter);
// The same from its journal's side, unless the destination is locked.
void complete_append_if_idle(const std::string& journal_path, Reporter& reporter);

}  // namespace outfeed
