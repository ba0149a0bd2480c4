load("//tools/build:cc.bzl", "pemsim_binary", "pemsim_library", "users_of")

package(default_visibility = users_of("toolkit"))

# What the driver and the plug-in say to each other.
pemsim_library(
    name = "protocol",
    hdrs = ["protocol.h"],
    deps = ["//sim"],
)

# A plug-in for clang, in which all of LLVM's symbols are found when it is loaded.
pemsim_binary(
    name = "libpemsim_frontend.so",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["protocol.h"],
    ),
    linkshared = True,
    deps = [
        ":protocol",
        "//isa",
        "//runtime:api",
        "@llvm//:headers",
    ],
)
