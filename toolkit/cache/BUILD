load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("toolkit"))

pemsim_library(
    name = "cache",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    deps = [
        "//sim",
        "//toolkit/process",
        "//tools/build:xxhash",
    ],
)
