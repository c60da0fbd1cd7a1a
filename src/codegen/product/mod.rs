//! Blocked products: every matmul and convolution.
//!
//! A block of the vector operand stays in the second-level cache while tiles of rows pass over it,
//! and a tile of sums stays in registers while the sum runs ([`micro`]). The rest of the stage's
//! expression runs on those registers if it is cheap, and else reads the tile from a scratch buffer.

mod micro;

use itertools::Itertools;

use super::emitter::{Emitter, dim};
use super::evaluate::{Frame, moved};
use super::kernel::wanted_tasks;
use super::lanes::Lanes;
use super::memory::signless;
use crate::fuse::{Access, Expr, Fold, Product, Tile};
use crate::ir::{Scalar, Value};
use crate::term::{Dim, volume};

/// A large operand that is read once, in place, is read across all its panels, so many steps of the
/// sum at a time: hardware prefetches that many streams, but not a walk down a panel.
const STREAMS: usize = 8;
/// Bounds the partial sums that wait for the next block of a long sum.
const MAX_WAITING_ROWS: usize = 512;

/// A product, and how its loops are cut.
pub(super) struct Blocked<'a> {
    frame: Frame<'a>,
    product: Product,
    tile: &'a Tile,
    fold: Fold,
    panels: &'a Access,
    rows: Dim,
    /// Tiles in all the rows, and panels in all the columns.
    tile_count: Dim,
    panel_count: Dim,
    panels_per_block: usize,
    /// Iterations of the outermost summed loop in one block, if the sum is cut.
    depth: Option<usize>,
}

/// Where a tile is.
struct Site {
    /// The batch, the tile's first column, and zero elsewhere.
    position: Vec<Dim>,
    tile: Dim,
    panel: Dim,
    /// How many columns of the panel before this one the tile computes again, and discards.
    overlap: Dim,
    /// The offset of its sums in the scratch buffer.
    slot: Dim,
}

impl<'a> Blocked<'a> {
    pub(super) fn of(frame: Frame<'a>) -> Option<Self> {
        let stage = frame.stage;
        let (tile, fold, product) = (stage.tile.as_ref()?, stage.fold?, Product::of(stage)?);
        let Expr::Load(panels) = &stage.exprs[product.vector] else { return None };
        let rows = product.row_count(stage);
        let panel_count = stage.extents[stage.parallel - 1].ceil_div(tile.columns() as i64);
        let share = tile.cache_share(stage, frame.setting);
        // Blocks of equal depth, and a little over the budget rather than twice as many.
        let (cuts, outermost) = (share.round(), &stage.extents[stage.parallel]);
        let depth = match outermost.as_static() {
            Some(extent) => (cuts > 1.0).then(|| (extent as f64 / cuts).ceil() as usize),
            None => Some((outermost.estimate() / share).ceil().max(1.0) as usize),
        };
        let tile_count = rows.ceil_div(tile.rows as i64);
        let is_read_once = tile_count == 1 && !tile.packed && stage.rank() == stage.parallel + 1;
        let (depth, panels_per_block) = match depth {
            _ if is_read_once && panel_count != 1 && share >= 1.0 => {
                let each = panel_count.estimate() / frame.setting.threads as f64;
                let most = frame.setting.cpu.l1_bytes
                    / 2
                    / (tile.rows * tile.columns() * fold.element.bytes());
                (Some(STREAMS), (each.ceil() as usize).min(most).max(1))
            }
            Some(_) => (depth, 1),
            None => (None, product.panels_per_block(stage, tile, frame.setting)),
        };
        Some(Self {
            frame,
            product,
            tile,
            fold,
            panels,
            rows,
            tile_count,
            panel_count,
            panels_per_block,
            depth,
        })
    }

    /// Splits the product into tasks: a block of panels, and a run of tiles to pass over it. Tasks
    /// that share a block are neighbours, so each thread tends to read its own share of the weights.
    ///
    /// If the first batch loops are `fixed` at a position, one thread does all the tasks.
    pub(super) fn emit(&self, emitter: &mut Emitter, fixed: &[Dim]) {
        let Frame { stage, setting, .. } = self.frame;
        let batch = &self.product.batch[fixed.len()..];
        let mut grid = batch.iter().map(|&axis| stage.extents[axis].clone()).collect_vec();
        grid.push(self.panel_count.ceil_div(self.panels_per_block as i64));
        let wanted = wanted_tasks(stage.cycles(setting), setting).filter(|_| fixed.is_empty());
        let runs = wanted.map_or(1.0, |tasks| (tasks / volume(&grid).estimate().max(1.0)).ceil());
        let mut run = self.tile_count.ceil_div(runs as i64).maximum(&Dim::ONE);
        if self.depth.is_some() {
            run = run.minimum(&dim(MAX_WAITING_ROWS / self.tile.rows));
        }
        let run = emitter.pin(run);
        grid.push(emitter.chunks(&self.tile_count, &run));
        emitter.tasks(&grid, wanted.is_some(), |e, task| {
            let mut position = fixed.to_vec();
            position.resize(stage.rank(), Dim::ZERO);
            batch.iter().zip(task).for_each(|(&axis, at)| position[axis] = at.clone());
            let [block, nth] = [&task[task.len() - 2], &task[task.len() - 1]];
            let panels = e.chunk(block, &dim(self.panels_per_block), &self.panel_count);
            let tiles = e.chunk(nth, &run, &self.tile_count);
            self.emit_task(e, &position, &panels, &tiles, &run);
        });
    }

