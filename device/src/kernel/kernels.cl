/* The benchmark's kernels, in what OpenCL C, CUDA and GLSL have in common. The rest comes from the
 * macros of prelude.cl or prelude.glsl. After a change, run make-ptx.sh and make-spirv.sh.
 * scene.rs describes the scene's layout, and backend/cpu/tracer.rs is the native twin of `render`. */

/* A test holds these equal to the constants in Rust. */
#define GROUP 128
#define SIDE 128
#define SAMPLES 8
#define BOUNCES 6
#define INNER_NODES 85
#define LEAVES 256
#define TEXTURE_SIDE 512
#define ITERATIONS 1024
#define READS 64

#define SPHERES_AT (INNER_NODES * 6)
#define MATERIALS_AT (SPHERES_AT + LEAVES * 4)
#define TEXTURE_AT (MATERIALS_AT + LEAVES * 4)
#define NEAR 0.01f
#define FAR 100.0f
#define GROUND 0xffffu

STRUCT(Vector) { float x, y, z; };

FUNCTION Vector vector(float x, float y, float z) { Vector v; v.x = x; v.y = y; v.z = z; return v; }
FUNCTION Vector scaled(Vector a, float s) { return vector(a.x * s, a.y * s, a.z * s); }
FUNCTION Vector along(Vector a, Vector b, float s) { return vector(a.x + b.x * s, a.y + b.y * s, a.z + b.z * s); }
FUNCTION Vector tinted(Vector a, float r, float g, float b) { return vector(a.x * r, a.y * g, a.z * b); }
FUNCTION float inner(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FUNCTION Vector unit(Vector a) { return scaled(a, reciprocal(sqrt(inner(a, a)))); }

/* A number between -1 and 1, never 0. Only integers decide it, so every device gets the same. */
FUNCTION float random_signed(REFERENCE(uint) state) {
    uint next = REFERRED(state) * 747796405u + 2891336453u;
    REFERRED(state) = next;
    uint word = ((next >> ((next >> 28) + 4u)) ^ next) * 277803737u;
    return TO(float, TO(int, (word >> 8) | 1u)) * (1.0f / 8388608.0f) - 1.0f;
}

FUNCTION uint hits_box(float x0, float y0, float z0, float x1, float y1, float z1, Vector slope, Vector offset, float limit) {
    x0 = x0 * slope.x + offset.x; x1 = x1 * slope.x + offset.x;
    y0 = y0 * slope.y + offset.y; y1 = y1 * slope.y + offset.y;
    z0 = z0 * slope.z + offset.z; z1 = z1 * slope.z + offset.z;
    float enter = fmax(fmax(fmin(x0, x1), fmin(y0, y1)), fmax(fmin(z0, z1), 0.0f));
    float leave = fmin(fmin(fmax(x0, x1), fmax(y0, y1)), fmin(fmax(z0, z1), limit));
    return enter <= leave ? 1u : 0u;
}

FUNCTION void try_sphere(float x, float y, float z, float radius_squared, uint sphere, Vector origin, Vector direction, REFERENCE(float) nearest, REFERENCE(uint) hit) {
    Vector to_centre = vector(x - origin.x, y - origin.y, z - origin.z);
    float middle = inner(to_centre, direction);
    Vector across = along(to_centre, direction, -middle);
    float half_chord_squared = radius_squared - inner(across, across);
    if (half_chord_squared > 0.0f) {
        float half_chord = sqrt(half_chord_squared);
        float t = middle - half_chord > NEAR ? middle - half_chord : middle + half_chord;
        if (t > NEAR && t < REFERRED(nearest)) { REFERRED(nearest) = t; REFERRED(hit) = sphere; }
    }
}

/* Walks the four-way tree. `trail` holds four bits for each level: the children still to visit. */
FUNCTION uint find_hit(PLACE(const float4) scene, Vector origin, Vector direction, REFERENCE(float) nearest) {
    Vector slope = vector(reciprocal(direction.x), reciprocal(direction.y), reciprocal(direction.z));
    Vector offset = tinted(slope, -origin.x, -origin.y, -origin.z);
    REFERRED(nearest) = direction.y < 0.0f ? fmin(offset.y, FAR) : FAR;
    uint hit = GROUND, node = 0, trail = 0;
    for (;;) {
        uint children = 0;
        if (node < INNER_NODES) {
            PLACE(const float4) box = scene + node * 6;
            float4 x0 = FLOAT4_AT(box, 0), y0 = FLOAT4_AT(box, 1), z0 = FLOAT4_AT(box, 2);
            float4 x1 = FLOAT4_AT(box, 3), y1 = FLOAT4_AT(box, 4), z1 = FLOAT4_AT(box, 5);
#define BOX(c) hits_box(x0.c, y0.c, z0.c, x1.c, y1.c, z1.c, slope, offset, REFERRED(nearest))
            children = BOX(x) | BOX(y) << 1 | BOX(z) << 2 | BOX(w) << 3;
        } else {
            uint sphere = (node - INNER_NODES) * 4;
            PLACE(const float4) leaf = scene + SPHERES_AT + sphere;
            float4 cx = FLOAT4_AT(leaf, 0), cy = FLOAT4_AT(leaf, 1), cz = FLOAT4_AT(leaf, 2), rr = FLOAT4_AT(leaf, 3);
#define SPHERE(c, lane) try_sphere(cx.c, cy.c, cz.c, rr.c, sphere + lane, origin, direction, nearest, REFER_TO(hit))
            SPHERE(x, 0); SPHERE(y, 1); SPHERE(z, 2); SPHERE(w, 3);
        }
        while (children == 0 && node != 0) {
            node = (node - 1) >> 2;
            children = trail & 15u;
            trail >>= 4;
        }
        if (children == 0) return hit;
        trail = trail << 4 | (children & (children - 1));
        /* The constant lists the lowest set bit of each number below 16. */
        node = node * 4 + 1 + (0x12131210u >> children * 2 & 3u);
    }
}

FUNCTION Vector trace(PLACE(const float4) scene, uint pixel, uint path) {
    uint state = (pixel * SAMPLES + path) * 2654435761u;
    float u = (TO(float, pixel % SIDE) + 0.5f + 0.5f * random_signed(REFER_TO(state))) * (1.0f / SIDE) - 0.5f;
    float v = (TO(float, pixel / SIDE) + 0.5f + 0.5f * random_signed(REFER_TO(state))) * (1.0f / SIDE) - 0.5f;
    Vector origin = vector(0.3f, 6.0f, -13.0f);
    Vector direction = unit(vector(u, -0.6f - 0.8f * v, 0.8f - 0.6f * v));
    Vector light = vector(1.0f, 1.0f, 1.0f);
    for (uint bounce = 0; bounce < BOUNCES; bounce++) {
        float nearest;
        uint hit = find_hit(scene, origin, direction, REFER_TO(nearest));
        if (nearest >= FAR) return tinted(light, 0.9f - 0.4f * direction.y, 0.9f - 0.2f * direction.y, 1.0f);
        origin = along(origin, direction, nearest);

        Vector normal = vector(0.0f, 1.0f, 0.0f);
        float4 material;
        if (hit == GROUND) {
            uint column = TO(uint, TO(int, origin.x * 16.0f + 2048.0f)) % TEXTURE_SIDE;
            uint row = TO(uint, TO(int, origin.z * 16.0f + 2048.0f)) % TEXTURE_SIDE;
            material = FLOAT4_AT(scene, TEXTURE_AT + row * TEXTURE_SIDE + column);
        } else {
            PLACE(const float4) leaf = scene + SPHERES_AT + (hit & ~3u);
#define CENTRE(axis) FLOAT_AT(leaf, axis, hit & 3u)
            normal = unit(vector(origin.x - CENTRE(0), origin.y - CENTRE(1), origin.z - CENTRE(2)));
            material = FLOAT4_AT(scene, MATERIALS_AT + hit);
        }
        light = tinted(light, material.x, material.y, material.z);

        Vector scatter;
        scatter.x = random_signed(REFER_TO(state));
        scatter.y = random_signed(REFER_TO(state));
        scatter.z = random_signed(REFER_TO(state));
        float facing = inner(direction, normal);
        Vector mirrored = along(direction, normal, -2.0f * facing);
        if (material.w == 0.0f) {
            direction = along(normal, unit(scatter), 0.99f);
        } else if (material.w == 1.0f) {
            direction = along(mirrored, scatter, 0.1f);
        } else if (material.w == 2.0f) {
            float side = facing < 0.0f ? 1.0f : -1.0f, ratio = facing < 0.0f ? 1.0f / 1.5f : 1.5f;
            float cosine = -facing * side, grazing = 1.0f - cosine;
            float refracted_squared = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
            float reflectance = 0.04f + 0.96f * grazing * grazing * grazing * grazing * grazing;
            if (refracted_squared < 0.0f || scatter.x * 0.5f + 0.5f < reflectance) direction = mirrored;
            else direction = along(scaled(direction, ratio), normal, side * (ratio * cosine - sqrt(refracted_squared)));
        } else {
            return light;
        }
        direction = unit(direction);
    }
    return vector(0.0f, 0.0f, 0.0f);
}

FUNCTION uint channel(float sum) { return TO(uint, sqrt(fmin(sum * (1.0f / SAMPLES), 1.0f)) * 255.0f + 0.5f); }

/* A launch renders the same frame over and over, so that all that is timed can be checked. */
KERNEL render(PARAMETERS(const float4)) {
    uint item = first + ITEM;
    Vector sum = vector(0.0f, 0.0f, 0.0f);
    for (uint path = 0; path < SAMPLES; path++) sum = along(sum, trace(source, item % (SIDE * SIDE), path), 1.0f);
    results[item] = channel(sum.x) | channel(sum.y) << 8 | channel(sum.z) << 16 | tag << 24;
}

/* Independent chains of multiply-adds. `parameter` is 1, which the compiler cannot know, so each
 * lane counts the iterations exactly. */
#define STEP a = a * one + one; b = b * one + one; c = c * one + one; d = d * one + one;
#define CHAINS(type, wide, lanes) \
    uint item = first + ITEM; \
    type one = TO(type, parameter), total = 0; \
    wide ramp; \
    UNROLLED for (uint lane = 0; lane < lanes; lane++) LANE(type, ramp, lane) = TO(type, lane); \
    wide a = ramp + TO(type, item % GROUP), b = a + TO(type, lanes), c = b + TO(type, lanes), d = c + TO(type, lanes); \
    ROLLED for (uint i = 0; i < ITERATIONS / 8; i++) { STEP STEP STEP STEP STEP STEP STEP STEP } \
    wide sum = a + b + c + d; \
    UNROLLED for (uint lane = 0; lane < lanes; lane++) total += LANE(type, sum, lane); \
    results[item] = TO(uint, total) + (tag << 24);

KERNEL fp32(PARAMETERS(const uint4)) { CHAINS(float, float16, 16) }

#ifdef HAS_FP64
KERNEL fp64(PARAMETERS(const uint4)) { CHAINS(double, double8, 8) }
#endif

/* `parameter` items cover the input once. A GPU reads fastest when neighbouring items touch
 * neighbouring elements, and a processor, which runs them in turn, when each item's own are
 * neighbours. An item's sum is the same either way. */
#define FIRST_VALUE(item) ((item) % parameter / GROUP * GROUP * READS + (item) % GROUP)
#define FIRST_ELEMENT(item) (ON_A_PROCESSOR ? (item) % parameter * READS : FIRST_VALUE(item))
#define STRIDE (ON_A_PROCESSOR ? 1 : GROUP)

KERNEL fill(PARAMETERS(uint4)) {
    uint element = FIRST_ELEMENT(first + ITEM), value = FIRST_VALUE(first + ITEM);
    for (uint i = 0; i < READS; i++) UINT4_AT(source, element + i * STRIDE) = TO(uint4, value + i * GROUP);
}

KERNEL bandwidth(PARAMETERS(const uint4)) {
    uint item = first + ITEM;
    PLACE(const uint4) elements = source + FIRST_ELEMENT(item);
    uint4 sum = TO(uint4, 0u);
    UNROLLED for (uint i = 0; i < READS; i++) sum += UINT4_AT(elements, i * STRIDE);
    results[item] = sum.x + sum.y + sum.z + sum.w + (tag << 24);
}
