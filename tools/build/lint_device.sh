#!/usr/bin/env bash
# Runs clang-tidy on one Ascend C source. It reads plain C++, so launches become calls and marks go.
set -euo pipefail

copy="$(mktemp --suffix=.cc)"
trap 'rm -f "$copy"' EXIT
{
  echo "#line 1 \"$1\""
  sed -E 's/<<<(.*)>>>\(/(/' "$1"
} >"$copy"
mapfile -t flags <toolkit/device/flags.txt
builtins=()
[[ "$1" != *.asc ]] || builtins=(-include pemsim/builtins.h)
clang-tidy-19 --quiet --config-file=.clang-tidy "$copy" -- "${flags[@]}" -std=c++17 \
  -D__DAV_C220_VEC__ -D__pemsim_kernel= -D__pemsim_device= -D__pemsim_workspace= '-D__pemsim_cores(...)=' \
  -D__{gm,ubuf,cbuf,ca,cb,cc,fbuf,biasbuf}__= -I. -Iexamples -I"$(dirname "$1")" \
  -Itoolkit/include -Iruntime/include -include pemsim/keywords.h "${builtins[@]}"
