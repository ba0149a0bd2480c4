load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "cores",
    srcs = glob(["*.cc"]),
    deps = [
        "//tests/kernels:cases",
        "//tests/support:rig",
        "//tests/support:workspace",
    ],
)
