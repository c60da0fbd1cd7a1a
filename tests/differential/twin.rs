//! A program's noisy twin, which shows how far a floating-point mode may move each result.
//!
//! Whatever a mode allows is, by backward error analysis, the exact program on slightly different
//! numbers. So the twin shakes the operands and results of each op that rounds by a few units in the
//! last place. Cancellation, a comparison near its threshold or a division by almost zero then
//! shows as a wide spread, in just the elements that it affects.

use itertools::Itertools;
use linsat::{ElementType, FpMode};

use crate::data::{Domain, encode};
use crate::program::{Argument, Region, Rounding, Source, Statement, Value, mentions};
use crate::types::{Format, Type};

/// The most units in the last place that one rounding moves an `f32` or an `f64`. linsat's own
/// `erf` is off by 6.
const ULPS: usize = 16;
/// The same for `f16` and `bf16`, which are computed in `f32` and so rounded almost correctly.
const HALF_ULPS: usize = 2;
/// A sum gets that much noise again for every so many terms.
const TERMS_PER_ROUNDING: usize = 32;

/// `source` with noise, and with the number of the trial as one more argument.
pub(crate) fn twin(source: &Source, fp: FpMode) -> Source {
    let mut source = source.clone();
    let trial = source.fresh(&Type::scalar(ElementType::Int(64)));
    source.arguments.push(Argument { value: trial.clone(), domain: Domain::Any });
    let body = std::mem::take(&mut source.body);
    let mut shaker = Shaker { source, trial, fp };
    let body = shaker.block(body);
    Source { body, ..shaker.source }
}

struct Shaker {
    source: Source,
    trial: Value,
    fp: FpMode,
}

impl Shaker {
    fn block(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let mut out = Vec::new();
        for mut statement in body {
            let shake = |Region { body, end }| Region { body: self.block(body), end };
            statement.regions = statement.regions.into_iter().map(shake).collect();
            match (statement.rounding, self.fp) {
                (Rounding::Library(_), FpMode::Strict) => self.shake_results(statement, &mut out),
                (Rounding::Exact, _) | (_, FpMode::Strict) => out.push(statement),
                (Rounding::Sign, _) => self.shake_results(statement, &mut out),
                _ => {
                    self.shake_operands(&mut statement, &mut out);
                    self.shake_results(statement, &mut out);
                }
            }
        }
        out
    }

    /// Each use gets noise of its own, since a fused multiply-add rounds one use and not another.
    fn shake_operands(&mut self, statement: &mut Statement, out: &mut Vec<Statement>) {
        self.convert_factors(statement, out);
        let (head, block) = statement.text.split_once("^bb0").unwrap_or((&statement.text, ""));
        let mut text = head.split("%v").next().unwrap().to_owned();
        for (piece, id) in head.split("%v").skip(1).zip(mentions(head)) {
            let mut operand = self.source.value(id);
            if operand.ty.element.is_floating() {
                let shaken = self.source.fresh(&operand.ty);
                let blurs = matches!(statement.rounding, Rounding::Windows(_));
                let blurs = blurs && self.fp == FpMode::Fast && operand.ty.is_tensor;
                out.push(self.shaken(&operand, &shaken, statement.rounding, blurs));
                operand = shaken;
            }
            text += &format!("{operand}{}", piece.trim_start_matches(|c: char| c.is_ascii_digit()));
        }
        statement.text = if block.is_empty() { text } else { format!("{text}^bb0{block}") };
    }

    /// Converts the integers that a named op multiplies as floats, so that they can be shaken too.
    fn convert_factors(&mut self, statement: &mut Statement, out: &mut Vec<Statement>) {
        let (Rounding::Product(_) | Rounding::Windows(_), [result], []) =
            (statement.rounding, &statement.results[..], &statement.regions[..])
        else {
            return;
        };
        let element = result.ty.element;
        let cast = if statement.text.contains("cast_unsigned") { "uitofp" } else { "sitofp" };
        for id in mentions(&statement.text).unique().collect_vec() {
            let factor = self.source.value(id);
            if element.is_floating() && factor.ty.is_tensor && !factor.ty.element.is_floating() {
                let float = self.source.fresh(&factor.ty.with_element(element));
                let (from, to) = (factor.ty.to_string(), float.ty.to_string());
                out.push(Statement::plain(format!(
                    "{float} = arith.{cast} {factor} : {from} to {to}"
                )));
                statement.text = statement.text.replace(&from, &to);
                for end in [',', ' '] {
                    statement.text =
                        statement.text.replace(&format!("{factor}{end}"), &format!("{float}{end}"));
                }
            }
        }
    }

