#include "publish/syncing.h"

#include "base/file_system.h"

namespace outfeed {

void sync_file_systems(const std::set<std::string>& paths) {
  std::set<dev_t> synced;
  for (const std::string& path : paths) {
    const auto status = file_status(path);
    if (status && synced.insert(status->st_dev).second) sync_file_system(path);
  }
}

void sync_folders(const std::set<std::string>& folders) {
  if (folders.size() > kMostSeparateSyncs) return sync_file_systems(folders);
  for (const std::string& folder : folders) sync_folder(folder);
}

void make_synced_folders(const std::string& path) {
  std::vector<std::string> made;
  make_folders(path, made);
  for (const std::string& folder : made) sync_folder(folder_of(folder));
}

}  // namespace outfeed
