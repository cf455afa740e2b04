//! What the fake NVML says of other jobs.
