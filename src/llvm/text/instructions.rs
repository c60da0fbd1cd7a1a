//! One method for each instruction that the lowering uses often.

use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{Builder, Lane, Operand, Ty, list, quoted, symbol};

/// Declares methods that are named after the binary instructions that they append.
macro_rules! binary_instructions {
    ($($name:ident)*) => {$(
        pub(crate) fn $name(&self, left: Operand, right: Operand) -> Operand {
            self.binary(stringify!($name), left, right)
        }
    )*};
}

impl Builder {
    binary_instructions!(add sub mul and or xor shl lshr ashr fadd fsub fmul fdiv);

    pub(crate) fn binary(&self, name: &str, left: Operand, right: Operand) -> Operand {
        self.value(left.ty, format_args!("{name} {left}, {right:#}"))
    }

    pub(crate) fn icmp(&self, predicate: &str, left: Operand, right: Operand) -> Operand {
        self.value(left.ty.with(Lane::Int(1)), format_args!("icmp {predicate} {left}, {right:#}"))
    }

    pub(crate) fn fcmp(&self, predicate: &str, left: Operand, right: Operand) -> Operand {
        self.value(left.ty.with(Lane::Int(1)), format_args!("fcmp {predicate} {left}, {right:#}"))
    }

    pub(crate) fn is_nan(&self, value: Operand) -> Operand {
        self.fcmp("uno", value, value)
    }

    pub(crate) fn select(&self, test: Operand, yes: Operand, no: Operand) -> Operand {
        self.value(yes.ty, format_args!("select {test}, {yes}, {no}"))
    }

    /// Applies the cast `name` to each lane, unless the lanes are of that type already.
    pub(crate) fn cast(&self, name: &str, value: Operand, to: Lane) -> Operand {
        let ty = value.ty.with(to);
        if ty == value.ty { value } else { self.value(ty, format_args!("{name} {value} to {ty}")) }
    }

    /// Truncates integer lanes or, by the cast `extension`, widens them.
    pub(crate) fn resize(&self, extension: &str, value: Operand, to: Lane) -> Operand {
        self.cast(if to.bits() < value.ty.lane.bits() { "trunc" } else { extension }, value, to)
    }

    pub(crate) fn bitcast(&self, value: Operand, to: Ty) -> Operand {
        self.value(to, format_args!("bitcast {value} to {to}"))
    }

    /// The bits of each lane, as an integer.
    pub(crate) fn bits(&self, value: Operand) -> Operand {
        self.cast("bitcast", value, Lane::Int(value.ty.lane.bits()))
    }

    /// The address of the element at `index`, or of each of a vector of them.
    ///
    /// It is not `inbounds`: masked accesses and prefetches point outside their buffers.
    pub(crate) fn offset(&self, base: Operand, element: Lane, index: Operand) -> Operand {
        let ty = index.ty.with(Lane::Ptr);
        self.value(ty, format_args!("getelementptr {element}, {base}, {index}"))
    }

    /// The address of a field of the struct of type `layout` at `base`.
    pub(crate) fn field(&self, base: Operand, layout: &str, field: usize) -> Operand {
        self.value(Ty::PTR, format_args!("getelementptr {layout}, {base}, i32 0, i32 {field}"))
    }

    /// The address of a function or a global.
    pub(crate) fn address_of(&self, name: &str) -> Operand {
        self.value(Ty::PTR, format_args!("bitcast ptr {} to ptr", symbol(name)))
    }

