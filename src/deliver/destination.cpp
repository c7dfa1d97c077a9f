#include "deliver/destination.h"

#include <fmt/core.h>

#include "base/text.h"
#include "deliver/protocols.h"

namespace outfeed {

std::string Target::label() const {
  return options.command.empty() ? address : "the command " + options.command.front();
}

std::string Target::scheme() const {
  const std::string start = lower_case(address.substr(0, address.find(':')));
  const std::string_view rest = std::string_view(address).substr(start.size());
  const bool is_url = rest.starts_with("://") || (start == "mailto" && !rest.empty());
  return is_url && start.find('/') == std::string::npos ? start : "";
}

std::unique_ptr<Destination> open_destination(const Target& target) {
  const std::string scheme = target.scheme();
  if (!target.options.command.empty()) return command_destination(target);
  if (scheme.empty()) return folder_destination(target);
  if (scheme == "ftp" || scheme == "ftps") return ftp_destination(target);
  if (scheme == "sftp") return sftp_destination(target);
  if (scheme == "s3") return s3_destination(target);
  if (scheme == "mailto") return mail_destination(target);
  if (scheme == "stomp" || scheme == "stomp+ssl") return stomp_destination(target);
  throw Error::bad_setting("to", fmt::format("nothing can be delivered by {}://", scheme),
                           "use a folder, ftp://, ftps://, sftp://, s3://, mailto:, stomp:// or a `command`");
}

}  // namespace outfeed
