//! Finding what a call site calls, behind its caches.

use crate::Vm;
use crate::code::sites::{CallSite, MultiChoice};
use crate::types::DynLexPad;
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::{Global, Key, MultiSub};

/// How many combinations of argument classes a site remembers.
const MULTI_CHOICES: usize = 8;

impl Vm {
    /// The method that a call of `name` on `object` runs.
    #[inline(always)]
    pub(crate) fn method_for(&self, site: &CallSite, object: Pmc, name: Str) -> Res<Pmc> {
        self.plain_method_for(site, object, name)
            .map_or_else(|| self.ask_for_method(object, name), Ok)
    }

    #[inline(never)]
    fn ask_for_method(&self, object: Pmc, name: Str) -> Res<Pmc> {
        if object.is_null() {
            let message = format!("Null PMC access in find_method('{name}')");
            return Err(self.error(ErrorKind::NullRegAccess, message));
        }
        self.require_method(object, name)
    }

    /// [`Vm::method_for`], where that neither throws nor runs PIR.
    #[inline(always)]
    pub(crate) fn plain_method_for(&self, site: &CallSite, object: Pmc, name: Str) -> Option<Pmc> {
        site.refresh(self);
        if let Some(method) = site.methods.get(object.class_word()) {
            return Some(method);
        }
        let class = object.class().filter(|class| !class.customizes(Entry::find_method))?;
        let method = class.resolve_method(self, name).non_null()?;
        if site.has_constant_name {
            site.methods.add(self, object.class_word(), method, method);
        }
        Some(method)
    }

    /// Where the running sub finds a global of this name: in its namespace, or in its language's.
    fn visible_global(&self, name: Str) -> Option<Ref<Global>> {
        let is_set = |global: &Ref<Global>| !global.value.get().is_null();
        let own = self.current_namespace().find_global(name).filter(is_set);
        own.or_else(|| self.hll_namespace(self.current_hll()).find_global(name))
    }

    /// The first variable of this name that `code` sees, even if it is null.
    pub(crate) fn nearest_global(&self, code: crate::code::Code, name: Str) -> Option<Ref<Global>> {
        code.namespace(self)
            .find_global(name)
            .or_else(|| self.hll_namespace(code.hll).find_global(name))
    }

    /// The class whose name has these parts, with `;` between them.
    pub(crate) fn class_at_path(&self, path: &str) -> Res<Class> {
        let parts: Rooted<Value, 4> =
            path.split(';').map(|part| self.intern(part).into()).collect();
        let key = if let [only] = *parts { only } else { Key::from_parts(self, &parts).into() };
        // A class of another language has its full name, but no path from this one.
        let named = || Runtime::classes(self).into_iter().find(|class| class.full_name() == path);
        self.find_class(key)?.or_else(named).ok_or_else(|| self.no_such_class(key))
    }

    /// The lexical or global of this name, or null.
    pub(crate) fn find_name(&self, name: Str) -> Res<Pmc> {
        if let Some(pad) = DynLexPad::holding(self, self.frame().scopes(), name)
            && let Some(found) =
                pad.get_keyed(self, name.into(), Kind::Pmc)?.to_pmc(self)?.non_null()
        {
            return Ok(found);
        }
        if let Some((frame, register)) = self.frame().find_lexical(self, name)
            && let Some(found) = frame.get(register).to_pmc(self)?.non_null()
        {
            return Ok(found);
        }
        Ok(self.visible_global(name).map_or(Pmc::NULL, |global| global.value.get()))
    }

    pub(crate) fn require_sub(&self, name: Str) -> Res<Pmc> {
        let missing =
            || self.error(ErrorKind::GlobalNotFound, format!("Could not find sub {name}"));
        self.find_name(name)?.non_null().ok_or_else(missing)
    }

    /// [`Vm::require_sub`] behind the site's caches.
    #[inline]
    pub(crate) fn sub_named(&self, site: &CallSite, name: Str) -> Res<Pmc> {
        if site.has_constant_name
            && !self.has_added_lexicals.get()
            && site.extras().lexical.find(self, self.frame(), || name).is_none()
        {
            let cached = site
                .extras()
                .lexical
                .global
                .get(self)
                .and_then(|global| global.exactly(self.core().global));
            if let Some(sub) = cached.and_then(|global| global.value.get().non_null()) {
                return Ok(sub);
            }
            // A nearer variable that is null now could be set with no change of epoch.
            let nearest = self.nearest_global(self.frame().code, name);
            site.extras().lexical.global.set(self, nearest.map(Ref::pmc).unwrap_or_default());
        }
        self.require_sub(name)
    }

    /// The candidate for the site's arguments, if `callee` is a MultiSub and the site can tell.
    pub(crate) fn choose_candidate(&self, site: &CallSite, callee: Pmc) -> Res<Option<Pmc>> {
        let multi = callee.exactly::<MultiSub>(self.classes().multi_sub);
        let (Some(multi), Some(count)) = (multi, site.arguments.fixed_positionals) else {
            return Ok(None);
        };
        let frame = self.frame();
        let class_words = site.arguments.items[..count].iter().filter_map(|item| {
            match frame.get(item.register) {
                Value::Pmc(pmc) => Some(pmc.class_word()),
                _ => None,
            }
        });
        site.refresh(self);
        let fits = |choice: &&MultiChoice| {
            choice.multi == callee && class_words.clone().eq(choice.class_words.iter().copied())
        };
        if let Some(choice) = site.extras().multis.borrow().iter().find(fits) {
            return Ok(Some(choice.candidate));
        }
        let candidate = site
            .arguments
            .with_values(self, |args| MultiSub::select(multi, self, args.positional))?;
        // A class word does not tell one class object from another.
        let is_metaclass = |class: pmc::Class| class.layout().is_metaclass;
        if class_words.clone().filter_map(crate::code::class_of_word).any(is_metaclass) {
            return Ok(Some(candidate));
        }
        site.refresh(self);
        let mut choices = site.extras().multis.borrow_mut();
        if choices.len() == MULTI_CHOICES {
            choices.remove(0);
        }
        let choice = MultiChoice { multi: callee, class_words: class_words.collect(), candidate };
        choice.objects().for_each(|object| self.heap.keep_for_cache(object));
        choices.push(choice);
        Ok(Some(candidate))
    }
}
