//! Random tensor programs, with sizes on both sides of the edges of vectors and tiles.

mod networks;

use fastrand::Rng;
use itertools::Itertools;

pub(crate) use networks::network;

/// The size of an axis. `None` is the program's one dynamic size.
type Size = Option<usize>;

const SIZES: &[usize] = &[1, 2, 3, 5, 7, 8, 15, 16, 17, 24, 33, 48, 65];
/// Keeps the interpreter quick.
const MAX_ELEMENTS: usize = 6000;

#[derive(Clone)]
struct Value {
    name: String,
    shape: Vec<Size>,
}

struct Generator {
    rng: Rng,
    /// `f32` or `i32`.
    element: &'static str,
    dynamic: bool,
    arguments: Vec<Value>,
    values: Vec<Value>,
    lines: Vec<String>,
}

fn elements(shape: &[Size]) -> usize {
    shape.iter().map(|size| size.unwrap_or(19)).product()
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).join(", "))
}

fn sizes(shape: &[Size]) -> String {
    list(shape.iter().map(|size| size.map_or("%n".to_owned(), |size| size.to_string())))
}

impl Generator {
    fn new(rng: Rng, element: &'static str, dynamic: bool) -> Self {
        Self { rng, element, dynamic, arguments: vec![], values: vec![], lines: vec![] }
    }

    fn ty(&self, shape: &[Size]) -> String {
        let sizes =
            shape.iter().map(|size| size.map_or("?x".to_owned(), |size| format!("{size}x")));
        format!("tensor<{}{}>", sizes.format(""), self.element)
    }

    fn typed(&self, values: &[&Value]) -> String {
        let types = values.iter().map(|value| self.ty(&value.shape));
        format!("{} : {}", values.iter().map(|value| &value.name).format(", "), types.format(", "))
    }

