//! Sums of a few products of narrow integers in each lane, which x86 does in one instruction.
//!
//! LLVM finds these instructions only for whole reductions, so they are matched here: a
//! `vector.multi_reduction <add>` over the short last axis of a `vector.shape_cast` of the product
//! of two widened vectors.

use super::Lowering;
use crate::ir::{Attribute, ElementType, Op, Value};
use crate::llvm::text::Operand;

impl Lowering<'_> {
    /// The result of the multi-reduction `op`, if it is such a sum and the CPU has its instruction.
    pub(super) fn dot(&self, op: &Op) -> Option<Operand> {
        let [source, sums] = op.fixed_operands().ok()?;
        let &[lanes, terms] = &source.ty().as_vector()?.shape[..] else { return None };
        let is_sum = op.property("kind").and_then(Attribute::as_str) == Some("add")
            && op.axes("reduction_dims", 2).ok()? == [1]
            && source.ty().element() == Some(ElementType::I32);
        let [product] = self.made_by(source, "vector.shape_cast").filter(|_| is_sum)?;
        let factors: &[Value; 2] = self.made_by(product, "arith.muli")?;
        let narrow = |factor: &Value, extension: &str| {
            let [narrow] = self.made_by(factor, extension)?;
            let [row] = self.pieces(std::slice::from_ref(narrow)).ok()?.try_into().ok()?;
            (u64::from(row.ty.lane.bits()) * terms == 32 && !row.ty.scalable).then_some(row)
        };
        let [sums] = self.pieces(std::slice::from_ref(sums)).ok()?.try_into().ok()?;
        let (b, has) = (&self.b, |feature| self.environment.target.has_feature(feature));
        match (terms, lanes) {
            (4, 8 | 16) if has("avx512vnni") || (lanes == 8 && has("avxvnni")) => {
                let unsigned = factors.iter().find_map(|it| narrow(it, "arith.extui"))?;
                let signed = factors.iter().find_map(|it| narrow(it, "arith.extsi"))?;
                // LLVM 22 takes bytes here, and upgrades this older form.
                let words = [sums, unsigned, signed].map(|it| b.bitcast(it, sums.ty));
                Some(b.call(sums.ty, &format!("llvm.x86.avx512.vpdpbusd.{}", 32 * lanes), &words))
            }
            (2, 8 | 16) if has(if lanes == 8 { "avx2" } else { "avx512bw" }) => {
                let [x, y] = factors.each_ref().map(|it| narrow(it, "arith.extsi"));
                let name = if lanes == 8 { "avx2.pmadd.wd" } else { "avx512.pmaddw.d.512" };
                Some(b.add(sums, b.call(sums.ty, &format!("llvm.x86.{name}"), &[x?, y?])))
            }
            _ => None,
        }
    }

    /// The operands of the op that defines `value`, if it has this `name`.
    fn made_by<const N: usize>(&self, value: &Value, name: &str) -> Option<&[Value; N]> {
        self.definition(value, name)?.fixed_operands().ok()
    }
}
