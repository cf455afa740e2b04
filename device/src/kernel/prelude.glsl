#version 450
/* Goes before kernels.cl or trial.cl to make it a compute shader that runs the kernel ENTRY.
 * prelude.cl says what each name means. */

#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 128) in;

layout(binding = 0) writeonly restrict buffer Results { uint results[]; };
/* Two views of the input. No kernel uses both. */
layout(binding = 1) readonly restrict buffer Floats { vec4 input_floats[]; };
layout(binding = 1) restrict buffer Words { uvec4 input_words[]; };
layout(push_constant) uniform Launch { uint first; uint tag; uint parameter; } launch;
layout(constant_id = 0) const bool ON_A_PROCESSOR = false;

#define KERNEL void
#define FUNCTION
#define ITEM gl_GlobalInvocationID.x
#define HAS_FP64
#define reciprocal(x) (1.0f / (x))
#define fmin min
#define fmax max

#define float4 vec4
#define uint4 uvec4
/* A vector has at most four lanes. A matrix works lane by lane too, as long as it is only added
 * to and multiplied by a scalar. */
#define float16 mat4
#define double8 dmat2x4

#define STRUCT(name) struct name
#define TO(type, value) type(value)
#define LANE(type, wide, lane) wide[(lane) / 4][(lane) % 4]
#define ROLLED [[dont_unroll]]
#define UNROLLED [[unroll]]

#define REFERENCE(type) inout type
#define REFER_TO(variable) variable
#define REFERRED(reference) reference

/* There are no pointers, so a place is the number of an element. */
#define PLACE(type) uint
#define FLOAT4_AT(place, index) input_floats[(place) + (index)]
#define UINT4_AT(place, index) input_words[(place) + (index)]
#define FLOAT_AT(place, index, lane) FLOAT4_AT(place, index)[lane]

#define PARAMETERS(type) PLACE(type) source, uint first, uint tag, uint parameter

KERNEL ENTRY(PARAMETERS(any));

void main() { ENTRY(0, launch.first, launch.tag, launch.parameter); }

