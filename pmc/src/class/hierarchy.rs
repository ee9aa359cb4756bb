//! Parents, the C3 linearization, and mixins.

use super::Class;
use crate::{ErrorKind, Res, Runtime};
use hashbrown::{HashMap, HashSet};
use std::rc::Rc;

/// Each class lists its ancestors, so a chain of classes takes room with the square of its length.
const MAX_ANCESTORS: usize = 5000;

impl Class {
    /// Its direct parents, without mixins.
    pub fn parents(self) -> Vec<Class> {
        self.identity().parents.borrow().clone()
    }

    /// The parents that a native class got late.
    pub fn mixins(self) -> Vec<Class> {
        self.identity().mixins.borrow().clone()
    }

    /// Shows `read` its parents and its mixins.
    pub(crate) fn with_parents<T>(self, read: impl FnOnce(&[Class], &[Class]) -> T) -> T {
        let class = self.identity();
        read(&class.parents.borrow(), &class.mixins.borrow())
    }

    /// Itself and its ancestors in C3 order, without mixins.
    pub fn linearization(self) -> Rc<[Class]> {
        self.linearization.borrow().clone()
    }

    /// The linearization, and then the mixins with their ancestors: where methods are looked for.
    #[inline]
    pub fn search_order(self) -> Rc<[Class]> {
        self.search_order.borrow_mut().get_or_insert_with(|| self.append_mixins()).clone()
    }

    #[cold]
    fn append_mixins(self) -> Rc<[Class]> {
        let linearization = self.linearization();
        if linearization.iter().all(|class| class.mixins.borrow().is_empty()) {
            return linearization;
        }
        let mut order = linearization.to_vec();
        let mut next = 0;
        while let Some(&class) = order.get(next) {
            for mixin in class.mixins.borrow().iter() {
                for &ancestor in mixin.linearization().iter() {
                    if !order.contains(&ancestor) {
                        order.push(ancestor);
                    }
                }
            }
            next += 1;
        }
        order.into()
    }

    /// Whether it is `other` or inherits from it, through a mixin too.
    #[inline]
    pub fn is_a(self, other: Class) -> bool {
        let class = self.identity();
        let known = class.search_order.borrow().as_ref().map(|order| order.contains(&other));
        self == other || known.unwrap_or_else(|| class.search_order().contains(&other))
    }

    /// Whether `other` is in its linearization.
    #[inline]
    pub(crate) fn has_ancestor(self, other: Class) -> bool {
        self.linearization.borrow().contains(&other)
    }

    /// Whether `base` is a native type whose struct its instances contain.
    pub fn has_native_base(self, base: Class) -> bool {
        base.native().is_some() && self.identity().linearization.borrow().contains(&base)
    }

    /// The native types that it inherits from, without those that they extend.
    pub(super) fn native_bases(self) -> impl DoubleEndedIterator<Item = Class> {
        let mut bases: Vec<Class> = Vec::new();
        for &class in self.linearization().iter().filter(|class| class.native().is_some()) {
            if !bases.iter().any(|base| base.has_native_base(class)) {
                bases.push(class);
            }
        }
        bases.into_iter()
    }

    /// Whether Parrot would give its instances a `proxy` attribute for `base`, or for any base.
    pub fn has_proxy_for(self, base: Option<Class>) -> bool {
        let is_proxied = |class: &Class| *class != self && self.has_native_base(*class);
        base.map_or_else(|| self.linearization().iter().any(is_proxied), |base| is_proxied(&base))
    }

    /// Itself and every class that inherits from it, each after all its parents among them.
    pub(super) fn descendants(self) -> Vec<Class> {
        let mut found = vec![self];
        if self.children.borrow().is_empty() {
            return found;
        }
        let mut seen: HashSet<Class> = HashSet::from([self]);
        let mut next = 0;
        while let Some(&class) = found.get(next) {
            found.extend(class.children.borrow().iter().filter(|&&child| seen.insert(child)));
            next += 1;
        }
        // A class's linearization is longer than any of its ancestors'.
        found.sort_by_key(|class| class.linearization.borrow().len());
        found
    }

