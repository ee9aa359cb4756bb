use super::Continuation;

use pmc::prelude::*;
use pmc::types::Exception;

/// A type whose low bits are all set stands for its whole group, as `CONTROL_ALL` does.
const WHOLE_GROUP: i64 = 0xffff;

/// A continuation that chooses which exceptions it catches.
#[pmc_type(provides = "invokable")]
pub struct ExceptionHandler {
    base: Continuation,
    #[attribute(shared)]
    handled_types: Field<Pmc>,
    #[attribute(shared)]
    handled_types_except: Field<Pmc>,
    min_severity: Cell<i64>,
    /// 0 means no limit.
    max_severity: Cell<i64>,
    /// A number that programs may keep in it. It has no effect.
    invoked: Cell<i64>,
}

fn contains(rt: &Runtime, types: Pmc, kind: i64) -> Res<bool> {
    for index in 0..types.elements(rt)? {
        let listed = types.get_keyed(rt, index.into(), Kind::Int)?.to_int(rt)?;
        if listed == kind || listed & WHOLE_GROUP == WHOLE_GROUP && listed == kind | WHOLE_GROUP {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An array of the types, or null if there are none.
fn type_list(rt: &Runtime, types: &[Value]) -> Res<Pmc> {
    let numbers =
        types.iter().map(|kind| kind.to_int(rt)).collect::<Res<smallvec::SmallVec<[i64; 4]>>>()?;
    Ok(if types.is_empty() { Pmc::NULL } else { rt.new_array(&numbers)?.pmc() })
}

#[pmc_impl]
impl ExceptionHandler {
    #[vtable]
    fn init_int(this: Ref<Self>, rt: &Runtime, kind: i64) -> Res<()> {
        this.pmc().init(rt)?;
        Self::handle_types(this, rt, Rest(&[kind.into()]))
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.invoked.get()
    }

    #[vtable(restartable)]
    fn set_integer_native(this: Ref<Self>, _: &Runtime, invoked: i64) {
        this.invoked.set(invoked);
    }

    /// A Key or an array lists the types that it catches.
    #[vtable]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, types: Pmc) -> Res<()> {
        this.pmc().init(rt)?;
        this.handled_types.set(types);
        Ok(())
    }

    /// Whether it would catch this exception.
    #[method]
    pub fn can_handle(this: Ref<Self>, rt: &Runtime, exception: Pmc) -> Res<bool> {
        let Some(exception) = exception.cast::<Exception>() else { return Ok(false) };
        let (severity, kind) = (exception.severity.get(), exception.kind.get());
        let (min, max) = (this.min_severity.get(), this.max_severity.get());
        if severity < min || max > 0 && severity > max {
            return Ok(false);
        }
        match (this.handled_types.get().non_null(), this.handled_types_except.get().non_null()) {
            (Some(types), _) => contains(rt, types, kind),
            (None, Some(types)) => Ok(!contains(rt, types, kind)?),
            (None, None) => Ok(true),
        }
    }

    /// Gets or sets the lowest severity that it catches.
    #[method(restartable)]
    fn min_severity(this: Ref<Self>, _: &Runtime, severity: Option<i64>) -> i64 {
        if let Some(severity) = severity {
            this.min_severity.set(severity);
        }
        this.min_severity.get()
    }

    /// Gets or sets the highest severity that it catches.
    #[method(restartable)]
    fn max_severity(this: Ref<Self>, _: &Runtime, severity: Option<i64>) -> i64 {
        if let Some(severity) = severity {
            this.max_severity.set(severity);
        }
        this.max_severity.get()
    }

    /// Makes it catch only these types.
    #[method(restartable)]
    fn handle_types(this: Ref<Self>, rt: &Runtime, types: Rest) -> Res<()> {
        type_list(rt, types.0).map(|types| this.handled_types.set(types))
    }

    /// Makes it catch all but these types.
    #[method(restartable)]
    fn handle_types_except(this: Ref<Self>, rt: &Runtime, types: Rest) -> Res<()> {
        type_list(rt, types.0).map(|types| this.handled_types_except.set(types))
    }
}
