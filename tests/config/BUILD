load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "config",
    srcs = glob(["*.cc"]),
    deps = [
        "//config",
    ],
)
