"""clang-tidy as Bazel actions, so that it runs in parallel and only on what has changed."""

def _tidy(context, source, inputs, command):
    stamp = context.actions.declare_file("%s.%s.tidy" % (context.label.name, source.short_path.replace("/", "_")))
    context.actions.run_shell(
        inputs = depset([source, context.file._config], transitive = [inputs]),
        outputs = [stamp],
        command = "%s && touch %s" % (command, stamp.path),
        use_default_shell_env = True,
        progress_message = "Linting " + source.short_path,
    )
    return stamp

def _clang_tidy_impl(target, context):
    if not context.rule.kind.startswith("cc_") or CcInfo not in target or "linted-elsewhere" in context.rule.attr.tags:
        return []
    compilation = target[CcInfo].compilation_context
    flags = ["-std=c++20"]
    flags += ["-iquote " + path for path in compilation.quote_includes.to_list()]
    for path in compilation.system_includes.to_list() + compilation.includes.to_list():
        flags.append(("-isystem " if "external/" in path else "-I") + path)
    return [OutputGroupInfo(lint = depset([
        _tidy(context, source, compilation.headers, "clang-tidy-19 --quiet %s -- %s" % (source.path, " ".join(flags)))
        for source in context.rule.files.srcs
        if source.extension == "cc"
    ]))]

_CONFIG = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)}

clang_tidy = aspect(implementation = _clang_tidy_impl, attrs = _CONFIG)

def _device_lint_impl(context):
    script = context.file._script
    inputs = depset(context.files.hdrs + context.files._toolkit + [script])
    return [OutputGroupInfo(lint = depset([
        _tidy(context, source, inputs, "%s %s" % (script.path, source.path))
        for source in context.files.srcs
    ]))]

# Lints Ascend C sources, and the toolkit's headers through them, as the vector pass sees them.
device_lint = rule(
    implementation = _device_lint_impl,
    attrs = dict(
        _CONFIG,
        hdrs = attr.label_list(allow_files = True),
        srcs = attr.label_list(allow_files = True),
        _script = attr.label(default = "//tools/build:lint_device.sh", allow_single_file = True),
        _toolkit = attr.label(default = "//tools/build:device_lint_inputs"),
    ),
)
