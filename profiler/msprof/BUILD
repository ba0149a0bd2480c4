load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("profiler"))

# The files and messages of the vendor's msprof op, made from a report.
pemsim_library(
    name = "msprof",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//profiler:formats"],
)
