# Instruments every target, for `make sanitize` and `make fuzz`. WEIR_SANITIZE is `address` or `thread`. Needs clang.
set(ignore ${CMAKE_CURRENT_LIST_DIR}/sanitizer_ignore.txt)
if(WEIR_SANITIZE STREQUAL "address")
  add_subdirectory(tests/fuzz)
  get_directory_property(fuzz_targets DIRECTORY tests/fuzz BUILDSYSTEM_TARGETS)
  set(checks -fsanitize=address,undefined,fuzzer-no-link)
  # What is left out here is most of the time to compile, and AddressSanitizer sees nearly all of it.
  set(tuning -fno-sanitize=vptr,function,null,object-size -fsanitize-address-outline-instrumentation
      -fno-sanitize-coverage=stack-depth,indirect-calls -fsanitize-ignorelist=${ignore}
      -fsanitize-coverage-ignorelist=${ignore} -D_GLIBCXX_ASSERTIONS)
else()
  set(checks -fsanitize=thread)
  target_sources(weir PRIVATE tests/sanitizers/c11_threads.cpp)
endif()

get_directory_property(product_targets BUILDSYSTEM_TARGETS)
get_directory_property(test_targets DIRECTORY tests BUILDSYSTEM_TARGETS)

# Only the libraries that touch every byte repay optimisation. Each level has a precompiled header of its own.
set(optimised weir_core weir_values weir_formats)
foreach(level 0 1)
  file(CONFIGURE OUTPUT headers_O${level}.cpp CONTENT "")
  add_library(headers_O${level} OBJECT ${PROJECT_BINARY_DIR}/headers_O${level}.cpp)
  target_compile_options(headers_O${level} PRIVATE -O${level} -pthread -gline-tables-only ${checks} ${tuning})
  target_link_libraries(headers_O${level} PRIVATE fmt::fmt)
  target_precompile_headers(headers_O${level} PRIVATE ${CMAKE_CURRENT_LIST_DIR}/common_headers.h)
  set_target_properties(headers_O${level} PROPERTIES CXX_COMPILER_LAUNCHER "")
endforeach()

foreach(target ${product_targets} ${test_targets} ${fuzz_targets})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "UTILITY")
    continue()
  endif()
  set(level 0)
  if(target IN_LIST optimised)
    set(level 1)
  endif()
  target_compile_options(${target} PRIVATE -O${level} -pthread -gline-tables-only ${checks} ${tuning})
  target_link_options(${target} PRIVATE ${checks})
  target_precompile_headers(${target} REUSE_FROM headers_O${level})
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
endforeach()
target_compile_definitions(weir PRIVATE WEIR_SANITIZE)
