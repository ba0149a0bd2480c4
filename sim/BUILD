load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("sim"))

pemsim_library(
    name = "sim",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//support"],
)
