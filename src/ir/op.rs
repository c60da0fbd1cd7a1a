//! Ops, the values between them and the regions inside them.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Attribute, Attributes, DYNAMIC, ElementType, Mixed, Scalar, Type};
use crate::error::Position;
use crate::{Error, Result};

/// An SSA value. Cheap to clone, and equal only to its clones.
///
/// Its hash is its address, so never iterate over a hash table of values: the order would differ
/// from run to run.
#[derive(Clone)]
pub(crate) struct Value(Arc<(Type, Option<Box<str>>)>);

impl Value {
    pub(crate) fn new(ty: Type) -> Self {
        Self(Arc::new((ty, None)))
    }

    /// A value that prints under `name`, given without its `%`, or a variant of it.
    pub(crate) fn named(ty: Type, name: &str) -> Self {
        Self(Arc::new((ty, Some(name.into()))))
    }

    pub(crate) fn ty(&self) -> &Type {
        &self.0.0
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.0.1.as_deref()
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}: {}", self.name().unwrap_or("_"), self.ty())
    }
}

/// Ops in order, the last of which is the terminator where the parent needs one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub(crate) arguments: Vec<Value>,
    pub(crate) ops: Vec<Op>,
}

/// Blocks, the first of which is the entry. A declaration has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    pub(crate) blocks: Vec<Block>,
}

/// An operation in MLIR's generic form. A clone defines the same values as the original.
#[derive(Clone, Debug)]
pub(crate) struct Op {
    /// With its dialect, as in `linalg.matmul`.
    pub(crate) name: Cow<'static, str>,
    pub(crate) operands: Vec<Value>,
    pub(crate) results: Vec<Value>,
    /// The attributes that the op defines. One that has its default value may be absent.
    pub(crate) properties: Attributes,
    /// The attributes that others attached to the op.
    pub(crate) discardable: Attributes,
    pub(crate) regions: Vec<Region>,
    /// The blocks of the enclosing region that a branch may go to, by position.
    pub(crate) successors: Vec<usize>,
    /// Where the op, or the op that it came from, starts in the source.
    pub(crate) position: Option<Position>,
    /// The text inside the op's `loc(...)`, with aliases expanded.
    pub(crate) location: Option<Arc<str>>,
}

impl Op {
    /// The name of a stand-in for source text that could not be read, held in its `text` property.
    /// Its `sym_name` is that of the function, if the text is one.
    pub(crate) const VERBATIM: &str = "linsat.verbatim";

    /// The property of an op whose operands come in groups of varying size.
    pub(crate) const SEGMENT_SIZES: &str = "operandSegmentSizes";

    /// An op with a fresh result of each of the given types.
    pub(crate) fn new(
        name: impl Into<Cow<'static, str>>,
        operands: impl IntoIterator<Item = Value>,
        results: impl IntoIterator<Item = Type>,
    ) -> Self {
        Self {
            name: name.into(),
            operands: operands.into_iter().collect(),
            results: results.into_iter().map(Value::new).collect(),
            properties: Attributes::new(),
            discardable: Attributes::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            position: None,
            location: None,
        }
    }

    /// An op whose operands come in groups of varying size.
    pub(crate) fn segmented(
        name: impl Into<Cow<'static, str>>,
        segments: &[&[Value]],
        results: impl IntoIterator<Item = Type>,
    ) -> Self {
        let mut op = Self::new(name, segments.concat(), results);
        op.set_segments(segments.iter().map(|segment| segment.len()));
        op
    }

    /// Records that the operands come in groups of these sizes.
    pub(crate) fn set_segments(&mut self, sizes: impl IntoIterator<Item = usize>) {
        let sizes = sizes.into_iter().map(|size| size as i64).collect();
        self.properties
            .insert(Self::SEGMENT_SIZES.into(), Attribute::Ints(ElementType::I32, sizes));
    }

    /// Sets a property.
    pub(crate) fn with(mut self, name: &str, value: Attribute) -> Self {
        self.properties.insert(name.to_owned(), value);
        self
    }

    /// Appends a region of one block.
    pub(crate) fn with_body(mut self, body: Block) -> Self {
        self.regions.push(Region { blocks: vec![body] });
        self
    }

    pub(crate) fn property(&self, name: &str) -> Option<&Attribute> {
        self.properties.get(name)
    }

    /// An error that names the op and points at it.
    pub(crate) fn invalid(&self, problem: impl fmt::Display) -> Error {
        Error::invalid(format!("`{}` {problem}", self.name)).at(self.position)
    }

