"""C++ rules with the project's flags, and the order of its folders."""

# A folder may be used only by the folders listed for it, and by the tests.
_USERS = {
    "sim": ["config", "isa", "memory", "cores", "profiler", "runtime", "toolkit", "experiments", "cli"],
    "config": ["memory", "cores", "profiler", "runtime", "toolkit", "experiments", "cli"],
    "isa": ["cores", "profiler", "runtime", "toolkit", "experiments", "cli"],
    "memory": ["cores", "runtime", "experiments", "cli"],
    "cores": ["runtime", "experiments", "cli"],
    "profiler": ["runtime", "experiments", "cli"],
    "runtime": ["toolkit", "experiments", "cli"],
    "toolkit": ["experiments", "cli"],
    "experiments": ["cli"],
    "cli": [],
}

def users_of(folder):
    """The visibility of a top-level folder."""
    return ["//:__pkg__"] + ["//%s:__subpackages__" % user for user in _USERS[folder] + [folder, "tests", "tools"]]

_COPTS = [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-Wno-missing-field-initializers",
    # libstdc++ 12's stable_sort calls a function that libstdc++ itself deprecates.
    "-Wno-deprecated-declarations",
] + select({
    "//tools/build:x86_64": ["-march=x86-64-v3"],
    "//conditions:default": [],
})

def pemsim_library(name, copts = [], **kwargs):
    native.cc_library(name = name, copts = _COPTS + copts, linkstatic = True, **kwargs)

def pemsim_binary(name, copts = [], **kwargs):
    native.cc_binary(name = name, copts = _COPTS + copts, **kwargs)

def pemsim_test(name, deps = [], **kwargs):
    """A doctest suite. Test code is built unoptimised, which halves its compile time."""
    native.cc_test(
        name = name,
        copts = _COPTS + ["-O0"],
        linkstatic = True,
        deps = deps + ["//tests/support:doctest_main"],
        **kwargs
    )
