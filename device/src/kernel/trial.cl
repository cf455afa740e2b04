// The trial's one kernel. It is small so that it compiles at once, and takes the benchmark's arguments.
kernel void trial(global uint *out, global const uint *in, uint first, uint tag, uint parameter) {
    uint item = first + get_global_id(0);
    out[item] = item * item + (tag << 24);
}
