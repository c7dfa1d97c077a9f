add_executable(bench_data generate.cpp)
target_link_libraries(bench_data PRIVATE outfeed_value)
outfeed_link_packages(bench_data PRIVATE libzip)
