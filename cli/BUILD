load("//tools/build:cc.bzl", "pemsim_binary", "users_of")

package(default_visibility = users_of("cli"))

pemsim_binary(
    name = "pemsim",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//config",
        "//experiments",
        "//experiments/calibration",
        "//experiments/msprof",
        "//toolkit:driver",
        "//toolkit/operator:project",
    ],
)

exports_files(["completion/pemsim"])