    fn emit_task(
        &self,
        emitter: &mut Emitter,
        batch: &[Dim],
        panels: &(Dim, Dim),
        tiles: &(Dim, Dim),
        run: &Dim,
    ) {
        let stage = self.frame.stage;
        let (columns, summed) = (stage.parallel - 1, &stage.extents[stage.parallel]);
        let slot_size = dim(self.tile.rows * self.tile.columns());
        // If the sum is cut, every tile of the run keeps its partial sums until the last block.
        let width = dim(self.panels_per_block);
        let slots = if self.depth.is_some() { run * &width } else { Dim::ONE };
        let scratch = emitter.scratch(self.fold.element, &(&slots * &slot_size));
        let each_site = |e: &mut Emitter, body: &dyn Fn(&mut Emitter, &Site)| {
            e.each((&tiles.0, &tiles.1), 1, |e, tile| {
                e.each((&panels.0, &panels.1), 1, |e, panel| {
                    let position = moved(batch, columns, &panel * &dim(self.tile.columns()));
                    let nth = &(&tile - &tiles.0) * &width + (&panel - &panels.0);
                    let slot = self.depth.map_or(Dim::ZERO, |_| &nth * &slot_size);
                    let overlap = self.overlap(e, &panel);
                    body(e, &Site { position, tile: tile.clone(), panel, overlap, slot });
                });
            });
        };
        let sums = &scratch.memref;
        match self.depth {
            None if self.stays_in_registers() => {
                each_site(emitter, &|e, site| self.in_registers(e, site))
            }
            None => each_site(emitter, &|e, site| {
                let from_zero =
                    stage.exprs[self.fold.init] == Expr::Constant(Scalar::zero(self.fold.element));
                if !from_zero {
                    self.start(e, site, sums);
                }
                self.accumulate(e, site, sums, (&Dim::ZERO, summed), from_zero);
                self.finish(e, site, sums);
            }),
            Some(depth) => {
                each_site(emitter, &|e, site| self.start(e, site, sums));
                let blocks = emitter.chunks(summed, &dim(depth));
                emitter.each((&Dim::ZERO, &blocks), 1, |e, block| {
                    let (start, end) = e.chunk(&block, &dim(depth), summed);
                    each_site(e, &|e, site| self.accumulate(e, site, sums, (&start, &end), false));
                });
                each_site(emitter, &|e, site| self.finish(e, site, sums));
            }
        }
        emitter.release(scratch);
    }

    /// Whether the rest of the stage's expression should run on the sums as they leave the
    /// registers, which takes a copy of its code for each.
    fn stays_in_registers(&self) -> bool {
        let stage = self.frame.stage;
        let columns = stage.parallel - 1;
        // A row past the last stores the last again, which must not see the first time.
        !stage.updates_in_place()
            && stage.extents[columns].exact_div(&dim(self.tile.columns())).is_some()
            && stage.is_contiguous(columns)
            && stage.has_cheap_results()
    }

    /// Computes and stores a whole tile.
    fn in_registers(&self, emitter: &mut Emitter, site: &Site) {
        let (lanes, rows) = (self.whole_vector(), self.rows_of(emitter, site));
        let place = |(row, nth): (&Vec<Dim>, usize)| {
            moved(row, lanes.axis, &row[lanes.axis] + &dim(nth * lanes.width))
        };
        let places = rows.iter().cartesian_product(0..self.tile.vectors).map(place).collect_vec();
        let init = |at: &Vec<Dim>| self.frame.at(at, Some(&lanes)).wide(emitter, self.fold.init);
        let inits = places.iter().map(init).collect();
        let whole = (&Dim::ZERO, &self.frame.stage.extents[self.frame.stage.parallel]);
        for (at, sum) in places.iter().zip(self.sum_tile(emitter, site, &rows, whole, inits)) {
            self.frame.at(at, Some(&lanes)).with_folded(sum).finish(emitter);
        }
    }

