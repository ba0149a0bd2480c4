# What the build routes share. This folder may have been reached through a link.
get_filename_component(PEMSIM_CMAKE_DIR "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(PEMSIM_HOME "${PEMSIM_CMAKE_DIR}" DIRECTORY)
set(PEMSIM_COMPILER "${PEMSIM_HOME}/bin/bisheng")

# Projects name the toolkit's libraries and headers without saying where they are.
link_directories("${PEMSIM_HOME}/lib64")
include_directories(SYSTEM "${PEMSIM_HOME}/include")
