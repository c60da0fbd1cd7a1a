//! Borrowed arguments, foreign owners and writable results.

use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use linsat::{ElementType, ErrorKind, Options, Tensor, TensorView};

use crate::{compile, parse, ramp};

const SQUARE: &str = "func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
    %y = arith.mulf %x, %x : tensor<?xf32>
    return %y : tensor<?xf32> }";

#[test]
fn an_argument_may_lie_at_any_address() {
    let (square, x) = (compile(SQUARE), ramp(&[37]));
    let expected = square.call(std::slice::from_ref(&x)).unwrap();
    for offset in 0..9 {
        let bytes = [&vec![0; offset], x.as_bytes()].concat();
        let view = TensorView::new(ElementType::F32, &[37], &bytes[offset..]).unwrap();
        assert_eq!(square.call_borrowed(&[view]).unwrap(), expected);
    }
    let empty = TensorView::new(ElementType::F32, &[0], &[]).unwrap();
    assert_eq!(square.call_borrowed(&[empty]).unwrap()[0].as_slice::<f32>().unwrap(), [0.0; 0]);
}

#[test]
fn any_byte_but_zero_is_true() {
    let function = compile(
        "func.func @f(%x: tensor<4xi1>) -> (tensor<4xi32>, tensor<4xi1>) {
           %y = arith.extui %x : tensor<4xi1> to tensor<4xi32>
           return %y, %x : tensor<4xi32>, tensor<4xi1> }",
    );
    let view = TensorView::new(ElementType::Int(1), &[4], &[0, 1, 2, 255]).unwrap();
    let results = function.call_borrowed(&[view]).unwrap();
    assert_eq!(results[0].as_slice::<i32>().unwrap(), [0, 1, 1, 1]);
    assert_eq!(results[1].as_slice::<bool>().unwrap(), [false, true, true, true]);
    let mut written = results[1].clone();
    written.make_mut().unwrap()[0] = 2;
    assert_eq!(written.to_f64(), [1.0; 4]);
}

#[test]
fn each_result_has_memory_of_its_own() {
    let function = compile(
        "!t = tensor<3xf32>
         func.func @f(%x: !t) -> (!t, !t, !t, !t, !t) {
           %c = arith.constant dense<[1.0, 2.0, 3.0]> : !t
           %y = arith.addf %x, %c : !t
           return %x, %c, %c, %y, %y : !t, !t, !t, !t, !t }",
    );
    let x = ramp(&[3]);
    let mut results = function.call_borrowed(&[x.view()]).unwrap();
    let expected: Vec<_> = results.iter().map(|it| it.view().to_tensor().unwrap()).collect();
    for at in 0..results.len() {
        let address = results[at].as_bytes().as_ptr();
        results[at].make_mut().unwrap().fill(0xff);
        assert_eq!(results[at].as_bytes().as_ptr(), address);
        assert_eq!(results[at + 1..], expected[at + 1..]);
    }
    assert_eq!(x, ramp(&[3]));
    assert_eq!(function.call(&[x]).unwrap(), expected);
}

#[test]
fn a_shared_tensor_is_copied_before_it_is_written() {
    let original = Tensor::from_f32(&[1], &[1.0]).unwrap();
    let mut clone = original.clone();
    clone.make_mut().unwrap().fill(0);
    assert_eq!([original.to_f64(), clone.to_f64()], [[1.0], [0.0]]);
}

#[test]
fn a_foreign_owner_lives_as_long_as_its_tensor() {
    let owner: Arc<[u8]> = ramp(&[4]).as_bytes().into();
    let tensor = Tensor::from_owner(ElementType::F32, &[4], owner.clone()).unwrap();
    assert_eq!((tensor.as_bytes().as_ptr(), Arc::strong_count(&owner)), (owner.as_ptr(), 2));
    drop(tensor);
    assert_eq!(Arc::strong_count(&owner), 1);
}

