use super::Continuation;
use crate::Vm;
use pmc::NativeFn;
use pmc::prelude::*;
use pmc::types::{Exception, ResizableArray};
use std::mem::offset_of;

/// A type whose low bits are all set stands for its whole group, as `CONTROL_ALL` does.
const WHOLE_GROUP: i64 = 0xffff;

/// A continuation that chooses which exceptions it catches.
#[pmc_type(provides = "invokable")]
pub struct ExceptionHandler {
    base: Continuation,
    #[attribute(shared)]
    pub handled_types: Field<Pmc>,
    #[attribute(shared)]
    pub handled_types_except: Field<Pmc>,
    pub min_severity: Cell<i64>,
    /// 0 means no limit.
    pub max_severity: Cell<i64>,
    /// A number that programs may keep in it. It has no effect.
    invoked: Cell<i64>,
}

/// What a handler catches, however its lists of types are held.
pub struct Filter<List = ()> {
    pub min_severity: i64,
    pub max_severity: i64,
    pub types: Option<List>,
    pub except: Option<List>,
}

impl<List> Filter<List> {
    /// `contains` tells whether a list covers the exception's type.
    #[inline]
    pub fn accepts(self, severity: i64, contains: impl Fn(List) -> Res<bool>) -> Res<bool> {
        if severity < self.min_severity || self.max_severity > 0 && severity > self.max_severity {
            return Ok(false);
        }
        match (self.types, self.except) {
            (Some(types), _) => contains(types),
            (None, Some(types)) => Ok(!contains(types)?),
            (None, None) => Ok(true),
        }
    }
}

impl Filter {
    pub fn covers(listed: i64, kind: i64) -> bool {
        listed == kind || listed & WHOLE_GROUP == WHOLE_GROUP && listed == kind | WHOLE_GROUP
    }
}

fn contains(vm: &Vm, types: Pmc, kind: i64) -> Res<bool> {
    let covers = |listed| Filter::covers(listed, kind);
    if let Some(array) = types.exactly(vm.classes().integer_array) {
        return Ok(array.items.iter().any(covers));
    }
    for index in 0..types.elements(vm)? {
        if covers(types.get_keyed(vm, index.into(), Kind::Int)?.to_int(vm)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An array of the types, or null if there are none.
pub fn type_list(rt: &Runtime, types: &[Value]) -> Res<Pmc> {
    if types.is_empty() {
        return Ok(Pmc::NULL);
    }
    let mut kinds = Rooted::<i64, 4>::new();
    for kind in types {
        kinds.push(kind.to_int(rt)?);
    }
    let array = rt.class_of::<ResizableArray<i64>>().create(rt);
    array.items.fill(rt, &kinds)?;
    Ok(array.pmc())
}

#[pmc_impl]
impl ExceptionHandler {
    /// The offset of the attribute that this method sets to the list of its arguments, if that is
    /// all that it does.
    pub fn list_set_by(vm: &Vm, function: NativeFn) -> Option<usize> {
        let methods = vm.classes().exception_handler.native()?.methods;
        let declared = methods.iter().find(|it| std::ptr::fn_addr_eq(it.2, function))?;
        match declared.0 {
            "handle_types" => Some(offset_of!(Self, handled_types)),
            "handle_types_except" => Some(offset_of!(Self, handled_types_except)),
            _ => None,
        }
    }

    #[vtable]
    fn init_int(this: Ref<Self>, vm: &Vm, kind: i64) -> Res<()> {
        this.pmc().init(vm)?;
        Self::handle_types(this, vm, Rest(&[kind.into()]))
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
    pub fn can_handle(this: Ref<Self>, vm: &Vm, exception: Pmc) -> Res<bool> {
        let Some(exception) = exception.cast::<Exception>() else { return Ok(false) };
        let filter = Filter {
            min_severity: this.min_severity.get(),
            max_severity: this.max_severity.get(),
            types: this.handled_types.get().non_null(),
            except: this.handled_types_except.get().non_null(),
        };
        filter.accepts(exception.severity.get(), |types| contains(vm, types, exception.kind.get()))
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
