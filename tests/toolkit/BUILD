load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "toolkit",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    env = {"RC_PARAMS": "seed=1 max_success=2000"},
    deps = [
        "//tests/kernels:cases",
        "//tests/support:rig",
        "//toolkit:driver",
        "//tools/build:rapidcheck",
    ],
)
