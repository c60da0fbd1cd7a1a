//! Each kind of kernel at the edges of its tiles, against guard pages.
//!
//! A case in `kernels/` is a program whose sizes may be `$M`, `$N` and `$K`, or such as `$2N+1`. It
//! is compiled with those sizes dynamic, and called with each at every edge; and it is compiled with
//! them static. Then `// WEIGHTS: 1 2` makes those arguments constants. `// KERNEL: text` expects
//! that text in the vector dialect, where the sizes are the usual ones.
//!
//! `SEEDS=0..100 cargo test --test safety kernels` tries more static sizes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZero;

use itertools::{Itertools, iproduct};
use linsat::{Compiled, Emit, Options, Program, Tensor};

use crate::guards::{against_guard_pages, note, touches_a_guard};
use crate::support::{Case, cases};

const AXES: [char; 3] = ['M', 'N', 'K'];
/// Sizes that fill a tile and leave some over.
const USUAL: [usize; 3] = [13, 67, 19];

/// Zero, and each size at or beside that of a tile: up to 8 rows, or whole vectors.
fn edges() -> Vec<usize> {
    let columns = [12, 16, 24, 32, 40, 48, 64, 80, 96, 128];
    (0..=9).chain(columns.into_iter().flat_map(|tile| tile - 1..=tile + 1)).collect()
}

/// The program of `case` at these sizes, or else at dynamic ones.
fn instance(case: &Case, sizes: Option<[usize; 3]>) -> Program {
    let mut parts = case.text.split('$');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (size, rest) = part.split_at(part.find(['x', '>']).unwrap());
        let (factor, addend) = size.split_once(AXES).unwrap();
        let axis = AXES.iter().position(|&axis| size.contains(axis)).unwrap();
        let number = |sizes: [usize; 3]| {
            (factor.parse().unwrap_or(1) * sizes[axis] + addend.parse().unwrap_or(0)).to_string()
        };
        text += &(sizes.map_or("?".to_owned(), number) + rest);
    }
    Case { name: case.name.clone(), text }.program()
}

fn arguments(program: &Program) -> Vec<Tensor> {
    program.signature(&Options::new()).unwrap().sample(1, 0).unwrap()
}

/// The same at static sizes, with its weights bound.
fn with_weights(case: &Case, sizes: [usize; 3]) -> Program {
    let program = instance(case, Some(sizes));
    let (values, weights) = (arguments(&program), case.directives("WEIGHTS"));
    let weights = weights.flat_map(|line| line.split(' ')).map(|at| at.parse().unwrap());
    program.bind(weights.map(|at: usize| (at, values[at].clone())), &Options::new()).unwrap()
}

fn call(compiled: &Compiled, arguments: &[Tensor]) -> Vec<Tensor> {
    let results = compiled.call(arguments).unwrap_or_else(|error| panic!("{error}"));
    let mut hasher = DefaultHasher::new();
    results.hash(&mut hasher);
    note(hasher.finish());
    results
}

fn check(case: &Case, options: &Options, target: &str) {
    let dynamic = instance(case, None).compile(options).unwrap();
    let one_edge = |(axis, size): (usize, usize)| {
        std::array::from_fn(|at| if at == axis { size } else { USUAL[at] })
    };
    let is_used = |axis: &usize| case.text.contains(&format!("{}x", AXES[*axis]));
    for sizes in iproduct!((0..3).filter(is_used), edges()).map(one_edge).chain([[1; 3]]) {
        note(format_args!("{} for {target} at dynamic {sizes:?}", case.name));
        call(&dynamic, &arguments(&instance(case, Some(sizes))));
    }

    let seeds = std::env::var("SEEDS").unwrap_or("0..0".to_owned());
    let (first, end) = seeds.split("..").map(|it| it.parse::<u64>().unwrap()).next_tuple().unwrap();
    let draw = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        AXES.map(|_| random.choice(edges()).unwrap())
    };
    for sizes in [USUAL].into_iter().chain((first..end).map(draw)) {
        note(format_args!("{} for {target} at static {sizes:?}", case.name));
        let program = with_weights(case, sizes);
        let results = call(&program.compile(options).unwrap(), &arguments(&program));
        assert!(results.iter().all(|it| it.as_bytes().is_empty() || touches_a_guard(it)));
    }
}

fn check_all(options: Options, target: &str) {
    for case in cases("safety/kernels") {
        check(&case, &options, target);
    }
}

#[test]
fn kernels_stay_in_their_buffers() {
    against_guard_pages(|options| check_all(options.threads(NonZero::new(2).unwrap()), "the host"));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn kernels_for_avx2_stay_in_their_buffers() {
    const CPU: &str = "x86-64-v3";
    if !is_x86_feature_detected!("avx2") {
        return eprintln!("skipped: this CPU lacks AVX2");
    }
    against_guard_pages(|options| check_all(options.threads(NonZero::<usize>::MIN).cpu(CPU), CPU));
}

#[test]
fn the_cases_reach_each_kind_of_kernel() {
    let options = Options::new().target("x86_64-linux-gnu").cpu("x86-64-v3");
    let options = options.threads(NonZero::<usize>::MIN);
    for case in cases("safety/kernels") {
        let (text, _) = with_weights(&case, USUAL).emit(Emit::Vector, &options).unwrap();
        let text = String::from_utf8(text).unwrap();
        let missing = case.directives("KERNEL").find(|kind| !text.contains(kind));
        let functions = text.lines().filter(|line| line.contains("func.func")).join("\n");
        assert_eq!(missing, None, "{}:\n{functions}", case.name);
    }
}
