#pragma once

#include <set>
#include <string>

// Making many names or files outlast a power cut.

namespace outfeed {

// Past this many files or folders, syncing their whole file system is quicker than syncing each.
inline constexpr size_t kMostSeparateSyncs = 64;

void sync_file_systems(const std::set<std::string>& paths);
void sync_folders(const std::set<std::string>& folders);
// Makes the folder and any that are missing above it.
void make_synced_folders(const std::string& path);

}  // namespace outfeed
