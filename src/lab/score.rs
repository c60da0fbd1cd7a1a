//! Scores of whole programs, and the pick of a model whose score is no sum over terms.
//!
//! Extraction minimizes a sum, which cannot know what fuses, what is computed only in part, or what
//! is live at once. So such a model has the last word among the programs that the sum rates highly.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::Planned;
use super::draw::{Chance, Urn};
use crate::AnyCostModel;
use crate::Result;
use crate::cost::{Cpu, Whole};
use crate::extract::{Cost, NodeId};
use crate::fuse::Setting;
use crate::saturate::{Optimizer, Pick, Space};
use crate::term::{Body, Dag};

/// Rivals are drawn with each term's cost wrong by up to these factors: 2, 4 and 16.
const CHANCES: [Chance; 3] = [
    Chance { power: 1.0, spread: 1.0, steps: 0 },
    Chance { power: 1.0, spread: 2.0, steps: 0 },
    Chance { power: 1.0, spread: 4.0, steps: 0 },
];
const MAX_DRAWS: usize = 24;
/// In an e-graph that affords fewer, each draw would change too many things to win.
const MIN_DRAWS: usize = 8;
/// The e-nodes that all the draws together may extract from, which bounds their time.
const MAX_DRAWN_NODES: usize = 12_000;
/// A rival must be faster by more than the model's own error between similar programs.
const MIN_GAIN: f64 = 0.02;
/// A block this quick gains less from a rival than a thousand calls would repay.
const MIN_CYCLES: f64 = 20_000.0;

impl Planned {
    /// The score that `model` gives, unless that is the sum over the terms.
    pub(crate) fn score(&self, model: &AnyCostModel) -> Option<f64> {
        match &model.whole {
            Whole::Sum => None,
            Whole::Peak => Some(self.peak_bytes()),
            Whole::Kernels(rates) => Some(self.cycles(rates)),
        }
    }
}

/// The scores of a block as it was written and as it was picked.
pub(crate) struct Review {
    pub(crate) before: f64,
    pub(crate) after: f64,
    /// Whether the pick is not what extraction chose.
    pub(crate) overruled: bool,
}

/// Scores the programs of one block by a model's score of whole programs.
pub(crate) struct Judge<'a> {
    pub(crate) optimizer: &'a Optimizer<'a>,
    pub(crate) model: &'a AnyCostModel,
    pub(crate) cpu: Cpu,
    /// Whether it may change the pick. If not, it only scores.
    pub(crate) overrules: bool,
}

impl Judge<'_> {
    /// Changes `pick`, which was extracted from the `space` of `body`, to a rival that scores
    /// better. Gives `None` if the score is the sum, or if a buffer is too large to plan.
    pub(crate) fn review(
        &self,
        space: &mut Space,
        body: &Body,
        pick: &mut Pick,
    ) -> Result<Option<Review>> {
        if self.model.whole == Whole::Sum {
            return Ok(None);
        }
        // For one thread, so that the pick does not depend on the machine's number of cores.
        let setting = Setting { cpu: self.cpu, fp: self.optimizer.fp, threads: 1 };
        let mut body = body.clone();
        let mut score = |dag: &Dag| {
            body.dag = dag.clone();
            let planned = Planned::alone(&body, setting).ok()?;
            Some((planned.score(self.model)?, planned.fingerprint()))
        };
        let (Some((after, kernels)), Some((before, _))) = (score(&pick.dag), score(&space.source))
        else {
            return Ok(None);
        };
        let mut review = Review { before, after, overruled: false };
        let mut to_beat = match self.model.whole {
            _ if !self.overrules => return Ok(Some(review)),
            Whole::Kernels(_) if after < MIN_CYCLES => return Ok(Some(review)),
            Whole::Kernels(_) => after * (1.0 - MIN_GAIN),
            _ => after,
        };
        let (mut seen, mut best) = (FxHashSet::from_iter([kernels]), None);
        for rival in self.rivals(space, before < to_beat)? {
            let found = score(&rival.dag)
                .filter(|&(score, kernels)| seen.insert(kernels) && score < to_beat);
            if let Some((score, _)) = found {
                (to_beat, best) = (score, Some(rival));
            }
        }
        if let Some(Rival { dag, sum, choice }) = best {
            (pick.dag, pick.cost_after) = (dag, self.optimizer.pricing.value(sum));
            // A term can cost less in a program than its e-node did in the e-graph.
            pick.lower_bound = pick.lower_bound.min(pick.cost_after);
            (review.after, review.overruled) = (to_beat, true);
            if self.optimizer.explain {
                let nodes = choice.iter().map(|node| space.terms[node.index()].node.clone());
                let pricing = &self.optimizer.pricing.confined_to(nodes);
                pick.derivation = Optimizer { pricing, ..*self.optimizer }.pick(space)?.derivation;
            }
        }
        Ok(Some(review))
    }

    /// Programs with no forbidden op and no greater sum than the input's, the least sum first: of
    /// those that have the same kernels, that one reads best.
    fn rivals(&self, space: &Space, with_input: bool) -> Result<Vec<Rival>> {
        let pricing = self.optimizer.pricing;
        let (mut rivals, limit) = (Vec::new(), pricing.program(&space.source)?);
        if with_input {
            rivals.push(Rival {
                dag: space.source.clone(),
                sum: limit,
                choice: space.priced(pricing)?.1,
            });
        }
        let draws = MAX_DRAWS.min(MAX_DRAWN_NODES / space.terms.len().max(1));
        if draws >= MIN_DRAWS {
            let (mut urn, mut rng) = (Urn::priced(space, pricing)?, Rng::with_seed(0));
            for &chance in CHANCES.iter().cycle().take(draws) {
                if let Some(choice) = urn.draw(chance, &mut rng)? {
                    let dag = space.dag(&choice)?;
                    rivals.push(Rival { sum: pricing.program(&dag)?, dag, choice });
                }
            }
        }
        rivals.retain(|rival| rival.sum <= limit && !pricing.bars(&rival.dag));
        rivals.sort_by_key(|rival| rival.sum);
        Ok(rivals)
    }
}

struct Rival {
    dag: Dag,
    sum: Cost,
    choice: Vec<NodeId>,
}
