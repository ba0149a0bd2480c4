load("//tools/build:cc.bzl", "pemsim_test")
load("//tools/build:lint.bzl", "device_lint")

pemsim_test(
    name = "e2e",
    srcs = glob(["*.cc"]),
    data = glob(["programs/*"]) + [
        "//:tools/package",
        "//examples",
    ],
    deps = [
        "//tests/support:workspace",
        "//tools/build:boost_json",
    ],
)

device_lint(
    name = "lint",
    srcs = glob(["programs/*.asc"]),
    hdrs = ["//examples"],
)
