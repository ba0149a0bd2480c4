load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("toolkit"))

pemsim_library(
    name = "process",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//sim"],
)
