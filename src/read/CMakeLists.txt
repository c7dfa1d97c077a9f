outfeed_layer(read
  USES expr
  PACKAGES libhwy libisal libzstd libzip libpq libmariadb sqlite3 odbc)
