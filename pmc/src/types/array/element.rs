//! What differs between the arrays of each element type.

use super::sort::{merge_sort, sort_by_rank};
use crate::Entry;
use crate::object::Element;
use crate::prelude::*;
use crate::types::{Boolean, nested};

/// What an array can hold.
pub trait ArrayElement: Element + FromValue + Into<Value> {
    const FIXED_NAME: &'static str;
    const RESIZABLE_NAME: &'static str;
    const KIND: Kind;
    /// What goes before, between and after the elements in the array's `get_repr`.
    const PUNCTUATION: [&'static str; 3] = ["[ ", ", ", " ]"];

    /// What a resizable array has where nothing was stored.
    #[inline(always)]
    fn blank(_: &Runtime) -> Self {
        Self::default()
    }

    /// The element that storing `value` gives.
    #[inline(always)]
    fn store(rt: &Runtime, value: Value) -> Res<Self> {
        Self::from_value(rt, value)
    }

    #[inline(always)]
    fn load(self, rt: &Runtime, want: Kind) -> Res<Value> {
        self.into().convert(rt, want)
    }

    /// Reads it by index. `rest` is the remainder of the key, which only a PMC can follow.
    #[inline(always)]
    fn read(self, rt: &Runtime, _rest: Pmc, want: Kind) -> Res<Value> {
        self.load(rt, want)
    }

    fn equals(self, _: &Runtime, other: Self) -> Res<bool> {
        Ok(self.into() == other.into())
    }

    /// Its part of the array's `get_repr`.
    fn repr(self, rt: &Runtime) -> Res<Str> {
        self.into().to_str(rt)
    }

    /// Sorts by the type's own order.
    fn sort(rt: &Runtime, items: &mut [Self]) -> Res<()>;
}

macro_rules! identity {
    ($name:literal, $kind:ident) => {
        const FIXED_NAME: &'static str = concat!("Fixed", $name, "Array");
        const RESIZABLE_NAME: &'static str = concat!("Resizable", $name, "Array");
        const KIND: Kind = Kind::$kind;
    };
}

impl ArrayElement for Pmc {
    identity!("PMC", Pmc);

    #[inline(always)]
    fn read(self, rt: &Runtime, rest: Pmc, want: Kind) -> Res<Value> {
        nested::get(rt, self.non_null(), rest, want)
    }

    fn equals(self, rt: &Runtime, other: Pmc) -> Res<bool> {
        nested::equal(rt, self, other)
    }

    fn repr(self, rt: &Runtime) -> Res<Str> {
        rt.check_stack()?;
        match self.class() {
            Some(class) if class.customizes(Entry::get_repr) => self.get_repr(rt),
            Some(_) => self.get_string(rt),
            None => Ok(rt.str("null")),
        }
    }

    fn sort(rt: &Runtime, items: &mut [Pmc]) -> Res<()> {
        let integer = |item: &Pmc| item.exactly(rt.core().integer).map(|item| item.iv.get());
        if items.iter().all(|item| integer(item).is_some()) {
            sort_by_rank(
                items,
                |item| integer(&item).unwrap_or(0).abs_diff(i64::MIN).into(),
                |_| {},
            );
            return Ok(());
        }
        let string = |item: &Pmc| item.exactly(rt.core().string).map(|item| item.str_val.get());
        if items.iter().all(|item| string(item).is_some()) {
            sort_by_rank(
                items,
                |item| string(&item).unwrap_or_default().rank(),
                |ties| ties.sort_by_cached_key(string),
            );
            return Ok(());
        }
        merge_sort(items, |left, right| Ok(left.compare(rt, right)? > 0))
    }
}

impl ArrayElement for Str {
    identity!("String", Str);

    #[inline(always)]
    fn blank(rt: &Runtime) -> Str {
        rt.empty_str()
    }

    fn repr(self, rt: &Runtime) -> Res<Str> {
        let quote = rt.str("\"");
        quote.concat(rt, self)?.concat(rt, quote)
    }

    fn sort(_: &Runtime, items: &mut [Str]) -> Res<()> {
        sort_by_rank(items, Str::rank, <[Str]>::sort);
        Ok(())
    }
}

impl ArrayElement for i64 {
    identity!("Integer", Int);

    fn sort(_: &Runtime, items: &mut [i64]) -> Res<()> {
        items.sort_unstable();
        Ok(())
    }
}

impl ArrayElement for f64 {
    identity!("Float", Num);

    fn sort(_: &Runtime, items: &mut [f64]) -> Res<()> {
        items.sort_unstable_by(f64::total_cmp);
        Ok(())
    }
}

impl ArrayElement for bool {
    identity!("Boolean", Int);
    const PUNCTUATION: [&'static str; 3] = ["", "", ""];

    #[inline(always)]
    fn store(rt: &Runtime, value: Value) -> Res<bool> {
        match value {
            Value::Pmc(_) => bool::from_value(rt, value),
            native => native.to_bool(rt),
        }
    }

    #[inline(always)]
    fn load(self, rt: &Runtime, want: Kind) -> Res<Value> {
        if want != Kind::Pmc {
            return Value::from(self).convert(rt, want);
        }
        let boxed = rt.new_mapped(*rt.class_of::<Boolean>())?;
        boxed.set_integer_native(rt, self.into()).map(|()| boxed.into())
    }

    fn sort(_: &Runtime, items: &mut [bool]) -> Res<()> {
        items.sort_unstable();
        Ok(())
    }
}
