//! Cost against time, with a dot for each extractor on each e-graph.

use anyhow::Result;
use plotters::prelude::*;

use super::rows::{Comparison, Score};

/// Okabe and Ito's colours, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 5] = [
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// Shorter times are drawn as this, on a scale that has no zero.
const SHORTEST: f64 = 1e-6;

pub(super) fn svg(comparison: &Comparison<'_>) -> Result<String> {
    let dots: Vec<_> = (comparison.results.iter().zip(&comparison.excesses))
        .map(|(row, excess)| (row.figures.seconds.max(SHORTEST), (100.0 * excess).min(1e300)))
        .collect();
    let times = || dots.iter().map(|&(seconds, _)| seconds.log10());
    let first = 10_f64.powf(times().fold(f64::INFINITY, f64::min).floor());
    let last = 10_f64.powf(times().fold(f64::NEG_INFINITY, f64::max).floor() + 1.0);
    let worst = dots.iter().map(|&(_, percent)| percent).fold(1.0, f64::max);

    let mut text = String::new();
    {
        let area = SVGBackend::with_string(&mut text, (900, 500)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption("Cost against time (filled: proven optimal)", ("sans-serif", 22))
            .margin(20)
            .margin_right(150)
            .x_label_area_size(45)
            .y_label_area_size(65)
            .build_cartesian_2d((0.9 * first..last).log_scale(), -0.05 * worst..1.05 * worst)?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 15))
            .x_label_formatter(&|seconds| format!("{}", *seconds as f32))
            .x_desc("seconds")
            .y_desc("DAG cost over the best found, %")
            .draw()?;
        for (index, Score { name, .. }) in comparison.extractors.iter().enumerate() {
            let colour = COLOURS[index % COLOURS.len()];
            let own =
                comparison.results.iter().zip(&dots).filter(|it| it.0.figures.extractor == *name);
            let circles = own.map(|(row, &dot)| {
                let style = ShapeStyle { filled: row.figures.optimal, ..colour.mix(0.7).into() };
                Circle::new(dot, 4, style.stroke_width(2))
            });
            chart.draw_series(circles)?;
            // By hand, since plotters keeps its own legend inside the chart, where it hides dots.
            let entry = EmptyElement::at((775, 65 + 24 * index as i32))
                + Circle::new((0, 0), 4, colour.filled())
                + Text::new(name.clone(), (12, -5), ("sans-serif", 15));
            area.draw(&entry)?;
        }
        area.present()?;
    }
    Ok(text)
}
