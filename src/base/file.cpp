#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/system_call.h"

namespace outfeed {
namespace {

// Calls step(done) until `size` bytes are moved or it returns 0.
template <class Step>
size_t transfer(std::string_view verb, const std::string& name, size_t size, const Step& step) {
  size_t done = 0;
  while (done < size) {
    const ssize_t moved = checked(verb, name, [&] { return step(done); });
    if (moved == 0) break;
    done += moved;
  }
  return done;
}

template <class Step>
void write_all(const std::string& name, size_t size, const Step& step) {
  if (transfer("write", name, size, step) < size) throw Error::system("cannot write " + name, ENOSPC);
}

// A stream that another program made non-blocking is simply waited for again.
ssize_t retry_if_busy(ssize_t result) {
  if (result < 0 && errno == EAGAIN) errno = EINTR;
  return result;
}

File duplicate(int descriptor, const std::string& name) {
  return {checked("use", name, [&] { return fcntl(descriptor, F_DUPFD_CLOEXEC, 3); }), name};
}

}  // namespace

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  std::swap(is_stream_, other.is_stream_);
  return *this;
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

File File::open(const std::string& path, int flags) {
  const auto call = [&] {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    // Opening a named pipe waits for its other end.
    if (descriptor < 0 && errno == EINTR) check_interrupt();
    return descriptor;
  };
  return {checked((flags & O_CREAT) != 0 ? "create" : "open", path, call), path};
}

File File::standard_input() { return duplicate(STDIN_FILENO, "standard input"); }

File File::standard_output() { return duplicate(STDOUT_FILENO, "standard output"); }

File File::temporary() {
  // /tmp is often memory, which is what a spill is meant to spare.
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  const std::string name = "a temporary file in " + folder + " (set TMPDIR to use another folder)";
  std::string path = folder + "/outfeed-XXXXXX";
  File file(checked("create", name, [&] { return mkostemp(path.data(), O_CLOEXEC); }), name);
  checked("remove", name, [&] { return unlink(path.c_str()); });
  return file;
}

struct stat File::status() const {
  struct stat status = {};
  checked("examine", name_, [&] { return fstat(descriptor_, &status); });
  return status;
}

void File::wait_if_stream(short events) {
  if (!is_stream_) is_stream_ = !S_ISREG(status().st_mode);
  if (*is_stream_) wait_for(descriptor_, events);
}

size_t File::read(char* to, size_t size) {
  return transfer("read", name_, size, [&](size_t done) {
    wait_if_stream(POLLIN);
    return retry_if_busy(::read(descriptor_, to + done, size - done));
  });
}

size_t File::read_at(uint64_t offset, char* to, size_t size) const {
  return transfer("read", name_, size,
                  [&](size_t done) { return pread(descriptor_, to + done, size - done, offset + done); });
}

void File::write(std::string_view bytes) {
  write_all(name_, bytes.size(), [&](size_t done) {
    wait_if_stream(POLLOUT);
    return retry_if_busy(::write(descriptor_, bytes.data() + done, bytes.size() - done));
  });
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
  write_all(name_, bytes.size(),
            [&](size_t done) { return pwrite(descriptor_, bytes.data() + done, bytes.size() - done, offset + done); });
}

void File::truncate(uint64_t size) const {
  checked("resize", name_, [&] { return ftruncate(descriptor_, size); });
}

void File::start_write_back(uint64_t offset, uint64_t size) const {
  // Only a hint: sync() reports any failure.
  sync_file_range(descriptor_, offset, size, SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  checked("sync", name_, [&] { return fsync(descriptor_); });
}

void File::close() {
  // The descriptor is gone even when close() fails, so it is never tried again.
  if (is_open() && ::close(std::exchange(descriptor_, -1)) < 0 && errno != EINTR) {
    throw Error::system("cannot write " + name_, errno);
  }
}

std::string read_file(const std::string& path) {
  constexpr size_t kStep = size_t{64} << 10;
  File file = File::open(path, O_RDONLY);
  std::string text;
  for (size_t got = kStep; got == kStep;) {
    const size_t size = text.size();
    text.resize(size + kStep);
    got = file.read(text.data() + size, kStep);
    text.resize(size + got);
  }
  return text;
}

std::optional<struct stat> file_status(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0) return status;
  if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  throw Error::system("cannot examine " + path, errno);
}

}  // namespace outfeed
