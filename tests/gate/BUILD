load("//tools/build:cc.bzl", "pemsim_test")
load("//tools/build:lint.bzl", "device_lint")

pemsim_test(
    name = "gate",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = glob([
        "programs/*",
        "released/**",
    ]),
    deps = ["//tests/support:workspace"],
)

device_lint(
    name = "lint",
    srcs = glob(["programs/*.asc"]),
)
