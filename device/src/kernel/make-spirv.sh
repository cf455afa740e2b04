#!/bin/sh
# Compiles each kernel to the SPIR-V module that Vulkan devices run. Needs glslang and SPIRV-Tools
# (Debian's glslang-tools and spirv-tools). Every Vulkan driver accepts what is made for 1.0.
set -eu
cd "$(dirname "$0")"
modules=

# compile SOURCE KERNEL
compile() {
    module=spirv/$2.spv
    cat prelude.glsl "$1" |
        glslangValidator --stdin -S comp --target-env vulkan1.0 --quiet -DENTRY="$2" -o "$module"
    spirv-opt --target-env=vulkan1.0 -O --strip-debug "$module" -o "$module"
    spirv-val --target-env vulkan1.0 "$module"
    modules="$modules $module"
}

for kernel in render fp32 fp64 fill bandwidth; do
    compile kernels.cl $kernel
done
compile trial.cl trial
sha256sum prelude.glsl kernels.cl trial.cl $modules >spirv/SHA256SUMS
