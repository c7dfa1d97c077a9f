add_library(disk_faults MODULE disk_faults.cpp)
set_target_properties(disk_faults PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
# It is also preloaded into programs that have no sanitizer's runtime.
target_compile_options(disk_faults PRIVATE -fno-sanitize=all)
target_link_options(disk_faults PRIVATE -fno-sanitize=all)
add_dependencies(unit_tests disk_faults)
