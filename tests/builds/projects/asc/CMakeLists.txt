cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "")
find_package(ASC REQUIRED)
project(routes LANGUAGES ASC CXX)

# The kernel calls into another object, and both lie in an archive.
set_source_files_properties(offset.cpp PROPERTIES LANGUAGE ASC)
add_library(kernels STATIC kernel.asc offset.cpp)
target_compile_options(kernels PRIVATE -dc "SHELL:-mllvm -cce-aicore-record-overflow=true"
                                       "SHELL:-Xhost-start -fstack-protector-strong -Xhost-end")

add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE kernels tiling_api register platform ascendc_runtime m)
target_link_options(demo PRIVATE -s)
