//! Products, convolutions and poolings: every named op of fixed rank, and `linalg.contract`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use linsat::ElementType::{self, F16, F32, Index, Int};

use super::emit::{ins_outs, list, projection};
use super::pattern::{Pattern, operand};
use super::{Generator, Row, WORK_PER_ELEMENT};
use crate::program::{Rounding, Value};
use crate::types::{BOOL, Format, Size, Type, volume};

pub(super) const PRODUCERS: &[Row] = &[
    ("contract einsum", 8, contract),
    ("contract matmul", 8, |g, ty, x| named(g, ty, x, |op| !op.has_windows())),
    ("convolution", 5, |g, ty, x| named(g, ty, x, |op| op.has_windows() && !op.pools())),
    ("pooling", 3, |g, ty, x| named(g, ty, x, Named::pools)),
    ("conv2d", 0, |g, ty, x| named(g, ty, x, |op| COMMON.contains(&op.name))),
    ("branches", 0, branches),
];

/// The convolutions that networks are made of.
const COMMON: [&str; 5] = [
    "conv_2d_nchw_fchw",
    "conv_2d_nhwc_hwcf",
    "conv_2d_nhwc_fhwc",
    "depthwise_conv_2d_nchw_chw",
    "depthwise_conv_2d_nhwc_hwc",
];

/// A row of linsat's own table, so that none is forgotten. Upstream's verifier checks the shapes.
pub(crate) struct Named {
    pub(crate) name: &'static str,
    has_steps: bool,
    body: &'static str,
    /// For the two inputs and the init, the loops of each axis: one, or two for a window.
    axes: Vec<Vec<Vec<char>>>,
}

pub(crate) static NAMED: LazyLock<Vec<Named>> = LazyLock::new(|| {
    include_str!("../../../src/ir/linalg/named.rs").lines().filter_map(Named::read).collect()
});

impl Named {
    /// Reads `name(rank) = body, "loops: a, b -> init";`.
    fn read(row: &'static str) -> Option<Self> {
        let (name, rest) = row.trim().strip_suffix("\";")?.split_once('(')?;
        let (rank, rest) = rest.split_once(") = ")?;
        let (body, einsum) = rest.split_once(", \"")?;
        let axes = |operand: &str| {
            let (mut letters, mut axes) = (operand.trim().chars(), Vec::new());
            while let Some(letter) = letters.next() {
                let window = letters.by_ref().take_while(|&it| it != ')');
                axes.push(if letter == '(' { window.collect() } else { vec![letter] });
            }
            axes
        };
        let axes = einsum.split_once(':')?.1.replace("->", ",").split(',').map(axes).collect();
        Some(Self { name, has_steps: rank != "0", body, axes })
    }

    fn windows(&self) -> impl Iterator<Item = &Vec<char>> {
        self.axes[0].iter().filter(|loops| loops.len() == 2)
    }

    fn has_windows(&self) -> bool {
        self.windows().count() > 0
    }

    fn pools(&self) -> bool {
        self.body.starts_with("Pool")
    }

    fn gives(&self, ty: &Type) -> bool {
        let needs_integers = self.body == "Quantized" || self.body.contains("Unsigned");
        let suits = match ty.element {
            Index => false,
            BOOL => self.body == "MultiplyAdd",
            element => !(needs_integers && element.is_floating()),
        };
        suits && ty.is_tensor && self.axes[2].len() == ty.rank()
    }
}

/// The size that `count` windows of `span` elements cover, a `stride` apart.
pub(super) fn reach(count: Size, stride: usize, span: usize) -> Size {
    let end = count * stride + span;
    end.with_fixed(end.fixed.saturating_sub(stride).max(usize::from(count == 0.into())))
}

/// The type of the factors of a product that is summed as `element`: often a narrower one.
fn factor_element(g: &Generator, element: ElementType) -> ElementType {
    let narrower = match element {
        Int(32) => g.pick([Int(8), Int(8), Int(16)]),
        Int(64) => g.pick([Int(8), Int(32)]),
        F32 => g.pick([F32, F16, ElementType::BF16, Int(8)]),
        _ => element,
    };
    if g.chance(0.25) { narrower } else { element }
}

/// The third operand, or else zeros, or with no pattern at all sometimes anything.
fn init(g: &Generator, ty: &Type, operands: &[Pattern]) -> Value {
    let is_free = g.chance(0.3) && operands.is_empty();
    if is_free || operands.len() > 2 { g.grow(&operand(operands, 2), ty) } else { g.like("0", ty) }
}