    /// Reads a property that the op must have, with one of [`Attribute`]'s `as_` methods.
    pub(crate) fn require<'a, T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Attribute) -> Option<T>,
    ) -> Result<T> {
        let found = self.property(name).and_then(read);
        found.ok_or_else(|| self.invalid(format!("needs a valid `{name}` attribute")))
    }

    /// The operands in the groups that `operandSegmentSizes` gives.
    pub(crate) fn segments<const N: usize>(&self) -> Result<[&[Value]; N]> {
        self.require(Self::SEGMENT_SIZES, |sizes| {
            let mut rest = &self.operands[..];
            let mut take = |size| rest.split_off(..usize::try_from(size).ok()?);
            let groups: Vec<_> =
                sizes.as_ints()?.into_iter().map(&mut take).collect::<Option<_>>()?;
            groups.try_into().ok().filter(|_| rest.is_empty())
        })
    }

    /// The list in a property such as `static_sizes`, with `dynamic` in the places that it leaves.
    pub(crate) fn mixed(&self, name: &str, dynamic: &[Value]) -> Result<Vec<Mixed>> {
        self.require(name, |list| {
            let mut dynamic = dynamic.iter().cloned();
            let mut item = |n| match n {
                DYNAMIC => dynamic.next().map(Mixed::Dynamic),
                n => Some(Mixed::Static(n)),
            };
            let items = list.as_ints()?.into_iter().map(&mut item).collect::<Option<_>>()?;
            dynamic.next().is_none().then_some(items)
        })
    }

    /// Whether the op is one of those known to end a block.
    pub(crate) fn is_terminator(&self) -> bool {
        matches!(
            &*self.name,
            "func.return"
                | "scf.yield"
                | "scf.condition"
                | "scf.forall.in_parallel"
                | "linalg.yield"
                | "tensor.yield"
                | "tm_tensor.yield"
                | "cf.br"
                | "cf.cond_br"
                | "cf.switch"
                | "scf.reduce"
                | "scf.reduce.return"
                | "affine.yield"
                | "vector.yield"
                | "memref.alloca_scope.return"
        )
    }

    /// What a branch passes to each of its successors. The default of a `cf.switch` comes first.
    pub(crate) fn successor_operands(&self) -> Result<Vec<&[Value]>> {
        if self.name == "cf.br" {
            return Ok(vec![&self.operands]);
        }
        let [condition, first, mut rest] = self.segments()?;
        self.expect_count("conditions", condition.len(), 1)?;
        if self.name == "cf.cond_br" {
            return Ok(vec![first, rest]);
        }
        self.require("case_operand_segments", |sizes| {
            let cases = sizes.as_ints()?.into_iter();
            let cases = cases.map(|size| rest.split_off(..usize::try_from(size).ok()?));
            let passed = [Some(first)].into_iter().chain(cases).collect::<Option<_>>()?;
            rest.is_empty().then_some(passed)
        })
    }

    /// The value of each case of a `cf.switch`.
    pub(crate) fn case_values(&self) -> Result<Vec<Scalar>> {
        match self.property("case_values") {
            None => Ok(Vec::new()),
            Some(Attribute::Elements(cases))
                if cases.shape() == [self.successors.len().max(1) - 1] =>
            {
                let cases = cases.to_tensor()?;
                Ok((0..cases.len()).map(|at| cases.get(at)).collect())
            }
            Some(_) => self.require("case_values", |_| None),
        }
    }

    /// The only block of a region.
    pub(crate) fn body(&self, region: usize) -> Result<&Block> {
        match self.regions.get(region).map(|region| &region.blocks[..]) {
            Some([block]) => Ok(block),
            _ => Err(self.invalid("needs a region of one block")),
        }
    }

    /// The blocks of all its regions.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.regions.iter().flat_map(|region| &region.blocks)
    }

    pub(crate) fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.regions.iter_mut().flat_map(|region| &mut region.blocks)
    }

    /// Whether the op, or an op inside it, passes `test`.
    pub(crate) fn any(&self, test: &impl Fn(&Op) -> bool) -> bool {
        test(self) || self.blocks().flat_map(|block| &block.ops).any(|op| op.any(test))
    }

    /// Calls `visit` on the op, and then on every op inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Op)) {
        visit(self);
        self.blocks().flat_map(|block| &block.ops).for_each(|op| op.walk(visit));
    }
}
