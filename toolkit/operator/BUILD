load("//tools/build:cc.bzl", "pemsim_binary", "pemsim_library", "users_of")

package(default_visibility = users_of("toolkit"))

filegroup(
    name = "headers",
    srcs = glob(["include/**/*.h"]),
)

pemsim_library(
    name = "host_api",
    hdrs = [":headers"],
    includes = ["include"],
    deps = [
        "//runtime/aclnn:api",
        "//toolkit:host_headers",
    ],
)

pemsim_library(
    name = "kernel_source",
    hdrs = [
        "kernel/source.h",
        "kernel/summary.h",
    ],
    deps = ["//sim"],
)

pemsim_library(
    name = "project",
    srcs = glob(["project/*.cc"]),
    hdrs = glob(["project/*.h"]),
    deps = [
        ":kernel_source",
        "//support:json_file",
        "//toolkit:driver",
    ],
)

pemsim_library(
    name = "engine_api",
    hdrs = glob([
        "engine/*.h",
        "kernel/*.h",
    ]),
    deps = [
        ":host_api",
        "//toolkit:driver",
    ],
)

pemsim_binary(
    name = "libnnopbase.so",
    srcs = glob([
        "engine/*.cc",
        "kernel/*.cc",
    ]) + ["//runtime:libascendcl.so"],
    copts = ["-fvisibility=default"],
    linkopts = [
        "-ldl",
        "-Wl,-soname,libnnopbase.so",
        "-Wl,-rpath,$$ORIGIN",
        "-Wl,-z,nodelete",
        "-Wl,-z,defs",
        "-Wl,--version-script=$(location engine/exports.lds)",
    ],
    linkshared = True,
    deps = [
        "engine/exports.lds",
        ":engine_api",
        "//runtime/aclnn",
    ],
)

pemsim_binary(
    name = "pemsim-op",
    srcs = glob(["runner/*"]) + [
        ":libnnopbase.so",
        "//runtime:libascendcl.so",
    ],
    linkopts = [
        "-ldl",
        "-Wl,-rpath,$$ORIGIN/../lib64",
    ],
    deps = [
        ":engine_api",
        ":project",
    ],
)
