//! The entries whose overrides need more than a plain call. Each has a module with
//!
//! - `NAMES`, the names that override it, in the order that [`variant`] counts them;
//! - `overridden`, the entry of a class that overrides any of them;
//! - `unpack`, which turns the arguments of one of those names back into the entry's.

use super::overrides::{EntryResult, Selector, call_override, dispatch};
use super::{BinaryOp, Entry, Override, VTable};
use crate::types::Key;
use crate::{Args, Kind, Parameter, Pmc, Res, Runtime, Str, Unpacker, Value, Values};

/// The position among `entry`'s names of the one for arguments with these selectors.
#[inline(always)]
pub fn variant(entry: Entry, selectors: &[usize]) -> usize {
    use Entry::*;
    // As in Parrot's ops, a string key selects the general name rather than `_str`.
    let key = |kind: usize| usize::from(kind == Kind::Int as usize);
    let is_native = |kind: usize| usize::from(kind != Kind::Pmc as usize);
    match (entry, selectors) {
        (get_keyed | set_keyed, &[key_kind, value]) => value * 3 + key(key_kind),
        (exists_keyed | defined_keyed | delete_keyed, &[key_kind]) => key(key_kind),
        (push | unshift | pop | shift, &[value]) => value,
        (arithmetic | i_arithmetic, &[op, right]) => op * 3 + [1, 2, 0, 0][right],
        (concatenate | i_concatenate | repeat | i_repeat, &[right]) => is_native(right),
        _ => 0,
    }
}

/// Like [`dispatch`]. If no native base has the entry, an override for another kind of key serves.
fn dispatch_keyed<T: EntryResult>(
    this: Pmc,
    rt: &Runtime,
    name: Override,
    key: Value,
    value: Option<Value>,
    native: impl FnOnce(&VTable) -> Res<T>,
) -> Res<T> {
    let class = this.class().ok_or_else(|| rt.null_access(name.name()))?;
    let general = name.index() - name.variant() % 3;
    let by_string = (key.kind() != Kind::Int).then_some(general + 2);
    let stand_ins = [Some(general), by_string].into_iter().flatten();
    let stand_ins = stand_ins.filter(|_| !class.natively_customizes(name.entry()));
    for index in [name.index()].into_iter().chain(stand_ins) {
        if let Some(sub) = this.active_override(rt, Override::at(index as u8))? {
            let key = if index == general { Key::wrap(rt, key).into() } else { key };
            let args = [key, value.unwrap_or_default()];
            return call_override(this, rt, sub, &args[..1 + usize::from(value.is_some())]);
        }
    }
    native(&class.native_vtable)
}

fn take_key(rt: &Runtime, variant: usize, from: &mut Unpacker) -> Res<Value> {
    match variant % 3 {
        0 => Value::take(rt, from),
        1 => i64::take(rt, from).map(Value::Int),
        _ => Value::take(rt, from)?.convert(rt, Kind::Str),
    }
}

macro_rules! initializers {
    ($($entry:ident($($name:ident: $type:ty)?);)*) => {$(
        pub mod $entry {
            use super::*;

            pub const NAMES: &[&str] = &[stringify!($entry)];

            pub fn overridden(this: Pmc, rt: &Runtime $(, $name: $type)?) -> Res<()> {
                run_initializers(this, rt, Entry::$entry, &[$($name.into())?])
            }

            #[allow(unused_variables)]
            pub fn unpack(rt: &Runtime, _: usize, from: &mut Unpacker) -> Res<($($type,)?)> {
                Ok(($(<$type>::take(rt, from)?,)?))
            }
        }
    )*};
}

initializers! {
    init();
    init_pmc(initializer: Pmc);
    init_int(initializer: i64);
}

/// The argument is for the overrides, so the native part gets its plain `init`.
/// As on Parrot, a Hash has set the attributes that it names before they run.
fn run_initializers(this: Pmc, rt: &Runtime, entry: Entry, args: &[Value]) -> Res<()> {
    let Some(class) = this.class() else { return Ok(()) };
    class.native_vtable.init.get()(this, rt)?;
    if let [Value::Pmc(initializer)] = *args
        && let Some(attributes) = initializer.cast()
    {
        this.set_known_attributes(rt, attributes)?;
    }
    class.initializers(entry).try_for_each(|sub| call_override(this, rt, sub, args))
}

