//! The alternatives for each value, and the names by which they are pinned and forbidden.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::atlas::Tree;
use super::facts::{Alternative, Value};
use super::reextract::{Base, Demand};
use super::words::type_name;
use super::{Explorer, Search, Variant};
use crate::extract::ClassId;
use crate::{Error, Result};

/// The rules that are named for one alternative.
const MAX_RULES: usize = 3;

impl Explorer<'_> {
    /// What the user calls the form of `demand`, as in `%3=2`.
    pub(super) fn choice(&self, Demand { block, class, form, .. }: Demand) -> String {
        let atlas = &self.atlases[block];
        let number = atlas.forms_of(class).iter().position(|&it| it == form).unwrap_or_default();
        format!("{}={}", atlas.names[class].label, number + 1)
    }

    pub(super) fn read_choice(&self, choice: &str, pins: bool) -> Result<Demand> {
        let parts =
            choice.rsplit_once('=').and_then(|(it, n)| Some((it, n.parse::<usize>().ok()?)));
        let (label, number) = parts.ok_or_else(|| {
            Error::invalid(format!(
                "expected a value and an alternative, as in `%3=2`, found `{choice}`"
            ))
        })?;
        let label = format!("%{}", label.trim_start_matches('%'));
        let found = self.value_named(&label);
        let (block, class) =
            found.ok_or_else(|| Error::invalid(format!("no value is called `{label}`")))?;
        let forms = self.atlases[block].forms_of(class);
        let form = *forms.get(number.wrapping_sub(1)).ok_or_else(|| {
            Error::invalid(format!("`{label}` has alternatives 1 to {}, not {number}", forms.len()))
        })?;
        Ok(Demand { block, class, form, pins })
    }
}

impl Search<'_> {
    /// The flags that lead from the first program to `variant`.
    pub(crate) fn flags(&self, variant: &Variant) -> Vec<String> {
        let flag = |&it: &Demand| {
            [if it.pins { "--pin" } else { "--forbid" }.to_owned(), self.explorer.choice(it)]
        };
        variant.demands.iter().skip(self.first.demands.len()).flat_map(flag).collect()
    }

    /// How `variant` differs from the first program.
    pub(crate) fn summary(&self, variant: &Variant) -> String {
        let new = variant.demands.get(self.first.demands.len()..).unwrap_or_default();
        let change = |&Demand { block, class, .. }: &Demand| {
            let atlas = &self.explorer.atlases[block];
            let (chosen, name) = (atlas.chosen(&variant.selections[block]), &atlas.names[class]);
            let spelled = chosen[class].map(|node| atlas.spell_node(node, &chosen));
            match (spelled, name.label.rsplit_once('+').filter(|_| !name.is_own)) {
                (Some(spelled), Some((toward, _))) => format!("{toward} through {spelled}"),
                (Some(spelled), None) => format!("{} = {spelled}", name.label),
                (None, _) => format!("without {}", name.label),
            }
        };
        match () {
            () if !new.is_empty() => new.iter().map(change).unique().join("; "),
            () if variant.selections != self.first.selections => "the input as written".to_owned(),
            () if variant.demands.is_empty() => "what opt picks".to_owned(),
            () => "the cheapest with what is pinned and forbidden".to_owned(),
        }
    }

    /// The values that the input and `variants` compute.
    pub(crate) fn values(&self, variants: &[Variant]) -> Vec<Value> {
        let mut values = Vec::new();
        for (block, atlas) in self.explorer.atlases.iter().enumerate() {
            let nodes =
                variants.iter().flat_map(|it| &it.selections[block].nodes).chain(&atlas.source);
            let classes = nodes.map(|&node| atlas.graph.class(node)).sorted().dedup();
            let base = Base::new(atlas, &self.first.selections[block]);
            values.extend(classes.map(|class| self.value(block, class, &base)));
        }
        values
    }

    /// The value that the op at `place` computes, or the one that is called `label`.
    pub(crate) fn value_at(&mut self, place: usize, label: &str) -> Result<Option<Value>> {
        let explorer = self.explorer;
        let own = explorer.input.ops[place].value.as_deref();
        let found =
            [Some(label), own].into_iter().flatten().find_map(|it| explorer.value_named(it));
        let Some((block, class)) = found else { return Ok(None) };
        let atlas = &explorer.atlases[block];
        let base = Base::new(atlas, &self.first.selections[block]);
        let chosen = base.chosen[class].map(|node| atlas.forms.of(node));
        let demand = |form| Demand { block, class, form, pins: chosen != Some(form) };
        self.insist(atlas.forms_of(class).into_iter().map(demand).collect())?;
        Ok(Some(self.value(block, class, &base)))
    }

    fn value(&self, block: usize, class: ClassId, base: &Base<'_>) -> Value {
        let (explorer, atlas) = (self.explorer, &self.explorer.atlases[block]);
        let (name, constant) = (&atlas.names[class], atlas.is_constant(class));
        let mut alternatives = Vec::new();
        for form in atlas.forms_of(class).into_iter().filter(|_| !constant) {
            let has = |node: &_| atlas.forms.of(*node) == form;
            let (chosen, written) =
                (base.chosen[class].iter().any(has), name.written.keys().any(has));
            let demand = Demand { block, class, form, pins: !chosen };
            let outcome = self.outcome(demand);
            let program = if chosen { Some(&self.first) } else { outcome.flatten() };
            if program.is_none() && outcome.is_some() && !written {
                continue;
            }
            let nodes = program.map(|it| atlas.chosen(&it.selections[block]));
            let nodes = nodes.as_ref().unwrap_or(&base.completion);
            let node = nodes[class].iter().chain(atlas.graph.nodes_of(class)).copied().find(has);
            let adds = |sides: &[Tree; 2]| !has(&sides[0].root()) && has(&sides[1].root());
            let equalities = atlas.equalities_in[class].iter().map(|&at| &atlas.equalities[at]);
            let rules = equalities.filter(|it| !written && adds(&it.sides));
            let rules = rules.map(|it| explorer.rules[it.rule].name.to_string());
            let alternative = Alternative {
                choice: explorer.choice(demand),
                expression: node.map(|node| atlas.spell_node(node, nodes)).unwrap_or_default(),
                rules: rules.unique().take(MAX_RULES).collect(),
                written,
                chosen,
                cost: program.map(|it| it.cost),
                cost_without: outcome.flatten().filter(|_| chosen).map(|it| it.cost),
            };
            alternatives.push((program.map(|it| it.structure), alternative));
        }
        let cost = |it: &Alternative| it.cost.unwrap_or(f64::INFINITY);
        alternatives
            .sort_by(|(_, a), (_, b)| b.chosen.cmp(&a.chosen).then(cost(a).total_cmp(&cost(b))));
        // The same program in another layout is no alternative.
        let mut seen = FxHashSet::default();
        alternatives
            .retain(|(structure, it)| structure.is_none_or(|it| seen.insert(it)) || it.written);
        Value {
            name: name.label.clone(),
            line: explorer.line(atlas, class),
            ty: match name.place.filter(|_| name.is_own) {
                Some(place) => explorer.input.ops[place].ty.clone(),
                None => type_name(&atlas.facts[class].ty),
            },
            constant,
            alternatives: alternatives.into_iter().map(|(_, it)| it).collect(),
        }
    }
}
