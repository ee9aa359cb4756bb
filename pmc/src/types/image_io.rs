//! The objects that `freeze`, `thaw`, `visit` and `thawfinish` overrides get.

use crate::Entry;
use crate::prelude::*;

/// What `get_integer` tells a `visit` override, as on Parrot.
pub(super) const FREEZING: i64 = 4;
const THAWING: i64 = 5;

pub(super) fn create_classes(rt: &Runtime) {
    rt.create_native_class::<ImageFreezer>();
    rt.create_native_class::<ImageThawer>();
    rt.create_native_class::<ImageSize>();
}

/// Takes what a `freeze` override pushes. Given a PMC with `setref`, its string is the image.
#[pmc_type(name = "ImageIOFreeze")]
pub struct ImageFreezer {
    pushed: Boxed<Vec<Value>>,
    image: Field<Str>,
}

#[pmc_impl]
impl ImageFreezer {
    /// What `object`'s overrides push.
    pub(crate) fn run_overrides(rt: &Runtime, object: Pmc) -> Res<Rooted<Value, 8>> {
        let info = rt.create::<ImageFreezer>();
        object.freeze(rt, info.pmc())?;
        object.visit(rt, info.pmc())?;
        Ok(Rooted::from_slice(&std::mem::take(&mut *info.pushed.borrow_mut())))
    }

    #[vtable]
    fn push(this: Ref<Self>, _: &Runtime, value: Value) {
        this.pushed.borrow_mut().push(value);
    }

    #[vtable]
    fn get_integer(_: Ref<Self>, _: &Runtime) -> i64 {
        FREEZING
    }

    #[vtable]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, root: Pmc) -> Res<()> {
        let image = rt.freeze_to_str(root)?;
        this.image.set(image);
        Ok(())
    }

    #[vtable]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.image.get()
    }
}

/// Gives a `thaw` override what was pushed, in order. Assigned an image, `deref` is its graph.
#[pmc_type(name = "ImageIOThaw")]
pub struct ImageThawer {
    /// The next is last.
    pending: Boxed<Vec<Value>>,
    root: Field<Pmc>,
}

#[pmc_impl]
impl ImageThawer {
    /// Whether the class has an override that thawing runs.
    pub(crate) fn is_for(class: Class) -> bool {
        [Entry::thaw, Entry::visit, Entry::thawfinish].iter().any(|&entry| class.customizes(entry))
    }

    /// The argument of `object`'s overrides, unless it has neither those nor values for them.
    pub(crate) fn for_overrides(rt: &Runtime, object: Pmc, pushed: &[Value]) -> Option<Ref<Self>> {
        if pushed.is_empty() && !Self::is_for(object.class()?) {
            return None;
        }
        let info = rt.create::<ImageThawer>();
        info.pending.borrow_mut().extend(pushed.iter().rev());
        Some(info)
    }

    pub(crate) fn is_used_up(&self) -> bool {
        self.pending.borrow().is_empty()
    }

    #[vtable]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let next = this.pending.borrow_mut().pop();
        let message = "Cannot thaw: an override shifts more than its freeze pushed";
        next.ok_or_else(|| rt.error(ErrorKind::OutOfBounds, message))?.convert(rt, want)
    }

    #[vtable]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.pending.borrow().len() as i64
    }

    #[vtable]
    fn get_integer(_: Ref<Self>, _: &Runtime) -> i64 {
        THAWING
    }

    #[vtable]
    fn set_string_native(this: Ref<Self>, rt: &Runtime, image: Str) -> Res<()> {
        let root = rt.thaw_str(image, &Default::default())?;
        this.root.set(root);
        Ok(())
    }

    #[vtable]
    fn get_pmc(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.root.get()
    }
}

/// Given a PMC with `setref`, `deref` is the size of its image in bytes.
#[pmc_type(name = "ImageIOSize")]
pub struct ImageSize {
    size: Cell<i64>,
}

#[pmc_impl]
impl ImageSize {
    #[vtable]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, root: Pmc) -> Res<()> {
        let size = rt.freeze(root)?.len();
        this.size.set(size as i64);
        Ok(())
    }

    #[vtable]
    fn get_pmc(this: Ref<Self>, rt: &Runtime) -> Pmc {
        rt.new_integer(this.size.get())
    }

    /// The initialiser is Parrot's table of constants, which images here do not draw on.
    #[vtable]
    fn init_pmc(_: Pmc, _: &Runtime, _constants: Pmc) {}

    /// Adds what the value would take in an image.
    #[vtable]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let size = rt.freeze(value.to_pmc(rt)?)?.len() + 1 - rt.freeze(Pmc::NULL)?.len();
        this.size.set(this.size.get().saturating_add(size as i64));
        Ok(())
    }

    #[vtable]
    fn get_integer(_: Ref<Self>, _: &Runtime) -> i64 {
        FREEZING
    }
}