pub mod find_method {
    use super::*;

    pub const NAMES: &[&str] = &["find_method"];

    /// As on Parrot, the class keeps each answer until its `clear_method_cache`.
    pub fn overridden(this: Pmc, rt: &Runtime, name: Str) -> Res<Pmc> {
        let class = this.class().ok_or_else(|| rt.null_access("find_method"))?;
        if let Some(known) = class.answered_method(rt, name) {
            return Ok(known);
        }
        let native = |vtable: &VTable| vtable.find_method.get()(this, rt, name);
        let method = dispatch(this, rt, Override::of(Entry::find_method), &[name.into()], native)?;
        class.remember_answer(rt, name, method);
        Ok(method)
    }

    pub fn unpack(rt: &Runtime, _: usize, from: &mut Unpacker) -> Res<(Str,)> {
        Ok((Str::take(rt, from)?,))
    }
}

pub mod does {
    pub use super::find_method::unpack;
    use super::*;

    pub const NAMES: &[&str] = &["does"];

    pub fn overridden(this: Pmc, rt: &Runtime, role: Str) -> Res<bool> {
        let class = this.class().ok_or_else(|| rt.null_access("does"))?;
        Ok(dispatch(this, rt, Override::of(Entry::does), &[role.into()], |_| Ok(false))?
            || class.native_vtable.does.get()(this, rt, role)?)
    }
}

pub mod invoke {
    use super::*;

    pub const NAMES: &[&str] = &["invoke"];

    pub fn overridden(this: Pmc, rt: &Runtime, args: Args) -> Res<Values> {
        rt.call_with(this, args)
    }

    pub fn unpack<'a>(rt: &Runtime, _: usize, from: &mut Unpacker<'a>) -> Res<(Args<'a>,)> {
        let (rest, named) = (crate::Rest::take(rt, from)?, crate::Named::take(rt, from)?);
        Ok((Args { positional: rest.0, ..named.0 },))
    }
}

#[rustfmt::skip]
macro_rules! keyed_names {
    ($($stem:expr),*) => { &[$(concat!($stem, "_keyed"), concat!($stem, "_keyed_int"), concat!($stem, "_keyed_str")),*] };
}

pub mod get_keyed {
    use super::*;

    pub const NAMES: &[&str] = keyed_names!("get_integer", "get_number", "get_string", "get_pmc");

    pub fn overridden(this: Pmc, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let name = Override::select(Entry::get_keyed, &[key.selector(), want.selector()]);
        let native = |vtable: &VTable| vtable.get_keyed.get()(this, rt, key, want);
        dispatch_keyed(this, rt, name, key, None, native)?.convert(rt, want)
    }

    pub fn unpack(rt: &Runtime, variant: usize, from: &mut Unpacker) -> Res<(Value, Kind)> {
        Ok((take_key(rt, variant, from)?, Kind::ALL[variant / 3]))
    }
}

pub mod set_keyed {
    use super::*;

    pub const NAMES: &[&str] = keyed_names!("set_integer", "set_number", "set_string", "set_pmc");

    pub fn overridden(this: Pmc, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let name = Override::select(Entry::set_keyed, &[key.selector(), value.selector()]);
        let native = |vtable: &VTable| vtable.set_keyed.get()(this, rt, key, value);
        dispatch_keyed(this, rt, name, key, Some(value), native)
    }

    pub fn unpack(rt: &Runtime, variant: usize, from: &mut Unpacker) -> Res<(Value, Value)> {
        Ok((
            take_key(rt, variant, from)?,
            Value::take(rt, from)?.convert(rt, Kind::ALL[variant / 3])?,
        ))
    }
}

macro_rules! key_only {
    ($($entry:ident -> $result:ty = $stem:literal;)*) => {$(
        pub mod $entry {
            use super::*;

            pub const NAMES: &[&str] = keyed_names!($stem);

            pub fn overridden(this: Pmc, rt: &Runtime, key: Value) -> Res<$result> {
                let name = Override::select(Entry::$entry, &[key.selector()]);
                dispatch_keyed(this, rt, name, key, None, |vtable| vtable.$entry.get()(this, rt, key))
            }

            pub fn unpack(rt: &Runtime, variant: usize, from: &mut Unpacker) -> Res<(Value,)> {
                Ok((take_key(rt, variant, from)?,))
            }
        }
    )*};
}