    /// The op for this element type: `float` or `int`.
    fn op(&self, float: &'static str, int: &'static str) -> &'static str {
        if self.element == "f32" { float } else { int }
    }

    fn size(&mut self) -> Size {
        (!self.dynamic || self.rng.u8(..4) > 0).then(|| SIZES[self.rng.usize(..SIZES.len())])
    }

    fn define(&mut self, shape: &[Size], op: String) -> Value {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {op}"));
        Value { name, shape: shape.to_vec() }
    }

    fn empty(&mut self, shape: &[Size]) -> Value {
        let dynamic = shape.iter().filter(|size| size.is_none()).map(|_| "%n").join(", ");
        self.define(shape, format!("tensor.empty({dynamic}) : {}", self.ty(shape)))
    }

    fn weight(&mut self, shape: &[Size]) -> Value {
        let is_float = self.element == "f32";
        let bytes = (0..elements(shape)).flat_map(|_| match is_float {
            true => (self.rng.f32() - 0.5).to_le_bytes(),
            false => self.rng.i32(-9..9).to_le_bytes(),
        });
        let hex = bytes.map(|byte| format!("{byte:02X}")).join("");
        self.define(shape, format!("arith.constant dense<\"0x{hex}\"> : {}", self.ty(shape)))
    }

    /// A value of `shape`: an earlier one, a weight or a new argument.
    fn operand(&mut self, shape: &[Size]) -> Value {
        let earlier =
            self.values.iter().filter(|value| value.shape == shape).cloned().collect_vec();
        match (self.rng.choice(earlier), self.rng.u8(..3)) {
            (Some(value), 0 | 1) => value,
            (_, 0) if shape.iter().all(Option::is_some) => self.weight(shape),
            _ => {
                self.arguments.push(Value {
                    name: format!("%a{}", self.arguments.len()),
                    shape: shape.to_vec(),
                });
                self.arguments[self.arguments.len() - 1].clone()
            }
        }
    }

    fn init(&mut self, shape: &[Size]) -> Value {
        if self.rng.u8(..3) == 0 {
            return self.operand(shape);
        }
        let empty = self.empty(shape);
        let fill =
            format!("linalg.fill ins(%zero : {}) outs({})", self.element, self.typed(&[&empty]));
        self.define(shape, format!("{fill} -> {}", self.ty(shape)))
    }

    fn structured(&mut self, op: &str, inputs: &[&Value], init: &Value, tail: &str) -> Value {
        let text =
            format!("linalg.{op} ins({}) outs({}) {tail}", self.typed(inputs), self.typed(&[init]));
        self.define(&init.shape, text)
    }

    /// `x` combined with a tensor that is repeated along some of its axes.
    fn pointwise(&mut self, x: &Value) -> Value {
        let repeated = (0..x.shape.len()).filter(|_| self.rng.u8(..3) == 0).collect_vec();
        let kept = (0..x.shape.len()).filter(|axis| !repeated.contains(axis));
        let mut other = self.operand(&kept.map(|axis| x.shape[axis]).collect_vec());
        if !repeated.is_empty() {
            let empty = self.empty(&x.shape);
            other = self.structured(
                "broadcast",
                &[&other],
                &empty,
                &format!("dimensions = {}", list(repeated)),
            );
        }
        let ops = [
            self.op("addf", "addi"),
            self.op("subf", "subi"),
            self.op("mulf", "muli"),
            self.op("maximumf", "maxsi"),
        ];
        let op = ops[self.rng.usize(..ops.len())];
        self.define(
            &x.shape,
            format!("arith.{op} {}, {} : {}", x.name, other.name, self.ty(&x.shape)),
        )
    }

    fn transpose(&mut self, x: &Value) -> Value {
        let mut order = (0..x.shape.len()).collect_vec();
        self.rng.shuffle(&mut order);
        let empty = self.empty(&order.iter().map(|&axis| x.shape[axis]).collect_vec());
        self.structured("transpose", &[x], &empty, &format!("permutation = {}", list(order)))
    }

    /// A slice of `x`, or `x` with that slice replaced.
    fn slice(&mut self, x: &Value) -> Value {
        let cut = |size: &Size| match *size {
            Some(size) if self.rng.bool() => {
                let (offset, stride) =
                    (self.rng.usize(..size), 1 + usize::from(self.rng.u8(..4) == 0));
                (offset, Some(self.rng.usize(1..=(size - offset).div_ceil(stride))), stride)
            }
            whole => (0, whole, 1),
        };
        let (offsets, shape, strides): (Vec<_>, Vec<_>, Vec<_>) =
            x.shape.iter().map(cut).multiunzip();
        let place = format!("{}{} {} {}", x.name, list(offsets), sizes(&shape), list(strides));
        let (whole, part) = (self.ty(&x.shape), self.ty(&shape));
        if self.rng.u8(..3) > 0 {
            return self
                .define(&shape, format!("tensor.extract_slice {place} : {whole} to {part}"));
        }
        let source = self.operand(&shape).name;
        self.define(
            &x.shape,
            format!("tensor.insert_slice {source} into {place} : {part} into {whole}"),
        )
    }

    fn pad(&mut self, x: &Value) -> Value {
        let mut amounts =
            || x.shape.iter().map(|size| size.map_or(0, |_| self.rng.usize(..3))).collect_vec();
        let (low, high) = (amounts(), amounts());
        self.pad_by(x, &low, &high)
    }

    fn pad_by(&mut self, x: &Value, low: &[usize], high: &[usize]) -> Value {
        let shape =
            (0..low.len()).map(|axis| Some(low[axis] + x.shape[axis]? + high[axis])).collect_vec();
        let indices = (0..low.len()).map(|axis| format!("%i{axis}: index")).join(", ");
        let body = format!("{{ ^bb0({indices}): tensor.yield %zero : {} }}", self.element);
        let types = format!("{} to {}", self.ty(&x.shape), self.ty(&shape));
        self.define(
            &shape,
            format!("tensor.pad {} low{} high{} {body} : {types}", x.name, list(low), list(high)),
        )
    }

    fn concat(&mut self, x: &Value, axis: usize) -> Option<Value> {
        let (mut shape, more) = (x.shape.clone(), self.rng.usize(1..20));
        shape[axis] = Some(more);
        let other = self.operand(&shape);
        shape[axis] = Some(x.shape[axis]? + more);
        let types =
            format!("({}, {}) -> {}", self.ty(&x.shape), self.ty(&other.shape), self.ty(&shape));
        Some(self.define(
            &shape,
            format!("tensor.concat dim({axis}) {}, {} : {types}", x.name, other.name),
        ))
    }

    /// Merges `axis` with the next, or splits it in two.
    fn reshape(&mut self, x: &Value, axis: usize) -> Option<Value> {
        let groups = |rank: usize| {
            let group =
                |at: usize| list(at + usize::from(at > axis)..=at + usize::from(at >= axis));
            list((0..rank).map(group))
        };
        let (mut shape, size, from) = (x.shape.clone(), x.shape[axis]?, self.ty(&x.shape));
        let op = if self.rng.bool() {
            shape.splice(axis..axis + 2, [Some(size * (*x.shape.get(axis + 1)?)?)]);
            format!("collapse_shape {} {}", x.name, groups(shape.len()))
        } else {
            let factor =
                self.rng.choice((1..=size).filter(|factor| size % factor == 0).collect_vec())?;
            shape.splice(axis..=axis, [Some(factor), Some(size / factor)]);
            format!(
                "expand_shape {} {} output_shape {}",
                x.name,
                groups(x.shape.len()),
                sizes(&shape)
            )
        };
        Some(self.define(&shape, format!("tensor.{op} : {from} into {}", self.ty(&shape))))
    }

    /// A reduction along `axis`, which is sometimes taken from `x` again, as a norm does.
    fn reduce(&mut self, x: &Value, axis: usize) -> Value {
        let mut shape = x.shape.clone();
        shape.remove(axis);
        let op =
            if self.rng.bool() { self.op("addf", "addi") } else { self.op("maximumf", "maxsi") };
        let (init, dimensions) = (self.init(&shape), format!("dimensions = [{axis}]"));
        let reduced =
            self.structured(&format!("reduce {{ arith.{op} }}"), &[x], &init, &dimensions);
        if self.rng.bool() {
            return reduced;
        }
        let empty = self.empty(&x.shape);
        let wide = self.structured("broadcast", &[&reduced], &empty, &dimensions);
        let minus = self.op("subf", "subi");
        self.define(
            &x.shape,
            format!("arith.{minus} {}, {} : {}", x.name, wide.name, self.ty(&x.shape)),
        )
    }

    /// A product that sums over `axis`, with the other operand and the result in any order.
    fn contract(&mut self, x: &Value, axis: usize) -> Option<Value> {
        let (rank, loops) = (x.shape.len(), [&x.shape[..], &[self.size()]].concat());
        let batch = (0..rank).filter(|&at| at != axis && self.rng.u8(..4) == 0);
        let mut rhs = batch.chain([axis, rank]).collect_vec();
        let mut result = (0..=rank).filter(|&at| at != axis).collect_vec();
        for order in [&mut rhs, &mut result] {
            if self.rng.u8(..3) == 0 {
                self.rng.shuffle(order);
            }
        }
        let shape = |axes: &[usize]| axes.iter().map(|&at| loops[at]).collect_vec();
        (elements(&loops) <= 10 * MAX_ELEMENTS).then_some(())?;
        let (other, init) = (self.operand(&shape(&rhs)), self.init(&shape(&result)));
        let names = |axes: &[usize]| axes.iter().map(|at| format!("d{at}")).join(", ");
        let all = (0..=rank).collect_vec();
        let maps = [&all[..rank], &rhs, &result]
            .map(|axes| format!("affine_map<({}) -> ({})>", names(&all), names(axes)));
        let arrow = format!("-> {}", self.ty(&init.shape));
        Some(self.structured(
            &format!("contract indexing_maps = {}", list(maps)),
            &[x, &other],
            &init,
            &arrow,
        ))
    }

    fn convolve(&mut self, x: &Value) -> Option<Value> {
        let [batch, channels, Some(width)] = x.shape[..] else { return None };
        let (taps, stride, filters) =
            (self.rng.usize(1..=width.min(3)), self.rng.usize(1..3), self.size());
        let shape = [batch, filters, Some((width - taps) / stride + 1)];
        (elements(&shape) * elements(&[channels]) <= 10 * MAX_ELEMENTS).then_some(())?;
        let (weights, init) = (self.operand(&[filters, channels, Some(taps)]), self.init(&shape));
        let op = format!("conv_1d_ncw_fcw {{strides = dense<{stride}> : vector<1xi64>}}");
        Some(self.structured(&op, &[x, &weights], &init, &format!("-> {}", self.ty(&shape))))
    }

    fn step(&mut self, x: &Value) -> Option<Value> {
        let axis = self.rng.choice(0..x.shape.len())?;
        match self.rng.u8(..14) {
            0..3 => Some(self.pointwise(x)),
            3 | 4 => Some(self.transpose(x)),
            5 | 6 => Some(self.slice(x)),
            7 => Some(self.pad(x)),
            8 => self.concat(x, axis),
            9 => self.reshape(x, axis),
            10 => Some(self.reduce(x, axis)),
            11 => self.convolve(x),
            _ => self.contract(x, axis),
        }
    }

    /// The function that returns the last value and one from the middle.
    fn function(&self, fp: &str) -> String {
        let results = [&self.values[self.values.len() - 1], &self.values[self.values.len() / 2]];
        let arguments = self
            .arguments
            .iter()
            .map(|value| format!(", {}: {}", value.name, self.ty(&value.shape)))
            .join("");
        let element = self.element;
        format!(
            "// FP: {fp}
func.func @main(%sized: tensor<?xi1>{arguments}) -> ({}) {{
  %c0 = arith.constant 0 : index
  %n = tensor.dim %sized, %c0 : tensor<?xi1>
  %zero = arith.constant {} : {element}
  {}
  return {}
}}",
            results.map(|value| self.ty(&value.shape)).join(", "),
            self.op("0.0", "0"),
            self.lines.join("\n  "),
            self.typed(&results),
        )
    }
}

/// A function of a dozen ops, in strict or in relaxed mode.
pub(crate) fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    // Floats are compared bit for bit. Integers are too, and take every rule and every reordering.
    let (element, fp) = if rng.u8(..3) == 0 { ("f32", "strict") } else { ("i32", "relaxed") };
    let dynamic = rng.u8(..3) == 0;
    let g = &mut Generator::new(rng, element, dynamic);
    let mut shapes =
        std::iter::repeat_with(|| (0..g.rng.usize(1..4)).map(|_| g.size()).collect_vec());
    let shape = shapes.find(|shape| elements(shape) <= MAX_ELEMENTS).unwrap();
    let first = g.operand(&shape);
    g.values.push(first);
    for _ in 0..12 {
        let newest = g.values.len() - 1;
        let at = if g.rng.u8(..5) == 0 { g.rng.usize(..=newest) } else { newest };
        let value = g.step(&g.values[at].clone());
        g.values.extend(
            value.filter(|value| elements(&value.shape) <= MAX_ELEMENTS && value.shape.len() < 6),
        );
    }
    g.function(fp)
}
