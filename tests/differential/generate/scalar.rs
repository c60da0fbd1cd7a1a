//! The `arith` and `math` ops, on scalars and on whole tensors.

use itertools::Itertools;
use linsat::ElementType::{self, Index};

use super::emit::ins_outs;
use super::pattern::{Pattern, operand};
use super::{Generator, Row, generic};
use crate::program::Rounding::{self, Exact, Library, Product, Sign, Sum};
use crate::program::{Statement, Value};
use crate::types::{BOOL, ELEMENTS, Format, Type};

pub(super) const PRODUCERS: &[Row] = &[("map", 30, any), ("extended", 1, with_two_results)];

/// Names, how often each is drawn, the kinds of their result and operands, and how they round.
///
/// `f` is a float, `i` an integer and `b` a boolean. `=` is the type of the result, `^` that of the
/// operand before, `d` a divisor, and `n` a float that is no NaN, since the sign of a NaN is free.
/// `c` is whatever the op can convert.
const OPS: [(&str, usize, &str, Rounding); 27] = [
    ("arith.addf arith.subf", 30, "f==", Sum(1)),
    ("arith.mulf", 30, "f==", Product(1)),
    ("arith.divf", 12, "f==", Product(1)),
    ("arith.remf", 1, "f==", Sign),
    ("arith.maximumf arith.minimumf arith.maxnumf arith.minnumf", 4, "f==", Sign),
    ("arith.negf", 8, "f=", Sign),
    ("math.fma", 3, "f===", Product(1)),
    ("math.clampf", 1, "f===", Sign),
    ("math.copysign", 1, "f=n", Exact),
    ("math.absf math.ceil math.floor math.round math.roundeven math.trunc", 2, "f=", Exact),
    ("math.sqrt", 3, "f=", Sum(1)),
    ("math.exp math.exp2 math.log math.tanh math.erf math.rsqrt", 3, "f=", Library(1)),
    (LIBRARY, 1, "f=", Library(1)),
    ("math.powf math.atan2", 1, "f==", Library(1)),
    ("math.fpowi", 1, "f=i", Library(1)),
    ("arith.extf arith.truncf arith.sitofp arith.uitofp arith.bitcast", 2, "fc", Exact),
    ("arith.addi arith.subi arith.muli", 20, "i==", Exact),
    (
        "arith.maxsi arith.maxui arith.minsi arith.minui arith.andi arith.ori arith.xori",
        3,
        "i==",
        Exact,
    ),
    ("arith.shli arith.shrsi arith.shrui math.ipowi", 2, "i==", Exact),
    (DIVISIONS, 2, "i=d", Exact),
    ("math.absi math.ctlz math.cttz math.ctpop", 2, "i=", Exact),
    (
        "arith.extsi arith.extui arith.trunci arith.fptosi arith.fptoui arith.bitcast",
        2,
        "ic",
        Exact,
    ),
    ("arith.index_cast arith.index_castui", 2, "ic", Exact),
    ("arith.cmpf", 100, "bf^", Exact),
    ("arith.cmpi", 100, "bi^", Exact),
    ("math.isnan math.isinf math.isfinite math.isnormal", 6, "bf", Exact),
    ("arith.select", 10, "=b==", Exact),
];

const LIBRARY: &str = "math.cbrt math.expm1 math.log2 math.log10 math.log1p math.erfc math.sin \
    math.cos math.tan math.asin math.acos math.atan math.sinh math.cosh math.asinh math.acosh \
    math.atanh";

pub(super) const DIVISIONS: &str = "arith.divsi arith.divui arith.remsi arith.remui \
    arith.ceildivsi arith.ceildivui arith.floordivsi";

/// The ops whose result MLIR leaves open for some operands, where linsat defines it.
const PARTIAL: &str = "shli shrsi shrui ipowi fpowi fptosi fptoui divsi remsi ceildivsi floordivsi \
    maxnumf minnumf clampf";

/// A scalar op, the named `linalg` op that applies it, and its kind in `linalg.elementwise`.
const NAMED: &str = "addf add add, addi add add, subf sub sub, subi sub sub, mulf mul mul, \
    muli mul mul, divf div div, divsi div div, divui div_unsigned div_unsigned, \
    maximumf max max_signed, maxsi max max_signed, minimumf min min_signed, minsi min min_signed, \
    powf powf powf, select select select, exp exp exp, log log log, absf abs abs, ceil ceil ceil, \
    floor floor floor, negf negf negf, round round round, sqrt sqrt sqrt, rsqrt rsqrt rsqrt, \
    tanh tanh tanh, erf erf erf";

