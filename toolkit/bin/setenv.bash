# shellcheck shell=bash
# The older name of set_env.sh.
# shellcheck source=/dev/null
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]:-$0}")")/../set_env.sh"
