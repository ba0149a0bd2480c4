load("//tools/build:cc.bzl", "pemsim_binary", "pemsim_library", "users_of")

package(default_visibility = users_of("runtime"))

filegroup(
    name = "public_headers",
    srcs = glob(["include/**/*.h"]),
)

pemsim_library(
    name = "api",
    hdrs = [":public_headers"],
    includes = ["include"],
)

# What `pemsim run` and the library in the user's process agree on.
pemsim_library(
    name = "run_folder",
    srcs = ["run_folder.cc"],
    hdrs = ["run_folder.h"],
    deps = [
        "//config",
        "//profiler:collect",
        "//sim",
    ],
)

# What a process did on the device, for timing it again.
pemsim_library(
    name = "tape",
    srcs = ["tape.cc"],
    hdrs = ["tape.h"],
    deps = [
        "//memory",
        "//sim",
    ],
)

pemsim_library(
    name = "ascendcl",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "run_folder.cc",
            "tape.cc",
        ],
    ) + [
        "host_limits.h",
        "runtime.h",
        "tape_recorder.h",
    ],
    linkopts = ["-ldl"],
    deps = [
        ":api",
        ":run_folder",
        ":tape",
        "//cores",
        "//profiler:collect",
        "//profiler:views",
        "//profiler/checks",
        "//tools/build:threads",
    ],
    alwayslink = True,
)

pemsim_binary(
    name = "libascendcl.so",
    linkopts = [
        "-Wl,-soname,libascendcl.so",
        "-Wl,-z,nodelete",
        "-Wl,-z,defs",
        "-Wl,--version-script=$(location exports.lds)",
    ],
    linkshared = True,
    deps = [
        "exports.lds",
        ":ascendcl",
    ],
)