#[test]
fn types_that_rust_lacks_travel_as_their_neighbours() {
    let function = compile(
        "func.func @f(%a: tensor<?x2xindex>, %b: bf16, %c: tensor<1xsi8>, %d: memref<1xf32>)
             -> (tensor<?x2xindex>, bf16, tensor<1xsi8>) {
           return %a, %b, %c : tensor<?x2xindex>, bf16, tensor<1xsi8> }",
    );
    let types = function.signature().arguments();
    assert_eq!(
        (types[0].element_type(), types[0].shape()),
        (ElementType::Index, &[None, Some(2)][..])
    );
    assert_eq!((types[1].shape(), &*types[3].to_string()), (&[][..], "memref<1xf32>"));
    let arguments = [
        TensorView::from_slice(&[1, 2], &[7_i64, -1]),
        TensorView::from_slice(&[], &[1.5_f32]),
        TensorView::from_slice(&[1], &[-3_i8]),
        TensorView::from_slice(&[1], &[0.0_f32]),
    ];
    let results = function.call_borrowed(&arguments.map(Result::unwrap)).unwrap();
    assert_eq!(results[0].as_slice::<i64>().unwrap(), [7, -1]);
    assert_eq!((results[1].element_type(), results[1].to_f64()), (ElementType::BF16, vec![1.5]));
    assert_eq!(results[2].as_slice::<i8>().unwrap(), [-3]);
}

#[test]
fn what_does_not_fit_is_refused_with_its_cause() {
    let square = compile(SQUARE);
    let opaque = parse("func.func @f(%x: !my.type) { return }");
    let errors = [
        (square.call_borrowed(&[]).err(), "takes 1 argument(s), not 0"),
        (square.call(&[ramp(&[2, 2])]).err(), "argument 0 of `@f`: expected tensor<?xf32>"),
        (square.call(&[Tensor::from_vec(&[1], vec![1]).unwrap()]).err(), "an array of int32"),
        (TensorView::from_slice(&[3], &[1.0_f32]).err(), "needs 12 bytes, not 4"),
        (TensorView::new(ElementType::Int(65), &[0], &[]).err(), "1 to 64 bits"),
        (ramp(&[1]).as_slice::<i32>().err(), "holds no `i32`"),
    ];
    for (error, cause) in errors {
        let error = error.expect(cause);
        assert!(error.kind() == ErrorKind::Invalid && error.message().contains(cause), "{error}");
    }
    let huge = TensorView::new(ElementType::F32, &[0, usize::MAX], &[]).unwrap_err();
    assert!(huge.message().contains("is too large"), "{huge}");
    assert_eq!(opaque.signature(&Options::new()).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn eight_threads_call_one_function() {
    let square = &compile(SQUARE);
    thread::scope(|scope| {
        for number in 1..=8 {
            scope.spawn(move || {
                let (shape, x) = ([number * 100], vec![number as f32; number * 100]);
                let expected = vec![(number * number) as f32; x.len()];
                for _ in 0..200 {
                    let y = square.call_borrowed(&[TensorView::from_slice(&shape, &x).unwrap()]);
                    assert_eq!(y.unwrap()[0].as_slice::<f32>().unwrap(), expected);
                }
            });
        }
    });
}

#[test]
fn calls_that_share_a_global_take_turns() {
    let count = &compile(
        "memref.global @calls : memref<i32> = dense<0>
         func.func @f(%x: tensor<?xf32>) -> (i32, tensor<?xf32>) {
           %calls = memref.get_global @calls : memref<i32>
           %before = memref.load %calls[] : memref<i32>
           %y = math.exp %x : tensor<?xf32>
           %memory = bufferization.to_buffer %y : tensor<?xf32> to memref<?xf32>
           %c0 = arith.constant 0 : index
           %first = memref.load %memory[%c0] : memref<?xf32>
           %one = arith.fptosi %first : f32 to i32
           %after = arith.addi %before, %one : i32
           memref.store %after, %calls[] : memref<i32>
           return %after, %y : i32, tensor<?xf32> }",
    );
    let zeros = [Tensor::from_vec(&[1 << 16], vec![0.0_f32; 1 << 16]).unwrap()];
    let call = || count.call(&zeros).unwrap()[0].to_f64();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..250).for_each(|_| drop(call())));
        }
    });
    assert_eq!(call(), [1001.0]);
}

#[test]
fn the_number_of_threads_is_bounded() {
    let options = Options::new().threads(NonZero::<usize>::MAX);
    let (text, _) = parse(SQUARE).emit(linsat::Emit::Llvm, &options).unwrap();
    assert!(String::from_utf8_lossy(&text).contains("threads = internal constant i64 1024"));
}
