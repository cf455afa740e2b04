// Compiled into squares.spv, which `.ci/vulkan-examples` checks: glslangValidator -V squares.comp -o squares.spv
#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Output { uint squares[]; };

void main() {
    uint item = gl_GlobalInvocationID.x;
    squares[item] = item * item;
}
