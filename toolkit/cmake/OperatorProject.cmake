# The npu_op_* functions of an operator project. `pemsim op build` reads the project by itself, so these only
# give it the targets that its scripts ask for: binary, package and install.
include_guard(GLOBAL)

set(ASCEND_AUTOGEN_PATH "${CMAKE_BINARY_DIR}/autogen" CACHE PATH "Where the vendor's generated sources would be")

function(npu_op_package name)
  cmake_parse_arguments(PARSE_ARGV 1 package "CONFIG" "TYPE;INSTALL_PATH" "")
  if(NOT package_INSTALL_PATH)
    set(package_INSTALL_PATH "${CMAKE_BINARY_DIR}")
  endif()
  get_filename_component(home "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  set(built "${CMAKE_BINARY_DIR}/packages/vendors/${name}/op_api")
  add_custom_target(binary ALL
    COMMAND "${home}/bin/pemsim" op build "${CMAKE_CURRENT_SOURCE_DIR}" -o "${built}" "$<$<CONFIG:Debug>:-g>"
    COMMAND_EXPAND_LISTS VERBATIM)
  if(package_TYPE STREQUAL "RUN")
    set(installer "${package_INSTALL_PATH}/custom_opp_linux_${CMAKE_SYSTEM_PROCESSOR}.run")
    add_custom_command(TARGET binary POST_BUILD
      COMMAND bash "${home}/cmake/make_installer.bash" "${CMAKE_BINARY_DIR}/packages" "${installer}" VERBATIM)
  else()
    install(DIRECTORY "${built}/" DESTINATION .)
  endif()
  # The target `package` exists only where CPack has a config. This one packs nothing more.
  file(WRITE "${CMAKE_BINARY_DIR}/CPackConfig.cmake"
    "set(CPACK_GENERATOR External)\nset(CPACK_PACKAGE_NAME \"${name}\")\nset(CPACK_PACKAGE_VERSION 1)\n"
    "set(CPACK_PACKAGE_FILE_NAME \"${name}\")\nset(CPACK_PACKAGE_DESCRIPTION \"${name}\")\n"
    "set(CPACK_INSTALLED_DIRECTORIES \"${CMAKE_BINARY_DIR}/packages;.\")\n")
endfunction()

# Projects go on to set these targets' options, so they exist, but nothing builds them.
function(npu_op_library name)
  add_library(${name} SHARED EXCLUDE_FROM_ALL "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

function(npu_op_kernel_library name)
  npu_op_library(${name})
endfunction()

function(npu_op_device_tiling_library name)
  npu_op_library(${name})
endfunction()

foreach(name npu_op_code_gen npu_op_kernel_options npu_op_kernel_sources npu_op_package_add add_ops_compile_options)
  function(${name})
  endfunction()
endforeach()