key_only! {
    exists_keyed -> bool = "exists";
    defined_keyed -> bool = "defined";
    delete_keyed -> () = "delete";
}

#[rustfmt::skip]
macro_rules! kind_names {
    ($stem:ident) => { &[
        concat!(stringify!($stem), "_integer"), concat!(stringify!($stem), "_float"),
        concat!(stringify!($stem), "_string"), concat!(stringify!($stem), "_pmc"),
    ] };
}

macro_rules! removals {
    ($($entry:ident)*) => {$(
        pub mod $entry {
            use super::*;

            pub const NAMES: &[&str] = kind_names!($entry);

            pub fn overridden(this: Pmc, rt: &Runtime, want: Kind) -> Res<Value> {
                let name = Override::select(Entry::$entry, &[want.selector()]);
                dispatch(this, rt, name, &[], |vtable| vtable.$entry.get()(this, rt, want))?.convert(rt, want)
            }

            pub fn unpack(_: &Runtime, variant: usize, _: &mut Unpacker) -> Res<(Kind,)> {
                Ok((Kind::ALL[variant],))
            }
        }
    )*};
}

removals!(pop shift);

/// Entries with at most one value. An override that makes a result gets a last, null `dest`.
macro_rules! with_operand {
    ($($entry:ident($($operand:ident)?) -> $result:ty, [$($dest:expr)?] = $names:expr;)*) => {$(
        pub mod $entry {
            use super::*;

            pub const NAMES: &[&str] = $names;

            pub fn overridden(this: Pmc, rt: &Runtime $(, $operand: Value)?) -> Res<$result> {
                let name = Override::select(Entry::$entry, &[$($operand.selector())?]);
                let native = |vtable: &VTable| vtable.$entry.get()(this, rt $(, $operand)?);
                dispatch(this, rt, name, &[$($operand,)? $($dest)?], native)
            }

            #[allow(unused_variables, clippy::unused_unit)]
            pub fn unpack(rt: &Runtime, _: usize, from: &mut Unpacker) -> Res<($(with_operand!(@type $operand),)?)> {
                $(let $operand = Value::take(rt, from)?;)?
                Ok(($($operand,)?))
            }
        }
    )*};
    (@type $operand:ident) => { Value };
}

with_operand! {
    push(value) -> (), [] = kind_names!(push);
    unshift(value) -> (), [] = kind_names!(unshift);
    absolute() -> Pmc, [Value::NULL] = &["absolute"];
    neg() -> Pmc, [Value::NULL] = &["neg"];
    concatenate(right) -> Pmc, [Value::NULL] = &["concatenate", "concatenate_str"];
    i_concatenate(right) -> (), [] = &["i_concatenate", "i_concatenate_str"];
    repeat(count) -> Pmc, [Value::NULL] = &["repeat", "repeat_int"];
    i_repeat(count) -> (), [] = &["i_repeat", "i_repeat_int"];
}

macro_rules! binary {
    ($entry:ident -> $result:ty, [$($dest:expr)?], $prefix:literal) => {
        pub mod $entry {
            use super::*;

            pub const NAMES: &[&str] =
                binary!(@names $prefix: "add" "subtract" "multiply" "divide" "floor_divide" "modulus");

            pub fn overridden(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<$result> {
                let name = Override::select(Entry::$entry, &[op.selector(), right.selector()]);
                dispatch(this, rt, name, &[right, $($dest)?], |vtable| vtable.$entry.get()(this, rt, op, right))
            }

            pub fn unpack(rt: &Runtime, variant: usize, from: &mut Unpacker) -> Res<(BinaryOp, Value)> {
                Ok((BinaryOp::ALL[variant / 3], Value::take(rt, from)?))
            }
        }
    };
    (@names $prefix:literal: $($op:literal)*) => {
        &[$(concat!($prefix, $op), concat!($prefix, $op, "_int"), concat!($prefix, $op, "_float")),*]
    };
}

binary!(arithmetic -> Pmc, [Value::NULL], "");
binary!(i_arithmetic -> (), [], "i_");
