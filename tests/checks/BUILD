load("//tools/build:cc.bzl", "pemsim_test")
load("//tools/build:lint.bzl", "device_lint")

pemsim_test(
    name = "checks",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = glob(["programs/*"]) + [
        "//examples",
        "//tests/kernels:helpers.h",
    ],
    deps = [
        "//tests/support:rig",
        "//tests/support:workspace",
    ],
)

device_lint(
    name = "lint",
    srcs = glob(["programs/*.asc"]),
    hdrs = [
        "//examples",
        "//tests/kernels:helpers.h",
    ],
)
