# Instruments every target, for `make sanitize` and `make fuzz`. WEIR_SANITIZE is `address` or `thread`. Needs clang.
if(WEIR_SANITIZE STREQUAL "address")
  set(checks -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
else()
  set(checks -fsanitize=thread)
endif()

get_directory_property(product_targets BUILDSYSTEM_TARGETS)
get_directory_property(test_targets DIRECTORY tests BUILDSYSTEM_TARGETS)
foreach(target ${product_targets} ${test_targets})
  target_compile_options(${target} PRIVATE ${checks})
  target_link_options(${target} PRIVATE ${checks})
endforeach()
