use crate::prelude::*;

/// The parent of the iterators. Its `get_pmc` is the aggregate, where keyed reads go.
#[pmc_type(provides = "iterator")]
pub struct Iterator {}

#[pmc_impl]
impl Iterator {
    /// Assigned to an iterator, restarts it at the first element.
    pub const FROM_START: i64 = 0;
    /// The same, for an ordered hash.
    pub const FROM_START_KEYS: i64 = 1;
    /// Assigned to an iterator, restarts it at the last element, for `pop`.
    pub const FROM_END: i64 = 4;

    /// What taking from a finished iterator throws.
    #[cold]
    pub fn exhausted(rt: &Runtime) -> Throw {
        rt.error(ErrorKind::OutOfBounds, "StopIteration")
    }

    /// A subclass may have its own source of elements, so only the core types refuse.
    pub(super) fn refuse_creation(this: Pmc, rt: &Runtime, message: &str) -> Res<()> {
        match this.class().and_then(Class::native) {
            Some(_) => Err(rt.error(ErrorKind::InvalidOperation, message)),
            None => Ok(()),
        }
    }

    #[vtable(restartable)]
    fn init(this: Pmc, rt: &Runtime) -> Res<()> {
        Self::refuse_creation(this, rt, "Iterator init without aggregate")
    }

    #[vtable(restartable)]
    fn init_pmc(this: Pmc, rt: &Runtime, _aggregate: Pmc) -> Res<()> {
        Self::refuse_creation(this, rt, "Direct creation of Iterator")
    }

    #[vtable(restartable)]
    fn get_iter(this: Pmc, _: &Runtime) -> Pmc {
        this
    }

    #[vtable(restartable)]
    fn get_keyed(this: Pmc, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        rt.check_stack()?;
        this.get_pmc(rt)?.get_keyed(rt, key, want)
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Pmc, rt: &Runtime, key: Value) -> Res<bool> {
        rt.check_stack()?;
        this.get_pmc(rt)?.exists_keyed(rt, key)
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Pmc, rt: &Runtime, key: Value) -> Res<bool> {
        rt.check_stack()?;
        this.get_pmc(rt)?.defined_keyed(rt, key)
    }

    /// Takes the next element, as `shift` does.
    #[method]
    fn next(this: Pmc, rt: &Runtime) -> Res<Value> {
        this.shift(rt, Kind::Pmc)
    }
}
