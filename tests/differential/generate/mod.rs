//! Valid tensor programs from a seed.
//!
//! A program grows backward from its results. Asked for a value of some type, the generator picks a
//! *producer* that can give one, and that asks for its operands in turn. So any op can feed any
//! other, and little code is dead. A [`Pattern`] steers the choice; `motifs.txt` has the notation.
//!
//! No program fails at run time, but through the arguments that [`hazards`] adds.

mod control;
mod emit;
mod generic;
mod hazards;
mod joins;
mod leaves;
mod pattern;
mod products;
mod reductions;
mod scalar;
mod tiles;
mod views;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use itertools::Itertools;
use linsat::ElementType::{self, F32, Int};

use self::generic::Body;
use self::pattern::{Motif, Pattern};
pub(crate) use self::products::NAMED;
use crate::program::{Source, Statement, Value};
use crate::types::{ELEMENTS, Format, Size, Type, volume};

/// Emits ops that give a value of the type, from operands grown toward the patterns. `None`, with
/// nothing emitted, if it cannot.
type Producer = fn(&Generator, &Type, &[Pattern]) -> Option<Value>;

/// The words by which patterns ask for a producer, how often it is drawn, and the producer.
type Row = (&'static str, usize, Producer);

const PRODUCERS: [&[Row]; 8] = [
    scalar::PRODUCERS,
    generic::PRODUCERS,
    views::PRODUCERS,
    joins::PRODUCERS,
    reductions::PRODUCERS,
    products::PRODUCERS,
    control::PRODUCERS,
    tiles::PRODUCERS,
];

/// On both sides of the widths of vectors and tiles.
const SIZES: [usize; 24] =
    [1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 65];

/// The most elements in a tensor: of most programs, of some that have several tiles each way, and
/// of the few that are cut into blocks for the cache and shared among threads.
const SMALL: usize = 500;
const MEDIUM: usize = 12_000;
const LARGE: usize = 150_000;
/// One op may loop over this many times the elements of a tensor.
const WORK_PER_ELEMENT: usize = 12;

static RULES: LazyLock<Vec<Vec<Motif>>> = LazyLock::new(pattern::rule_motifs);
static MOTIFS: LazyLock<Vec<Motif>> = LazyLock::new(pattern::written_motifs);

struct Generator {
    /// Draws the attributes of the op at hand. Each op has a seed of its own, so that two ops with
    /// one attribute in a pattern can draw alike.
    rng: RefCell<Rng>,
    seeds: RefCell<Rng>,
    attribute_seeds: RefCell<BTreeMap<String, u64>>,
    /// All but the body, which is `block` at the end.
    source: RefCell<Source>,
    /// The innermost block so far.
    block: RefCell<Vec<Statement>>,
    /// The grown values that an op here can use.
    visible: RefCell<Vec<Value>>,
    /// What the variables of patterns stand for.
    bound: RefCell<Vec<(String, Value)>>,
    /// Set inside a block that runs for each element, which holds only scalars.
    body: RefCell<Option<Body>>,
    /// How many more ops may be drawn that no pattern asks for.
    fuel: Cell<usize>,
    max_elements: usize,
    /// The shares of sizes that are dynamic, and that are zero.
    dynamic_share: f64,
    empty_share: f64,
}

pub(crate) fn generate(seed: u64) -> Source {
    let mut rng = Rng::with_seed(seed);
    let g = Generator {
        max_elements: match rng.u8(..160) {
            0 => LARGE,
            1..10 => MEDIUM,
            _ => SMALL,
        },
        dynamic_share: rng.choice([0.0, 0.0, 0.0, 0.25, 0.5]).unwrap(),
        empty_share: if rng.u8(..16) == 0 { 0.15 } else { 0.0 },
        seeds: rng.fork().into(),
        rng: rng.into(),
        attribute_seeds: RefCell::default(),
        source: RefCell::default(),
        block: RefCell::default(),
        visible: RefCell::default(),
        bound: RefCell::default(),
        body: RefCell::default(),
        fuel: Cell::default(),
    };
    let mut results = vec![g.result()];
    // Layers, each of which reads the one before more than once.
    while g.chance(if g.max_elements == SMALL { 0.15 } else { 0.0 }) {
        results[0] = g.layer(&results[0]);
    }
    // A value from the middle has a second reader, and must not be overwritten.
    if g.chance(0.25) {
        results.extend(g.choose(g.visible.borrow().iter().cloned()));
    }
    if g.chance(0.1) {
        results.push(hazards::add(&g, &results[0]));
    }
    Source { body: g.block.take(), results, ..g.source.take() }
}

impl Generator {
    /// A motif, and sometimes more ops on top of it.
    fn result(&self) -> Value {
        let free = Motif { pattern: Pattern::of("_"), ranks: vec![0, 1, 1, 2, 2, 2, 3, 3, 4] };
        let (motif, fuel) = match self.number(0..10) {
            0..4 => (self.pick(self.pick(RULES.iter())), self.number(0..3)),
            4..7 => (self.pick(MOTIFS.iter()), self.number(0..3)),
            _ => (&free, self.number(2..9)),
        };
        self.fuel.set(fuel);
        let element = match self.number(0..10) {
            0..4 => F32,
            4..6 => Int(32),
            _ => self.element(|_| true),
        };
        let element =
            if scalar::needs_floats(&motif.pattern) { self.float_like(element) } else { element };
        let shape = self.shape(self.pick(motif.ranks.iter().copied()), self.max_elements / 2);
        let ty = Type::tensor(element, shape);
        let wrapper = self.pick(["_", "_", "_", "(map _ ?it _)", "(any ?it)", "(any (any ?it))"]);
        if wrapper == "_" {
            return self.grow(&motif.pattern, &ty);
        }
        // Whatever operand the ops on top need, the motif gives it.
        let mut pattern = Pattern::of(wrapper);
        pattern.substitute("?it", &motif.pattern);
        self.grow(&pattern, &ty)
    }

    fn layer(&self, input: &Value) -> Value {
        self.bind("?x", input);
        self.fuel.set(self.number(0..3));
        let mut pattern = Pattern::of(self.pick(["(map _ ?x ?it)", "(addf ?it (any ?x))", "?it"]));
        pattern.substitute("?it", &self.pick(MOTIFS.iter()).pattern);
        self.grow(&pattern, &input.ty)
    }

    /// A value of type `ty`, as like `pattern` as the type allows.
    fn grow(&self, pattern: &Pattern, ty: &Type) -> Value {
        if let Some(value) = self.bound_to(pattern).into_iter().find(|value| value.ty == *ty) {
            return value;
        }
        let (attribute, operands) = pattern.split_attribute();
        let mut seed = self.seeds.borrow_mut().u64(..);
        if let Some(name) = attribute {
            seed = *self.attribute_seeds.borrow_mut().entry(name.to_owned()).or_insert(seed);
        }
        let outer = self.rng.replace(Rng::with_seed(seed));
        let value = match &*pattern.head {
            _ if self.body.borrow().is_some() => self.in_body(pattern, ty),
            word => (self.named_leaf(word, ty))
                .or_else(|| scalar::named(self, word, ty, operands))
                .or_else(|| self.produce(word, ty, operands))
                .or_else(|| self.spend().then(|| self.produce("any", ty, operands)).flatten())
                .unwrap_or_else(|| self.leaf(ty)),
        };
        self.rng.replace(outer);
        self.visible.borrow_mut().push(value.clone());
        if pattern.is_variable() {
            self.bind(&pattern.head, &value);
        }
        value
    }

    /// The same for a pattern as text.
    fn like(&self, pattern: &str, ty: &Type) -> Value {
        self.grow(&Pattern::of(pattern), ty)
    }

    /// Tries the producers that answer to `word`, in a random order by their weights.
    fn produce(&self, word: &str, ty: &Type, operands: &[Pattern]) -> Option<Value> {
        let answers =
            |row: &&Row| word == "any" && row.1 > 0 || row.0.split(' ').any(|name| name == word);
        let rows = PRODUCERS.into_iter().flatten().filter(answers);
        let rank = |row: &Row| (-self.rng.borrow_mut().f64().ln() / row.1 as f64, row.2);
        let order = rows.map(rank).sorted_by(|a, b| a.0.total_cmp(&b.0));
        order.into_iter().find_map(|(_, producer)| producer(self, ty, operands))
    }

    /// Whether to draw one more op, where a leaf would do.
    fn spend(&self) -> bool {
        let spends = self.chance(1.0 - 0.6_f64.powi(self.fuel.get() as i32));
        self.fuel.set(self.fuel.get() - usize::from(spends));
        spends
    }

    fn bind(&self, variable: &str, value: &Value) {
        self.bound.borrow_mut().push((variable.to_owned(), value.clone()));
        self.visible.borrow_mut().push(value.clone());
    }

    /// The visible values that `pattern` has stood for, if it is a variable, the newest first.
    fn bound_to(&self, pattern: &Pattern) -> Vec<Value> {
        let (bound, visible) = (self.bound.borrow(), self.visible.borrow());
        let named = bound.iter().rev().filter(|(name, _)| *name == pattern.head);
        named.map(|(_, value)| value.clone()).filter(|value| visible.contains(value)).collect()
    }

    fn chance(&self, share: f64) -> bool {
        self.rng.borrow_mut().f64() < share
    }

    /// Always one draw, so that ops with the same seed stay in step when their sizes differ.
    fn number(&self, range: Range<usize>) -> usize {
        range.start + (self.rng.borrow_mut().f64() * range.len() as f64) as usize
    }

    fn choose<T>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items = items.into_iter().collect_vec();
        let at = self.number(0..items.len());
        items.into_iter().nth(at)
    }

    fn pick<T>(&self, items: impl IntoIterator<Item = T>) -> T {
        self.choose(items).expect("something to pick")
    }

    fn shuffled<T>(&self, mut items: Vec<T>) -> Vec<T> {
        self.rng.borrow_mut().shuffle(&mut items);
        items
    }

    fn element(&self, suits: impl Fn(ElementType) -> bool) -> ElementType {
        self.pick(ELEMENTS.into_iter().filter(|&element| suits(element)))
    }

    fn float_like(&self, element: ElementType) -> ElementType {
        if element.is_floating() { element } else { self.pick([F32, F32, ElementType::F64]) }
    }

    /// A size that is at most `room`, or else 1.
    fn size(&self, room: usize) -> Size {
        let scale = match self.max_elements {
            SMALL => 1,
            MEDIUM => self.pick([1, 2, 3]),
            _ => self.pick([1, 4, 8, 21]),
        };
        let fitting = SIZES.iter().map(|size| size * scale).filter(|&size| size <= room);
        let fixed = Size::from(self.choose(fitting).unwrap_or(1));
        let symbol = Size::symbol(self.number(0..2));
        let dynamic = [symbol, symbol, symbol + 1, symbol + 3, symbol * 2];
        let dynamic = dynamic.into_iter().chain([Size { hidden: true, ..fixed }]);
        let dynamic = self.pick(dynamic);
        match (self.chance(self.empty_share), self.chance(self.dynamic_share)) {
            (true, _) => 0.into(),
            (_, true) if volume(&[dynamic]) <= room => dynamic,
            _ => fixed,
        }
    }

    /// A shape of at most `room` elements.
    fn shape(&self, rank: usize, room: usize) -> Vec<Size> {
        let mut shape = Vec::new();
        for left in (0..rank).rev() {
            shape.push(self.size((room / volume(&shape)) >> left));
        }
        self.shuffled(shape)
    }

    fn fits(&self, shape: &[Size]) -> Option<()> {
        (volume(shape) <= self.max_elements && shape.len() <= 8).then_some(())
    }

    /// How many times its size a tensor of `shape` may grow.
    fn room(&self, shape: &[Size]) -> usize {
        self.max_elements / volume(shape)
    }
}
