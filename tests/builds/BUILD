load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "builds",
    srcs = glob(["*.cc"]) + ["toolkit.h"],
    data = glob(["projects/**"]) + ["//toolkit:add_aliases"],
    deps = [
        "//runtime:ascendcl",
        "//tests/support:workspace",
    ],
)
