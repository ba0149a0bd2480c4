load("//tools/build:cc.bzl", "pemsim_binary")
load("//tools/build:generate.bzl", "generate")
load("//tools/build:lint.bzl", "device_lint")

generate(
    name = "workloads_program",
    srcs = [
        "workloads.asc",
        "//examples",
    ],
    out = "workloads",
    command = "$(location //:home)/bin/pemsim cc -g -I. $(location workloads.asc) -o $OUT",
    tools = ["//:home"],
)

pemsim_binary(
    name = "bench",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        "workloads",
        "//:home",
    ],
    deps = ["//toolkit:driver"],
)

device_lint(
    name = "lint",
    srcs = ["workloads.asc"],
    hdrs = ["//examples"],
)
