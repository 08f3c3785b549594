#!/bin/sh
# Rebuilds the test binaries from src/, into this folder or the one given.
# Needs clang-22 and lld-22, and no ROCm.
set -eu
src=$(cd "$(dirname "$0")/src" && pwd)
out=$(cd "${1:-$src/..}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$src"/* .

# A fixed compilation unit ID keeps the output the same from run to run.
hip() { clang++-22 -x hip -nogpulib -nogpuinc -O2 -cuid=sample -fno-ident -c "$@"; }

# The sample links no library, so that it is judged alike on every machine.
hip -fPIC -mcode-object-version=5 --offload-arch=gfx90a,gfx1030,gfx1100 sample.hip -o sample.o
clang-22 -fuse-ld=lld -shared -nostdlib -s -Wl,-soname,libsample.so -o "$out/libsample.so" sample.o
chmod 644 "$out"/*.so
