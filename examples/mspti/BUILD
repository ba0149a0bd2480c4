package(default_visibility = [
    "//:__pkg__",
    "//tests:__subpackages__",
])

exports_files(["energy_plugin/square.asc"])

filegroup(
    name = "mspti",
    srcs = glob(["*/*"]),
)

filegroup(
    name = "cpp",
    srcs = glob([
        "*/*.cc",
        "*/*.h",
    ]),
)
