//! The generic clone: iterative, and true to cycles and sharing.

use crate::vtable::Entry;
use crate::{Class, Pmc, Res, Rooted, Runtime};
use hashbrown::HashMap;
use smallvec::SmallVec;

impl Pmc {
    /// A copy that shares everything that this object refers to. No `init` or override runs.
    #[inline]
    pub fn shallow_clone(self, rt: &Runtime) -> Pmc {
        let Some(class) = self.class() else { return Pmc::NULL };
        if let Some(copy) = self.bitwise_copy(rt, class) {
            return copy;
        }
        let copy = class.allocate(rt);
        copy.copy_all_slots(rt, self);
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
        if !self.clone_few_leaves(rt, root) {
            self.clone_children(rt, root)?;
        }
        Ok(root)
    }

    /// Does the work of [`Pmc::clone_children`] with no table, if `root` owns only a few objects
    /// that own nothing themselves. Otherwise it changes nothing, and returns false.
    // Unrooted: nothing here can collect.
    fn clone_few_leaves(self, rt: &Runtime, root: Pmc) -> bool {
        const FEW: usize = 16;
        let is_leaf = |class: Class| {
            let layout = class.layout();
            !class.customizes(Entry::clone) && !layout.clones_deeply && !layout.is_watched.get()
        };
        let (mut count, mut are_leaves) = (0, true);
        root.visit_owned(&mut |child| {
            count += 1;
            are_leaves &= count <= FEW && child.class().is_none_or(is_leaf);
        });
        if !are_leaves {
            return false;
        }
        let mut copies = SmallVec::<[(Pmc, Pmc); FEW]>::new();
        root.visit_owned(&mut |child| {
            let known = copies.iter().find(|copy| copy.0 == *child).map(|copy| copy.1);
            let copy = known.unwrap_or_else(|| child.shallow_clone(rt));
            copies.push((std::mem::replace(child, copy), copy));
        });
        true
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
