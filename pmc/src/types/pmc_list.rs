use super::nested;
use crate::number::unboxed;
use crate::prelude::*;

/// A queue of PMCs that is open at both ends, and can be kept in numeric order.
#[pmc_type(name = "PMCList")]
pub struct PmcList {
    /// It comes first, so that the fast paths of arrays serve it.
    items: List<Pmc>,
}

#[pmc_impl]
impl PmcList {
    /// `item` is what `action` took, if there was anything.
    #[inline(always)]
    fn hand_out(rt: &Runtime, item: Option<Pmc>, want: Kind, action: &str) -> Res<Value> {
        let empty =
            || rt.error(ErrorKind::OutOfBounds, format!("Can't {action} from an empty list"));
        Value::Pmc(item.ok_or_else(empty)?).convert(rt, want)
    }

    #[vtable(restartable)]
    #[vtable(name = "get_integer", restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.items.len() as i64
    }

    #[vtable(restartable)]
    #[vtable(name = "get_repr", restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        rt.check_stack()?;
        let items = this.items.to_vec();
        let close = if items.is_empty() { "]" } else { " ]" };
        nested::describe(rt, items.iter().map(|item| item.get_string(rt)), ["[ ", " ", close])
    }

    #[vtable(restartable)]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let item = value.to_pmc(rt)?;
        this.items.push(rt, item)
    }

    #[vtable(restartable)]
    fn unshift(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let item = value.to_pmc(rt)?;
        this.items.unshift(rt, item)
    }

    #[vtable(restartable)]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        if want != Kind::Pmc {
            rt.become_irrevocable()?;
        }
        Self::hand_out(rt, this.items.pop(), want, "pop")
    }

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        if want != Kind::Pmc {
            rt.become_irrevocable()?;
        }
        Self::hand_out(rt, this.items.shift(), want, "shift")
    }

    /// Adds an item at the end.
    #[method(name = "push")]
    fn push_method(this: Pmc, rt: &Runtime, item: Pmc) -> Res<Pmc> {
        this.push(rt, item.into()).map(|()| this)
    }

    /// Adds an item at the start.
    #[method(name = "unshift")]
    fn unshift_method(this: Pmc, rt: &Runtime, item: Pmc) -> Res<Pmc> {
        this.unshift(rt, item.into()).map(|()| this)
    }

    /// Takes the last item.
    #[method(name = "pop")]
    fn pop_method(this: Pmc, rt: &Runtime) -> Res<Value> {
        this.pop(rt, Kind::Pmc)
    }

    /// Takes the first item.
    #[method(name = "shift")]
    fn shift_method(this: Pmc, rt: &Runtime) -> Res<Value> {
        this.shift(rt, Kind::Pmc)
    }

    /// Adds an item before the first one that is a greater number.
    #[method]
    fn insert_by_number(this: Ref<Self>, rt: &Runtime, item: Pmc) -> Res<Ref<Self>> {
        nested::require_writable(rt, this.pmc(), "insert_by_number")?;
        let (number, mut position) = (item.get_number(rt)?, 0);
        while let Some(other) = this.items.get(position) {
            if unboxed(rt, other.into()).to_num(rt)? > number {
                break;
            }
            position += 1;
        }
        this.items.splice(rt, position..position, &[item]).map(|()| this)
    }
}
