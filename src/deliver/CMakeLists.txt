outfeed_layer(deliver USES publish PACKAGES libcurl libssh gpgme absl_strings absl_time)
