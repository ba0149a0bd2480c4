package(default_visibility = [
    "//:__pkg__",
    "//tests:__subpackages__",
])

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
