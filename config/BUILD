load("//tools/build:cc.bzl", "pemsim_library", "users_of")
load("//tools/build:generate.bzl", "embed_text")

package(default_visibility = users_of("config"))

embed_text(
    name = "data_files",
    srcs = [
        "defaults.toml",
        "vendor_keys.txt",
    ],
)

embed_text(
    name = "preset_files",
    srcs = glob(["presets/*.toml"]),
)

pemsim_library(
    name = "config",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = [
        "keys.def",
        ":data_files",
        ":preset_files",
    ],
    deps = [
        "//sim",
        "//tools/build:tomlplusplus",
    ],
)
