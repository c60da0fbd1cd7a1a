//! The functions of MLIR's runner libraries, which a program declares and expects to be linked in.

use super::descriptor::Descriptor;
use super::rows::Spill;
use super::types::{MAX_UNRANKED_AXES, lane};
use super::{Lowering, unsupported};
use crate::Result;
use crate::ir::{ElementType, Op, Type, Value};
use crate::llvm::text::{Lane, Operand, Ty, index};

/// The type that the name of a printing function ends in.
fn named_type(suffix: &str) -> Option<ElementType> {
    Some(match suffix {
        "I8" => ElementType::Int(8),
        "I16" => ElementType::Int(16),
        "I32" => ElementType::I32,
        "I64" => ElementType::I64,
        "U64" | "Ind" => ElementType::Index,
        "F16" => ElementType::F16,
        "BF16" => ElementType::BF16,
        "F32" => ElementType::F32,
        "F64" => ElementType::F64,
        _ => return None,
    })
}

impl Lowering<'_> {
    /// A call of the function `name`, which has no body.
    pub(super) fn runner_call(&self, op: &Op, name: &str) -> Result<Vec<Operand>> {
        let (b, arguments) = (&self.b, self.pieces(&op.operands)?);
        let unknown = || {
            let form = format!(
                " of `@{name}`, which has no body and is not a function of MLIR's runner with these types,"
            );
            unsupported(op, &form)
        };
        let name = name.strip_prefix("_mlir_ciface_").unwrap_or(name);
        let results: Vec<_> = op.results.iter().map(|result| result.ty().as_scalar()).collect();
        match (name, &arguments[..], &results[..]) {
            ("rtclock", [], [Some(ElementType::F64)]) => {
                let nanoseconds = b.cast("sitofp", self.nanoseconds(), Lane::Double);
                return Ok(vec![b.fdiv(nanoseconds, nanoseconds.ty.float(1e9))]);
            }
            ("nanoTime", [], [Some(ElementType::I64)]) => return Ok(vec![self.nanoseconds()]),
            ("printFlops", &[flops], []) if flops.ty == Ty::scalar(Lane::Double) => {
                b.unit().declare("dprintf", || "declare i32 @dprintf(i32, ptr, ...)".to_owned());
                let (format, rate) = (b.data(b"%lf GFLOPS\n"), b.fdiv(flops, flops.ty.float(1e9)));
                b.value(
                    Ty::I32,
                    format_args!("call i32 (i32, ptr, ...) @dprintf(i32 2, {format}, {rate})"),
                );
            }
            ("printNewline", [], []) => self.printf("\n", &[]),
            ("printComma", [], []) => self.printf(", ", &[]),
            ("printOpen", [], []) => self.printf("( ", &[]),
            ("printClose", [], []) => self.printf(" )", &[]),
            (_, _, []) => {
                let (Some(what), [value]) = (name.strip_prefix("print"), &op.operands[..]) else {
                    return Err(unknown());
                };
                self.print_value(op, what, value, arguments[0])?.ok_or_else(unknown)?;
            }
            _ => return Err(unknown()),
        }
        self.flush(op);
        Ok(Vec::new())
    }

    /// The time since the epoch.
    fn nanoseconds(&self) -> Operand {
        const CLOCK_REALTIME: i64 = 0;
        let (b, time) = (&self.b, Spill::new(&self.b, Ty::I64, 2));
        b.call(Ty::I32, "clock_gettime", &[Ty::I32.int(CLOCK_REALTIME), time.address(b, index(0))]);
        b.add(b.mul(time.lane(b, index(0)), index(1_000_000_000)), time.lane(b, index(1)))
    }

    /// Lowers `print<what>` of `value`, whose first piece is given. `None` if there is no such thing.
    fn print_value(
        &self,
        op: &Op,
        what: &str,
        value: &Value,
        first: Operand,
    ) -> Result<Option<()>> {
        let Some(what) = what.strip_prefix("Memref") else {
            let element = named_type(what).filter(|&it| first.ty == Ty::scalar(lane(it)));
            return Ok(element.map(|element| self.print_number(element, first)));
        };
        let (shape_only, what) = what.strip_prefix("Shape").map_or((false, what), |it| (true, it));
        let (title, suffix) = match value.ty() {
            Type::MemRef(ty) => ("Memref", what.strip_prefix(&format!("{}d", ty.shape.len()))),
            Type::Opaque(_) => ("Unranked Memref", Some(what)),
            _ => return Ok(None),
        };
        let (memref, rank) = (self.descriptor(value)?, self.rank(value)?);
        let fits = |&it: &ElementType| {
            memref.element.as_scalar().is_some_and(|own| own.bytes() == it.bytes())
        };
        let Some(element) = suffix.and_then(named_type).filter(fits) else { return Ok(None) };
        if !shape_only {
            self.check_whole(op, &memref);
        }
        self.printf(
            &format!("{title} base@ = %p rank = %lld offset = %lld"),
            &[memref.base, rank, memref.offset],
        );
        let [sizes, strides] =
            [("sizes", &memref.sizes), ("strides", &memref.strides)].map(|(name, list)| {
                // One more, so that there is something to spill for a memref with no axes.
                let list = Spill::of(&self.b, &[&list[..], &[index(1)]].concat());
                self.printf(&format!(" {name} = ["), &[]);
                self.b.each(rank, |axis| {
                    self.b.when(self.b.icmp("ne", axis, index(0)), || self.printf(", ", &[]));
                    self.printf("%lld", &[list.lane(&self.b, axis)]);
                });
                self.printf("]", &[]);
                list
            });
        if !shape_only {
            self.printf(" data = \n", &[]);
            self.print_elements(&memref, element, rank, [sizes, strides]);
        }
        self.printf("\n", &[]);
        Ok(Some(()))
    }

    /// One loop over all elements, since the rank is known only at run time. Before each, as many
    /// brackets close and open as there are last axes on which it comes first.
    fn print_elements(
        &self,
        memref: &Descriptor,
        element: ElementType,
        rank: Operand,
        [sizes, strides]: [Spill; 2],
    ) {
        let b = &self.b;
        let repeat = |mark: &str, count: Operand| {
            let marks = b.data(mark.repeat(MAX_UNRANKED_AXES + 1).as_bytes());
            self.printf("%.*s", &[b.cast("trunc", count, Ty::I32.lane), marks]);
        };
        let depth = b.intrinsic("umax", &[rank, index(1)]);
        repeat("[", depth);
        let count = b.fold(rank, index(1), |axis, count| b.mul(count, sizes.lane(b, axis)));
        let state = Spill::new(b, Ty::I64, 2);
        b.each(count, |number| {
            let [position, opened] = [index(0), index(1)];
            state.set_lane(b, position, memref.offset);
            state.set_lane(b, opened, index(0));
            // From the last axis on, with the number of elements in one step along it.
            b.fold(rank, index(1), |back, inner| {
                let axis = b.sub(b.sub(rank, back), index(1));
                let whole = b.mul(inner, sizes.lane(b, axis));
                let within = b.binary("urem", number, whole);
                let step = b.mul(b.binary("udiv", within, inner), strides.lane(b, axis));
                state.set_lane(b, position, b.add(state.lane(b, position), step));
                let is_first = b.cast("zext", b.icmp("eq", within, index(0)), Ty::I64.lane);
                state.set_lane(b, opened, b.add(state.lane(b, opened), is_first));
                whole
            });
            b.when(b.icmp("ne", number, index(0)), || {
                let opened = state.lane(b, opened);
                repeat("]", opened);
                let is_inline = b.icmp("eq", opened, index(0));
                self.printf_at(b.select(is_inline, b.data(b", "), b.data(b", \n")), &[]);
                repeat(" ", b.sub(rank, opened));
                repeat("[", opened);
            });
            let ty = Ty::scalar(lane(element));
            let value = b.load(ty, b.offset(memref.base, ty.lane, state.lane(b, position)));
            match element {
                // C++ streams take a byte for a character.
                ElementType::Int(8) => self.printf("%c", &[b.cast("zext", value, Ty::I32.lane)]),
                _ => self.print_number(element, value),
            }
        });
        repeat("]", depth);
    }
}
