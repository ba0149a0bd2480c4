load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "sim",
    srcs = glob(["*.cc"]),
    deps = [
        "//sim",
    ],
)
