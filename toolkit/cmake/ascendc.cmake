# ascendc_library() and its companions: kernels in a library, with an aclrtlaunch_<kernel>.h for each.
include("${CMAKE_CURRENT_LIST_DIR}/PemsimToolkit.cmake")
include(GNUInstallDirs)

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
  set_target_properties(host_intf_pub PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${PEMSIM_HOME}/include"
    INTERFACE_LINK_DIRECTORIES "${PEMSIM_HOME}/lib64"
    INTERFACE_LINK_LIBRARIES ascendcl
    PEMSIM_COMPILER "${PEMSIM_COMPILER}")
endif()

# One command-line argument for each item of a property of the target, known only once the project is read.
function(_ascendc_arguments result target property prefix)
  set(items "$<FILTER:$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},${property}>>,INCLUDE,.>")
  set(${result} "$<$<BOOL:${items}>:${prefix}$<JOIN:${items},$<SEMICOLON>${prefix}>>" PARENT_SCOPE)
endfunction()

# A custom command, unlike a compile rule, has run before any dependent target needs the headers that it writes.
function(_ascendc_compile object target source product)
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(name "${source}" NAME)
  string(MD5 place "${source}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels/${place}")
  file(MAKE_DIRECTORY "${folder}")
  get_target_property(compiler host_intf_pub PEMSIM_COMPILER)
  separate_arguments(flags UNIX_COMMAND "$ENV{ASCFLAGS}")
  if(SOC_VERSION)
    list(APPEND flags "--npu-soc=${SOC_VERSION}")
  endif()
  _ascendc_arguments(definitions ${target} ASCENDC_DEFINITIONS -D)
  _ascendc_arguments(includes ${target} ASCENDC_INCLUDES -I)
  _ascendc_arguments(options ${target} ASCENDC_OPTIONS "")
  add_custom_command(
    OUTPUT "${folder}/${name}.o"
    COMMAND "${compiler}" -x asc "$<$<CONFIG:Debug>:-g>" ${flags} "${definitions}" "${includes}" "${options}"
            "${product}" -MD -MF "${folder}/${name}.d" -c "${source}" -o "${folder}/${name}.o"
    DEPENDS "${source}"
    DEPFILE "${folder}/${name}.d"
    COMMENT "Building Ascend C object ${name}.o"
    COMMAND_EXPAND_LISTS VERBATIM)
  set(${object} "${folder}/${name}.o" PARENT_SCOPE)
endfunction()

# ascendc_library(<target> [STATIC | SHARED] <source>...)
function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 is "STATIC;SHARED" "" "")
  if(NOT is_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ascendc_library(${target}) has no source")
  endif()
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  file(MAKE_DIRECTORY "${headers}")
  set(objects "")
  foreach(source IN LISTS is_UNPARSED_ARGUMENTS)
    if(NOT source MATCHES "\\.(h|hpp)$")
      _ascendc_compile(object ${target} "${source}" "--launch-headers=${headers}")
      list(APPEND objects "${object}")
    endif()
  endforeach()
  if(is_SHARED)
    add_library(${target} SHARED ${objects})
  else()
    add_library(${target} STATIC ${objects})
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
                                             ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  # Properties leave the project free to use either form of target_link_libraries().
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES host_intf_pub)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES host_intf_pub)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${headers}>")
  install(TARGETS ${target} DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  install(DIRECTORY "${headers}" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endfunction()

# ascendc_fatbin_library(<target> <source>...): the kernels alone, for aclrtBinaryLoadFromFile.
function(ascendc_fatbin_library target)
  list(FILTER ARGN EXCLUDE REGEX "\\.(h|hpp)$")
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
  list(TRANSFORM ARGN REPLACE "^.+$" "#include \"\\0\"\n")
  string(CONCAT includes ${ARGN})
  set(whole "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels/${target}.asc")
  file(CONFIGURE OUTPUT "${whole}" CONTENT "@includes@" @ONLY)
  _ascendc_compile(object ${target} "${whole}" --device-only)
  add_custom_target(${target} ALL DEPENDS "${object}")
  install(FILES "${object}" DESTINATION "fatbin/${target}" RENAME "${target}.o")
endfunction()

function(_ascendc_append target property)
  list(REMOVE_ITEM ARGN PRIVATE PUBLIC INTERFACE)
  set_property(TARGET ${target} APPEND PROPERTY ${property} ${ARGN})
endfunction()

function(ascendc_compile_definitions target)
  list(TRANSFORM ARGN REPLACE "(^|:)-D" "\\1")
  _ascendc_append(${target} ASCENDC_DEFINITIONS ${ARGN})
endfunction()

function(ascendc_include_directories target)
  list(REMOVE_ITEM ARGN PRIVATE PUBLIC INTERFACE)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/$]")
  _ascendc_append(${target} ASCENDC_INCLUDES ${ARGN})
endfunction()

function(ascendc_compile_options target)
  set(options "")
  set(closing "")
  foreach(option IN LISTS ARGN)
    if(option STREQUAL "-forward-options-to-host-compiler")
      list(APPEND options -Xhost-start)
      set(closing -Xhost-end)
    elseif(option MATCHES "^(SHELL:)?(-[^$]* .*)")
      separate_arguments(words UNIX_COMMAND "${CMAKE_MATCH_2}")
      list(APPEND options ${words})
    else()
      list(APPEND options "${option}")
    endif()
  endforeach()
  _ascendc_append(${target} ASCENDC_OPTIONS ${options} ${closing})
endfunction()

cmake_policy(POP)
