load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("cores"))

pemsim_library(
    name = "cores",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//config",
        "//isa",
        "//isa:binary",
        "//memory",
        "//sim",
    ],
)
