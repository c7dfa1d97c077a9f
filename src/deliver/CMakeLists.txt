# Only a header, which outfeed_layer() cannot make a library of.
add_library(outfeed_deliver INTERFACE)
set(visible ${CMAKE_BINARY_DIR}/layers/deliver/src)
file(MAKE_DIRECTORY ${visible})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${visible}/deliver SYMBOLIC)
target_include_directories(outfeed_deliver INTERFACE ${visible})
target_link_libraries(outfeed_deliver INTERFACE outfeed_publish)
