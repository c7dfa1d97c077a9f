outfeed_layer(publish USES read PACKAGES sqlite3 libzstd libisal libcrypto libxxhash)
