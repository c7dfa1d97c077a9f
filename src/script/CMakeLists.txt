outfeed_layer(script USES base value expr)

# The program carries the source of the host that it runs in Java.
file(READ host.groovy host_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS host.groovy)
file(CONFIGURE OUTPUT embedded/host.groovy.inc CONTENT "R\"groovy(@host_source@)groovy\"" @ONLY)
target_include_directories(outfeed_script PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
