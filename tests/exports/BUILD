load("//tools/build:lint.bzl", "device_lint")

# The tests here are JavaScript, since they drive a browser. tools/test-exports runs them.
device_lint(
    name = "lint",
    srcs = glob(["*.asc"]),
    hdrs = ["//examples"],
)
