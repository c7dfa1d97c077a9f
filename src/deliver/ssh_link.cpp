#include "deliver/ssh_link.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

#include "base/text.h"
#include "deliver/curl_session.h"

namespace outfeed {
namespace {

using SshKey = std::unique_ptr<ssh_key_struct, void (*)(ssh_key)>;

// Both spellings in which `host_key` can hold a key.
struct HostKeyWords {
  std::string base64;
  std::string fingerprint;
};

std::string taken_from_ssh(char* text) {
  if (text == nullptr) throw std::bad_alloc();
  return std::unique_ptr<char, void (*)(char*)>(text, ssh_string_free_char).get();
}

HostKeyWords host_key_of(ssh_session session) {
  ssh_key raw = nullptr;
  if (ssh_get_server_publickey(session, &raw) != SSH_OK) throw Error::failed("the server showed no host key");
  const SshKey key(raw, ssh_key_free);
  char* base64 = nullptr;
  ssh_pki_export_pubkey_base64(raw, &base64);
  HostKeyWords words = {taken_from_ssh(base64)};
  unsigned char* hash = nullptr;
  size_t size = 0;
  if (ssh_get_publickey_hash(raw, SSH_PUBLICKEY_HASH_SHA256, &hash, &size) != SSH_OK) throw std::bad_alloc();
  char* fingerprint = ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, size);
  ssh_clean_pubkey_hash(&hash);
  words.fingerprint = taken_from_ssh(fingerprint);
  return words;
}

std::vector<std::string> words_of_host_key(const std::string& host_key) {
  return absl::StrSplit(host_key, absl::ByAnyChar(" \t\r\n,"), absl::SkipEmpty());
}

void close_ssh_session(ssh_session session) {
  // A server that has stopped reading must not hold up the goodbye.
  ssh_set_blocking(session, 0);
  ssh_disconnect(session);
  ssh_free(session);
}

}  // namespace

void SshLink::check(const DeliveryOptions& options) {
  const auto is_key = [](const std::string& word) { return word.starts_with("SHA256:") || word.starts_with("AAAA"); };
  if (options.host_key && std::ranges::none_of(words_of_host_key(*options.host_key), is_key)) {
    throw Error::bad_setting("host_key", "`host_key` is neither a public key nor a fingerprint",
                             "write it as \"ssh-ed25519 AAAA...\" or \"SHA256:...\"");
  }
  if (options.key_file && !file_status(*options.key_file)) {
    throw Error::bad_setting("key_file", "there is no file " + *options.key_file, "name the private key's file");
  }
}

SshLink::SshLink(const Url& url, const DeliveryOptions& options)
    : url_(url), options_(options), patience_(options.timeout_seconds), session_(nullptr, close_ssh_session) {
  if (!connect(nullptr)) throw failure("cannot connect");
  options.host_key ? verify_pinned_key() : verify_known_host();
  socket_ = File(fcntl(ssh_get_fd(session()), F_DUPFD_CLOEXEC, 0), url.host);
  if (!socket_.is_open()) throw Error::system("cannot watch the connection", errno);
  watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  log_in();
}

bool SshLink::connect(const char* key_types) {
  session_.reset(ssh_new());
  if (!session_) throw std::bad_alloc();
  const auto set = [&](ssh_options_e option, const void* value) {
    if (ssh_options_set(session(), option, value) != SSH_OK) throw Refusal(ssh_get_error(session()));
  };
  const std::string host = url_.host.starts_with('[') ? url_.host.substr(1, url_.host.size() - 2) : url_.host;
  const bool reads_config = false;
  const int no_delay = 1;
  const long backstop = static_cast<long>(options_.timeout_seconds) + 2;
  set(SSH_OPTIONS_PROCESS_CONFIG, &reads_config);
  set(SSH_OPTIONS_NODELAY, &no_delay);
  set(SSH_OPTIONS_TIMEOUT, &backstop);
  set(SSH_OPTIONS_HOST, host.c_str());
  if (url_.port) set(SSH_OPTIONS_PORT_STR, url_.port->c_str());
  if (url_.user) set(SSH_OPTIONS_USER, url_.user->c_str());
  if (const auto home = environment_value("HOME")) set(SSH_OPTIONS_SSH_DIR, (*home + "/.ssh").c_str());
  if (key_types != nullptr) set(SSH_OPTIONS_HOSTKEYS, key_types);

  ssh_set_blocking(session(), 0);
  patience_.renew();
  int result = SSH_AGAIN;
  while ((result = ssh_connect(session())) == SSH_AGAIN) {
    patience_.check();
    pollfd watched = {.fd = ssh_get_fd(session()), .events = POLLIN};
    poll(&watched, 1, kWaitingStep.count());
  }
  ssh_set_blocking(session(), 1);
  return result == SSH_OK;
}

