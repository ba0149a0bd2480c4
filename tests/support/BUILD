load("//tools/build:cc.bzl", "pemsim_library")

package(default_visibility = ["//tests:__subpackages__"])

pemsim_library(
    name = "doctest_main",
    testonly = True,
    srcs = ["doctest_main.cc"],
    hdrs = ["checks.h"],
    copts = ["-O0"],
    deps = ["//sim"],
)

pemsim_library(
    name = "rig",
    testonly = True,
    srcs = ["rig.cc"],
    hdrs = ["rig.h"],
    data = ["//tests/kernels"],
    deps = [
        ":doctest_main",
        "//cores",
        "//profiler:views",
        "//profiler/checks",
    ],
)

pemsim_library(
    name = "workspace",
    testonly = True,
    srcs = ["workspace.cc"],
    hdrs = ["workspace.h"],
    copts = ["-O0"],
    data = ["//:home"],
    deps = [
        ":doctest_main",
        "//toolkit:driver",
    ],
)
