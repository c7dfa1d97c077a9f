#include "deliver/openpgp.h"

#include <fmt/core.h>
#include <gpgme.h>

#include <cerrno>

#include "base/interrupt.h"
#include "base/text.h"

namespace outfeed {
namespace {

using PgpKey = std::unique_ptr<_gpgme_key, void (*)(gpgme_key_t)>;
using PgpData = std::unique_ptr<gpgme_data, void (*)(gpgme_data_t)>;

void check_gpgme(gpgme_error_t error, std::string_view doing) {
  if (error != 0) throw Error::failed(fmt::format("GnuPG cannot {}: {}", doing, gpgme_strerror(error)));
}

// What GPGME reads and writes through. Its callbacks cannot throw.
struct PgpStreams {
  const File& plain;
  const ByteSink& sink;
  uint64_t offset = 0;
  std::exception_ptr thrown;

  template <class Work>
  static ssize_t guarded(void* self, const Work& work) noexcept {
    auto& streams = *static_cast<PgpStreams*>(self);
    try {
      check_interrupt();
      return static_cast<ssize_t>(work(streams));
    } catch (...) {
      streams.thrown = std::current_exception();
      errno = EIO;
      return -1;
    }
  }

  static ssize_t read(void* self, void* to, size_t size) {
    return guarded(self, [&](PgpStreams& streams) {
      const size_t got = streams.plain.read_at(streams.offset, static_cast<char*>(to), size);
      streams.offset += got;
      return got;
    });
  }

  static ssize_t write(void* self, const void* from, size_t size) {
    return guarded(self, [&](PgpStreams& streams) {
      streams.sink({static_cast<const char*>(from), size});
      return size;
    });
  }
};

class PgpContext {
 public:
  explicit PgpContext(const Target& target) : context_(nullptr, gpgme_release) {
    gpgme_check_version(nullptr);
    check_gpgme(gpgme_engine_check_version(GPGME_PROTOCOL_OpenPGP), "be started (is gnupg installed?)");
    gpgme_ctx_t context = nullptr;
    check_gpgme(gpgme_new(&context), "be started");
    context_.reset(context);
    gpgme_set_offline(context, 1);
    // Nobody is there to type a passphrase.
    gpgme_set_pinentry_mode(context, GPGME_PINENTRY_MODE_ERROR);

    std::string files;
    for (const std::string& name : target.options.encrypt_to) {
      if (const auto status = file_status(target.resolved(name)); status && S_ISREG(status->st_mode)) {
        files += target.resolved(name) + '\n';
      } else {
        recipients_ += std::string(only_key(name, false)->fpr) + '\n';
      }
    }
    if (!files.empty()) recipients_ += "--file\n" + files;
    if (const auto& signer = target.options.sign_with) {
      check_gpgme(gpgme_signers_add(context, only_key(*signer, true).get()), "sign");
    }
  }

  void apply(PgpStreams& streams, bool as_text) {
    gpgme_data_cbs callbacks = {.read = PgpStreams::read, .write = PgpStreams::write};
    const auto data = [&] {
      gpgme_data_t made = nullptr;
      check_gpgme(gpgme_data_new_from_cbs(&made, &callbacks, &streams), "be started");
      return PgpData(made, gpgme_data_release);
    };
    const PgpData in = data();
    const PgpData out = data();
    gpgme_ctx_t context = context_.get();
    gpgme_set_armor(context, as_text ? 1 : 0);
    const bool signs = gpgme_signers_count(context) > 0;
    // Naming a key in the job is what says that it is trusted.
    const auto flags = static_cast<gpgme_encrypt_flags_t>(GPGME_ENCRYPT_ALWAYS_TRUST | GPGME_ENCRYPT_NO_ENCRYPT_TO);
    const auto encrypt = signs ? gpgme_op_encrypt_sign_ext : gpgme_op_encrypt_ext;
    const gpgme_error_t error = recipients_.empty()
                                    ? gpgme_op_sign(context, in.get(), out.get(), GPGME_SIG_MODE_NORMAL)
                                    : encrypt(context, nullptr, recipients_.c_str(), flags, in.get(), out.get());
    if (streams.thrown) std::rethrow_exception(streams.thrown);
    check_gpgme(error, signs ? "apply `encrypt_to` and `sign_with`" : "apply `encrypt_to`");
  }

 private:
  PgpKey only_key(const std::string& name, bool signs) {
    // A bare address would also match any that contains it.
    const bool is_address = name.find('@') != std::string::npos && name.find_first_of("< ") == std::string::npos;
    const std::string pattern = is_address ? "<" + name + ">" : name;
    std::vector<PgpKey> keys;
    check_gpgme(gpgme_op_keylist_start(context_.get(), pattern.c_str(), signs ? 1 : 0), "list its keys");
    for (gpgme_key_t raw = nullptr; gpgme_op_keylist_next(context_.get(), &raw) == 0;) {
      PgpKey key(raw, gpgme_key_unref);
      const bool is_live = !key->revoked && !key->expired && !key->disabled && !key->invalid;
      if (is_live && !name.empty() && (signs ? key->can_sign : key->can_encrypt)) keys.push_back(std::move(key));
    }
    if (keys.size() == 1) return std::move(keys.front());
    const char* setting = signs ? "sign_with" : "encrypt_to";
    if (!keys.empty()) {
      throw Error::bad_setting(setting, fmt::format("{} OpenPGP keys match {}", keys.size(), shown(name)),
                               "give the fingerprint of one");
    }
    throw Error::bad_setting(setting,
                             fmt::format("GnuPG has no usable {} key for {}", signs ? "secret" : "public", shown(name)),
                             "import it with gpg --import, and check that it has not expired");
  }

  std::unique_ptr<gpgme_context, void (*)(gpgme_ctx_t)> context_;
  // One a line, as gpgme_op_encrypt_ext() takes them.
  std::string recipients_;
};

}  // namespace

void apply_openpgp(const Target& target, const File& plain, bool as_text, const ByteSink& sink) {
  PgpStreams streams = {plain, sink};
  PgpContext(target).apply(streams, as_text);
}

void check_openpgp(const Target& target) { const PgpContext context(target); }

}  // namespace outfeed
