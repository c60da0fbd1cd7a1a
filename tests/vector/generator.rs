//! A program under construction: its random choices, and its text.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::RangeInclusive;

use fastrand::Rng;
use itertools::Itertools;

use crate::types::{ELEMENTS, Element, Type, Value, sizes};

/// A way to add a step, and how often it is chosen.
pub(crate) type Step = (fn(&Generator), usize);

#[derive(Default)]
pub(crate) struct Generator {
    seed: u64,
    rng: RefCell<Rng>,
    names: Cell<usize>,
    pub(crate) globals: RefCell<String>,
    /// For linsat, and for upstream.
    pub(crate) bodies: RefCell<[String; 2]>,
    pub(crate) excluded: Cell<Option<&'static str>>,
    /// The last result, which the next step may take.
    pub(crate) last: RefCell<Option<Value>>,
}

/// Choices.
impl Generator {
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, rng: Rng::with_seed(seed).into(), ..Self::default() }
    }

    pub(crate) fn size(&self, range: RangeInclusive<usize>) -> usize {
        self.rng.borrow_mut().usize(range)
    }

    pub(crate) fn int(&self, range: RangeInclusive<i64>) -> i64 {
        self.rng.borrow_mut().i64(range)
    }

    pub(crate) fn one_in(&self, count: usize) -> bool {
        self.size(1..=count) == 1
    }

    pub(crate) fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.size(0..=items.len() - 1)].clone()
    }

    pub(crate) fn word(&self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect_vec())
    }

    pub(crate) fn shuffled(&self, items: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut items = items.into_iter().collect_vec();
        self.rng.borrow_mut().shuffle(&mut items);
        items
    }

    pub(crate) fn element(&self, wanted: impl Fn(Element) -> bool) -> Element {
        self.pick(&ELEMENTS.into_iter().filter(|&element| wanted(element)).collect_vec())
    }

    /// Few lanes in all, but rows on both sides of a register's width.
    pub(crate) fn shape(&self, ranks: RangeInclusive<usize>) -> Vec<usize> {
        let rank = self.size(ranks);
        let size = |axis: usize| match (rank, axis + 1 == rank) {
            (1, _) => self.pick(&[1, 2, 3, 4, 5, 7, 8, 9, 16, 17]),
            (2, true) => self.pick(&[1, 2, 3, 4, 5, 8]),
            (_, true) => self.size(1..=4),
            _ => self.size(1..=if rank == 2 { 3 } else { 2 }),
        };
        (0..rank).map(size).collect()
    }

    /// A vector type, which may be scalable.
    pub(crate) fn ty(&self, ranks: RangeInclusive<usize>, element: Element) -> Type {
        let mut ty = Type::vector(self.shape(ranks), element);
        if let Some(last) = ty.shape.last_mut().filter(|_| self.one_in(6)) {
            (*last, ty.scalable) = (last.next_power_of_two(), true);
        }
        ty
    }

    pub(crate) fn numbers(&self, element: Element, count: usize) -> Vec<u64> {
        let chance = self.pick(&[0.0, 0.1, 0.3, 0.9]);
        (0..count).map(|_| element.sample(&mut self.rng.borrow_mut(), chance)).collect()
    }
}

/// Text.
impl Generator {
    pub(crate) fn name(&self) -> String {
        self.names.set(self.names.get() + 1);
        format!("%v{}", self.names.get())
    }

    pub(crate) fn line(&self, text: impl Display) {
        self.lines([text.to_string(), text.to_string()]);
    }

    /// Adds one line for linsat, and another for upstream.
    pub(crate) fn lines(&self, texts: [String; 2]) {
        for (body, text) in self.bodies.borrow_mut().iter_mut().zip(texts) {
            *body += &format!("  {text}\n");
        }
    }

    /// Adds an op with one result, and returns its name.
    pub(crate) fn named(&self, text: impl Display) -> String {
        let name = self.name();
        self.line(format!("{name} = {text}"));
        name
    }

    pub(crate) fn op(&self, ty: &Type, text: impl Display) -> Value {
        Value { name: self.named(text), ty: ty.clone() }
    }

    /// Adds an op with a result of each of the `types`.
    pub(crate) fn ops(&self, types: &[Type], text: impl Display) -> Vec<Value> {
        let values = types.iter().map(|ty| Value { name: self.name(), ty: ty.clone() });
        let values = values.collect_vec();
        self.line(format!("{} = {text}", values.iter().format(", ")));
        values
    }

    /// Adds an op that upstream knows, or can run, only in another form.
    pub(crate) fn respelled(&self, ty: &Type, ours: impl Display, theirs: impl Display) -> Value {
        let name = self.name();
        self.lines([format!("{name} = {ours}"), format!("{name} = {theirs}")]);
        Value { name, ty: ty.clone() }
    }

    /// Keeps the program from upstream if `condition` holds.
    pub(crate) fn exclude(&self, condition: bool, reason: &'static str) {
        if condition {
            self.excluded.set(Some(reason));
        }
    }

    /// Defines a symbol outside the function, by the text that `define` makes of its name.
    pub(crate) fn symbol(&self, define: impl FnOnce(&str) -> String) -> String {
        let name = format!("@p{}_{}", self.seed, &self.name()[1..]);
        *self.globals.borrow_mut() += &(define(&name) + "\n");
        name
    }

    /// A new global that holds `numbers`. Returns a memref of it, and the type of that.
    pub(crate) fn global(
        &self,
        element: Element,
        shape: &[usize],
        numbers: &[u64],
    ) -> (String, String) {
        let (ty, value) =
            (format!("memref<{}{element}>", sizes(shape)), element.dense(shape, numbers));
        let name =
            self.symbol(|name| format!("memref.global {name} : {ty} = {value} {{alignment = 64}}"));
        (self.named(format!("memref.get_global {name} : {ty}")), ty)
    }
}