#[derive(Clone, Copy)]
struct Op {
    name: &'static str,
    weight: usize,
    /// The kinds of its operands.
    takes: &'static str,
    rounding: Rounding,
}

impl Op {
    /// Those that can give an `element`.
    fn giving(element: ElementType) -> impl Iterator<Item = Self> {
        let rows = OPS.into_iter().filter(move |row| is_of_kind(element, &row.2[..1]));
        let ops = rows.flat_map(|(names, weight, kinds, rounding)| {
            names.split(' ').map(move |name| Self { name, weight, takes: &kinds[1..], rounding })
        });
        ops.filter(move |op| op.takes != "c" || ELEMENTS.iter().any(|&it| op.converts(it, element)))
    }

    /// Its name without the dialect.
    fn word(self) -> &'static str {
        self.name.split_once('.').unwrap().1
    }

    fn converts(self, from: ElementType, to: ElementType) -> bool {
        let kinds = (from.is_floating(), to.is_floating());
        let has_index = from == Index || to == Index;
        match self.word() {
            "index_cast" | "index_castui" => has_index && from != to && kinds == (false, false),
            _ if has_index => false,
            "extf" => kinds == (true, true) && from.width() < to.width(),
            "truncf" => kinds == (true, true) && from.width() > to.width(),
            "extsi" | "extui" => kinds == (false, false) && from.width() < to.width(),
            "trunci" => kinds == (false, false) && from.width() > to.width(),
            "sitofp" | "uitofp" => kinds == (false, true),
            "fptosi" | "fptoui" => kinds == (true, false),
            _ => kinds.0 != kinds.1 && from.width() == to.width(),
        }
    }
}

fn is_of_kind(element: ElementType, kind: &str) -> bool {
    match kind {
        "f" => element.is_floating(),
        "i" => !element.is_floating(),
        "b" => element == BOOL,
        _ => true,
    }
}

/// Whether `pattern` names an op that only floats have.
pub(super) fn needs_floats(pattern: &Pattern) -> bool {
    let has = |element| find(&pattern.head, element).is_some();
    let is_float = has(ElementType::F32) && !has(ElementType::Int(32));
    is_float || pattern.head == "softmax" || pattern.operands.iter().any(needs_floats)
}

/// The op called `word`, or its kin for `element`, as `addi` is to `addf`.
fn find(word: &str, element: ElementType) -> Option<Op> {
    let pairs = [["addf", "addi"], ["subf", "subi"], ["mulf", "muli"], ["maximumf", "maxsi"]];
    let kin = pairs.into_iter().find(|pair| pair.contains(&word));
    let word = kin.map_or(word, |pair| pair[usize::from(!element.is_floating())]);
    Op::giving(element).find(|op| op.word() == word)
}

/// Whether `pattern` asks for a scalar op that can give an `element`.
pub(super) fn is_op(pattern: &Pattern, element: ElementType) -> bool {
    pattern.head == "map" || find(&pattern.head, element).is_some()
}

/// The op that `word` names, if there is one.
pub(super) fn named(g: &Generator, word: &str, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    Some(apply(g, find(word, ty.element)?, ty, operands))
}

pub(super) fn any(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let ops = Op::giving(ty.element).filter(|op| [0, op.takes.len()].contains(&operands.len()));
    Some(apply(g, g.choose(ops.flat_map(|op| vec![op; op.weight]))?, ty, operands))
}

fn apply(g: &Generator, op: Op, ty: &Type, patterns: &[Pattern]) -> Value {
    if ty.is_tensor && g.chance(0.3) {
        let pattern = Pattern { head: op.word().to_owned(), operands: patterns.to_vec() };
        return generic::pointwise(g, ty, &pattern);
    }
    let mut operands = Vec::<Value>::new();
    for (at, kind) in op.takes.char_indices() {
        let element = match kind {
            '=' | 'd' | 'n' => ty.element,
            '^' => operands[at - 1].ty.element,
            'c' => g.element(|from| op.converts(from, ty.element)),
            _ => g.element(|it| is_of_kind(it, &op.takes[at..=at]) && it != Index),
        };
        // One condition may select between whole tensors.
        let is_whole = kind == 'b' && g.chance(0.1);
        let ty = if is_whole { Type::scalar(element) } else { ty.with_element(element) };
        let value = g.grow(&operand(patterns, at), &ty);
        operands.push(match kind {
            'd' => g.binary("ori", &value, &g.splat(&ty, 1)),
            'n' => without_nans(g, &value),
            'c' if op.word() == "bitcast" && element.is_floating() => without_nans(g, &value),
            _ => value,
        });
    }
    if PARTIAL.split(' ').any(|word| word == op.word()) {
        g.needs_linsat();
    }
    let text = as_linalg(g, op, ty, &operands).unwrap_or_else(|| as_arith(g, op, ty, &operands));
    g.rounded(ty, text, op.rounding)
}

