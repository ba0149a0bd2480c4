load("//tools/build:cc.bzl", "pemsim_test")
load("//tools/build:lint.bzl", "device_lint")

pemsim_test(
    name = "matmul",
    srcs = glob(["*.cc"]),
    data = glob(["programs/*"]) + ["//examples"],
    deps = [
        "//tests/support:workspace",
        "//tools/build:boost_json",
    ],
)

device_lint(
    name = "lint",
    srcs = glob(["programs/*.asc"]),
    hdrs = glob(["programs/*.h"]) + ["//examples"],
)