fn named(
    g: &Generator,
    ty: &Type,
    operands: &[Pattern],
    suits: fn(&Named) -> bool,
) -> Option<Value> {
    let op = g.choose(NAMED.iter().filter(|op| suits(op) && op.gives(ty)))?;
    let mut extents: BTreeMap<char, Size> =
        op.axes[2].concat().into_iter().zip(ty.shape.clone()).collect();
    // Upstream's verifier takes no windows to start before the axis does.
    op.windows().all(|window| extents[&window[0]] != 0.into()).then_some(())?;
    let mut room = WORK_PER_ELEMENT * g.room(&ty.shape);
    let taps = g.pick([1, 2, 3, 3, 3, 5]);
    let mut steps = BTreeMap::new();
    for window in op.windows() {
        let taps = g.pick([taps, taps, taps, g.number(1..4)]).min(room.max(1));
        room /= taps;
        extents.insert(window[1], taps.into());
        let step = |often| if op.has_steps && g.chance(often) { g.pick([2, 2, 3]) } else { 1 };
        steps.insert(window[0], (step(0.25), step(0.1), usize::from(g.chance(0.1))));
    }
    for letter in op.axes[..2].concat().concat() {
        extents.entry(letter).or_insert_with(|| {
            let size = g.size(room);
            room /= volume(&[size]);
            size
        });
    }
    let size = |loops: &Vec<char>| match loops[..] {
        [place, tap] => {
            let (stride, dilation, spare) = steps[&place];
            reach(extents[&place], stride, (extents[&tap].fixed - 1) * dilation + 1) + spare
        }
        _ => extents[&loops[0]],
    };
    let shapes = [0, 1].map(|at| op.axes[at].iter().map(size).collect_vec());
    shapes.iter().all(|shape| volume(shape) <= 4 * g.max_elements).then_some(())?;

    let element = if op.pools() { ty.element } else { factor_element(g, ty.element) };
    let [data, filter] = shapes.map(|shape| Type::tensor(element, shape));
    let mut inputs = vec![g.grow(&operand(operands, 0), &data)];
    inputs.push(if op.pools() { g.empty(&filter) } else { g.grow(&operand(operands, 1), &filter) });
    if op.body == "Quantized" {
        inputs.extend([(); 2].map(|()| g.leaf(&ty.item())));
    }
    let attribute = |pick: fn(&(usize, usize, usize)) -> usize| {
        let numbers = op.windows().map(|window| pick(&steps[&window[0]]));
        format!("dense<{}> : vector<{}xi64>", list(numbers), steps.len())
    };
    let steps =
        format!("{{strides = {}, dilations = {}}} ", attribute(|it| it.0), attribute(|it| it.1));
    let terms = volume(&extents.into_values().collect_vec()) / volume(&ty.shape);
    let rounding = match op.body {
        "Pool(Add)" => Rounding::Sum(terms),
        _ if op.pools() => Rounding::Sign,
        _ if op.has_windows() => Rounding::Windows(terms),
        _ => Rounding::Product(terms),
    };
    let (steps, operands) =
        (if op.has_steps { &*steps } else { "" }, ins_outs(&inputs, &init(g, ty, operands)));
    Some(g.rounded(ty, format!("linalg.{} {steps}{operands} -> {ty}", op.name), rounding))
}

/// A product with any loops in any order.
fn contract(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    (ty.is_tensor && ty.element != Index && ty.rank() < 6).then_some(())?;
    let room = WORK_PER_ELEMENT * g.room(&ty.shape);
    let summed = g.shape(g.pick([1, 1, 1, 2]), room.min(g.max_elements / 16));
    let loops = [&ty.shape[..], &summed].concat();
    // Each loop of the result is of the first factor, of the second, or of both.
    let sides = (0..loops.len()).map(|at| if at < ty.rank() { g.pick([0, 0, 1, 1, 2]) } else { 2 });
    let sides = sides.collect_vec();
    let axes = [1, 0].map(|other| {
        let axes = sides.iter().positions(|&side| side != other).collect_vec();
        if g.chance(0.5) { g.shuffled(axes) } else { axes }
    });
    let element = factor_element(g, ty.element);
    let factors =
        axes.each_ref().map(|axes| Type::tensor(element, axes.iter().map(|&it| loops[it])));
    factors.iter().all(|it| volume(&it.shape) <= 4 * g.max_elements).then_some(())?;
    let inputs = [0, 1].map(|at| g.grow(&operand(operands, at), &factors[at]));
    let maps =
        [&axes[0], &axes[1], &(0..ty.rank()).collect()].map(|it| projection(loops.len(), it));
    let unsigned = !element.is_floating() && g.chance(0.2);
    let cast = if unsigned { "{cast = #linalg.type_fn<cast_unsigned>} " } else { "" };
    let operands = ins_outs(&inputs, &init(g, ty, operands));
    let text = format!("linalg.contract indexing_maps = {} {cast}{operands} -> {ty}", list(maps));
    Some(g.rounded(ty, text, Rounding::Product(volume(&summed))))
}

/// The sum of two convolutions of one image: by three taps on the padded image, and by fewer.
fn branches(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let [batch, filters, width] = ty.shape[..] else { return None };
    (ty.element != Index && ty.element != BOOL && width != 0.into()).then_some(())?;
    let (channels, stride) = (g.size(4), g.pick([1, 1, 2]));
    let image = ty.with_shape([batch, channels, reach(width, stride, 1)]);
    let (plain, zero) = (g.grow(&operand(operands, 0), &image), g.like("0", &ty.item()));
    let wide = image.with_size(2, image.shape[2] + 2);
    let padded = g.pad(&plain, [(); 2].map(|()| list([0, 0, 1])), &wide, || zero);
    let second = g.pick([(&plain, 1), (&padded, 2)]);
    let [a, b] = [(&padded, 3), second].map(|(image, taps)| {
        let filter = g.like("weight", &ty.with_shape([filters, channels, taps.into()]));
        let operands = ins_outs(&[image.clone(), filter], &g.like("0", ty));
        let op = format!("linalg.conv_1d_ncw_fcw {{strides = dense<{stride}> : vector<1xi64>}}");
        g.rounded(ty, format!("{op} {operands} -> {ty}"), Rounding::Windows(4 * taps))
    });
    g.bind("?long", &a);
    g.bind("?short", &b);
    Some(g.like("(addf ?long ?short)", ty))
}
