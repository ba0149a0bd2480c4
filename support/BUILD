load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("support"))

pemsim_library(
    name = "support",
    srcs = glob(
        ["*.cc"],
        exclude = ["json_file.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["json_file.h"],
    ),
    linkopts = ["-pthread"],
    deps = [
        "//tools/build:fmt",
        "//tools/build:md",
    ],
)

pemsim_library(
    name = "json_file",
    srcs = ["json_file.cc"],
    hdrs = ["json_file.h"],
    deps = [
        ":support",
        "//tools/build:boost_json",
    ],
)