    /// The position of each row of a tile.
    fn rows_of(&self, emitter: &mut Emitter, site: &Site) -> Vec<Vec<Dim>> {
        (0..self.tile.rows).map(|row| self.row_position(emitter, site, &dim(row))).collect()
    }

    /// How far a panel that is read in place must move back so as to end with the columns.
    fn overlap(&self, emitter: &mut Emitter, panel: &Dim) -> Dim {
        let (columns, width) =
            (&self.frame.stage.extents[self.frame.stage.parallel - 1], dim(self.tile.columns()));
        if self.tile.packed || columns.exact_div(&width).is_some() {
            return Dim::ZERO;
        }
        emitter.pin((&((panel + &Dim::ONE) * width) - columns).maximum(&Dim::ZERO))
    }

    /// The position of a row of the tile. Past the last row it is the last row again: that wastes
    /// a little work, and needs no second micro-kernel.
    fn row_position(&self, emitter: &mut Emitter, site: &Site, row: &Dim) -> Vec<Dim> {
        let mut flat = &(&site.tile * &dim(self.tile.rows)) + row;
        if self.rows.exact_div(&dim(self.tile.rows)).is_none() {
            flat = emitter.pin(flat.minimum(&(&self.rows - &Dim::ONE)));
        }
        let shape = self.product.rows.iter().map(|&axis| self.frame.stage.extents[axis].clone());
        let mut position = site.position.clone();
        for (&axis, at) in
            self.product.rows.iter().zip(emitter.unflatten(&flat, &shape.collect_vec()))
        {
            position[axis] = at;
        }
        position
    }

    /// Runs `body` on vectors that cover the tile, with each one's offset in the scratch buffer.
    fn each_vector(
        &self,
        emitter: &mut Emitter,
        site: &Site,
        body: impl Fn(&mut Emitter, &[Dim], &Lanes, Value),
    ) {
        let (axis, width) = (self.frame.stage.parallel - 1, dim(self.tile.columns()));
        let (first, end) = emitter.chunk(&site.panel, &width, &self.frame.stage.extents[axis]);
        let (top, bottom) = emitter.chunk(&site.tile, &dim(self.tile.rows), &self.rows);
        // LLVM widens a vector to a power of two, and more than four would only be more code.
        let vectors = 1 << self.tile.vectors.trailing_zeros().min(2);
        emitter.each((&Dim::ZERO, &(bottom - top)), 1, |e, row| {
            let position = self.row_position(e, site, &row);
            e.each_lanes(
                axis,
                (&first, &end),
                (self.tile.lanes, vectors),
                &mut |e, column, lanes| {
                    let at =
                        e.index(&(&site.slot + &site.overlap + &row * &width + (&column - &first)));
                    body(e, &moved(&position, axis, column), lanes, at);
                },
            );
        });
    }

    /// Puts the tile's init in the scratch buffer.
    fn start(&self, emitter: &mut Emitter, site: &Site, sums: &Value) {
        let size = self.tile.rows * self.tile.columns();
        let extents = &self.frame.stage.extents;
        let area = [
            (&self.rows, self.tile.rows),
            (&extents[self.frame.stage.parallel - 1], self.tile.columns()),
        ];
        // Sums beyond the edge are never read, but stale memory could make them slow subnormals.
        if area.iter().any(|(size, side)| size.exact_div(&dim(*side)).is_none()) {
            let zero = emitter.constant(Scalar::zero(self.fold.element));
            emitter.each((&site.slot, &(&site.slot + &dim(size))), self.tile.lanes, |e, at| {
                let at = e.index(&at);
                e.store_lanes(zero, sums, at, None, &self.whole_vector());
            });
        }
        self.each_vector(emitter, site, |e, position, lanes, at| {
            let init = self.frame.at(position, Some(lanes)).wide(e, self.fold.init);
            e.store_lanes(init, sums, at, None, lanes);
        });
    }

    /// Computes the stage's value from the tile's sums, and stores it.
    fn finish(&self, emitter: &mut Emitter, site: &Site, sums: &Value) {
        self.each_vector(emitter, site, |e, position, lanes, at| {
            let stored = e.load_lanes(sums, at, None, lanes);
            let sum = e.resize(stored, signless(self.fold.element));
            self.frame.at(position, Some(lanes)).with_folded(sum).finish(e);
        });
    }

    fn whole_vector(&self) -> Lanes {
        Lanes::whole(self.frame.stage.parallel - 1, self.tile.lanes)
    }
}
