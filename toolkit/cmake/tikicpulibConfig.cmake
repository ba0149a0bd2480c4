# find_package(tikicpulib): the ICPU_RUN_KF arm of a project, whose kernels are sources of ordinary C++ targets.
include("${CMAKE_CURRENT_LIST_DIR}/PemsimToolkit.cmake")

# This folder's C++ goes through the driver, which leaves files without kernels as they are. The project chose
# its warnings for another compiler.
set(CMAKE_CXX_COMPILE_OBJECT
    "\"${PEMSIM_COMPILER}\" $ENV{ASCFLAGS} <DEFINES> <INCLUDES> <FLAGS> -Wno-error -o <OBJECT> -c <SOURCE>")

file(GLOB _pemsim_socs RELATIVE "${PEMSIM_HOME}/tools/simulator" "${PEMSIM_HOME}/tools/simulator/*")
string(TOLOWER "${_pemsim_socs}" _pemsim_lowercase_socs)
foreach(_pemsim_soc IN LISTS _pemsim_socs _pemsim_lowercase_socs ITEMS ascend910B1 ascend910B2 ascend910B3 ascend910B4)
  if(NOT TARGET tikicpulib::${_pemsim_soc})
    add_library(tikicpulib::${_pemsim_soc} INTERFACE IMPORTED GLOBAL)
    set_target_properties(tikicpulib::${_pemsim_soc} PROPERTIES
      INTERFACE_COMPILE_DEFINITIONS "ASCENDC_CPU_DEBUG=1;__CCE_KT_TEST__=1"
      INTERFACE_LINK_LIBRARIES ascendcl)
  endif()
endforeach()
