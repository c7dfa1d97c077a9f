add_library(disk_faults MODULE disk_faults.cpp)
set_target_properties(disk_faults PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
add_dependencies(unit_tests disk_faults)
