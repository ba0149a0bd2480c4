"""Lays the installed tree out as one directory."""

def _tree_impl(context):
    tree = context.actions.declare_directory(context.label.name)
    inputs = []
    commands = ["set -euo pipefail", "TREE=" + tree.path]
    for target, destination in context.attr.contents.items():
        # "folder/" takes files by name; "folder/ < prefix/" keeps their paths below the prefix.
        folder, _, prefix = destination.partition(" < ")
        for file in target.files.to_list():
            name = file.short_path[len(prefix):] if prefix else file.basename
            mode = "755" if folder == "bin/" or file.basename == "sample_run.sh" else "644"
            commands.append("install -D -m %s %s $TREE/%s%s" % (mode, file.path, folder, name))
            inputs.append(file)
    context.actions.run_shell(
        inputs = inputs,
        outputs = [tree],
        command = "\n".join(commands + [context.attr.finish]),
        use_default_shell_env = True,
        progress_message = "Laying out the toolkit",
    )
    return DefaultInfo(files = depset([tree]), runfiles = context.runfiles([tree]))

tree = rule(
    implementation = _tree_impl,
    attrs = {
        "contents": attr.label_keyed_string_dict(allow_files = True),
        "finish": attr.string(doc = "A command to run last, with the tree's path in $TREE."),
    },
)
