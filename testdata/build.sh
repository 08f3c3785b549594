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

# An empty stand-in for the runtime, so that the sample links HIP 6 as real libraries do.
clang-22 -x c -c -o empty.o /dev/null
ld.lld-22 -shared -soname libamdhip64.so.6 -o libamdhip64.so empty.o

hip -fPIC -mcode-object-version=5 --offload-arch=gfx90a,gfx1030,gfx1100 sample.hip -o sample.o
clang-22 -fuse-ld=lld -shared -s -Wl,-soname,libsample.so -o "$out/libsample.so" sample.o -L. -lamdhip64
chmod 644 "$out"/*.so
