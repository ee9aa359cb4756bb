//! The generic clone: iterative, and true to cycles and sharing.

use crate::vtable::Entry;
use crate::{Pmc, Res, Rooted, Runtime};
use hashbrown::HashMap;

impl Pmc {
    /// A copy that shares everything that this object refers to. No `init` or override runs.
    #[inline]
    pub fn shallow_clone(self, rt: &Runtime) -> Pmc {
        let Some(class) = self.class() else { return Pmc::NULL };
        if let Some(copy) = self.bitwise_copy(rt, class) {
            return copy;
        }
        let copy = class.allocate(rt);
        copy.copy_slots(rt, 0, self, 0, class.layout().slots.len());
        copy
    }

    /// What `clone` does unless a class says otherwise: PMC attributes are cloned in turn, except
    /// those flagged `shared`. An object on the way that has its own `clone` gets that called.
    pub fn generic_clone(self, rt: &Runtime) -> Res<Pmc> {
        let Some(class) = self.class() else { return Ok(Pmc::NULL) };
        class.prepare_to_allocate(rt)?;
        let root = self.shallow_clone(rt);
        if !class.layout().clones_deeply {
            return Ok(root);
        }
        rt.check_stack()?;
        self.clone_children(rt, root).map(|()| root)
    }

    /// Replaces what `root`, a shallow clone of this object, owns with clones.
    // Unrooted: each object here is in `copies` or is held by one that is, and `kept` has those.
    fn clone_children(self, rt: &Runtime, root: Pmc) -> Res<()> {
        let mut copies: HashMap<Pmc, Pmc> = HashMap::from([(self, root)]);
        // Only a `clone` entry can collect, so this starts with the first call of one.
        let mut kept: Option<Rooted<(Pmc, Pmc)>> = None;
        let mut unfinished: Vec<Pmc> = vec![root];
        let mut children: Vec<Pmc> = Vec::new();
        while let Some(copy) = unfinished.pop() {
            // Gather, replace, then store, so that no borrow of `copy` spans an override.
            copy.visit_owned(&mut |child| children.push(*child));
            for child in &mut children {
                let (original, Some(class)) = (*child, child.class()) else { continue };
                if let Some(&known) = copies.get(&original) {
                    *child = known;
                    continue;
                }
                if class.customizes(Entry::clone) {
                    kept.get_or_insert_with(|| copies.iter().map(|(&a, &b)| (a, b)).collect());
                    *child = original.clone_object(rt)?;
                } else {
                    class.prepare_to_allocate(rt)?;
                    *child = original.shallow_clone(rt);
                    if class.layout().clones_deeply {
                        unfinished.push(*child);
                    }
                }
                copies.insert(original, *child);
                rt.require_memory(copies.capacity() * size_of::<(Pmc, Pmc)>())?;
                if let Some(kept) = &mut kept {
                    kept.push((original, *child));
                }
            }
            let mut replacements = children.drain(..);
            copy.visit_owned(&mut |child| *child = replacements.next().unwrap_or(*child));
        }
        Ok(())
    }
}
