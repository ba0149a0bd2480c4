load("//tools/build:tree.bzl", "tree")

exports_files([".clang-tidy"])

# The relocatable tree that tools/install copies. It is laid out like the vendor's toolkit.
tree(
    name = "home",
    contents = {
        "//cli:pemsim": "bin/",
        "//isa:device_headers": "include/pemsim/isa/",
        "//runtime:libascendcl.so": "lib64/",
        "//runtime:public_headers": "include/ < runtime/include/",
        "//toolkit:device/flags.txt": "lib64/device/",
        "//toolkit:device_library": "lib64/device/",
        "//toolkit:kernel_headers": "include/ < toolkit/include/",
        "//toolkit:set_env.sh": "",
    },
    finish = """
        for soc in $($TREE/bin/pemsim config list); do
          config=$($TREE/bin/pemsim config --soc-version "$soc")
          mkdir -p "$TREE/tools/simulator/$soc/lib"
          echo "$config" > "$TREE/tools/simulator/$soc/lib/pem_config_cloud.toml"
        done""",
    visibility = ["//visibility:public"],
)
