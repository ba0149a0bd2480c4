workspace(name = "pemsim")

load("//tools/build:offline.bzl", "offline_repositories")

offline_repositories()
