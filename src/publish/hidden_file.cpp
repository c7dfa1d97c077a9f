#include "publish/hidden_file.h"

#include "base/error.h"
#include "publish/staging_area.h"

namespace outfeed {

HiddenFile::HiddenFile(StagingArea& area, std::string anchor, std::string name, size_t& spare_descriptors)
    : area_(&area), anchor_(std::move(anchor)), name_(std::move(name)) {
  std::optional<File> file = spare_descriptors > 0 ? open_unnamed(anchor_, name_) : std::nullopt;
  if (!file) {
    path_ = area.new_name(anchor_);
    file = open_as(path_, O_RDWR | O_CREAT | O_EXCL, name_);
  }
  if (spare_descriptors == 0) return;
  file_ = std::move(*file);
  spare_descriptors_ = &spare_descriptors;
  --spare_descriptors;
}

HiddenFile::~HiddenFile() {
  if (spare_descriptors_ != nullptr) ++*spare_descriptors_;
  if (path_.empty() || released_) return;
  try {
    remove_file(path_);
  } catch (const Error&) {
    // The staging area tries again, and reports it.
    return;
  }
}

const std::string& HiddenFile::hidden_path() {
  while (path_.empty()) {
    std::string path = area_->new_name(anchor_);
    if (link_unnamed(file_, path)) path_ = std::move(path);
  }
  return path_;
}

bool HiddenFile::take(const std::string& path) {
  if (File::open(path, O_PATH).status().st_dev != File::open(anchor_, O_PATH).status().st_dev) return false;
  file_.close();
  if (path_.empty()) path_ = area_->new_name(anchor_);
  rename_file(path, path_);
  return true;
}

bool HiddenFile::move_if_absent(const std::string& path) {
  return path_.empty() ? link_unnamed(file_, path) : rename_if_absent(path_, path);
}

}  // namespace outfeed
