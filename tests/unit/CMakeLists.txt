# One program for each folder here, named NAME_tests and linked to the layer of that name.
add_custom_target(unit_tests)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries CMakeLists.txt)
foreach(layer ${entries})
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(${layer}_tests ${sources})
  # The code under test is optimised; optimising the tests would only slow the build.
  target_compile_options(${layer}_tests PRIVATE -O0)
  target_link_libraries(${layer}_tests PRIVATE outfeed_${layer})
  outfeed_link_packages(${layer}_tests PRIVATE gtest_main gmock)
  add_dependencies(unit_tests ${layer}_tests)
endforeach()
