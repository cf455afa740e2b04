/* The trial's one kernel. It is apart from kernels.cl so that it compiles at once. */
KERNEL trial(PARAMETERS(const uint4)) {
    uint item = first + ITEM;
    results[item] = item * item + (tag << 24);
}
