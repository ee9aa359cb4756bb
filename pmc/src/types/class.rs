use crate::Entry;
use crate::prelude::*;

/// A class. The class of every class is Class or a subclass of it.
#[pmc_type(name = "Class")]
pub struct ClassObject {
    #[attribute(read_only)]
    pub name: Field<Str>,
    #[attribute(read_only, shared)]
    pub namespace: Field<Pmc>,
}

#[pmc_impl]
impl ClassObject {}

impl Class {
    /// What `new` does: a copy of the skeleton, initialised.
    #[inline]
    pub fn instantiate(self, rt: &Runtime, initializer: Option<Value>) -> Res<Pmc> {
        let object = self.allocate(rt);
        match initializer {
            None if !self.customizes(Entry::init) => {}
            None => object.init(rt)?,
            Some(Value::Int(int)) => object.init_int(rt, int)?,
            Some(other) => object.init_pmc(rt, other.to_pmc(rt)?)?,
        }
        Ok(object)
    }
}

impl Runtime {
    /// The class that a name, a key, a namespace or a class object stands for.
    pub fn find_class(&self, name: Value) -> Res<Option<Class>> {
        if let Value::Pmc(pmc) = name
            && (pmc.is_null() || pmc.as_class().is_some())
        {
            return Ok(pmc.as_class());
        }
        for hll in [self.current_hll(), 0] {
            if let Some(class) =
                self.hll_namespace(hll).find_path(self, name)?.and_then(|found| found.class())
            {
                return Ok(Some(class));
            }
        }
        Ok(None)
    }

    /// Like [`Runtime::find_class`], but an error if there is none.
    pub fn require_class(&self, name: Value) -> Res<Class> {
        match self.find_class(name)? {
            Some(class) => Ok(class),
            None => {
                Err(self
                    .error(ErrorKind::NoClass, format!("Class '{}' not found", name.to_str(self)?)))
            }
        }
    }
}
