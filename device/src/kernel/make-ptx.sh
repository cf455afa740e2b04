#!/bin/sh
# Compiles kernels.cl and trial.cl to the PTX that CUDA devices run. Needs clang 15 and no CUDA toolkit.
# sm_50 gives PTX 4.2, which every driver for a usable device accepts.
set -eu
cd "$(dirname "$0")"
for program in kernels trial; do
    ptx=$(clang-15 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_50 \
        -O3 -S -o - -include prelude.cl $program.cl)
    digest=$(cat prelude.cl $program.cl | sha256sum | cut -d' ' -f1)
    {
        echo "// Made by make-ptx.sh from prelude.cl and $program.cl with SHA-256 $digest"
        echo "$ptx"
    } >$program.ptx
done
