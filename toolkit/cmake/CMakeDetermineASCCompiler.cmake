# The compiler is not cached unless the user names one, so a build folder follows the toolkit that it finds.
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" [[
if(NOT CMAKE_ASC_COMPILER)
  set(CMAKE_ASC_COMPILER "${PEMSIM_COMPILER}")
endif()
set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_COMPILER_WORKS TRUE)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
list(APPEND CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
set(CMAKE_ASC_OUTPUT_EXTENSION .o)
# Above C++'s, since only this linker finishes the device code of -dc objects.
set(CMAKE_ASC_LINKER_PREFERENCE 40)
set(CMAKE_ASC_LINKER_PREFERENCE_PROPAGATES 1)
set(CMAKE_ASC_IMPLICIT_LINK_LIBRARIES ascendcl)
]])
include("${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake")
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
