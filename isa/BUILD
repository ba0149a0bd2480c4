load("//tools/build:cc.bzl", "pemsim_library", "users_of")

package(default_visibility = users_of("isa"))

# Installed with the toolkit, so that kernels and the simulator read one table.
filegroup(
    name = "device_headers",
    srcs = [
        "abi.h",
        "encoding.h",
        "instructions.def",
        "rule_ids.h",
        "rules.def",
    ],
)

# The instruction tables, and what each instruction computes.
pemsim_library(
    name = "isa",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = glob(["*.def"]),
    deps = ["//sim"],
)

# Compiled kernels: ELF, DWARF, and the bundle that holds both passes.
pemsim_library(
    name = "binary",
    srcs = glob(["binary/*.cc"]),
    hdrs = glob(["binary/*.h"]),
    deps = [
        ":isa",
        "//sim",
        "//tools/build:elfutils",
    ],
)
