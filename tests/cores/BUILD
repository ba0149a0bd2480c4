load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "cores",
    srcs = glob(["*.cc"]),
    data = ["golden.txt"],
    deps = [
        "//tests/kernels:cases",
        "//tests/support:rig",
        "//tests/support:workspace",
    ],
)
