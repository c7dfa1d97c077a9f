outfeed_layer(server USES engine PACKAGES cpp-httplib re2)

# The page is built from a copy of web/, with only the packages that bundling needs.
find_program(NPM npm REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/web)
set(copy ${CMAKE_CURRENT_BINARY_DIR}/web)
file(MAKE_DIRECTORY ${copy})
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
set(page_files ${copy}/dist/index.html ${copy}/dist/app.js ${copy}/dist/app.css)

add_custom_command(
  OUTPUT ${copy}/node_modules/.package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${web}/package.json ${web}/package-lock.json .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --no-update-notifier --prefer-offline --loglevel=error
  DEPENDS ${web}/package.json ${web}/package-lock.json
  WORKING_DIRECTORY ${copy}
  COMMENT "Installing the packages of the designer's page"
  VERBATIM)
add_custom_command(
  OUTPUT ${page_files}
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/src src
  COMMAND ${CMAKE_COMMAND} -E copy ${web}/tsconfig.json .
  COMMAND ${NPM} run --silent build
  COMMAND ${CMAKE_COMMAND} -E touch ${page_files}
  DEPENDS ${copy}/node_modules/.package-lock.json ${web}/tsconfig.json ${page_sources}
  WORKING_DIRECTORY ${copy}
  COMMENT "Building the designer's page"
  VERBATIM)
set_source_files_properties(page.cpp PROPERTIES
  OBJECT_DEPENDS "${page_files}"
  COMPILE_DEFINITIONS OUTFEED_PAGE="${copy}/dist")
