use super::{Exception, Key};
use crate::prelude::*;

/// What a failed lookup of a class or a method was for, so that a report can suggest another.
///
/// It rides in a new exception's `throw_state`, where the interpreter takes it from on throwing.
#[pmc_type(name = "(MissingName)")]
pub struct MissingName {
    /// A method's name, or a class's with `;` between its parts.
    #[attribute(transient)]
    pub name: Field<Str>,
    /// The class that lacks the method. Null if it is a class that is missing.
    #[attribute(shared, transient)]
    pub owner: Field<Pmc>,
    /// The exception's message at first. A program that changes it is reporting something else.
    #[attribute(transient)]
    pub message: Field<Str>,
}

#[pmc_impl]
impl MissingName {
    pub(crate) fn attach(rt: &Runtime, error: Throw, name: Str, owner: Option<Class>) -> Throw {
        if let Some(exception) = error.exception().and_then(Pmc::cast::<Exception>) {
            let missing = rt.create::<MissingName>();
            missing.name.set(name);
            missing.owner.set(owner.map_or(Pmc::NULL, Class::pmc));
            missing.message.set(exception.message.get());
            exception.throw_state.set(missing.pmc());
        }
        error
    }
}

impl Runtime {
    /// The error for a class that is not there. `shown` is `name` as `message` has it.
    #[cold]
    pub fn missing_class(&self, name: Value, shown: Str, message: &str) -> Throw {
        let key = if let Value::Pmc(pmc) = name { pmc.cast::<Key>() } else { None };
        let text = |key: Ref<Key>| match key.part() {
            Value::Str(part) => Some(part.to_string()),
            _ => None,
        };
        let parts: Option<Vec<String>> = key.and_then(|key| Key::chain(key).map(text).collect());
        let name = parts.map_or(shown, |parts| self.str(&parts.join(";")));
        MissingName::attach(self, self.error(ErrorKind::NoClass, message), name, None)
    }
}