    fn shake_results(&mut self, mut statement: Statement, out: &mut Vec<Statement>) {
        let mut shakes = Vec::new();
        for result in statement.results.iter_mut().filter(|it| it.ty.element.is_floating()) {
            let raw = self.source.fresh(&result.ty);
            shakes.push(self.shaken(&raw, result, statement.rounding, false));
            *result = raw;
        }
        out.push(statement);
        out.extend(shakes);
    }

    /// Defines `to` as `from` with noise. If it `blurs`, that is the noise of the largest element.
    fn shaken(&self, from: &Value, to: &Value, rounding: Rounding, blurs: bool) -> Statement {
        let (Value { id, ty }, element, trial) = (to, to.ty.element, &self.trial);
        let noise = self.noise(element, rounding, *id);
        let text = if ty.is_tensor {
            let axes = 0..ty.rank();
            let position = axes.clone().map(|axis| {
                format!(
                    "$at{axis} = linalg.index {axis} : index
                     $int{axis} = arith.index_cast $at{axis} : index to i64
                     $sum{axis} = arith.addi $key{axis}, $int{axis} : i64
                     $key{} = arith.muli $sum{axis}, $mix : i64\n",
                    axis + 1
                )
            });
            let (position, rank) = (position.collect::<String>(), ty.rank());
            let (before, input, after) = match blurs {
                false => (String::new(), "$item", "linalg.yield $shaken".to_owned()),
                true => (
                    largest_magnitude(from),
                    "$largest",
                    format!(
                        "$error = arith.subf $shaken, $largest : {element}
                         $blurred = arith.addf $item, $error : {element}
                         linalg.yield $blurred"
                    ),
                ),
            };
            let map =
                format!("affine_map<({0}) -> ({0})>", axes.map(|it| format!("d{it}")).join(","));
            let iterators = vec!["\"parallel\""; rank].join(", ");
            format!(
                "{before}{to} = linalg.generic {{indexing_maps = [{map}], iterator_types = [{iterators}]}}
                   outs({from} : {ty}) {{ ^bb0($item: {element}):
                 {MIX} $key0 = arith.muli {trial}, $mix : i64
                 {position}{}{after} : {element} }} -> {ty}",
                noise.replace("$input", input).replace("$key", &format!("$key{rank}")),
            )
        } else {
            let noise = noise.replace("$input", &from.to_string());
            let noise = noise.replace("$shaken", &to.to_string());
            format!("{MIX} $key = arith.muli {trial}, $mix : i64\n{noise}")
        };
        // The text defines `to` itself, since it holds several ops.
        Statement::plain(text.replace('$', &format!("%t{id}_")))
    }