fn without_nans(g: &Generator, x: &Value) -> Value {
    let (ty, mask) = (&x.ty, x.ty.with_element(BOOL));
    let is_number = g.op(&mask, format!("arith.cmpf ord, {x}, {x} : {ty}"));
    let types = if ty.is_tensor { format!("{mask}, {ty}") } else { ty.to_string() };
    g.op(ty, format!("arith.select {is_number}, {x}, {} : {types}", g.splat(ty, 0)))
}

fn as_arith(g: &Generator, op: Op, ty: &Type, operands: &[Value]) -> String {
    let (name, first, all) = (op.name, &operands[0].ty, operands.iter().join(", "));
    let predicate = |words: &'static str| g.pick(words.split(' '));
    match (op.word(), operands) {
        _ if op.takes == "c" => format!("{name} {all} : {first} to {ty}"),
        ("cmpi", _) => {
            format!(
                "{name} {}, {all} : {first}",
                predicate("eq ne slt sle sgt sge ult ule ugt uge")
            )
        }
        ("cmpf", _) => {
            let words = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
            format!("{name} {}, {all} : {first}", predicate(words))
        }
        ("select", _) if first.is_tensor => format!("{name} {all} : {first}, {ty}"),
        ("select", _) => format!("{name} {all} : {ty}"),
        ("fpowi", [_, power]) => format!("{name} {all} : {ty}, {}", power.ty),
        ("clampf", [x, low, high]) => format!("{name} {x} to [{low}, {high}] : {ty}"),
        ("addi" | "subi" | "muli", _) if g.chance(0.05) => {
            g.needs_linsat();
            format!("{name} {all} overflow<{}> : {ty}", predicate("nsw nuw"))
        }
        _ => format!("{name} {all} : {first}"),
    }
}

/// Sometimes, the op as one of `linalg`.
fn as_linalg(g: &Generator, op: Op, ty: &Type, operands: &[Value]) -> Option<String> {
    let is_plain = ![Index, BOOL].contains(&ty.element) && operands[0].ty.is_tensor;
    (is_plain && g.chance(0.3)).then_some(())?;
    let mut rows = NAMED.split(", ").filter_map(|row| row.split(' ').collect_tuple());
    let (_, name, kind) = rows.find(|(word, ..): &(&str, _, _)| *word == op.word())?;
    let (name, kind, operands) = match operands {
        [a, b] if a == b && op.word() == "mulf" => ("square", "square", &operands[..1]),
        _ => (name, kind, operands),
    };
    let operands = ins_outs(operands, &g.empty(ty));
    Some(match g.number(0..4) {
        0 => format!("linalg.elementwise kind=#linalg.elementwise_kind<{kind}> {operands} -> {ty}"),
        1 if !["square", "select"].contains(&name) => {
            format!("linalg.map {{ {} }} {operands}", op.name)
        }
        _ => format!("linalg.{name} {operands} -> {ty}"),
    })
}

/// One result of an op that has two.
fn with_two_results(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    (ty.element != Index).then_some(())?;
    let grow = |at| g.grow(&operand(operands, at), ty);
    let (second, text) = match g.pick(["addui", "mulsi", "mului"]) {
        _ if ty.element.is_floating() => (ty.clone(), format!("math.sincos {} : {ty}", grow(0))),
        "addui" => {
            let carry = ty.with_element(BOOL);
            let text = format!("arith.addui_extended {}, {} : {ty}, {carry}", grow(0), grow(1));
            (carry, text)
        }
        name => (ty.clone(), format!("arith.{name}_extended {}, {} : {ty}", grow(0), grow(1))),
    };
    let statement = Statement { rounding: Library(1), ..Statement::plain(text) };
    let results = g.emit(&[ty.clone(), second], statement);
    g.visible.borrow_mut().extend(results.clone());
    g.choose(results.into_iter().filter(|result| result.ty == *ty))
}
