#include <fcntl.h>
#include <libssh/sftp.h>

#include "deliver/file_store.h"
#include "deliver/protocols.h"
#include "deliver/ssh_link.h"
#include "publish/file_ranges.h"

namespace outfeed {
namespace {

// Each piece waits for its answer. Every server takes the first size, and OpenSSH takes packets of up to 256 KiB.
constexpr size_t kSftpPiece = 32'768;
constexpr size_t kOpenSshPiece = 7 * kSftpPiece;

class SftpStore : public FileStore {
 public:
  explicit SftpStore(const Target& target) : options_(target.options), url_(target.address, "to") {
    SshLink::check(options_);
  }
  ~SftpStore() override {
    if (!link_) return;
    ssh_set_blocking(link_->session(), 0);
    sftp_free(sftp_);
  }

 private:
  std::optional<uint64_t> size_of(const std::string& name) override { return size_at(path_of(name)); }

  bool read(const std::string& name, const ByteSink& sink) override {
    sftp_file file = call([&] { return sftp_open(sftp_, path_of(name).c_str(), O_RDONLY, 0); });
    if (file == nullptr && sftp_get_error(sftp_) == SSH_FX_PERMISSION_DENIED) return false;
    use(file, "cannot read " + path_of(name), [&] {
      std::string piece(kSftpPiece, '\0');
      ssize_t got = 0;
      while ((got = call([&] { return sftp_read(file, piece.data(), piece.size()); })) > 0) {
        sink(std::string_view(piece).substr(0, got));
      }
      return got == 0;
    });
    return true;
  }

  void write(const std::string& name, const File& bytes) override {
    const std::string path = path_of(name);
    const auto create = [&] { return sftp_open(sftp_, path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE); };
    sftp_file file = call(create);
    if (file == nullptr && sftp_get_error(sftp_) == SSH_FX_NO_SUCH_FILE) {
      make_folders_above(path);
      file = call(create);
    }
    use(file, "cannot write " + path, [&] {
      const size_t most = ssh_get_openssh_version(link_->session()) != 0 ? kOpenSshPiece : kSftpPiece;
      for (uint64_t offset = 0, size = bytes.size(); offset < size;) {
        const std::string piece = read_range(bytes, offset, most);
        const ssize_t written = call([&] { return sftp_write(file, piece.data(), piece.size()); });
        if (written <= 0) return false;
        offset += written;
      }
      return sftp_extension_supported(sftp_, "fsync@openssh.com", "1") == 0 ||
             call([&] { return sftp_fsync(file); }) == SSH_OK;
    });
  }

  bool rename(const std::string& from, const std::string& to, IfExists if_exists) override {
    // The protocol forbids renaming over a file, and not every server obeys.
    if (if_exists == IfExists::fail && size_of(to)) return false;
    if (call([&] { return sftp_rename(sftp_, path_of(from).c_str(), path_of(to).c_str()); }) == SSH_OK) return true;
    if (ssh_is_connected(link_->session()) == 0) throw link_->failure("cannot rename the upload");
    return false;
  }

  void remove(const std::string& name) override {
    if (call([&] { return sftp_unlink(sftp_, path_of(name).c_str()); }) != SSH_OK) {
      throw link_->failure("cannot remove " + path_of(name));
    }
  }

  std::string path_of(const std::string& name) const {
    constexpr std::string_view kHome = "/~/";
    const std::string path = url_.folder() + name;
    return path.starts_with(kHome) ? path.substr(kHome.size()) : path;
  }

  // Connects on the first call.
  template <class Call>
  std::invoke_result_t<Call> call(const Call& work) {
    check_interrupt();
    if (!link_) {
      link_.emplace(url_, options_);
      sftp_ = link_->watched([&] { return sftp_new(link_->session()); });
      if (sftp_ == nullptr || link_->watched([&] { return sftp_init(sftp_); }) != SSH_OK) {
        throw link_->failure("cannot start SFTP");
      }
    }
    // A call that gets no answer leaves the status of the one before it.
    sftp_->errnum = SSH_FX_OK;
    return link_->watched(work);
  }

  // Closes `file` after `work`, which returns whether it succeeded.
  template <class Work>
  void use(sftp_file file, const std::string& doing, const Work& work) {
    if (file == nullptr) throw link_->failure(doing);
    const auto close = [&] { return link_->watched([&] { return sftp_close(file); }); };
    try {
      if (!work()) throw link_->failure(doing);
    } catch (const Error&) {
      close();
      throw;
    }
    if (close() != SSH_OK) throw link_->failure(doing);
  }

  std::optional<uint64_t> size_at(const std::string& path) {
    const std::unique_ptr<sftp_attributes_struct, void (*)(sftp_attributes)> attributes(
        call([&] { return sftp_stat(sftp_, path.c_str()); }), sftp_attributes_free);
    if (attributes) return attributes->size;
    const int status = sftp_get_error(sftp_);
    if (status == SSH_FX_NO_SUCH_FILE || status == SSH_FX_NO_SUCH_PATH) return std::nullopt;
    throw link_->failure("cannot examine " + path);
  }

  void make_folders_above(const std::string& path) {
    const size_t slash = path.rfind('/');
    if (slash == 0 || slash == std::string::npos) return;
    const std::string folder = path.substr(0, slash);
    if (size_at(folder)) return;
    make_folders_above(folder);
    if (call([&] { return sftp_mkdir(sftp_, folder.c_str(), ACCESSPERMS); }) != SSH_OK) {
      throw link_->failure("cannot make the folder " + folder);
    }
  }

  const DeliveryOptions& options_;
  const Url url_;
  std::optional<SshLink> link_;
  sftp_session sftp_ = nullptr;
};

}  // namespace

std::unique_ptr<Destination> sftp_destination(const Target& target) { return std::make_unique<SftpStore>(target); }

}  // namespace outfeed
