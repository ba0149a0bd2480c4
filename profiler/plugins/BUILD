load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("profiler"))

filegroup(
    name = "public_headers",
    srcs = ["include/pemsim/plugin.h"],
)

pemsim_library(
    name = "api",
    hdrs = [":public_headers"],
    includes = ["include"],
)

pemsim_library(
    name = "plugins",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    deps = [
        ":api",
        "//profiler:metrics",
    ],
)
