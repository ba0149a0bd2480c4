load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "docs",
    srcs = ["docs_test.cc"],
    data = ["//docs"],
    deps = ["//tools/docs:reference"],
)
