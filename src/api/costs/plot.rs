//! A scoreboard as a picture: predicted against measured time, in one panel for each model.

use std::{io, iter};

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{Scoreboard, Scorecard, Standing};
use crate::lab::clock::statistics::geometric_mean;

const PANEL_PIXELS: u32 = 400;
const MAX_COLUMNS: usize = 3;
const LEGEND_ROW_PIXELS: u32 = 20;
/// What a character of the legend takes, at most but for odd names, and what an entry's mark does.
const LEGEND_CHAR_PIXELS: usize = 8;
const LEGEND_MARK_PIXELS: usize = 40;
const PICK: &str = "the model's pick";
const FONT: &str = "sans-serif";
const GREY: RGBColor = RGBColor(150, 150, 150);
const GRID: RGBColor = RGBColor(232, 232, 232);
/// Tableau's ten, and a black.
const COLOURS: [u32; 11] = [
    0x4e79a7, 0xf28e2b, 0xe15759, 0x76b7b2, 0x59a14f, 0xedc948, 0xb07aa1, 0xff9da7, 0x9c755f,
    0xbab0ac, 0x222222,
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

fn colour(file: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[file % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// `name` without what XML has no way to write.
fn legible(name: &str) -> String {
    name.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// A model's candidates and then its pick, as octaves of time above the file's fastest program.
/// Models have units of their own, so each file's costs are scaled to be right on average.
fn points(file: &Scorecard, model: &str) -> Vec<(f64, f64)> {
    let Some(score) = file.model(model) else { return Vec::new() };
    let all =
        || iter::zip(&file.seconds, &score.costs).chain([(&score.pick_seconds, &score.pick_cost)]);
    let ratios = all().filter(|(_, cost)| **cost > 0.0).map(|(seconds, cost)| seconds / cost);
    let seconds_per_unit = geometric_mean(ratios).unwrap_or(1.0);
    let octaves = |seconds: f64| (seconds / file.fastest_seconds).log2();
    all().map(|(&seconds, cost)| (octaves(seconds), octaves(cost * seconds_per_unit))).collect()
}

impl Scoreboard {
    /// Draws predicted against measured time as SVG, with a panel for each model.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_svg(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let columns = self.models.len().clamp(1, MAX_COLUMNS);
        let rows = self.models.len().div_ceil(columns).max(1);
        let names = self.files.iter().map(|file| file.name.chars().count());
        let entry_pixels =
            LEGEND_MARK_PIXELS + LEGEND_CHAR_PIXELS * names.fold(PICK.len(), usize::max);
        let legend_columns = (columns * PANEL_PIXELS as usize / entry_pixels).max(1);
        let legend_rows = 2 + (self.files.len() / legend_columns) as u32;
        let panels_height = rows as u32 * PANEL_PIXELS;
        let size = (columns as u32 * PANEL_PIXELS, panels_height + legend_rows * LEGEND_ROW_PIXELS);
        let mut svg = String::new();
        let draw = |page: Area<'_>| {
            page.fill(&WHITE)?;
            let (panels, legend) = page.split_vertically(panels_height);
            for (standing, area) in iter::zip(&self.models, panels.split_evenly((rows, columns))) {
                self.draw_panel(standing, &area)?;
            }
            self.draw_legend(&legend, legend_columns)?;
            page.present()
        };
        draw(SVGBackend::with_string(&mut svg, size).into_drawing_area())
            .map_err(io::Error::other)?;
        out.write_all(svg.as_bytes())
    }

    fn draw_panel(&self, standing: &Standing, area: &Area<'_>) -> Drawn {
        let slowest = |file: &Scorecard| {
            file.seconds.iter().fold(0.0, |a: f64, b| a.max(*b)) / file.fastest_seconds
        };
        // Every panel has the same axes, and what lies beyond them is drawn at their edge.
        let top = self.files.iter().map(slowest).fold(2.0, f64::max).log2().min(64.0) + 0.25;
        let range = -0.15 * top..top;
        let inside = |x: f64| x.max(range.start).min(range.end);
        let spearman = standing.spearman.map_or(String::new(), |it| format!("spearman {it:.2}, "));
        let title = format!("{}: {spearman}regret {:.3}", standing.model, standing.regret);
        let mut chart = (ChartBuilder::on(area).margin(14).caption(legible(&title), (FONT, 19)))
            .x_label_area_size(40)
            .y_label_area_size(48)
            .build_cartesian_2d(range.clone(), range.clone())?;
        let label = |octaves: &f64| format!("{}×", (100.0 * octaves.exp2()).round() / 100.0);
        (chart.configure_mesh().x_labels(8).y_labels(8).max_light_lines(0).bold_line_style(GRID))
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .x_desc("measured time, over the file's fastest")
            .y_desc("predicted")
            .label_style((FONT, 15))
            .draw()?;
        chart.draw_series(LineSeries::new([(range.start, range.start), (top, top)], GREY))?;
        let mut picks = Vec::new();
        for (at, file) in self.files.iter().enumerate() {
            let points = points(file, &standing.model).into_iter();
            let mut points = points.map(|(x, y)| (inside(x), inside(y))).collect_vec();
            picks.extend(points.pop().map(|pick| Circle::new(pick, 7, colour(at).stroke_width(2))));
            let style = colour(at).mix(0.7).filled();
            chart.draw_series(points.into_iter().map(|point| Circle::new(point, 3, style)))?;
        }
        chart.draw_series(picks).map(drop)
    }

    fn draw_legend(&self, area: &Area<'_>, columns: usize) -> Drawn {
        let entry = |at: usize, mark: ShapeStyle, radius: u32, text: &str| {
            let x = (at % columns * area.dim_in_pixel().0 as usize / columns) as i32 + 24;
            let y = (at / columns) as i32 * LEGEND_ROW_PIXELS as i32 + 10;
            area.draw(&Circle::new((x, y), radius, mark))?;
            area.draw(&Text::new(legible(text), (x + 12, y - 5), (FONT, 16)))
        };
        for (at, file) in self.files.iter().enumerate() {
            entry(at, colour(at).filled(), 4, &file.name)?;
        }
        entry(self.files.len(), GREY.stroke_width(2), 7, PICK)
    }
}
