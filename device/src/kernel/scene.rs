//! The fixed scene: 1,024 spheres of four materials over a textured plane, as one array of
//! four-float elements.
//!
//! | Part | Elements | Each holds |
//! |---|---|---|
//! | Inner nodes | 6 a node | One bound (min x, y, z, max x, y, z) of its four children |
//! | Leaves | 4 a leaf | One coordinate (x, y, z, radius squared) of its four spheres |
//! | Materials | 1 a sphere | Red, green, blue and kind |
//! | Texture | 1 a texel | The plane's material; 4 MiB, to put traffic on the memory system |
//!
//! The tree is complete, so it needs no links: the children of node `n` are `4n + 1` to `4n + 4`.

pub(crate) const INNER_NODES: usize = 85;
pub(crate) const LEAVES: usize = 256;
pub(crate) const TEXTURE_SIDE: usize = 512;
pub(crate) const SPHERES_AT: usize = INNER_NODES * 6;
pub(crate) const MATERIALS_AT: usize = SPHERES_AT + LEAVES * 4;
pub(crate) const TEXTURE_AT: usize = MATERIALS_AT + LEAVES * 4;

pub(crate) const DIFFUSE: f32 = 0.0;
pub(crate) const METAL: f32 = 1.0;
pub(crate) const GLASS: f32 = 2.0;
const LAMP: f32 = 3.0;

/// A number between -1 and 1, never 0: `random_signed` of the kernel source.
#[inline(always)]
pub(crate) fn random_signed(state: &mut u32) -> f32 {
    *state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((*state >> ((*state >> 28) + 4)) ^ *state).wrapping_mul(277_803_737);
    ((word >> 8) | 1) as i32 as f32 * (1.0 / 8_388_608.0) - 1.0
}

pub(crate) fn build() -> Vec<[f32; 4]> {
    let mut scene = vec![[0.0; 4]; TEXTURE_AT];
    let mut state = 1;
    let mut random = || random_signed(&mut state) * 0.5 + 0.5;
    // The bounds of every node, leaves included.
    let mut bounds = vec![[[f32::MAX; 3], [f32::MIN; 3]]; INNER_NODES + LEAVES];

    for sphere in 0..LEAVES * 4 {
        // Morton order on a 32 by 32 grid keeps each node's spheres together.
        let cell = |shift: usize| {
            (0..5).map(|bit| (sphere >> (2 * bit + shift) & 1) << bit).sum::<usize>() as f32 - 15.5
        };
        let radius = 0.2 + 0.2 * random();
        let centre = [
            cell(0) + 0.2 * random(),
            radius + 1.5 * random() * random(),
            cell(1) + 0.2 * random(),
        ];
        for (coordinate, value) in centre.into_iter().chain([radius * radius]).enumerate() {
            scene[SPHERES_AT + sphere / 4 * 4 + coordinate][sphere % 4] = value;
        }
        let [red, green, blue] = [random(), random(), random()];
        scene[MATERIALS_AT + sphere] = match random() {
            ..0.55 => [red * red, green * green, blue * blue, DIFFUSE],
            ..0.80 => [0.5 + 0.5 * red, 0.5 + 0.5 * green, 0.5 + 0.5 * blue, METAL],
            ..0.95 => [1.0, 1.0, 1.0, GLASS],
            _ => [2.0, 1.0 + green, 0.5 + blue, LAMP],
        };
        let mut node = INNER_NODES + sphere / 4;
        while node > 0 {
            let [low, high] = &mut bounds[node];
            for axis in 0..3 {
                low[axis] = low[axis].min(centre[axis] - radius);
                high[axis] = high[axis].max(centre[axis] + radius);
            }
            node = (node - 1) / 4;
        }
    }
    for (child, bounds) in bounds[1..].iter().enumerate() {
        for (bound, &value) in bounds.as_flattened().iter().enumerate() {
            scene[child / 4 * 6 + bound][child % 4] = value;
        }
    }
    scene.extend((0..TEXTURE_SIDE * TEXTURE_SIDE).map(|texel| {
        let dark = (texel % TEXTURE_SIDE / 32 + texel / TEXTURE_SIDE / 32) % 2 == 1;
        let grey = if dark { 0.3 } else { 0.7 } + 0.1 * random();
        [grey, grey, grey, DIFFUSE]
    }));
    scene
}
