load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("experiments"))

pemsim_library(
    name = "calibration",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//experiments",
    ],
)
