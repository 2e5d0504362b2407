#!/usr/bin/env bash
# Checks the Foundry module against Foundry's published types. Needs Node.js and npm.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Unpacked, not installed: the types depend on packages from outside npm, which the module does not use.
fetch() {
    local folder="build/foundry/$1"
    if [ "$(cat "$folder/.fetched" 2>/dev/null)" = "$2" ]; then return; fi
    rm -rf "$folder" && mkdir -p "$folder"
    tar -xzf "$folder/$(npm pack --silent --pack-destination "$folder" "$2")" -C "$folder" --strip-components=1
    echo "$2" >"$folder/.fetched"
}
fetch typescript typescript@5.9.3
fetch types @league-of-foundry-developers/foundry-vtt-types@13.345.1
node build/foundry/typescript/lib/tsc.js --project tests/foundry
