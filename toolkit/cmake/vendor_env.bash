# shellcheck shell=bash
# Source this file to let programs find the operator package that it lies in.
pemsim_package="$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")/.." && pwd)"
export ASCEND_CUSTOM_OPP_PATH="$pemsim_package${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH="$pemsim_package/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset pemsim_package
