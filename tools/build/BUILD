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
        "rapidcheck": ["-lrapidcheck"],
        "sqlite": ["-lsqlite3"],
        "threads": ["-pthread"],
        "tomlplusplus": ["-ltomlplusplus"],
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
