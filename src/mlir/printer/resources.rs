//! The resources that a module uses: a name for each, and the section that holds them.

use std::io;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::attribute::Key;
use crate::ir::{Attribute, ElementsData, Op, Resource};

#[derive(Default)]
pub(super) struct Resources {
    /// In order of first use.
    names: IndexMap<Arc<Resource>, Arc<str>>,
    taken: FxHashSet<Arc<str>>,
}

impl Resources {
    /// Names the resources of a verbatim `op`. Its text cannot be changed, so it chooses first.
    pub(super) fn reserve(&mut self, op: &Op) {
        let list = op.property("resources").filter(|_| op.name == Op::VERBATIM);
        for used in list.and_then(Attribute::as_array).unwrap_or_default() {
            if let Attribute::Elements(elements) = used
                && let ElementsData::Resource(resource) = &elements.data
            {
                self.name(resource);
            }
        }
    }

    /// Notes that `resource` must be printed, and returns a name that no other one has.
    pub(super) fn name(&mut self, resource: &Arc<Resource>) -> Arc<str> {
        let is_anonymous = *resource.name == *Resource::ANONYMOUS && resource.digits().is_none();
        let (mut name, mut suffix) = (resource.name.clone(), self.names.len());
        let choose = || {
            while !is_anonymous && !self.taken.insert(name.clone()) {
                name = format!("{}_{suffix}", resource.name).into();
                suffix += 1;
            }
            name
        };
        self.names.entry(resource.clone()).or_insert_with(choose).clone()
    }

    pub(super) fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        self.names.keys().try_for_each(|resource| resource.check()).map_err(io::Error::other)?;
        let mut any = false;
        for (resource, name) in &self.names {
            let Some(digits) = resource.digits() else { continue };
            let lead = if any { "," } else { "\n{-#\n  dialect_resources: {\n    builtin: {" };
            write!(out, "{lead}\n      {}: \"0x", Key(name))?;
            out.write_all(digits)?;
            out.write_all(b"\"")?;
            any = true;
        }
        if any { out.write_all(b"\n    }\n  }\n#-}\n") } else { Ok(()) }
    }
}
