/* Goes before kernels.cl or trial.cl to make it OpenCL C 1.1 or, for clang, CUDA.
 * prelude.glsl defines the same names for Vulkan. */

#ifdef __CUDA__
typedef unsigned int uint;
#define VECTOR(type, n) typedef type type##n __attribute__((ext_vector_type(n)));
VECTOR(float, 4) VECTOR(float, 16) VECTOR(double, 8) VECTOR(uint, 4)
#define KERNEL extern "C" __attribute__((global)) void
#define FUNCTION static inline __attribute__((device, always_inline))
#define GLOBAL
#define ITEM (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x())
#define HAS_FP64
/* The precision that NVIDIA's OpenCL compiler gives these by default. */
#define sqrt __nvvm_sqrt_approx_f
#define reciprocal(x) __nvvm_div_approx_f(1.0f, x)
#define fmin __builtin_fminf
#define fmax __builtin_fmaxf
#else
#define KERNEL __kernel void
#define FUNCTION __attribute__((always_inline))
#define GLOBAL __global
#define ITEM ((uint)get_global_id(0))
#define reciprocal(x) (1.0f / (x))
#if defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_FP64
#elif defined(cl_amd_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#define HAS_FP64
#endif
#endif

/* The host defines this as 1 for a device that is a CPU. */
#ifndef ON_A_PROCESSOR
#define ON_A_PROCESSOR 0
#endif

#define STRUCT(name) typedef struct name name; struct name
/* A conversion. To a vector, it puts the value in every lane. */
#define TO(type, value) ((type)(value))
/* One lane of a float16 or a double8. */
#define LANE(type, wide, lane) ((type *)&(wide))[lane]
/* These go before a loop. */
#define ROLLED _Pragma("unroll 1")
#define UNROLLED _Pragma("unroll 16")

/* A parameter that the function changes: how it is declared, passed and used. */
#define REFERENCE(type) type *
#define REFER_TO(variable) (&(variable))
#define REFERRED(reference) (*(reference))

/* A place in the input buffer. Adding a number moves it by that many elements. */
#define PLACE(type) GLOBAL type *
#define FLOAT4_AT(place, index) (place)[index]
#define UINT4_AT(place, index) (place)[index]
#define FLOAT_AT(place, index, lane) ((GLOBAL const float *)(place) + (lane))[4 * (index)]

/* Every kernel has the same parameters. Work-item `first + ITEM` writes one word of `results`,
 * marked with `tag` so that the host can tell it from an earlier launch's. */
#define PARAMETERS(type) GLOBAL uint *results, PLACE(type) source, uint first, uint tag, uint parameter

