#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace outfeed {

// The one seam to the disk: every system call on a file is made in file.cpp. A call does all that it was asked or
// throws an Error that names the file; short writes and EINTR never reach the caller.
class File {
 public:
  File() = default;
  // Takes ownership of the descriptor. `name` is what messages call the file.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // `flags` are those of open(2).
  static File open(const std::string& path, int flags);
  static File standard_input();
  static File standard_output();
  // A file with no name in $TMPDIR (else /var/tmp), gone when it is closed or the process dies.
  static File temporary();

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  struct stat status() const;
  uint64_t size() const { return status().st_size; }

  // Both return less than `size` only at the end of the file.
  size_t read(char* to, size_t size);
  size_t read_at(uint64_t offset, char* to, size_t size) const;
  void write(std::string_view bytes);
  // Thread-safe.
  void write_at(uint64_t offset, std::string_view bytes) const;
  void truncate(uint64_t size) const;
  // Starts writing a range to the disk without waiting, so that sync() finds little left to do.
  void start_write_back(uint64_t offset, uint64_t size) const;
  void sync() const;
  // Unlike the destructor, reports a write error that the system held back.
  void close();

 private:
  void wait_if_stream(short events);

  int descriptor_ = -1;
  std::string name_;
  std::optional<bool> is_stream_;
};

std::string read_file(const std::string& path);
// Follows links. Nothing when there is no such file.
std::optional<struct stat> file_status(const std::string& path);

}  // namespace outfeed
