outfeed_layer(read
  USES expr
  PACKAGES libhwy libisal libzstd libzip expat simdjson libpq libmariadb sqlite3 odbc)
