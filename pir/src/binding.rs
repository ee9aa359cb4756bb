//! Which sub of a file a name means. The compiler follows these rules, and the disassembler
//! chooses its names by them.

use crate::{StringId, Sub, SubId};
use hashbrown::HashMap;

#[derive(Default)]
pub struct SubIndex {
    first_by_id: HashMap<StringId, SubId>,
    /// By namespace number and name.
    first_by_name: HashMap<(u32, StringId), SubId>,
    first_in_hll: HashMap<(Option<StringId>, u32, StringId), SubId>,
    latest_by_id: HashMap<StringId, SubId>,
    latest_by_name: HashMap<StringId, SubId>,
    namespace_numbers: HashMap<Vec<StringId>, u32>,
    subs: Vec<Entry>,
}

struct Entry {
    hll: Option<StringId>,
    namespace: u32,
    is_multi: bool,
}

impl SubIndex {
    /// Adds the next sub of the file.
    pub fn add(&mut self, sub: &Sub) {
        let id = SubId(self.subs.len() as u32);
        let fresh = self.namespace_numbers.len() as u32;
        let namespace = *self.namespace_numbers.entry_ref(&sub.namespace[..]).or_insert(fresh);
        self.subs.push(Entry { hll: sub.hll, namespace, is_multi: sub.multi.is_some() });
        self.first_by_id.entry(sub.subid).or_insert(id);
        self.first_by_name.entry((namespace, sub.name)).or_insert(id);
        self.first_in_hll.entry((sub.hll, namespace, sub.name)).or_insert(id);
        self.latest_by_id.insert(sub.subid, id);
        self.latest_by_name.insert(sub.name, id);
    }

    /// What a call of `name` is bound to: the first sub of that name in the caller's namespace.
    /// A multi is left for run time, when all its variants are known.
    pub fn called(&self, name: StringId, caller: SubId) -> Option<SubId> {
        let Entry { hll, namespace, .. } = self.subs[caller.0 as usize];
        let own = self.first_in_hll.get(&(hll, namespace, name));
        let found = *own.or_else(|| self.first_by_name.get(&(namespace, name)))?;
        (!self.subs[found.0 as usize].is_multi).then_some(found)
    }

    /// What `.const 'Sub'` means: a subid, or else a name.
    pub fn constant(&self, name: StringId, within: Option<SubId>) -> Option<SubId> {
        self.first_by_id.get(&name).copied().or_else(|| self.called(name, within?))
    }

    /// What `:outer` means on the sub that is added next: the latest with that subid or name.
    pub fn outer(&self, name: StringId) -> Option<SubId> {
        self.latest_by_id.get(&name).or_else(|| self.latest_by_name.get(&name)).copied()
    }
}
