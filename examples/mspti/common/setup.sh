# shellcheck shell=bash
# Each sample_run.sh sources this. It finds the toolkit, and makes $work, a folder that goes when the script ends.
set -euo pipefail

here="$(cd "$(dirname "$0")" && pwd)"
settings="$here/../../../../set_env.sh"
[[ -f "$settings" ]] || settings="${ASCEND_HOME_PATH:?source the set_env.sh of an installed pemsim first}/set_env.sh"
# shellcheck source=/dev/null
source "$settings"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

# Builds the sample's program as $work/sample.
build() {
  pemsim cc "$here/$(basename "$here").cc" -o "$work/sample"
}

# Runs a command with MSPTI in front of the runtime, which callbacks and some kinds of record need.
observed() {
  LD_PRELOAD="$ASCEND_HOME_PATH/lib64/libmspti.so" "$@"
}
