#!/usr/bin/env bash
# shellcheck source=examples/mspti/common/setup.sh
source "$(dirname "$0")/../common/setup.sh"

observed "${PEMSIM_PYTHON:-python3}" "$here/python_monitor.py"
