load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "profiler",
    srcs = glob(["*.cc"]),
    data = [
        "format1.pemrep",
        "//examples",
    ],
    deps = [
        "//profiler:formats",
        "//tests/support:rig",
        "//tests/support:workspace",
    ],
)
