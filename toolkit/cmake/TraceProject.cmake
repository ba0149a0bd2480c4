# Runs an operator project's CMake files as a script, so that a trace shows the calls they make.
#
#   cmake --trace-expand -DPEMSIM_PROJECT=FOLDER -DPEMSIM_FOLDER=FOLDER -P TraceProject.cmake
#
# PEMSIM_FOLDER is the project's folder, or one inside it. Only commands that compute variables or read files do
# anything. So nothing is built, written or fetched, and the vendor's build functions need not exist.
cmake_minimum_required(VERSION 3.18)

execute_process(COMMAND "${CMAKE_COMMAND}" --help-command-list OUTPUT_VARIABLE pemsim_commands)
string(REGEX MATCHALL "[a-z_]+" pemsim_commands "${pemsim_commands}")
list(FILTER pemsim_commands EXCLUDE REGEX "^(end)?(if|foreach|while|function|macro|block)$")
list(REMOVE_ITEM pemsim_commands
  else elseif break continue return set unset option list string math separate_arguments get_filename_component
  cmake_path cmake_parse_arguments file include add_subdirectory)
foreach(pemsim_command IN LISTS pemsim_commands)
  function(${pemsim_command})
  endfunction()
endforeach()

# Scripts go on to cut up what a program has printed.
function(execute_process)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "OUTPUT_VARIABLE;RESULT_VARIABLE" "")
  set("${given_OUTPUT_VARIABLE}" unknown PARENT_SCOPE)
  set("${given_RESULT_VARIABLE}" 0 PARENT_SCOPE)
endfunction()

# CMake keeps a command that is replaced, under its name with an underscore before it.
function(file mode)
  if(mode MATCHES "^(GLOB|GLOB_RECURSE|RELATIVE_PATH)$")
    _file(${ARGV})
    set(${ARGV1} "${${ARGV1}}" PARENT_SCOPE)
  elseif(mode MATCHES "^(READ|STRINGS)$" AND EXISTS "${ARGV1}")
    _file(${ARGV})
    set(${ARGV2} "${${ARGV2}}" PARENT_SCOPE)
  endif()
endfunction()

# Gives an empty function to each name in the file that might be called, and is no command yet.
function(pemsim_define_missing path)
  _file(READ "${path}" text)
  string(REGEX MATCHALL "[A-Za-z_][A-Za-z0-9_]*[ \t]*\\(" calls "${text}")
  string(REGEX MATCHALL "[A-Za-z0-9_]+" names "${calls}")
  foreach(name IN LISTS names)
    if(NOT COMMAND ${name})
      function(${name})
      endfunction()
    endif()
  endforeach()
endfunction()

# CMake's own modules, and files that a build would generate, are passed over.
macro(include)
  get_filename_component(pemsim_included "${ARGV0}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  if(EXISTS "${pemsim_included}" AND NOT IS_DIRECTORY "${pemsim_included}")
    pemsim_define_missing("${pemsim_included}")
    _include("${pemsim_included}")
  endif()
endmacro()

function(add_subdirectory folder)
  get_filename_component(CMAKE_CURRENT_SOURCE_DIR "${folder}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT CMAKE_CURRENT_SOURCE_DIR MATCHES "/(tests?|testcases|examples?|framework)$")
    pemsim_vendor("${vendor_name}")
    include(CMakeLists.txt)
  endif()
endfunction()

# The trace is all that is wanted of this.
function(pemsim_vendor)
endfunction()

foreach(pemsim_variable CMAKE_SOURCE_DIR PROJECT_SOURCE_DIR CMAKE_CURRENT_SOURCE_DIR)
  set(${pemsim_variable} "${PEMSIM_PROJECT}")
endforeach()
# What the top of a large repository would have set.
set(BUILD_OPEN_PROJECT ON CACHE BOOL "")
include(cmake/config.cmake)
set(ASCEND_COMPUTE_UNIT ascend910b CACHE STRING "")
pemsim_vendor("${vendor_name}")

set(CMAKE_CURRENT_SOURCE_DIR "${PEMSIM_FOLDER}")
include(CMakeLists.txt)
pemsim_vendor("${vendor_name}")
