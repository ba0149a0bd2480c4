package(default_visibility = ["//visibility:public"])

exports_files(["lint_device.sh"])

config_setting(
    name = "x86_64",
    constraint_values = ["@platforms//cpu:x86_64"],
)

# System libraries. Their headers are on the compiler's default path; tools/setup installs them.
[
    cc_library(
        name = name,
        linkopts = linkopts,
    )
    for name, linkopts in {
        "boost_json": ["-l:libboost_json.a"],
        "elfutils": [
            "-ldw",
            "-lelf",
        ],
        "fmt": ["-lfmt"],
        "md": ["-lmd"],
        "muparser": ["-lmuparser"],
        "rapidcheck": ["-lrapidcheck"],
        "sqlite": ["-lsqlite3"],
        "threads": ["-pthread"],
        "tomlplusplus": ["-ltomlplusplus"],
        "xxhash": ["-lxxhash"],
    }.items()
]

# What linting a kernel reads.
filegroup(
    name = "device_lint_inputs",
    srcs = [
        "//isa:device_headers",
        "//runtime:public_headers",
        "//toolkit:device/flags.txt",
        "//toolkit:kernel_headers",
    ],
    visibility = ["//visibility:public"],
)

# Reading the standard headers is half of a file's compile time, so they are read once. The linter does without
# this, and so catches a missing #include.
genrule(
    name = "standard_headers_pch",
    outs = ["standard_headers.pch"],
    cmd = "clang-19 -x c++-header -std=c++20 -O2 -fPIC -fvisibility=hidden -DNDEBUG -fpch-instantiate-templates %s - -o $@ </dev/null" % " ".join([
        "-include " + header
        for header in ("algorithm array bit charconv cmath cstring deque filesystem fmt/core.h functional map memory numeric " +
                       "optional ostream set span string unordered_map vector").split(" ")
    ]),
)

cc_library(
    name = "standard_headers",
    textual_hdrs = ["standard_headers.pch"],
)
