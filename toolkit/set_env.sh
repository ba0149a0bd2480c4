# shellcheck shell=bash
# Source this file to use the pemsim tree that it lies in, wherever that has been moved.
ASCEND_HOME_PATH="$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd)"
export ASCEND_HOME_PATH
export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH"
export ASCEND_OPP_PATH="$ASCEND_HOME_PATH/opp"
export PATH="$ASCEND_HOME_PATH/bin:$PATH"
export LD_LIBRARY_PATH="$ASCEND_HOME_PATH/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export LIBRARY_PATH="$ASCEND_HOME_PATH/lib64${LIBRARY_PATH:+:$LIBRARY_PATH}"
export PYTHONPATH="$ASCEND_HOME_PATH/python${PYTHONPATH:+:$PYTHONPATH}"
if [[ -n "${BASH_VERSION:-}" && $- == *i* ]]; then
  # shellcheck source=/dev/null
  source "$ASCEND_HOME_PATH/share/bash-completion/completions/pemsim"
fi
