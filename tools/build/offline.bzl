"""Stand-ins for the repositories that Bazel would otherwise download."""

def _stub_impl(context):
    context.file("WORKSPACE", "")
    for path, text in context.attr.files.items():
        context.file(path, text)

_stub = repository_rule(implementation = _stub_impl, attrs = {"files": attr.string_dict()})

def _forward_to_native(name, package, rules):
    text = "".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (rule, rule) for rule in rules])
    _stub(name = name, files = {package + "/BUILD": "", package + "/defs.bzl": text})

def offline_repositories():
    """Defines each repository before Bazel's own WORKSPACE suffix can."""
    _forward_to_native("rules_cc", "cc", [
        "cc_binary",
        "cc_import",
        "cc_library",
        "cc_test",
        "cc_toolchain",
        "cc_toolchain_suite",
    ])
    _forward_to_native("rules_java", "java", [
        "java_binary",
        "java_import",
        "java_library",
        "java_runtime",
        "java_toolchain",
    ])
    _forward_to_native("rules_python", "python", ["py_binary", "py_library", "py_runtime", "py_test"])
    _stub(name = "remote_coverage_tools", files = {"BUILD": "\n".join([
        'filegroup(name = "%s", visibility = ["//visibility:public"])' % group
        for group in ["coverage_report_generator", "lcov_merger"]
    ])})
    native.local_repository(name = "bazel_skylib", path = "/usr/share/bazel/tools/skylib")
