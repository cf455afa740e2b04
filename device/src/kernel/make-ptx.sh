#!/bin/sh
# Compiles kernels.cl to the PTX that CUDA devices run. Needs clang 15 and no CUDA toolkit.
# sm_50 gives PTX 4.2, which every driver for a usable device accepts.
set -eu
cd "$(dirname "$0")"
ptx=$(clang-15 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_50 \
    -O3 -S -o - kernels.cl)
{
    echo "// Made by make-ptx.sh from kernels.cl with SHA-256 $(sha256sum <kernels.cl | cut -d' ' -f1)"
    echo "$ptx"
} >kernels.ptx
