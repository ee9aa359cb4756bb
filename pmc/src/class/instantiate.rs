//! What `new` does.

use super::Class;
use crate::types::{Hash, Null};
use crate::{Entry, Override, Pmc, Res, Runtime, Value};

impl Class {
    /// Whether its metaclass overrides `instantiate`, so that `new` is more than allocate and `init`.
    #[inline]
    pub fn has_custom_instantiate(self) -> bool {
        let metaclass = self.pmc().class();
        metaclass.is_some_and(|meta| meta.find_override(Override::of(Entry::instantiate)).is_some())
    }

    /// A new, initialised instance.
    #[inline]
    pub fn instantiate(self, rt: &Runtime, initializer: Option<Value>) -> Res<Pmc> {
        if self.has_custom_instantiate() {
            return self.pmc().instantiate(rt, initializer.unwrap_or_default().to_pmc(rt)?);
        }
        self.construct(rt, initializer)
    }

    /// Ends any attempt if a program could tell that an instance was made and abandoned: a new
    /// class takes a number, and a `destroy` override is told of each object.
    #[inline(always)]
    pub(crate) fn prepare_to_allocate(self, rt: &Runtime) -> Res<()> {
        if self.layout().is_watched.get() {
            rt.become_irrevocable()?;
        }
        Ok(())
    }

    /// A copy of the skeleton, initialised.
    #[inline]
    pub(crate) fn construct(self, rt: &Runtime, initializer: Option<Value>) -> Res<Pmc> {
        self.prepare_to_allocate(rt)?;
        let object = if self.is_outdated() { self.current(rt) } else { self }.allocate(rt);
        match initializer {
            None if !self.customizes(Entry::init) => {}
            None if self.native().is_some() && object.is::<Null>() => return Ok(Pmc::NULL),
            None => object.init(rt)?,
            Some(Value::Int(int)) => self.initialize_from_int(rt, object, int)?,
            Some(other) => self.initialize_from(rt, object, other.to_pmc(rt)?)?,
        }
        Ok(object)
    }

    /// As on Parrot, a user class's instance is initialised as usual and then set to the int.
    fn initialize_from_int(self, rt: &Runtime, object: Pmc, int: i64) -> Res<()> {
        let overrides = |entry| self.find_override(Override::of(entry)).is_some();
        if self.native().is_some() || overrides(Entry::init_int) {
            return object.init_int(rt, int);
        }
        object.init(rt)?;
        if self.natively_customizes(Entry::init_int) && !overrides(Entry::set_integer_native) {
            return object.init_int(rt, int);
        }
        object.set_integer_native(rt, int)
    }

    /// For a user class a Hash gives attributes, whatever a native base would make of it.
    fn initialize_from(self, rt: &Runtime, object: Pmc, initializer: Pmc) -> Res<()> {
        if self.native().is_some() {
            return object.init_pmc(rt, initializer);
        }
        if initializer.is_null() {
            return object.init(rt);
        }
        let is_overridden = self.find_override(Override::of(Entry::init_pmc)).is_some();
        if initializer.is::<Hash>() && !is_overridden && !self.layout().is_metaclass {
            return crate::vtable::defaults::init_pmc(object, rt, initializer);
        }
        object.init_pmc(rt, initializer)
    }
}
