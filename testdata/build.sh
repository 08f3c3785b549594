#!/bin/sh
# Rebuilds the test binaries from src/, into this directory or the one given.
# Needs clang-22, clang-tools-22, lld-22 and llvm-22, and no ROCm.
set -eu
src=$(cd "$(dirname "$0")/src" && pwd)
out=$(cd "${1:-$src/..}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$src"/* .

# A fixed compilation unit ID keeps the output the same from run to run.
hip() {
	source=$1
	shift
	clang++-22 -x hip -nogpulib -nogpuinc -O2 -cuid="$source" -fno-ident -c "$source.hip" "$@"
}
# The libraries link no other, so that they are judged alike on every machine.
library() {
	name=$1
	shift
	clang-22 -fuse-ld=lld -shared -nostdlib -s -Wl,-soname,"$name" -o "$out/$name" "$@"
}

hip sample -fPIC -mcode-object-version=5 --offload-arch=gfx90a,gfx1030,gfx1100 -o sample.o
library libsample.so sample.o

# The same code in a program, for the examples of run. It never calls HIP, so HIP's symbols stay unresolved.
clang-22 -fuse-ld=lld -static -nostdlib -s -O2 -Wl,--unresolved-symbols=ignore-all \
	-o "$out/sample-app" start.c sample.o

# A plain bundle, then a compressed one that lacks gfx1030.
hip second -fPIC --offload-compress --offload-arch=gfx90a,gfx1100 -o second.o
library libmixed.so sample.o second.o

hip sample --cuda-device-only --no-gpu-bundle-output --offload-arch=gfx90a:xnack- -o "$out/sample.hsaco"
# Clang's driver would embed its command line, with this directory's name.
clang-22 -cc1 -triple spirv64-amd-amdhsa -x hip -fcuda-is-device -O2 -emit-obj sample.hip -o "$out/sample.spv"

# Relocatable device code, from each of clang's two drivers.
hip sample -fPIC -fgpu-rdc --no-offload-new-driver --offload-arch=gfx1030,gfx1100 -o old-driver.o
hip second -fPIC -fgpu-rdc --offload-new-driver --offload-arch=gfx1030,gfx1100 -o new-driver.o
rm -f "$out/librdc.a"
llvm-ar-22 rcsD "$out/librdc.a" old-driver.o new-driver.o

windows=--target=x86_64-pc-windows-msvc
import_library() {
	dll=$1
	shift
	printf '%s\n' "LIBRARY $dll.dll" EXPORTS "$@" >"$dll.def"
	llvm-dlltool-22 -m i386:x86-64 -d "$dll.def" -l "$dll.lib"
}
import_library amdhip64_6 hipInit hipLaunchKernel __hipPopCallConfiguration \
	__hipRegisterFatBinary __hipRegisterFunction __hipUnregisterFatBinary
import_library rocblas rocblas_initialize
hip sample $windows -mcode-object-version=5 --offload-arch=gfx1030,gfx1100 -o sample.obj
clang-22 $windows -c imports.c -o imports.obj
lld-link-22 /dll /noentry /nodefaultlib /brepro /implib:sample.lib /delayload:rocblas.dll \
	/out:"$out/sample.dll" sample.obj imports.obj amdhip64_6.lib rocblas.lib

chmod 644 "$out"/*.so "$out"/*.dll "$out"/*.hsaco
