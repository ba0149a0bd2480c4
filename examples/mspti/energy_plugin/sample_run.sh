#!/usr/bin/env bash
# shellcheck source=examples/mspti/common/setup.sh
source "$(dirname "$0")/../common/setup.sh"

pemsim cc -shared "$here/energy_plugin.cc" -o "$work/energy.so"
pemsim run --plugin "$work/energy.so" "$@" "$here/square.asc"
