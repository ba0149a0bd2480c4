load("//tools/build:cc.bzl", "pemsim_test")

pemsim_test(
    name = "builds",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "operator_test.cc",
            "repository_test.cc",
        ],
    ) + ["toolkit.h"],
    data = glob(["projects/**"]) + ["//toolkit:add_aliases"],
    deps = [
        "//runtime:ascendcl",
        "//tests/support:workspace",
    ],
)

pemsim_test(
    name = "operators",
    srcs = [
        "operator_test.cc",
        "projects.h",
        "repository_test.cc",
        "toolkit.h",
    ],
    data = glob(["projects/**"]) + [
        "//examples:operator_project",
        "//toolkit:add_aliases",
    ],
    deps = [
        "//tests/support:workspace",
        "//tools/build:boost_json",
    ],
)
