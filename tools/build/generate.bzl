"""Rules that make files with the project's own programs."""

def _generate_impl(context):
    inputs = context.attr.srcs + context.attr.tools
    command = context.expand_location(context.attr.command, inputs)
    context.actions.run_shell(
        inputs = context.files.srcs + context.files.tools,
        outputs = [context.outputs.out],
        command = "set -euo pipefail; OUT=%s; %s" % (context.outputs.out.path, command),
        use_default_shell_env = True,
        progress_message = "Generating " + context.outputs.out.short_path,
    )

# Like genrule, but its tools are the ones built for the product, so nothing is compiled twice.
generate = rule(
    implementation = _generate_impl,
    attrs = {
        "command": attr.string(mandatory = True, doc = "Writes $OUT. May use $(location ...)."),
        "out": attr.output(mandatory = True),
        "srcs": attr.label_list(allow_files = True),
        "tools": attr.label_list(allow_files = True),
    },
)

def embed_text(name, srcs):
    """Writes NAME.inc, with one `{"file stem", R"(contents)"},` for each source."""
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [name + ".inc"],
        cmd = """for file in $(SRCS); do
                   stem=$$(basename "$${file%.*}")
                   printf '{"%s", R"embedded(' "$$stem"; cat "$$file"; printf ')embedded"},\\n'
                 done > $@""",
    )
