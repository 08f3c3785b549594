#!/bin/sh
# Rebuilds the two releases of libfilter, into this directory or the one given.
# Needs clang-22 and lld-22, and no ROCm.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
out=$(cd "${1:-$here}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$here/filter.hip" .

release() {
  clang++-22 -x hip -nogpulib -nogpuinc -O2 -cuid=filter -fno-ident -fPIC -mcode-object-version=5 \
    -DRELEASE="$1" --offload-arch="$2" -c filter.hip
  clang-22 -fuse-ld=lld -shared -nostdlib -s -o "$out/libfilter.so.$1" filter.o
  chmod 644 "$out/libfilter.so.$1"
}
release 1 gfx906,gfx90a,gfx1100
release 2 gfx90a,gfx1100,gfx1201
