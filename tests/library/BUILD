load("//tools/build:cc.bzl", "pemsim_test")
load("//tools/build:lint.bzl", "device_lint")

pemsim_test(
    name = "library",
    srcs = ["library_test.cc"],
    data = glob(["*.asc"]) + ["harness.h"],
    deps = ["//tests/support:workspace"],
)

device_lint(
    name = "lint",
    srcs = glob(["*.asc"]),
    hdrs = ["harness.h"],
)
