workspace(name = "pemsim")

load("//tools/build:offline.bzl", "offline_repositories")

offline_repositories()

# Debian's libclang-19-dev and llvm-19-dev.
new_local_repository(
    name = "llvm",
    build_file_content = """cc_library(
    name = "headers",
    textual_hdrs = glob(["clang/**", "llvm/**", "llvm-c/**"]),
    includes = ["."],
    visibility = ["//visibility:public"],
)""",
    path = "/usr/lib/llvm-19/include",
)
