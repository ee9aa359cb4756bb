//! Variants: further layouts of one class, which programs cannot tell from it.
//!
//! An instance of an Integer subclass that overflows needs BigInt's struct under the same class.
//! A class object with static fields needs more slots than its metaclass has. Each gets a variant.
//!
//! So does a sealed class whose ancestor takes a parent with attributes. New instances get that
//! variant's layout, and an old one moves to it when it is first asked for something that it lacks.

use super::{Attribute, Class};
use crate::{Pmc, Res, Runtime, Str};

pub(super) struct Variant {
    linearization: Vec<Class>,
    pub class: Class,
}

/// Whether a class's layout still has room for all that it inherits.
#[derive(Clone, Copy, Default)]
pub(super) enum Succession {
    #[default]
    Current,
    /// It has not, and nothing has needed the larger layout yet.
    Outdated,
    ReplacedBy(Class),
}

impl Pmc {
    /// Gives it the attributes that its class has inherited since it was made, if there are any.
    #[cold]
    pub(crate) fn update_layout(self, rt: &Runtime) -> bool {
        let Some(class) = self.class().filter(|class| class.is_outdated()) else { return false };
        self.reshape(rt, class.current(rt));
        true
    }
}

impl Class {
    /// Whether it has inherited attributes that its layout lacks.
    #[inline(always)]
    pub fn is_outdated(self) -> bool {
        !matches!(self.succession.get(), Succession::Current)
    }

    /// Itself, or if it is outdated the variant that has all its attributes.
    pub fn current(mut self, rt: &Runtime) -> Class {
        loop {
            match self.succession.get() {
                Succession::Current => return self,
                Succession::Outdated => {
                    self.succession.set(Succession::ReplacedBy(self.successor(rt)))
                }
                Succession::ReplacedBy(successor) => self = successor,
            }
        }
    }

    fn successor(self, rt: &Runtime) -> Class {
        let (identity, order) = (self.identity(), self.linearization());
        if self == identity {
            return identity.new_variant(rt, &order);
        }
        let successor = identity.new_variant(rt, &order[1..]);
        successor.own_attributes.replace(self.own_attributes().clone());
        successor
    }

    /// Call on a class with instances, whose linearization has grown from `old_order`.
    pub(super) fn take_late_ancestors(
        self,
        rt: &Runtime,
        old_order: &[Class],
        variants: impl Iterator<Item = Class>,
    ) {
        let order = self.linearization();
        let gained = || order.iter().copied().filter(|class| !old_order.contains(class));
        let grows =
            gained().any(|class| class.native().is_some() || !class.own_attributes().is_empty());
        for class in variants.chain([self]) {
            if class != self {
                let known = class.linearization();
                let mut extended = vec![class];
                if known[1..] == *old_order {
                    extended.extend_from_slice(&order);
                } else {
                    extended.extend_from_slice(&known[1..]);
                    extended.extend(gained().filter(|ancestor| !known.contains(ancestor)));
                }
                class.linearization.replace(extended.into());
            }
            if grows && class.is_sealed() && !class.is_outdated() {
                class.succession.set(Succession::Outdated);
            }
        }
        rt.invalidate_guards();
    }

    /// The class that programs see: itself, unless it is a variant.
    #[inline(always)]
    pub fn identity(self) -> Class {
        self.variant_of.get().unwrap_or(self)
    }

    /// The layout of this class with the native base `to` in place of `from`.
    pub(crate) fn with_native_base(self, rt: &Runtime, from: Class, to: Class) -> Res<Class> {
        if to.native().is_none() || to.layout().is_metaclass || from.layout().is_metaclass {
            return Err(rt.class_cannot_change());
        }
        let identity = self.identity();
        let current = self.linearization();
        let mut order = Vec::new();
        for &class in &current[usize::from(self != identity)..] {
            let replacement = if class == from { to.linearization().to_vec() } else { vec![class] };
            // Where a base occurs twice, the later place keeps it after all that extend it.
            order.retain(|earlier| !replacement.contains(earlier));
            order.extend(replacement);
        }
        Ok(identity.variant_with(rt, order))
    }

    /// The layout of this class with just these native bases, as a thawed object needs it.
    pub(crate) fn with_native_bases(self, rt: &Runtime, natives: &[Class]) -> Class {
        let mut order = self.linearization().to_vec();
        let first = order.iter().position(|base| base.native().is_some()).unwrap_or(order.len());
        let mut rest = order.split_off(first);
        rest.retain(|base| base.native().is_none() || natives.contains(base));
        for base in natives.iter().flat_map(|native| native.linearization().to_vec()) {
            if !rest.contains(&base) {
                order.retain(|&earlier| earlier != base);
                order.push(base);
            }
        }
        order.extend(rest);
        self.variant_with(rt, order)
    }

    fn variant_with(self, rt: &Runtime, order: Vec<Class>) -> Class {
        if *order == *self.linearization() {
            return self.current(rt);
        }
        let known =
            self.variants.borrow().iter().find(|v| v.linearization == order).map(|v| v.class);
        known.map(|class| class.current(rt)).unwrap_or_else(|| {
            let class = self.new_variant(rt, &order);
            self.variants.borrow_mut().push(Variant { linearization: order, class });
            class
        })
    }

    /// Adds a typed attribute to this class object alone.
    pub fn add_static(self, rt: &Runtime, name: Str, type_name: Str) -> Res<()> {
        let current = self.pmc().class().expect("a class object is not null");
        if current.layout().find(None, name).is_some() {
            return Err(self.attribute_exists(rt, name));
        }
        let metaclass = current.identity();
        let mut statics = self.statics();
        statics.push(Attribute { owner: Some(self), ..Attribute::declared(rt, name, type_name) });
        let extended = metaclass.new_variant(rt, &metaclass.linearization());
        extended.own_attributes.replace(statics);
        self.pmc().reshape(rt, extended);
        Ok(())
    }

    /// The descriptors of its static fields.
    pub fn statics(self) -> Vec<Attribute> {
        let variant = self.pmc().class().filter(|class| class.identity() != *class);
        variant.map(|class| class.own_attributes().clone()).unwrap_or_default()
    }

    fn new_variant(self, rt: &Runtime, ancestors: &[Class]) -> Class {
        let variant = rt.new_class();
        variant.variant_of.set(Some(self));
        variant.linearization.replace([variant].iter().chain(ancestors).copied().collect());
        ancestors.iter().for_each(|ancestor| ancestor.children.borrow_mut().push(variant));
        variant.resolve_vtable();
        variant
    }
}
