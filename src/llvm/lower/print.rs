//! Text on standard output, through the C library, as MLIR's runner writes it.

use super::rows::Spill;
use super::{Lowering, half, malformed};
use crate::Result;
use crate::ir::{Attribute, ElementType, Op};
use crate::llvm::text::{Lane, Operand, Ty, index, list};

impl Lowering<'_> {
    pub(super) fn printf(&self, format: &str, arguments: &[Operand]) {
        self.printf_at(self.b.data(format.as_bytes()), arguments);
    }

    pub(super) fn printf_at(&self, format: Operand, arguments: &[Operand]) {
        self.b.unit().declare("printf", || "declare i32 @printf(ptr, ...)".to_owned());
        let arguments = list([format].iter().chain(arguments));
        self.b.value(Ty::I32, format_args!("call i32 (ptr, ...) @printf({arguments})"));
    }

    /// Ends an op that prints, so that its text is out before anything can fail.
    pub(super) fn flush(&self, op: &Op) {
        let status = self.b.call(Ty::I32, "fflush", &[Ty::PTR.zero()]);
        let flushed = self.b.icmp("eq", status, Ty::I32.zero());
        self.require(op, flushed, "cannot write to standard output");
    }

    pub(super) fn print_number(&self, element: ElementType, value: Operand) {
        let b = &self.b;
        let (format, cast, wide) = match element {
            _ if element.is_float() => ("%g", "fpext", Lane::Double),
            ElementType::Index | ElementType::Unsigned(_) => ("%llu", "zext", Ty::I64.lane),
            _ if element.bits() == 1 => ("%llu", "zext", Ty::I64.lane),
            _ => ("%lld", "sext", Ty::I64.lane),
        };
        let value = half::widen(b, self.environment.target, element, value);
        self.printf(format, &[b.cast(cast, value, wide)]);
    }

    pub(super) fn print(&self, op: &Op) -> Result<Vec<Operand>> {
        let b = &self.b;
        if let Some(source) = op.operands.first() {
            let (vector, element) = (self.vector(source)?, source.ty().element());
            let element = element.ok_or_else(|| malformed(op))?;
            if source.ty().as_vector().is_some() {
                let outer = vector.shape.outer().iter().copied().map(index);
                let sizes: Vec<_> = outer.chain([b.lane_count(vector.shape.row)]).collect();
                self.print_axes(element, Spill::of(b, &vector.rows), &sizes, index(0));
            } else {
                self.print_number(element, vector.rows[0]);
            }
        }
        let text = op.property("stringLiteral").and_then(Attribute::as_str);
        let punctuation = op.property("punctuation").and_then(Attribute::as_str);
        let text = text.unwrap_or(match punctuation.unwrap_or("newline") {
            "newline" => "\n",
            "comma" => ", ",
            "open" => "( ",
            "close" => " )",
            _ => "",
        });
        self.printf("%s", &[b.data(text.as_bytes())]);
        self.flush(op);
        Ok(Vec::new())
    }

    /// Prints the box of `sizes` that is number `outer` among those in `lanes`.
    fn print_axes(&self, element: ElementType, lanes: Spill, sizes: &[Operand], outer: Operand) {
        let b = &self.b;
        let Some((&size, inner)) = sizes.split_first() else {
            return self.print_number(element, lanes.lane(b, outer));
        };
        self.printf("( ", &[]);
        b.each(size, |at| {
            b.when(b.icmp("ne", at, index(0)), || self.printf(", ", &[]));
            self.print_axes(element, lanes, inner, b.plus(b.times(outer, size), at));
        });
        self.printf(" )", &[]);
    }
}
