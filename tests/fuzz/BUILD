load("//tools/build:cc.bzl", "pemsim_binary", "pemsim_library", "pemsim_test")

pemsim_library(
    name = "cases",
    testonly = True,
    srcs = ["fuzz_test.cc"],
    hdrs = ["mutator.h"],
    copts = ["-O0"],
    deps = [
        "//cores",
        "//profiler:formats",
        "//profiler:views",
        "//profiler/checks",
        "//profiler/msprof",
        "//profiler/page",
        "//tests/support:doctest_main",
        "//toolkit:driver",
        "//tools/build:sqlite",
    ],
    alwayslink = True,
)

pemsim_test(
    name = "fuzz",
    data = ["//tests/kernels"],
    deps = [":cases"],
)

# The same without the kernels, which `run` takes from the plain build.
pemsim_binary(
    name = "fuzzer",
    testonly = True,
    tags = ["manual"],
    deps = [":cases"],
)
