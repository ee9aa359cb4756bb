//! The vtable: every operation that a class can define, declared once.
//!
//! PIR knows about 160 override names, most of which differ only in the kind of a key or a value.
//! A native type sees each such family as one entry that takes [`Value`]s. The entry's override
//! picks the name by those kinds, and falls back on the native entry if that one is not overridden.

pub(crate) mod defaults;
mod families;
pub(crate) mod operators;
mod overrides;
#[macro_use]
mod slot;

pub use overrides::{OVERRIDE_COUNT, Override};

use crate::{Args, ErrorKind, Kind, Pmc, Res, Runtime, Str, Throw, Value, Values};
use overrides::{EntryResult, dispatch};
use std::cell::Cell;

/// The operation of [`Pmc::arithmetic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulus,
}

impl BinaryOp {
    pub const ALL: [BinaryOp; 6] = {
        use BinaryOp::*;
        [Add, Subtract, Multiply, Divide, FloorDivide, Modulus]
    };
}

/// The first of its arguments that is there.
macro_rules! first {
    ($first:expr $(, $rest:expr)*) => {
        $first
    };
}

/// A row reads `entry as method(parameters) -> result, access = default;`. `as method` renames
/// the method of [`Pmc`]. The access is `reads`, or `writes` if a read-only object refuses it.
/// With no default it raises an error. A family also has a module in [`families`].
macro_rules! vtable {
    (plain { $($plain:tt)* } families { $($families:tt)* }) => {
        vtable!(@all $($plain)* $($families)*);
        vtable!(@overrides { $($plain)* } { $($families)* });
    };
    (@all $($(#[$doc:meta])* $entry:ident $(as $method:ident)? ($($name:ident: $type:ty),*) -> $result:ty,
        $access:ident $(= $default:path)?;)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Entry { $($entry),* }

        impl Entry {
            pub const ALL: &[Entry] = &[$(Entry::$entry),*];
        }

        // Only Rust calls these functions, so their types need not be C's.
        #[allow(non_camel_case_types, improper_ctypes_definitions, unsafe_code)]
        mod slots {
            use super::*;
            $(slot!($entry($($name: $type),*) -> $result);)*
        }

        pub struct VTable { $(pub $entry: slots::$entry),* }

        impl Default for VTable {
            #[allow(unused_variables)]
            fn default() -> VTable {
                VTable { $($entry: slots::$entry::new(first!($($default,)? |this, rt $(, $name)*| {
                    Err(unsupported(this, rt, vtable!(@override $entry $($name)*)))
                }))),* }
            }
        }

        impl VTable {
            pub(crate) fn copy_from(&self, other: &VTable) {
                $(self.$entry.copy_from(&other.$entry);)*
            }
        }

        impl Pmc { $(vtable!(@method $(#[$doc])* [$($method)? $entry] $entry($($name: $type),*) -> $result, $access);)* }
    };
    (@method $(#[$doc:meta])* [$method:ident $($unused:ident)?] $entry:ident($($name:ident: $type:ty),*) -> $result:ty, $access:ident) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $method(self, rt: &Runtime $(, $name: $type)*) -> Res<$result> {
            match self.class() {
                Some(class) if vtable!(@allowed $access self) => class.vtable.$entry.get()(self, rt $(, $name)*),
                _ => Err(refusal(self, rt, vtable!(@name $entry $($name)*))),
            }
        }
    };
    (@allowed reads $this:ident) => { true };
    (@allowed writes $this:ident) => { !$this.is_read_only() };
    (@name $entry:ident $($name:ident)*) => { vtable!(@override $entry $($name)*).name() };
    (@override $entry:ident $($name:ident)*) => {
        Override::select(Entry::$entry, &[$(overrides::Selector::selector(&$name)),*])
    };
    (@overrides
        { $($(#[$doc:meta])* $entry:ident $(as $method:ident)? ($($name:ident: $type:ty),*) -> $result:ty,
            $access:ident $(= $default:path)?;)* }
        { $($(#[$family_doc:meta])* $family:ident ($($family_name:ident: $family_type:ty),*) -> $family_result:ty,
            $family_access:ident $(= $family_default:path)?;)* }
    ) => {
        /// For each entry, the names that override it.
        const OVERRIDE_NAMES: &[&[&str]] = &[$(&[stringify!($entry)],)* $(families::$family::NAMES),*];

        impl VTable {
            pub(crate) fn redirect_to_override(&self, entry: Entry) {
                match entry {
                    $(Entry::$entry => self.$entry.set(|this, rt $(, $name)*| {
                        let native = |vtable: &VTable| vtable.$entry.get()(this, rt $(, $name)*);
                        dispatch(this, rt, Override::of(Entry::$entry), &[$($name.into()),*], native)
                    }),)*
                    $(Entry::$family => self.$family.set(families::$family::overridden),)*
                }
            }

            /// Calls the entry that `name` belongs to, with the arguments of an override.
            pub fn call(&self, rt: &Runtime, name: Override, args: Args) -> Res<Values> {
                use crate::Parameter;
                let from = &mut crate::Unpacker::new(args);
                let this: Pmc = Parameter::take(rt, from)?;
                if this.is_null() {
                    return Err(rt.null_access(name.name()));
                }
                match name.entry() {
                    $(Entry::$entry => {
                        $(let $name: $type = Parameter::take(rt, from)?;)*
                        self.$entry.get()(this, rt $(, $name)*).map(EntryResult::into_results)
                    })*
                    $(Entry::$family => {
                        let ($($family_name,)*) = families::$family::unpack(rt, name.variant(), from)?;
                        self.$family.get()(this, rt $(, $family_name)*).map(EntryResult::into_results)
                    })*
                }
            }
        }
    };
}

vtable! {
    plain {
        instantiate(initializer: Pmc) -> Pmc, reads;
        morph(class: Pmc) -> (), writes = defaults::morph;
        clone as clone_object() -> Pmc, reads = Pmc::generic_clone;
        clone_pmc(arguments: Pmc) -> Pmc, reads = defaults::clone_pmc;
        /// What `typeof` gives as a string.
        name() -> Str, reads = defaults::name;
        get_class() -> Pmc, reads = defaults::get_class;
        get_namespace() -> Pmc, reads = defaults::get_namespace;
        isa(name: Str) -> bool, reads = defaults::isa;
        isa_pmc(class: Pmc) -> bool, reads = defaults::isa_pmc;
        does_pmc(role: Pmc) -> bool, reads = defaults::does_pmc;
        inspect() -> Pmc, reads = defaults::inspect;
        inspect_str(what: Str) -> Pmc, reads = defaults::inspect_str;
        get_attr_str(name: Str) -> Pmc, reads = defaults::get_attr_str;
        get_attr_keyed(class: Pmc, name: Str) -> Pmc, reads = defaults::get_attr_keyed;
        set_attr_str(name: Str, value: Pmc) -> (), writes = defaults::set_attr_str;
        set_attr_keyed(class: Pmc, name: Str, value: Pmc) -> (), writes = defaults::set_attr_keyed;

        get_integer() -> i64, reads;
        get_number() -> f64, reads;
        get_string() -> Str, reads;
        get_repr() -> Str, reads;
        get_bool() -> bool, reads;
        get_pmc() -> Pmc, reads;
        defined() -> bool, reads = defaults::defined;
        hashvalue() -> i64, reads = defaults::hashvalue;
        set_integer_native(value: i64) -> (), writes;
        set_number_native(value: f64) -> (), writes;
        set_string_native(value: Str) -> (), writes;
        assign_string_native(value: Str) -> (), writes = Pmc::set_string_native;
        set_bool(value: bool) -> (), writes;
        set_pmc(value: Pmc) -> (), writes;
        assign_pmc(value: Pmc) -> (), writes = defaults::assign_pmc;

        elements() -> i64, reads;
        get_iter() -> Pmc, reads;
        splice(values: Pmc, offset: i64, count: i64) -> (), writes;
        substr(offset: i64, length: i64) -> Str, reads;

        increment() -> (), writes;
        decrement() -> (), writes;
        i_absolute() -> (), writes;
        i_neg() -> (), writes;
        is_equal(other: Pmc) -> bool, reads = defaults::is_equal;
        is_equal_num(other: Pmc) -> bool, reads = defaults::is_equal_num;
        is_equal_string(other: Pmc) -> bool, reads = defaults::is_equal_string;
        is_same(other: Pmc) -> bool, reads = defaults::is_same;
        /// Negative, zero or positive.
        cmp as compare(other: Pmc) -> i64, reads = defaults::cmp;
        cmp_num(other: Pmc) -> i64, reads = defaults::cmp_num;
        cmp_string(other: Pmc) -> i64, reads = defaults::cmp_string;
        cmp_pmc(other: Pmc) -> Pmc, reads = defaults::cmp_pmc;

        add_parent(parent: Pmc) -> (), writes = defaults::add_parent;
        remove_parent(parent: Pmc) -> (), writes;
        add_role(role: Pmc) -> (), writes;
        remove_role(role: Pmc) -> (), writes;
        add_attribute(name: Str, type_name: Pmc) -> (), writes = defaults::add_attribute;
        remove_attribute(name: Str) -> (), writes;
        add_method(name: Str, method: Pmc) -> (), writes;
        remove_method(name: Str) -> (), writes;
        add_vtable_override(name: Str, sub: Pmc) -> (), writes;
        remove_vtable_override(name: Str) -> (), writes;

        visit(info: Pmc) -> (), reads = defaults::nothing_to_add;
        freeze(info: Pmc) -> (), reads = defaults::nothing_to_add;
        thaw(info: Pmc) -> (), writes = defaults::nothing_to_add;
        thawfinish(info: Pmc) -> (), writes = defaults::nothing_to_add;

        /// Runs once, some time after the object has become unreachable, or when the program ends.
        destroy() -> (), reads;

        // Classes may override these, as on Parrot, but the VM has no use for them.
        mark() -> (), reads;
        share() -> (), reads;
    }
    families {
        /// Runs the native initialiser, and then each override, base first.
        init() -> (), reads = defaults::init;
        init_pmc(initializer: Pmc) -> (), reads = defaults::init_pmc;
        init_int(initializer: i64) -> (), reads;
        /// Null if there is none.
        find_method(name: Str) -> Pmc, reads = defaults::find_method;
        /// An override can only add to what the class does.
        does(role: Str) -> bool, reads = defaults::does;
        /// Calls a native callable, or an `invoke` override. [`Runtime::call`] calls anything.
        invoke(args: Args) -> Values, reads;

        /// The key is an int, a string, or a PMC, which may be a Key with several parts.
        /// The result is of kind `want`.
        get_keyed(key: Value, want: Kind) -> Value, reads;
        set_keyed(key: Value, value: Value) -> (), writes;
        exists_keyed(key: Value) -> bool, reads;
        defined_keyed(key: Value) -> bool, reads;
        delete_keyed(key: Value) -> (), writes;
        push(value: Value) -> (), writes;
        unshift(value: Value) -> (), writes;
        pop(want: Kind) -> Value, writes;
        shift(want: Kind) -> Value, writes;

        /// `right` is an int, a float or a PMC.
        arithmetic(op: BinaryOp, right: Value) -> Pmc, reads;
        i_arithmetic(op: BinaryOp, right: Value) -> (), writes;
        absolute() -> Pmc, reads;
        neg() -> Pmc, reads;
        /// `right` is a string or a PMC.
        concatenate(right: Value) -> Pmc, reads;
        i_concatenate(right: Value) -> (), writes;
        /// `count` is an int or a PMC.
        repeat(count: Value) -> Pmc, reads;
        i_repeat(count: Value) -> (), writes;
    }
}

impl Entry {
    #[inline(always)]
    pub(crate) fn bit(self) -> u128 {
        1 << self as u32
    }
}

/// Programs know a missing operator by the error of Parrot's multiple dispatch.
#[cold]
fn unsupported(this: Pmc, rt: &Runtime, entry: Override) -> Throw {
    let name = entry.name();
    let result = match entry.entry() {
        Entry::arithmetic | Entry::concatenate | Entry::repeat => "P->P",
        Entry::i_arithmetic | Entry::i_concatenate | Entry::i_repeat => "",
        _ => return rt.not_implemented(this, name),
    };
    let right = match name.rsplit('_').next() {
        Some("int") => 'I',
        Some("float") => 'N',
        Some("str") => 'S',
        _ => 'P',
    };
    let message = format!(
        "Multiple Dispatch: No suitable candidate found for '{name}', with signature 'P{right}{result}'"
    );
    rt.error(ErrorKind::MethodNotFound, message)
}

/// Why a null or read-only object does not run `entry`.
#[cold]
pub(crate) fn refusal(this: Pmc, rt: &Runtime, entry: &str) -> Throw {
    if this.is_null() {
        return rt.null_access(entry);
    }
    let message = format!("{entry}() in read-only instance of '{}'", this.class_name());
    rt.error(ErrorKind::WriteToConstclass, message)
}
