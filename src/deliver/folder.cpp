#include <fcntl.h>

#include "base/file_system.h"
#include "deliver/file_store.h"
#include "deliver/protocols.h"
#include "publish/file_ranges.h"
#include "publish/syncing.h"

namespace outfeed {
namespace {

class FolderStore : public FileStore {
 public:
  explicit FolderStore(std::string folder) : folder_(std::move(folder)) {}

 private:
  std::optional<uint64_t> size_of(const std::string& name) override {
    const auto status = link_status(path_in(folder_, name));
    return status ? std::optional<uint64_t>(status->st_size) : std::nullopt;
  }

  bool read(const std::string& name, const ByteSink& sink) override {
    const File file = File::open(path_in(folder_, name), O_RDONLY | O_NONBLOCK);
    copy_range(file, 0, file.size(), sink);
    return true;
  }

  void write(const std::string& name, const File& bytes) override {
    const std::string path = path_in(folder_, name);
    make_synced_folders(folder_of(path));
    // Others may write to this folder, so a name that is there is never opened.
    remove_file(path);
    File file = File::open(path, O_WRONLY | O_CREAT | O_EXCL);
    try {
      copy_range(bytes, 0, bytes.size(), [&](std::string_view piece) { file.write(piece); });
      file.sync();
      file.close();
      sync_folder(folder_of(path));
    } catch (const Error&) {
      remove_file(path);
      throw;
    }
  }

  bool rename(const std::string& from, const std::string& to, IfExists if_exists) override {
    const std::string path = path_in(folder_, to);
    if (if_exists == IfExists::replace) {
      rename_file(path_in(folder_, from), path);
    } else if (!rename_if_absent(path_in(folder_, from), path)) {
      return false;
    }
    sync_folder(folder_of(path));
    return true;
  }

  void remove(const std::string& name) override { remove_file(path_in(folder_, name)); }

  const std::string folder_;
};

}  // namespace

std::unique_ptr<Destination> folder_destination(const Target& target) {
  if (target.address.empty()) throw Error::bad_setting("to", "`to` is empty", "name a folder, a URL or a destination");
  return std::make_unique<FolderStore>(target.resolved(target.address));
}

}  // namespace outfeed
