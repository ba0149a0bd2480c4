load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("experiments"))

pemsim_library(
    name = "experiments",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    deps = [
        "//config",
        "//cores",
        "//profiler:formats",
        "//profiler:views",
        "//runtime:run_folder",
        "//toolkit:driver",
        "//toolkit/operator:project",
    ],
)
