load("//tools/build:cc.bzl", "pemsim_library", "users_of")
load("//tools/build:generate.bzl", "embed_text", "generate")

package(default_visibility = users_of("profiler"))

# Debian installs D3 in this folder. `npm run typecheck` checks the types, which esbuild only strips.
generate(
    name = "bundle",
    srcs = glob(["web/*.ts"]),
    out = "script.js",
    command = "NODE_PATH=/usr/share/nodejs esbuild $(location web/main.ts) --bundle --minify --target=es2020 " +
              "--log-level=warning --banner:js='/* Includes D3, copyright Mike Bostock, under the BSD licence. */' " +
              "--outfile=$OUT",
)

embed_text(
    name = "assets",
    srcs = [
        "script.js",
        "web/style.css",
    ],
)

# The --html page.
pemsim_library(
    name = "page",
    srcs = glob(["*.cc"]) + ["assets.inc"],
    hdrs = glob(["*.h"]),
    deps = ["//profiler:formats"],
)
