//! Globals, calls and objects.

use super::error::MachineResult;
use super::{Engine, Entered, FromValue, FromValues, IntoValue, IntoValues, Result, Value};
use pmc::{Args, ErrorKind, Kind, Pmc, Rooted, Value as Raw};

impl Entered<'_> {
    #[inline(always)]
    fn call<R: FromValues>(self, callable: Pmc, args: Args) -> MachineResult<R> {
        self.0.call_lending(
            callable,
            args,
            #[inline(always)]
            |results| R::receive(self, results),
        )?
    }
}

impl Engine {
    /// Makes a value from a Rust one.
    pub fn value(&self, value: impl IntoValue) -> Result<Value> {
        self.enter(|entered| Ok(Value::rooting(entered, value.into_raw(entered)?)))
    }

    /// Converts a value to a Rust one.
    pub fn read<T: FromValue>(&self, value: &Value) -> Result<T> {
        self.enter(|entered| T::from_raw(entered, value.raw(entered)?))
    }

    /// Finds a sub or a variable. A `;` follows each namespace, as in `Geometry;Point;origin`.
    ///
    /// The path starts in the default language or, failing that, with the name of another.
    pub fn global(&self, path: &str) -> Result<Value> {
        self.enter(|entered @ Entered(vm)| {
            let mut parts = path.split(';');
            let name = vm.str(parts.next_back().unwrap_or_default());
            let found = [vm.hll_namespace(0), vm.root_namespace()].into_iter().find_map(|start| {
                let namespace = parts.clone().try_fold(start, |at, part| at.child(vm.str(part)))?;
                namespace.lookup(name).non_null()
            });
            let missing = || vm.error(ErrorKind::GlobalNotFound, format!("No global '{path}'"));
            Ok(Value::rooting(entered, found.ok_or_else(missing)?.into()))
        })
    }

    /// Stores a variable in the default language, and makes the namespaces on its path.
    pub fn set_global(&self, path: &str, value: impl IntoValue) -> Result<()> {
        self.enter(|entered @ Entered(vm)| {
            let value = value.into_raw(entered)?.to_pmc(vm)?;
            let mut parts = path.split(';').map(|part| vm.intern(part));
            let name = parts.next_back().unwrap_or_default();
            let namespace = parts.fold(vm.hll_namespace(0), |at, part| at.make_child(vm, part));
            namespace.store(vm, name, value);
            Ok(())
        })
    }

    /// Calls a sub or anything else callable. Results that `R` has no place for are dropped.
    #[inline]
    pub fn call<R: FromValues>(&self, callable: &Value, args: impl IntoValues) -> Result<R> {
        self.enter(|entered| {
            let callable = callable.pmc(entered)?;
            args.pass(
                entered,
                #[inline(always)]
                |args| entered.call(callable, Args::positional(args)),
            )
        })
    }

    /// [`Engine::call`], for a caller that stores the results itself: `each` is given them in turn.
    #[inline]
    pub fn call_into(
        &self,
        callable: &Value,
        args: impl IntoValues,
        mut each: impl FnMut(Value),
    ) -> Result<()> {
        self.enter(|entered @ Entered(vm)| {
            let callable = callable.pmc(entered)?;
            args.pass(
                entered,
                #[inline(always)]
                |args| {
                    Ok(vm.call_lending(
                        callable,
                        Args::positional(args),
                        #[inline(always)]
                        |results| {
                            for &result in results {
                                each(Value::rooting(entered, result));
                            }
                        },
                    )?)
                },
            )
        })
    }

    /// [`Engine::call`], with `:named` arguments too.
    pub fn call_named<R: FromValues>(
        &self,
        callable: &Value,
        args: impl IntoValues,
        named: &[(&str, Value)],
    ) -> Result<R> {
        self.enter(|entered @ Entered(vm)| {
            let callable = callable.pmc(entered)?;
            let pair = |(name, value): &(&str, Value)| Ok((vm.intern(name), value.raw(entered)?));
            let named = &named.iter().map(pair).collect::<MachineResult<Rooted<_, 4>>>()?;
            args.pass(entered, |positional| entered.call(callable, Args { positional, named }))
        })
    }

    pub fn call_method<R: FromValues>(
        &self,
        object: &Value,
        name: &str,
        args: impl IntoValues,
    ) -> Result<R> {
        self.enter(|entered @ Entered(vm)| {
            let object = object.pmc(entered)?;
            let method = vm.require_method(object, vm.intern(name))?;
            args.pass(entered, |args| {
                let all: Rooted<Raw, 6> = [object.into()].iter().chain(args).copied().collect();
                entered.call(method, Args::positional(&all))
            })
        })
    }

    /// Makes an instance, as `new` does. A `;` separates the parts of a nested class's name.
    pub fn new_object(&self, class: &str) -> Result<Value> {
        self.enter(|entered @ Entered(vm)| {
            let class = vm.class_at_path(class)?;
            Ok(Value::rooting(entered, class.instantiate(vm, None)?.into()))
        })
    }

    /// The name of a value's class, or of the one that would box it.
    pub fn class_name(&self, value: &Value) -> Result<String> {
        self.enter(|entered| Ok(value.pmc(entered)?.class_name()))
    }

    pub fn attribute<T: FromValue>(&self, object: &Value, name: &str) -> Result<T> {
        self.enter(|entered @ Entered(vm)| {
            let found = object.pmc(entered)?.get_attribute(vm, None, vm.intern(name), Kind::Pmc)?;
            T::from_raw(entered, found)
        })
    }

    pub fn set_attribute(&self, object: &Value, name: &str, value: impl IntoValue) -> Result<()> {
        self.enter(|entered @ Entered(vm)| {
            let (object, value) = (object.pmc(entered)?, value.into_raw(entered)?);
            Ok(object.set_attribute(vm, None, vm.intern(name), value)?)
        })
    }

    /// `aggregate[key]`
    pub fn get<T: FromValue>(&self, aggregate: &Value, key: impl IntoValue) -> Result<T> {
        self.enter(|entered @ Entered(vm)| {
            let (aggregate, key) = (aggregate.pmc(entered)?, key.into_raw(entered)?);
            T::from_raw(entered, aggregate.get_keyed(vm, key, Kind::Pmc)?)
        })
    }

    /// `aggregate[key] = value`
    pub fn set(&self, aggregate: &Value, key: impl IntoValue, value: impl IntoValue) -> Result<()> {
        self.enter(|entered @ Entered(vm)| {
            let (aggregate, key) = (aggregate.pmc(entered)?, key.into_raw(entered)?);
            Ok(aggregate.set_keyed(vm, key, value.into_raw(entered)?)?)
        })
    }

    /// How many elements an aggregate has.
    pub fn elements(&self, aggregate: &Value) -> Result<i64> {
        self.enter(|entered @ Entered(vm)| Ok(aggregate.pmc(entered)?.elements(vm)?))
    }

    /// Shows `look` the struct of an object of a native type, or of a subclass of it.
    ///
    /// # Safety
    /// `look` keeps [the rules for handles](crate::native#safety). In particular it returns no
    /// handle, and does not use the struct after it has called the engine.
    #[allow(unsafe_code)]
    pub unsafe fn with_native<T: pmc::Native, R>(
        &self,
        object: &Value,
        look: impl FnOnce(&T) -> R,
    ) -> Result<R> {
        self.enter(|entered @ Entered(vm)| Ok(look(&*object.pmc(entered)?.expect::<T>(vm)?)))
    }
}
