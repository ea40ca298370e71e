find_package(GTest REQUIRED)

# Test doubles and helpers for every library's tests.
weir_library(test_support ${CMAKE_CURRENT_SOURCE_DIR}/support USES weir_io)

# tests/NAME holds the unit tests of the library weir_NAME. They are built without optimisation, which is quicker
# to compile and costs nothing, as the time goes into the libraries.
foreach(name core values io functions formats plan sql checkpoint state operators stream ml clients sources sinks cluster server)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${name}/*.cpp)
  if(files)
    add_executable(${name}_test ${files})
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test PRIVATE weir_${name} weir_test_support GTest::gmock GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES LABELS unit)
  endif()
endforeach()

# Whole queries under simulated faults. This one is optimised, as it runs by the hundred thousand.
file(GLOB files CONFIGURE_DEPENDS faults/*.cpp)
if(files)
  add_executable(faults_test ${files})
  target_compile_options(faults_test PRIVATE -O1)
  target_link_libraries(faults_test PRIVATE weir_server weir_test_support GTest::gmock GTest::gtest_main)
  add_test(NAME faults/simulation COMMAND faults_test)
  set_tests_properties(faults/simulation PROPERTIES LABELS faults)
endif()

# Only a sanitizer build links these. Any other compiles them, so that they are kept working and are linted.
if(NOT WEIR_SANITIZE)
  file(GLOB files CONFIGURE_DEPENDS fuzz/*.cpp sanitizers/*.cpp)
  add_library(sanitizer_parts OBJECT ${files})
  target_compile_options(sanitizer_parts PRIVATE -O0)
  target_link_libraries(sanitizer_parts PRIVATE weir_server weir_test_support)
endif()

file(GLOB suites CONFIGURE_DEPENDS conformance/cases/*.yaml)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME conformance/${name}
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/python ${CMAKE_CURRENT_SOURCE_DIR}/conformance/run.py
                   $<TARGET_FILE:weir> ${suite})
  set_tests_properties(conformance/${name} PROPERTIES LABELS conformance)
endforeach()

# These run the binary as users do, beside the real services that each starts. The folder is the label.
foreach(label end_to_end kafka daemon storage faults models cluster)
  file(GLOB scripts CONFIGURE_DEPENDS ${label}/test_*.py)
  foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${label}/${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/python -m unittest ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${label})
    set_tests_properties(${label}/${name} PROPERTIES LABELS ${label} ENVIRONMENT WEIR=$<TARGET_FILE:weir>)
  endforeach()
endforeach()