    /// Adds a parent. A native class takes it as a mixin, which adds methods and nothing else.
    pub fn add_parent(self, rt: &Runtime, parent: Class) -> Res<()> {
        let refuse = |message: String| Err(rt.error(ErrorKind::InvalidOperation, message));
        let (name, parent_name) = (self.full_name(), parent.full_name());
        if parent == self {
            return refuse("Can't be own parent".into());
        }
        if self.parents.borrow().contains(&parent) || self.mixins.borrow().contains(&parent) {
            return refuse(format!(
                "The class '{name}' already has a parent class '{parent_name}'. It may have been supplied by a role"
            ));
        }
        if self.native().is_some() {
            self.mixins.borrow_mut().push(parent);
            parent.children.borrow_mut().push(self);
            self.members_changed(rt);
            return Ok(());
        }
        if parent.linearization.borrow().contains(&self) {
            return refuse(format!(
                "Loop in class hierarchy: '{name}' is an ancestor of '{parent_name}'"
            ));
        }
        if parent.linearization.borrow().len() - 1 > MAX_ANCESTORS {
            return refuse(format!("A parent may have at most {MAX_ANCESTORS} ancestors"));
        }
        // An object that exists cannot become a class.
        let makes_classes = |class: Class| class.has_native_base(*rt.core().class);
        let would_become_class = |class: &Class| class.is_sealed() && !makes_classes(*class);
        if self.is_sealed() || makes_classes(parent) && self.heirs().iter().any(would_become_class)
        {
            return Err(super::members::sealed(rt));
        }
        self.change_parents(rt, |parents| parents.push(parent))?;
        parent.children.borrow_mut().push(self);
        Ok(())
    }

    pub fn remove_parent(self, rt: &Runtime, parent: Class) -> Res<()> {
        if self.mixins.borrow().contains(&parent) {
            self.mixins.borrow_mut().retain(|&mixin| mixin != parent);
            self.members_changed(rt);
        } else if self.native().is_none() && self.parents.borrow().contains(&parent) {
            if self.heirs().iter().any(|class| class.is_sealed()) {
                return Err(super::members::sealed(rt));
            }
            self.change_parents(rt, |parents| parents.retain(|&other| other != parent))?;
        } else {
            return Err(
                rt.error(ErrorKind::InvalidOperation, "Can't remove_parent: is not a parent")
            );
        }
        parent.children.borrow_mut().retain(|&child| child != self);
        Ok(())
    }

    /// Its [descendants](Class::descendants), without those that have it only as a mixin.
    fn heirs(self) -> Vec<Class> {
        let mut heirs = self.descendants();
        heirs.retain(|class| class.linearization.borrow().contains(&self));
        heirs
    }

    /// Applies `change`, unless no new order exists.
    fn change_parents(self, rt: &Runtime, change: impl FnOnce(&mut Vec<Class>)) -> Res<()> {
        let (family, variants): (Vec<Class>, Vec<Class>) =
            self.heirs().into_iter().partition(|&class| class.identity() == class);
        let old_parents = self.parents();
        let old_orders: Vec<_> = family.iter().map(|class| class.linearization()).collect();
        change(&mut self.parents.borrow_mut());
        if !family.iter().all(|class| class.linearize()) {
            self.parents.replace(old_parents);
            family
                .iter()
                .zip(old_orders)
                .for_each(|(class, order)| drop(class.linearization.replace(order)));
            let message = "Could not build C3 linearization: ambiguous hierarchy";
            return Err(rt.error(ErrorKind::IllInherit, message));
        }
        for (&class, old_order) in family.iter().zip(&old_orders) {
            let own_variants = variants.iter().filter(|variant| variant.identity() == class);
            if class.is_sealed() || own_variants.clone().next().is_some() {
                class.take_late_ancestors(rt, old_order, own_variants.copied());
            }
        }
        self.members_changed(rt);
        Ok(())
    }

    pub(super) fn link_native_parent(self, parent: Class) {
        self.parents.borrow_mut().push(parent);
        parent.children.borrow_mut().push(self);
        self.linearize();
    }

    /// Computes the C3 order from its parents' orders. Returns whether there is one.
    fn linearize(self) -> bool {
        let parents = self.parents();
        let orders: Vec<_> = parents.iter().map(|parent| parent.linearization()).collect();
        let merged = c3_merge(self, orders.iter().map(|order| &**order).collect(), &parents);
        let Some(merged) = merged else { return false };
        self.note_external(size_of_val(&*merged));
        self.linearization.replace(merged.into());
        true
    }
}

/// The C3 order of a class, if it has one, from its parents and their orders.
pub(crate) fn c3_merge<'a, T: Copy + Eq + std::hash::Hash>(
    class: T,
    mut lists: Vec<&'a [T]>,
    parents: &'a [T],
) -> Option<Vec<T>> {
    let mut merged = vec![class];
    if let [only] = lists[..] {
        merged.extend_from_slice(only);
        return Some(merged);
    }
    lists.push(parents);
    let mut in_tails = HashMap::<T, usize>::new();
    for &class in lists.iter().flat_map(|list| list.iter().skip(1)) {
        *in_tails.entry(class).or_default() += 1;
    }
    while lists.iter().any(|list| !list.is_empty()) {
        let mut heads = lists.iter().filter_map(|list| list.first());
        let &next = heads.find(|&head| in_tails.get(head).is_none_or(|&count| count == 0))?;
        merged.push(next);
        for list in lists.iter_mut().filter(|list| list.first() == Some(&next)) {
            *list = &list[1..];
            if let Some(count) = list.first().and_then(|head| in_tails.get_mut(head)) {
                *count -= 1;
            }
        }
    }
    Some(merged)
}
