load("//tools/build:cc.bzl", "pemsim_binary", "pemsim_library")

pemsim_library(
    name = "reference",
    srcs = ["reference.cc"],
    hdrs = ["reference.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//config",
        "//isa",
        "//profiler:views",
        "//runtime:api",
    ],
)

pemsim_binary(
    name = "update",
    srcs = ["update.cc"],
    deps = [":reference"],
)
