load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("profiler"))

pemsim_library(
    name = "checks",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//isa",
        "//isa:binary",
        "//sim",
    ],
)
