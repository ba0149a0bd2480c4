load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "profiler",
    srcs = glob(["*.cc"]),
    data = ["//examples"],
    deps = [
        "//profiler:formats",
        "//tests/support:rig",
        "//tests/support:workspace",
    ],
)
