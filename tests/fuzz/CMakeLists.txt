# One executable for all targets, which the variable WEIR_FUZZ_TARGET chooses between. scripts/fuzz.py runs it.
file(GLOB files CONFIGURE_DEPENDS *.cpp)
add_executable(weir_fuzz ${files})
target_link_libraries(weir_fuzz PRIVATE weir_server weir_test_support)
target_link_options(weir_fuzz PRIVATE -fsanitize=fuzzer)