// A server has a key of each type and shows one, and a fingerprint does not say of which type it is.
void SshLink::verify_pinned_key() {
  const std::vector<std::string> pinned = words_of_host_key(*options_.host_key);
  const auto is_pinned = [&](const HostKeyWords& key) {
    return std::ranges::count(pinned, key.base64) + std::ranges::count(pinned, key.fingerprint) > 0;
  };
  const HostKeyWords first = host_key_of(session());
  if (is_pinned(first)) return;
  for (const char* types :
       {"rsa-sha2-512,rsa-sha2-256", "ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521", "ssh-ed25519"}) {
    if (connect(types) && is_pinned(host_key_of(session()))) return;
  }
  throw Refusal(fmt::format("the server's host key, {}, is not the one in `host_key`", first.fingerprint),
                "ask the server's owner whether it has changed, before you change `host_key`");
}

void SshLink::verify_known_host() const {
  const ssh_known_hosts_e known = ssh_session_is_known_server(session());
  if (known == SSH_KNOWN_HOSTS_OK) return;
  if (known == SSH_KNOWN_HOSTS_ERROR) throw failure("cannot read known_hosts");
  const bool changed = known == SSH_KNOWN_HOSTS_CHANGED || known == SSH_KNOWN_HOSTS_OTHER;
  throw Refusal(fmt::format("the server's host key, {}, {} known_hosts", host_key_of(session()).fingerprint,
                            changed ? "has changed from the one in" : "is not in"),
                "confirm it with the server's owner, and put it in `host_key`");
}

void SshLink::watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopping;
  while (!stopping.wait_for(lock, stop, kWaitingStep, [&] { return stop.stop_requested(); })) {
    if (!is_waiting_ || !(interrupt_requested() || patience_.is_spent())) continue;
    was_cut_ = true;
    shutdown(socket_.descriptor(), SHUT_RDWR);
    return;
  }
}

Error SshLink::failure(std::string_view doing) const {
  if (interrupt_requested()) return Error::interrupted();
  if (was_cut_) return patience_.time_out();
  const std::string_view reason = ssh_get_error(session());
  return Error::failed(fmt::format("{}: {}", doing, reason.empty() ? "the connection was lost" : reason));
}

void SshLink::log_in() {
  const auto succeeds = [&](const auto& method) {
    const int result = watched(method);
    if (result == SSH_AUTH_ERROR || result == SSH_AUTH_AGAIN) throw failure("cannot log in");
    return result == SSH_AUTH_SUCCESS;
  };
  const auto offers = [&](unsigned method) { return (ssh_userauth_list(session(), nullptr) & method) != 0; };
  const std::optional<std::string>& password = options_.password;
  if (succeeds([&] { return ssh_userauth_none(session(), nullptr); })) return;
  if (options_.key_file) {
    ssh_key raw = nullptr;
    // With no passphrase at all, OpenSSL would ask for one on the terminal.
    if (ssh_pki_import_privkey_file(options_.key_file->c_str(), password.value_or("").c_str(), nullptr, nullptr,
                                    &raw) != SSH_OK) {
      throw Refusal("cannot read a private key from " + *options_.key_file, "give its passphrase as `password`");
    }
    const SshKey key(raw, ssh_key_free);
    if (succeeds([&] { return ssh_userauth_publickey(session(), nullptr, raw); })) return;
  } else if (!password && succeeds([&] { return ssh_userauth_publickey_auto(session(), nullptr, ""); })) {
    return;
  }
  if (password && offers(SSH_AUTH_METHOD_PASSWORD)) {
    if (succeeds([&] { return ssh_userauth_password(session(), nullptr, password->c_str()); })) return;
  } else if (password && offers(SSH_AUTH_METHOD_INTERACTIVE) && succeeds([&] { return answer_prompts(*password); })) {
    return;
  }
  throw Refusal("the login failed", "check the user, and `key_file` or `password`");
}

// Some servers take a password only as the answer to a prompt, and then send a round with no prompts.
int SshLink::answer_prompts(const std::string& password) const {
  int result = ssh_userauth_kbdint(session(), nullptr, nullptr);
  for (int round = 0; round < 3 && result == SSH_AUTH_INFO; ++round) {
    if (ssh_userauth_kbdint_getnprompts(session()) > 0) ssh_userauth_kbdint_setanswer(session(), 0, password.c_str());
    result = ssh_userauth_kbdint(session(), nullptr, nullptr);
  }
  return result;
}

}  // namespace outfeed
