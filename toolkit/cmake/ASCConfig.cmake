# find_package(ASC): makes Ascend C a language that project() and enable_language() know.
include("${CMAKE_CURRENT_LIST_DIR}/PemsimToolkit.cmake")
include("${PEMSIM_CMAKE_DIR}/OperatorProject.cmake")
list(APPEND CMAKE_MODULE_PATH "${PEMSIM_CMAKE_DIR}")

if(NOT ASCEND_CANN_PACKAGE_PATH)
  set(ASCEND_CANN_PACKAGE_PATH "${PEMSIM_HOME}")
endif()

# Projects read the toolkit's release from the "/cann-<release>" in this path, so spell it through that folder.
file(GLOB _pemsim_release "${PEMSIM_HOME}/cann-*")
set(ENV{ASCEND_HOME_PATH} "${_pemsim_release}/..")

if(CMAKE_ASC_RUN_MODE AND NOT CMAKE_ASC_RUN_MODE MATCHES "^(npu|sim|cpu)$")
  message(FATAL_ERROR "CMAKE_ASC_RUN_MODE is ${CMAKE_ASC_RUN_MODE}; it must be npu, sim or cpu")
endif()