    /// The address of a constant that holds `bytes`, and then a zero.
    pub(crate) fn data(&self, bytes: &[u8]) -> Operand {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes);
        let name = format!("data.{hash:016x}");
        self.unit().declare(&name, || {
            let (length, text) = (bytes.len() + 1, quoted(&[bytes, &[0]].concat()));
            format!("{} = private constant [{length} x i8] c{text}, align 8", symbol(&name))
        });
        self.address_of(&name)
    }

    /// Loads from an address that is aligned for one lane. Each lane takes whole bytes.
    pub(crate) fn load(&self, ty: Ty, address: Operand) -> Operand {
        self.cast("trunc", self.load_packed(ty.stored(), address), ty.lane)
    }

    pub(crate) fn store(&self, value: Operand, address: Operand) {
        self.store_packed(self.cast("zext", value, value.ty.stored().lane), address);
    }

    /// Loads lanes that lie bit to bit.
    pub(crate) fn load_packed(&self, ty: Ty, address: Operand) -> Operand {
        self.value(ty, format_args!("load {ty}, {address}, align {}", ty.lane.bytes()))
    }

    pub(crate) fn store_packed(&self, value: Operand, address: Operand) {
        self.effect(format_args!("store {value}, {address}, align {}", value.ty.lane.bytes()));
    }

    pub(crate) fn extract(&self, vector: Operand, at: Operand) -> Operand {
        self.value(Ty::scalar(vector.ty.lane), format_args!("extractelement {vector}, {at}"))
    }

    pub(crate) fn insert(&self, vector: Operand, lane: Operand, at: Operand) -> Operand {
        self.value(vector.ty, format_args!("insertelement {vector}, {lane}, {at}"))
    }

    /// Picks lanes from two vectors of one type, laid end to end. A negative position gives poison.
    pub(crate) fn shuffle(
        &self,
        left: Operand,
        right: Operand,
        positions: impl IntoIterator<Item = i64>,
    ) -> Operand {
        let emit = |left: Operand, right: Operand, positions: &[i64]| {
            let position = |&at: &i64| if at < 0 { Ty::I32.poison() } else { Ty::I32.int(at) };
            let (lanes, mask) = (positions.len() as u32, list(positions.iter().map(position)));
            let ty = Ty::vector(lanes, left.ty.lane);
            self.value(ty, format_args!("shufflevector {left}, {right}, <{lanes} x i32> <{mask}>"))
        };
        let positions: Vec<_> = positions.into_iter().collect();
        let (own, whole) =
            (i64::from(left.ty.count()), i64::from(left.ty.count().next_power_of_two()));
        if own == whole || positions.len() as i64 <= own {
            return emit(left, right, &positions);
        }
        // LLVM 22 can loop for ever as it widens operands of an odd length for AVX-512.
        let padding: Vec<_> = (0..whole).map(|at| if at < own { at } else { -1 }).collect();
        let [left, right] = [left, right].map(|it| emit(it, it.ty.poison(), &padding));
        let moved = |&at: &i64| if at < own { at } else { at - own + whole };
        emit(left, right, &positions.iter().map(moved).collect::<Vec<_>>())
    }

    /// A value of the shape of `like` with `scalar` in each of its lanes.
    pub(crate) fn broadcast(&self, scalar: Operand, like: Ty) -> Operand {
        let ty = like.with(scalar.ty.lane);
        match scalar.as_splat() {
            Some(bits) => ty.splat(bits),
            None if ty.lanes.is_none() => scalar,
            None => {
                let (first, zeros) = (Ty::I64.zero(), ty.with(Lane::Int(32)).zero());
                let first = self.insert(ty.poison(), scalar, first);
                self.value(ty, format_args!("shufflevector {first}, {}, {zeros}", ty.poison()))
            }
        }
    }

    /// The vector 0, 1, 2, ...
    pub(crate) fn step(&self, ty: Ty) -> Operand {
        if ty.scalable {
            return self.call(ty, &format!("llvm.stepvector.{}", ty.mangled()), &[]);
        }
        let lanes: Vec<_> = (0..ty.count()).map(|at| Ty::scalar(ty.lane).int(at.into())).collect();
        self.vector(ty, &lanes)
    }

    pub(crate) fn vscale(&self) -> Operand {
        self.call(Ty::I64, "llvm.vscale.i64", &[])
    }

    /// How many lanes a `ty` has when the program runs.
    pub(crate) fn lane_count(&self, ty: Ty) -> Operand {
        let least = Ty::I64.int(ty.count().into());
        if ty.scalable { self.mul(self.vscale(), least) } else { least }
    }

    /// The vector whose lanes are `scalars`.
    pub(crate) fn vector(&self, ty: Ty, scalars: &[Operand]) -> Operand {
        if !scalars.iter().any(|scalar| scalar.is_register()) {
            return self.value(ty, format_args!("bitcast {ty} <{}> to {ty}", list(scalars)));
        }
        let insert = |vector, (at, &scalar)| self.insert(vector, scalar, Ty::I64.int(at));
        (0..).zip(scalars).fold(ty.poison(), insert)
    }

    /// Declares the function `name`, and returns the text of a call to it.
    pub(crate) fn invocation(
        &self,
        result: impl Display,
        name: &str,
        arguments: &[Operand],
    ) -> String {
        let callee = format!("{result} {}", symbol(name));
        let types = arguments.iter().map(|argument| argument.ty);
        self.unit().declare(name, || format!("declare {callee}({})", list(types)));
        format!("call {callee}({})", list(arguments))
    }

    pub(crate) fn call(&self, result: Ty, name: &str, arguments: &[Operand]) -> Operand {
        self.value(result, self.invocation(result, name, arguments))
    }

    pub(crate) fn call_void(&self, name: &str, arguments: &[Operand]) {
        self.effect(self.invocation("void", name, arguments));
    }

    /// Calls `llvm.<name>` in its overload for the first argument, whose type it returns.
    pub(crate) fn intrinsic(&self, name: &str, arguments: &[Operand]) -> Operand {
        let ty = arguments[0].ty;
        self.call(ty, &format!("llvm.{name}.{}", ty.mangled()), arguments)
    }

    /// Combines the lanes of `vector` with `llvm.vector.reduce.<name>`.
    pub(crate) fn reduce(&self, name: &str, vector: Operand) -> Operand {
        let name = format!("llvm.vector.reduce.{name}.{}", vector.ty.mangled());
        self.call(Ty::scalar(vector.ty.lane), &name, &[vector])
    }
}
