#!/usr/bin/env bash
# Packs FOLDER/vendors into a script that installs it, as an operator project's .run file does.
set -euo pipefail
folder="$1" installer="$2"

for vendor in "$folder"/vendors/*; do
  install -D -m 644 "$(dirname "$0")/vendor_env.bash" "$vendor/bin/set_env.bash"
done
mkdir -p "$(dirname "$installer")"
cat >"$installer" <<'SCRIPT'
#!/usr/bin/env bash
# Installs an operator package under --install-path=FOLDER, or else under $ASCEND_OPP_PATH.
set -euo pipefail
target="${ASCEND_OPP_PATH:-}"
[[ ! -d "$target/built-in" ]] || target=""
for argument in "$@"; do
  [[ "$argument" != --install-path=* ]] || target="${argument#*=}"
done
if [[ -z "$target" ]]; then
  echo "$0: source pemsim's set_env.sh, or pass --install-path=FOLDER" >&2
  exit 2
fi
mkdir -p "$target"
sed '1,/^exit$/d' "$0" | base64 -d | tar -xz -C "$target"
echo "SUCCESS: installed in $target/vendors"
exit
SCRIPT
tar -cz -C "$folder" vendors | base64 >>"$installer"
chmod +x "$installer"
