load("//tools/build:cc.bzl", "pemsim_binary", "pemsim_library", "users_of")

package(default_visibility = users_of("experiments"))

pemsim_library(
    name = "kernel_case",
    srcs = ["kernel_case.cc"],
    hdrs = ["kernel_case.h"],
    deps = [
        "//isa:binary",
        "//sim",
        "//support:json_file",
    ],
)

# The host program for --config.
pemsim_binary(
    name = "pemsim-launch",
    srcs = [
        "launch_main.cc",
        "//runtime:libascendcl.so",
    ],
    linkopts = ["-Wl,-rpath,$$ORIGIN/../lib64"],
    deps = [
        ":kernel_case",
        "//runtime:api",
    ],
)

pemsim_library(
    name = "msprof",
    srcs = ["msprof.cc"],
    hdrs = ["msprof.h"],
    deps = [
        ":kernel_case",
        "//experiments",
        "//profiler/msprof",
    ],
)
