load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "isa",
    srcs = glob(["*.cc"]),
    env = {"RC_PARAMS": "seed=1 max_success=2000"},
    deps = [
        "//isa",
        "//tools/build:rapidcheck",
    ],
)
