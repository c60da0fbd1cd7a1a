//! Random convolution networks, which reach what a mix of all ops rarely does: terms inside pads,
//! tiles that skip padding, and reshapes of channels-last buffers.

use fastrand::Rng;

use super::{Generator, Value, elements, list, sizes};

/// Bounds the multiply-adds of a layer, which keeps the interpreter quick.
const MAX_TERMS: usize = 60_000;

impl Generator {
    fn pick(&mut self, choices: &[usize]) -> usize {
        choices[self.rng.usize(..choices.len())]
    }

    /// A convolution, a depthwise one or a pooling of `x`, which is padded unevenly first.
    fn window(&mut self, x: &Value) -> Option<Value> {
        let [low, high] = [(); 2].map(|()| [0, 0, self.pick(&[0, 1, 1, 2]), self.pick(&[0, 1, 1])]);
        let x = self.pad_by(x, &low, &high);
        let [batch, channels, Some(height), Some(width)] = x.shape[..] else { return None };
        let taps = self.pick(&[1, 2, 3, 3, 3]);
        let [stride, dilation] = [(); 2].map(|()| self.pick(&[1, 1, 1, 2]));
        let places = |size: usize| Some(size.checked_sub((taps - 1) * dilation + 1)? / stride + 1);
        let (op, filters, leading) = match self.rng.u8(..6) {
            0 => ("pooling_nchw_sum", channels, vec![]),
            1 => ("depthwise_conv_2d_nchw_chw", channels, vec![channels]),
            _ => {
                let filters = Some(self.pick(&[8, 16, 19]));
                ("conv_2d_nchw_fchw", filters, vec![filters, channels])
            }
        };
        let window = [leading, vec![Some(taps); 2]].concat();
        let shape = [batch, filters, Some(places(height)?), Some(places(width)?)];
        (elements(&shape[2..]) * elements(&window) <= MAX_TERMS).then_some(())?;
        let (weights, init) = (self.weight(&window), self.init(&shape));
        let [strides, dilations] =
            [stride, dilation].map(|step| format!("dense<{step}> : vector<2xi64>"));
        let op = format!("{op} {{strides = {strides}, dilations = {dilations}}}");
        Some(self.structured(&op, &[&x, &weights], &init, &format!("-> {}", self.ty(&shape))))
    }

    /// Pointwise work on `x` with its rows and columns merged.
    fn on_pixels(&mut self, x: &Value) -> Value {
        let shape = [x.shape[0], x.shape[1], Some(elements(&x.shape[2..]))];
        let (image, pixels) = (self.ty(&x.shape), self.ty(&shape));
        let groups = list(["[0]", "[1]", "[2, 3]"]);
        let merge = format!("tensor.collapse_shape {} {groups} : {image} into {pixels}", x.name);
        let merged = self.define(&shape, merge);
        let (name, sizes) = (self.pointwise(&merged).name, sizes(&x.shape));
        let split = format!("tensor.expand_shape {name} {groups} output_shape {sizes}");
        self.define(&x.shape, format!("{split} : {pixels} into {image}"))
    }
}

/// A function of a few layers with constant weights, in relaxed mode.
pub(crate) fn network(seed: u64) -> String {
    let g = &mut Generator::new(Rng::with_seed(seed), "f32", false);
    let batch = g.rng.choice([None, Some(1), Some(1), Some(2)]).flatten();
    let [channels, height, width] = [[3, 8, 16], [1, 4, 7], [2, 5, 7]].map(|it| Some(g.pick(&it)));
    let mut x = g.operand(&[batch, channels, height, width]);
    for _ in 0..6 {
        g.values.push(x.clone());
        x = match g.rng.u8(..6) {
            0 => g.on_pixels(&x),
            1 => g.pointwise(&x),
            _ => g.window(&x).unwrap_or(x),
        };
    }
    // A result is row-major, so the one from the middle is a second reader of its layer instead.
    let middle = g.values.len().div_ceil(2);
    g.values[middle] = g.pointwise(&g.values[middle].clone());
    g.values.push(x);
    g.function("relaxed")
}