    /// The ops that make `$shaken` of the float `$input`, by a hash of it and of `$key`.
    fn noise(&self, element: ElementType, rounding: Rounding, site: usize) -> String {
        let (width, trial) = (element.width(), &self.trial);
        let bits = |value| encode(element, value);
        let [infinity, nan, one] = [f64::INFINITY, f64::NAN, 1.0].map(bits);
        let (terms, multiplies) = match rounding {
            Rounding::Exact | Rounding::Sign => (None, false),
            Rounding::Library(terms) | Rounding::Sum(terms) => (Some(terms), false),
            Rounding::Product(terms) | Rounding::Windows(terms) => (Some(terms), true),
        };
        let ulps = if width == 16 { HALF_ULPS } else { ULPS };
        let ulps = terms.map_or(0, |terms| ulps + ulps * terms / TERMS_PER_ROUNDING);

        // A regrouped product of numbers beyond the square root of the range can overflow or
        // underflow. Trials take turns in making a NaN, a one or a large number of the huge, and zero
        // of the tiny.
        let is_loose = self.fp != FpMode::Strict && terms.is_some();
        let (tiny, huge) = if is_loose { (one / 2, one + one / 2) } else { (0, infinity) };
        let (non_finite, non_finite_sign) = match self.fp {
            FpMode::Fast if is_loose => ("$wild", "$any_sign"),
            FpMode::Relaxed if multiplies => ("$lost", "$any_sign"),
            _ => ("$size", "$sign"),
        };
        let zero_sign = if self.fp == FpMode::Strict { "$sign" } else { "$any_sign" };
        let (widen, narrow) = if width < 64 { ("extui", "trunci") } else { ("bitcast", "bitcast") };

        let sign_bit = 1 << (width - 1);
        let constants = [
            ("c0", 0),
            ("c1", 1),
            ("c2", 2),
            ("c5", 5),
            ("c32", 32),
            ("site", (site as u64) << 40),
            ("sign_bit", sign_bit),
            ("ulps", ulps as u64),
            ("one", one),
            ("tiny", tiny),
            ("huge", huge),
            ("greatest", infinity - 1),
            ("infinity", infinity),
            ("nan", nan),
        ];
        let constant = |(name, bits)| format!("${name} = arith.constant {} : i64\n", bits as i64);
        let steps = format!(
            "$sited = addi $key, $site; $keyed = muli $sited, $mix; $h0 = addi $keyed, $wide
             $h1 = muli $h0, $mix; $h2 = shrui $h1, $c32; $h3 = xori $h1, $h2; $h4 = muli $h3, $mix
             $dice = shrui $h4, $c32; $hash = xori $h4, $dice; $any_sign = andi $hash, $sign_bit
             $sign = andi $wide, $sign_bit; $size = xori $wide, $sign
             $level = remui {trial}, $c5; $reach = shrui $ulps, $level; $span = addi $reach, $reach
             $choices = addi $span, $c1; $step = remui $dice, $choices; $low = subi $size, $reach
             $off = addi $low, $step; $above = maxsi $off, $c0; $moved = minsi $above, $greatest
             $parity = andi {trial}, $c1; $odd = cmpi eq, $parity, $c1
             $turn = andi {trial}, $c2; $is_late = cmpi eq, $turn, $c2; $large = subi $huge, $c1
             $tame = select $is_late, $large, $one
             $wild = select $odd, $nan, $tame; $lost = select $odd, $nan, $infinity
             $flushed = select $odd, $c0, $moved; $is_zero = cmpi eq, $size, $c0
             $is_tiny = cmpi slt, $size, $tiny; $is_huge = cmpi sge, $size, $huge
             $is_finite = cmpi slt, $size, $infinity
             $m0 = select $is_tiny, $flushed, $moved; $m1 = select $is_huge, $wild, $m0
             $m2 = select $is_finite, $m1, {non_finite}
             $s0 = select $is_zero, {zero_sign}, $sign; $s1 = select $is_huge, $any_sign, $s0
             $s2 = select $is_finite, $s1, {non_finite_sign}; $joined = ori $m2, $s2"
        );
        let step = |step: &str| format!("{} : i64\n", step.trim().replace("= ", "= arith."));
        format!(
            "{}$bits = arith.bitcast $input : {element} to i{width}
             $wide = arith.{widen} $bits : i{width} to i64
             {}$cut = arith.{narrow} $joined : i64 to i{width}
             $shaken = arith.bitcast $cut : i{width} to {element}\n",
            constants.map(constant).concat(),
            steps.split([';', '\n']).map(step).collect::<String>(),
        )
    }
}

/// An odd multiplier that mixes bits well: 2⁶⁴ over the golden ratio.
const MIX: &str = "$mix = arith.constant -7046029254386353131 : i64\n";

/// The ops that define `$largest`, which is a NaN if any element is.
fn largest_magnitude(tensor: &Value) -> String {
    let (ty, element) = (&tensor.ty, tensor.ty.element);
    format!(
        "$sizes = math.absf {tensor} : {ty}
         $start = arith.constant dense<0.0> : tensor<{element}>
         $top = linalg.reduce {{ arith.maximumf }} ins($sizes : {ty})
           outs($start : tensor<{element}>) dimensions = [{}]
         $largest = tensor.extract $top[] : tensor<{element}>\n",
        (0..ty.rank()).format(", ")
    )
}
