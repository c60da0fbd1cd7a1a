//! Constructors for the ops that take more than a list of operands.

use super::{
    AffineMap, Attribute, Block, Builder, ElementType, IteratorType, Mixed, Op, Scalar, Type, Value,
};

impl Type {
    /// The tensor type with these sizes.
    pub(crate) fn of_sizes<'a>(
        sizes: impl IntoIterator<Item = &'a Mixed>,
        element: ElementType,
    ) -> Self {
        let shape: Vec<_> = sizes.into_iter().map(|n| n.as_static().map(|n| n as u64)).collect();
        Self::tensor(shape, element)
    }
}

/// The part of a tensor that a slice op reads or writes.
pub(crate) struct Window {
    pub(crate) offsets: Vec<Mixed>,
    pub(crate) sizes: Vec<Mixed>,
    pub(crate) strides: Vec<Mixed>,
}

impl Window {
    /// All of a tensor of these sizes.
    pub(crate) fn whole(sizes: Vec<Mixed>) -> Self {
        let all = |number| vec![Mixed::Static(number); sizes.len()];
        Self { offsets: all(0), strides: all(1), sizes }
    }

    /// The `tensor.extract_slice` of this window, without the unit axes that are `dropped`.
    pub(crate) fn extract(&self, source: &Value, dropped: impl Fn(usize) -> bool) -> Op {
        let kept = self.sizes.iter().enumerate().filter(|(axis, _)| !dropped(*axis));
        let element = source.ty().element().expect("a slice is of a tensor");
        let ty = Type::of_sizes(kept.map(|(_, size)| size), element);
        self.build("tensor.extract_slice", &[source], ty)
    }

    /// The `tensor.insert_slice` into this window.
    pub(crate) fn insert(&self, source: &Value, dest: &Value) -> Op {
        self.build("tensor.insert_slice", &[source, dest], dest.ty().clone())
    }

    fn build(&self, name: &'static str, tensors: &[&Value], ty: Type) -> Op {
        let [offsets, sizes, strides] =
            [&self.offsets, &self.sizes, &self.strides].map(|list| Mixed::split(list));
        let tensors = tensors.iter().map(|&tensor| std::slice::from_ref(tensor));
        let segments: Vec<_> = tensors.chain([&offsets.1[..], &sizes.1, &strides.1]).collect();
        Op::segmented(name, &segments, [ty])
            .with("static_offsets", offsets.0)
            .with("static_sizes", sizes.0)
            .with("static_strides", strides.0)
    }
}

impl Attribute {
    /// The value of an `indexing_maps` property.
    pub(crate) fn maps(maps: impl IntoIterator<Item = AffineMap>) -> Self {
        Self::Array(maps.into_iter().map(Self::Map).collect())
    }
}

impl Op {
    /// A `func.call` of the function `callee`.
    #[cfg(feature = "backend")]
    pub(crate) fn call(
        callee: &str,
        operands: impl IntoIterator<Item = Value>,
        results: impl IntoIterator<Item = Type>,
    ) -> Self {
        Self::new("func.call", operands, results).with("callee", Attribute::Symbol(callee.into()))
    }

    /// A `cf.assert`, which fails with `message` unless `condition` holds.
    pub(crate) fn assert(condition: Value, message: &str) -> Self {
        Self::new("cf.assert", [condition], []).with("msg", Attribute::String(message.into()))
    }

    /// A structured op that keeps its inputs and its inits in two segments.
    pub(crate) fn structured(name: &'static str, inputs: &[Value], inits: &[Value]) -> Self {
        Self::segmented(name, &[inputs, inits], inits.iter().map(|init| init.ty().clone()))
    }

    /// A `linalg.generic`, whose `body` ends in a `linalg.yield`.
    pub(crate) fn generic(
        inputs: &[Value],
        inits: &[Value],
        maps: Vec<AffineMap>,
        iterators: &[IteratorType],
        body: Block,
    ) -> Self {
        let keyword = |iterator: &IteratorType| match iterator {
            IteratorType::Parallel => Attribute::dialect("linalg.iterator_type", "parallel"),
            IteratorType::Reduction => Attribute::dialect("linalg.iterator_type", "reduction"),
        };
        Self::structured("linalg.generic", inputs, inits)
            .with("indexing_maps", Attribute::maps(maps))
            .with("iterator_types", Attribute::Array(iterators.iter().map(keyword).collect()))
            .with_body(body)
    }

    /// An `scf.for` from a start to an end by a step. `body` gets the index and the carried values,
    /// and gives those of the next iteration.
    pub(crate) fn for_loop(
        bounds: [&Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Builder, &Value, &[Value]) -> Vec<Value>,
    ) -> Self {
        let types = || inits.iter().map(|init| init.ty().clone());
        let arguments: Vec<_> = [Type::INDEX].into_iter().chain(types()).map(Value::new).collect();
        let mut builder = Builder::default();
        let yielded = body(&mut builder, &arguments[0], &arguments[1..]);
        builder.push(Self::new("scf.yield", yielded, []));
        Self::new("scf.for", bounds.into_iter().chain(inits).cloned(), types())
            .with_body(builder.finish(arguments))
    }
}

impl Builder {
    /// `item` as an `index` value.
    pub(crate) fn index(&mut self, item: &Mixed) -> Value {
        match item {
            Mixed::Static(number) => self.constant(Scalar::index(*number)),
            Mixed::Dynamic(value) => value.clone(),
        }
    }

    /// The size of one axis of a tensor or a memref.
    pub(crate) fn size(&mut self, array: &Value, axis: usize) -> Value {
        let name = if array.ty().as_tensor().is_some() { "tensor.dim" } else { "memref.dim" };
        let operands = [array.clone(), self.constant(Scalar::index(axis as i64))];
        self.value(Op::new(name, operands, [Type::INDEX]))
    }

    /// The size of each axis of `tensor`.
    pub(crate) fn sizes(&mut self, tensor: &Value) -> Vec<Mixed> {
        let shape = tensor.ty().as_tensor().into_iter().flat_map(|ty| &ty.shape);
        let size = |(axis, size): (usize, &Option<u64>)| match *size {
            Some(size) => Mixed::Static(size as i64),
            None => Mixed::Dynamic(self.size(tensor, axis)),
        };
        shape.enumerate().map(size).collect()
    }

    /// Fails with `message` at run time unless the two integers are equal.
    #[cfg(feature = "backend")]
    pub(crate) fn assert_equal(&mut self, integers: [Value; 2], message: &str) {
        use super::{IntPredicate, ScalarOp};
        let equal = self.apply(ScalarOp::CmpI(IntPredicate::Eq), &integers);
        self.push(Op::assert(equal, message));
    }
}
