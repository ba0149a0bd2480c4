load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "docs",
    srcs = glob(["*.cc"]),
    data = ["//docs"],
    deps = [
        "//tests/support:workspace",
        "//tools/docs:reference",
    ],
)
