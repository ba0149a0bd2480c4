load("//tools/build:cc.bzl", "pemsim_library")
load("//tools/build:generate.bzl", "generate")
load("//tools/build:lint.bzl", "device_lint")

package(default_visibility = ["//tests:__subpackages__"])

exports_files(["helpers.h"])

_HEADERS = glob(["*.h"]) + ["//examples"]

# These kernels drive the simulator to its corners, so they are not held to the language's limits.
# Bundle name: (source, options).
_BUNDLES = dict(
    {source[:-len(".asc")]: (source, "") for source in glob(["*.asc"])},
    model_O0 = ("model.asc", "-O0"),
    pipelines = ("pipelines.asc", "--cce-auto-sync=off"),
    sync_off = ("sync.asc", "--cce-auto-sync=off"),
)

[
    generate(
        name = name + "_bundle",
        srcs = [source] + _HEADERS,
        out = name + ".bundle",
        command = "$(location //:home)/bin/pemsim cc --device-only -fpermissive -w -g -I. %s $(location %s) -o $OUT" % (options, source),
        tools = ["//:home"],
    )
    for name, (source, options) in _BUNDLES.items()
]

filegroup(
    name = "kernels",
    srcs = [name + ".bundle" for name in _BUNDLES],
)

# The argument structs that kernels and tests share.
pemsim_library(
    name = "cases",
    hdrs = ["cases.h"],
)

device_lint(
    name = "lint",
    srcs = glob(["*.asc"]),
    hdrs = _HEADERS,
)
