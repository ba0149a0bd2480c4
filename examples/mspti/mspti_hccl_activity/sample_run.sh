#!/usr/bin/env bash
# shellcheck source=examples/mspti/common/setup.sh
source "$(dirname "$0")/../common/setup.sh"

build
observed pemsim run -P SOC.device_num=8 "$work/sample"
