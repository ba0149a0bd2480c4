load("//tools/build:cc.bzl", "pemsim_binary", "pemsim_library", "users_of")
load("//tools/build:lint.bzl", "device_lint")

package(default_visibility = users_of("toolkit"))

filegroup(
    name = "headers",
    srcs = glob(["include/**/*.h"]),
)

# They are installed as source, and each variant is compiled when it is first called.
filegroup(
    name = "kernels",
    srcs = glob(["kernels/*"]),
)

pemsim_library(
    name = "api",
    hdrs = [":headers"],
    includes = ["include"],
    deps = ["//runtime/aclnn:api"],
)

pemsim_binary(
    name = "libopapi_math.so",
    srcs = glob([
        "*.cc",
        "*.h",
    ]) + [
        "kernels/arguments.h",
        "//runtime:libascendcl.so",
        "//toolkit/operator:libnnopbase.so",
    ],
    linkopts = [
        "-ldl",
        "-Wl,-soname,libopapi_math.so",
        "-Wl,-rpath,$$ORIGIN",
        "-Wl,-z,nodelete",
        "-Wl,-z,defs",
        "-Wl,--version-script=$(location exports.lds)",
    ],
    linkshared = True,
    deps = [
        "exports.lds",
        ":api",
        "//toolkit:driver",
    ],
)

device_lint(
    name = "lint",
    srcs = glob(["kernels/*.asc"]),
    hdrs = ["kernels/arguments.h"],
)
