//! Choosing an instruction's fast path from the operands that it is about to run on.

use super::handlers::signature;
use super::quick::{
    INLINED, LEFT_IS_NUM, ON_EQUAL, ON_GREATER, ON_LESS, Quick, RIGHT_IS_BOXED, RIGHT_IS_NUM,
};
use crate::Vm;
use crate::code::sites::{ByClass, CLASSES_PER_SITE, Offset, Site, UntilEpoch};
use crate::code::{Code, Pc};
use crate::vm::Frame;
use pmc::object::MOVED;
use pmc::prelude::*;
use pmc::types::{
    Boolean, FixedArray, Float, HashIterator, Integer, Key, Null, ResizableArray, StringIterator,
    StringPmc,
};
use pmc::{Entry, Native};
use std::any::TypeId;

/// After this many misses an instruction keeps the fast path that it has.
const MAX_RETRIES: u8 = 8;

/// Makes the instructions that assume something about a class's behaviour choose again.
pub fn forget_guesses(code: Code) {
    for instruction in code.instructions().iter().filter(|op| op.guard.get() != 0) {
        instruction.guard.set(0);
        instruction.set_plain(Quick::Stale);
        if let Some(Site::Attribute(offsets)) = instruction.site() {
            offsets.clear();
        }
    }
}

/// Chooses for an instruction that has no fast path yet.
#[cold]
pub fn specialize(vm: &Vm, frame: Frame, pc: Pc) {
    let inlined = INLINED[usize::from(pc.handler)];
    let chosen = if inlined == Quick::Generic {
        Operation { vm, frame, pc }.choose()
    } else {
        Some(inlined)
    };
    pc.set_plain(chosen.unwrap_or(Quick::Generic));
}

/// Adapts an instruction whose fast path did not apply.
#[inline(never)]
pub fn respecialize(vm: &Vm, frame: Frame, pc: Pc) {
    match pc.site() {
        Some(Site::Lookup(cache)) if cache.get(vm).is_none() => {}
        Some(Site::Attribute(_) | Site::Lexical(_)) => pc.count_miss(),
        // The fast path only stood back for the collector.
        _ if vm.heap.requests().any() => return,
        _ if pc.misses.get() >= MAX_RETRIES => return pc.count_miss(),
        _ => pc.count_miss(),
    }
    if let Some(chosen) = (Operation { vm, frame, pc }).choose() {
        pc.set_plain(chosen);
    }
}

/// Each method changes the instruction only if it returns a fast path.
struct Operation<'a> {
    vm: &'a Vm,
    frame: Frame,
    pc: Pc,
}

impl Operation<'_> {
    fn choose(&self) -> Option<Quick> {
        let (vm, pc) = (self.vm, self.pc);
        let core = vm.core();
        match signature(pc.handler) {
            _ if self.overridden().is_some() => self.overridden(),
            ("branch", _) => Some(Quick::Jump),
            ("call", _) => Some(Quick::Call),
            ("call_method", " P P Args Params") => Some(Quick::Call).inspect(|_| pc.detail.set(1)),
            ("call_method", _) => Some(Quick::CallMethod),
            ("call_named", _) => Some(Quick::CallNamed),
            ("tail_call", _) => Some(Quick::TailCall),
            ("tail_call_method", " P P Args") => {
                Some(Quick::TailCall).inspect(|_| pc.detail.set(1))
            }
            ("tail_call_method", _) => Some(Quick::TailCallMethod),
            ("tail_call_named", _) => Some(Quick::TailCallNamed),
            ("yield_values", _) => pc.call_site().arguments.single().map(|_| Quick::YieldOne),
            ("return_values", _) => match &pc.call_site().arguments {
                list if list.items.is_empty() => Some(Quick::ReturnNothing),
                list if list.single().is_some() => Some(Quick::ReturnOne),
                list => (list.shape != crate::vm::calls::Shape::IRREGULAR_ARGUMENTS)
                    .then_some(Quick::ReturnList),
            },

            ("set", " I P") => {
                self.on::<Integer>(1, Quick::Unbox).or_else(|| self.on::<Boolean>(1, Quick::Unbox))
            }
            ("set", " N P") => self
                .on::<Float>(1, Quick::Unbox)
                .or_else(|| self.on::<Integer>(1, Quick::UnboxIntAsNum)),
            ("set", " S P") => self.on::<StringPmc>(1, Quick::Unbox),
            ("set" | "assign", " P I") => self.on::<Integer>(0, Quick::StoreInBox),
            ("set" | "assign", " P N") => self.on::<Float>(0, Quick::StoreInBox),
            ("if", " P L") => self.on_truth(Quick::IfBox, Quick::IfIterator),
            ("unless", " P L") => self.on_truth(Quick::UnlessBox, Quick::UnlessIterator),
            ("inc", " P") => self.on_exactly(0, *core.integer, Quick::IncBox),
            ("dec", " P") => self.on_exactly(0, *core.integer, Quick::DecBox),
            ("box", " P I") => self.boxing(*core.integer, Quick::BoxInt),
            ("box", " P N") => self.boxing(*core.float, Quick::BoxNum),
            ("box", " P S") => self.boxing(*core.string, Quick::BoxStr),

            ("add", " P P V") => self.arithmetic(1, BinaryOp::Add, Quick::AddBoxed),
            ("sub", " P P V") => self.arithmetic(1, BinaryOp::Subtract, Quick::SubBoxed),
            ("mul", " P P V") => self.arithmetic(1, BinaryOp::Multiply, Quick::MulBoxed),
            ("div", " P P V") => self.arithmetic(1, BinaryOp::Divide, Quick::DivBoxed),
            ("mod", " P P V") => self.arithmetic(1, BinaryOp::Modulus, Quick::ModBoxed),
            ("add", " P V") => self.arithmetic(0, BinaryOp::Add, Quick::AddToBox),
            ("sub", " P V") => self.arithmetic(0, BinaryOp::Subtract, Quick::SubFromBox),
            ("mul", " P V") => self.arithmetic(0, BinaryOp::Multiply, Quick::MulBoxBy),
            ("eq", " P V L") => self.comparison(ON_EQUAL),
            ("ne", " P V L") => self.comparison(ON_LESS | ON_GREATER),
            ("lt", " P V L") => self.comparison(ON_LESS),
            ("le", " P V L") => self.comparison(ON_LESS | ON_EQUAL),
            ("gt", " P V L") => self.comparison(ON_GREATER),
            ("ge", " P V L") => self.comparison(ON_GREATER | ON_EQUAL),

            ("set", " V P K") if pc.kind(2) == Kind::Int => {
                self.get_element().or_else(|| self.on_flags(1, 0, Quick::GetFlagAt))
            }
            ("set", " P K V") if pc.kind(1) == Kind::Int => self
                .store(2, [Quick::SetNumberAt, Quick::SetReferenceAt, Quick::SetBoxedAt])
                .or_else(|| self.on_flags(0, 2, Quick::SetFlagAt)),
            ("push", _) if self.is_resizable(0) => {
                self.store(1, [Quick::PushNumber, Quick::PushReference, Quick::PushBoxed])
            }
            ("iter", _) if self.object(1).is_some_and(|(_, class)| class.native().is_some()) => {
                Kind::ALL.into_iter().find_map(|kind| self.on_array(1, kind, Quick::Iterate))
            }
            ("pop", _) => self.removal(Quick::Pop),
            ("shift", _) => self.shift_iterator().or_else(|| self.removal(Quick::Shift)),
            ("push_eh", " A") => Some(Quick::PushHandler),
            ("pop_eh", _) => Some(Quick::PopHandler),
            ("elements", _) => {
                Kind::ALL.into_iter().find_map(|kind| self.on_array(1, kind, Quick::Elements))
            }

            ("getattribute", " V P S") => {
                self.attribute(1, 0, Entry::get_attr_str, Quick::GetAttribute)
            }
            ("setattribute", " P S V") => {
                self.attribute(0, 2, Entry::set_attr_str, Quick::SetAttribute)
            }
            ("new", " P S" | " P P") => self.new_object(),
            ("get_class", _) => self.remember(Quick::GetClass),
            ("get_global" | "get_hll_global" | "get_root_global", _) => {
                self.remember(Quick::GetGlobal)
            }
            ("set_global" | "set_hll_global" | "set_root_global", types) => {
                pc.detail.set(types.len() as u16 / 2 - 1);
                self.remember(Quick::SetGlobal)
            }
            ("find_lex", _) => self.lexical(1, 0, Quick::FindLexical),
            ("store_lex", _) => self.lexical(0, 1, Quick::StoreLexical),
            _ => None,
        }
    }

    fn value(&self, operand: usize) -> Value {
        self.frame.get(self.pc.register(operand))
    }

    fn constant_name(&self, operand: usize) -> Option<Str> {
        if let Value::Str(name) = self.frame.code.constant(self.pc.register(operand))? {
            Some(name)
        } else {
            None
        }
    }

    /// The operand and its class, unless it has moved or is read-only.
    fn object(&self, operand: usize) -> Option<(Pmc, Class)> {
        let Value::Pmc(object) = self.value(operand) else { return None };
        Some((object, object.class()?))
            .filter(|_| object.class_word() & MOVED == 0 && !object.is_read_only())
    }

    fn guarded(&self, object: Pmc, quick: Quick) -> Option<Quick> {
        self.pc.set_guard(self.vm, object.class_word());
        Some(quick)
    }

    /// `quick`, if the operand starts with a `T` and does not override this op.
    fn on<T: Native>(&self, operand: usize, quick: Quick) -> Option<Quick> {
        let (object, class) = self.object(operand)?;
        let is_overridden = self.pc.via.is_some_and(|name| class.find_override(name).is_some());
        // A native type that extends another may have changed any entry.
        let is_inherited =
            |base: &Class| base.native().is_some_and(|native| native.id == TypeId::of::<T>());
        let first_native =
            class.linearization().iter().copied().find(|base| base.native().is_some())?;
        let fits = is_inherited(&first_native)
            && class.layout().native_index(TypeId::of::<T>()) == Some(0);
        (fits && !is_overridden).then(|| self.guarded(object, quick))?
    }

    fn on_exactly(&self, operand: usize, class: Class, quick: Quick) -> Option<Quick> {
        let (object, _) =
            self.object(operand).filter(|(object, _)| object.class_word() == class.word())?;
        self.guarded(object, quick)
    }

    fn on_truth(&self, of_box: Quick, of_iterator: Quick) -> Option<Quick> {
        let core = self.vm.core();
        let forms = [
            (*core.integer, of_box),
            (*self.vm.class_of::<Boolean>(), of_box),
            (*core.array_iterator, of_iterator),
        ];
        forms.into_iter().find_map(|(class, quick)| self.on_exactly(0, class, quick))
    }

    fn shift_iterator(&self) -> Option<Quick> {
        let array = self.object(1)?.0.exactly(self.vm.core().array_iterator)?.array.get();
        let is_of = |kind: &Kind| {
            array.class_word() == self.vm.classes().resizable_arrays[*kind as usize].word()
        };
        let kind = [self.pc.kind(0), Kind::Pmc].into_iter().find(is_of)?;
        self.pc.detail.set(kind as u16);
        self.on_exactly(1, *self.vm.core().array_iterator, Quick::ShiftIterator)
    }

    fn on_array(&self, operand: usize, element: Kind, quick: Quick) -> Option<Quick> {
        macro_rules! either {
            ($element:ty) => {
                self.on::<ResizableArray<$element>>(operand, quick)
                    .or_else(|| self.on::<FixedArray<$element>>(operand, quick))
            };
        }
        match element {
            Kind::Int => either!(i64),
            Kind::Num => either!(f64),
            Kind::Str => either!(Str),
            Kind::Pmc => either!(Pmc),
        }
    }

    /// An array of Booleans, read or written as ints.
    fn on_flags(&self, array: usize, value: usize, quick: Quick) -> Option<Quick> {
        let on_array = || {
            self.on::<ResizableArray<bool>>(array, quick)
                .or_else(|| self.on::<FixedArray<bool>>(array, quick))
        };
        (self.pc.kind(value) == Kind::Int).then(on_array)?
    }

    fn is_resizable(&self, operand: usize) -> bool {
        self.object(operand).is_some_and(|(array, _)| is_resizable(array))
    }

    fn boxing(&self, core: Class, quick: Quick) -> Option<Quick> {
        let is_mapped = self.vm.mapped_class(core) != core;
        (!is_mapped).then(|| self.pc.set_guard(self.vm, core.word())).map(|()| quick)
    }

    /// Notes how the operands at `left` and after it hold their numbers.
    fn numbers(&self, left: usize, detail: u16, quick: Quick) -> Option<Quick> {
        let is_num =
            |operand| pmc::number::unboxed(self.vm, self.value(operand)).kind() == Kind::Num;
        let flags = [
            (is_num(left), LEFT_IS_NUM),
            (is_num(left + 1), RIGHT_IS_NUM),
            (self.pc.kind(left + 1) == Kind::Pmc, RIGHT_IS_BOXED),
        ];
        let quick = self.guarded(self.object(left)?.0, quick);
        self.pc
            .detail
            .set(flags.iter().filter(|flag| flag.0).fold(detail, |bits, flag| bits | flag.1));
        quick
    }

    fn arithmetic(&self, left: usize, op: BinaryOp, quick: Quick) -> Option<Quick> {
        let compute = if left == 0 { pmc::number::shortcut } else { pmc::number::plain_result };
        compute(self.vm, self.object(left)?.0, op, self.value(left + 1))?;
        self.numbers(left, 0, quick)
    }

    fn comparison(&self, outcomes: u16) -> Option<Quick> {
        let [left, right] =
            [0, 1].map(|operand| pmc::number::unboxed(self.vm, self.value(operand)).kind());
        (left == right && matches!(left, Kind::Int | Kind::Num))
            .then(|| self.numbers(0, outcomes, Quick::CompareBoxed))?
    }

    fn get_element(&self) -> Option<Quick> {
        match self.pc.kind(0) {
            Kind::Int => self
                .on_array(1, Kind::Int, Quick::GetNumberAt)
                .or_else(|| self.on_array(1, Kind::Pmc, Quick::GetBoxedIntAt)),
            Kind::Num => self
                .on_array(1, Kind::Num, Quick::GetNumberAt)
                .or_else(|| self.on_array(1, Kind::Pmc, Quick::GetBoxedNumAt)),
            reference => self.on_array(1, reference, Quick::GetReferenceAt),
        }
    }

    fn store(&self, value: usize, [number, reference, boxed]: [Quick; 3]) -> Option<Quick> {
        let core = match self.pc.kind(value) {
            Kind::Int => *self.vm.core().integer,
            Kind::Num => *self.vm.core().float,
            kind => return self.on_array(0, kind, reference),
        };
        let in_box =
            || (self.vm.mapped_class(core) == core).then(|| self.on_array(0, Kind::Pmc, boxed))?;
        self.on_array(0, self.pc.kind(value), number).or_else(in_box)
    }

    fn removal(&self, quick: Quick) -> Option<Quick> {
        let want = self.pc.kind(0);
        let on_array = |kind| {
            (self.is_resizable(1).then(|| self.on_array(1, kind, quick))?)
                .map(|quick| (quick, kind))
        };
        let (quick, kind) = on_array(want)
            .or_else(|| on_array(Kind::Pmc))
            .or_else(|| {
                (want == Kind::Str)
                    .then(|| self.on::<HashIterator>(1, Quick::Take))?
                    .zip(Some(want))
            })
            .or_else(|| {
                (want != Kind::Pmc)
                    .then(|| self.on::<StringIterator>(1, Quick::Take))?
                    .zip(Some(want))
            })?;
        self.pc.detail.set(kind as u16);
        Some(quick)
    }

    fn overridden(&self) -> Option<Quick> {
        let name = self.pc.via?;
        let (object, class) = self.object(usize::from(self.pc.result().is_some()))?;
        class.find_override(name).and_then(|_| self.guarded(object, Quick::Overridden))
    }

    fn attribute(&self, object: usize, value: usize, entry: Entry, quick: Quick) -> Option<Quick> {
        let name = self.constant_name(object + 1)?;
        let (object, class) = self.object(object).filter(|(_, class)| !class.customizes(entry))?;
        let slot = class.layout().find(None, name)?;
        let is_refused = entry == Entry::set_attr_str && slot.attribute.flags.read_only;
        if is_refused || slot.attribute.ty != self.pc.kind(value).into() {
            return None;
        }
        let offset = u16::try_from(slot.offset()).ok()?;
        let Site::Attribute(offsets) =
            &**self.pc.site.get_or_init(|| Box::new(Site::Attribute(ByClass::new(Offset(0)))))
        else {
            return None;
        };
        offsets.add(self.vm, object.class_word(), Offset(offset));
        if self.pc.guard.get() == 0 {
            self.pc.detail.set(offset);
            self.pc.set_guard(self.vm, object.class_word());
        }
        // Learning one more class is no miss, until the site is full.
        if offsets.additions.get() <= CLASSES_PER_SITE {
            self.pc.misses.set(self.pc.misses.get().saturating_sub(1));
        }
        Some(quick)
    }

    fn remember(&self, quick: Quick) -> Option<Quick> {
        let found = look_up(self.vm, self.frame.code, self.pc)?;
        let Site::Lookup(cache) =
            &**self.pc.site.get_or_init(|| Box::new(Site::Lookup(UntilEpoch::default())))
        else {
            return None;
        };
        cache.set(self.vm, found);
        Some(quick)
    }

    fn new_object(&self) -> Option<Quick> {
        let named = look_up(self.vm, self.frame.code, self.pc);
        let class = named
            .or(if let Value::Pmc(given) = self.value(1) { Some(given) } else { None })?
            .as_class()?;
        if class.has_custom_instantiate()
            || class.layout().is_metaclass
            || class.is_a(*self.vm.class_of::<Null>())
        {
            return None;
        }
        let quick = if class.customizes(Entry::init) { Quick::NewInitialized } else { Quick::New };
        self.pc.set_guard(self.vm, class.word());
        if named.is_some() { self.remember(quick) } else { Some(quick) }
    }

    fn lexical(&self, name: usize, value: usize, quick: Quick) -> Option<Quick> {
        let name = self.constant_name(name)?;
        let Site::Lexical(site) =
            &**self.pc.site.get_or_init(|| Box::new(Site::Lexical(Default::default())))
        else {
            return None;
        };
        let (_, register) = site.find(self.vm, self.frame, || name)?;
        (register.kind == self.pc.kind(value)).then_some(quick)
    }
}

pub fn is_resizable(array: Pmc) -> bool {
    array.is::<ResizableArray<Pmc>>()
        || array.is::<ResizableArray<Str>>()
        || array.is::<ResizableArray<i64>>()
        || array.is::<ResizableArray<f64>>()
}

/// The class, or the `Global`, that the constant name in a `new`, a `get_class` or an op on a
/// global stands for now, or null. `None` if the name is not a constant. No PIR runs.
pub fn look_up(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
    let is_path = |path: &Value| {
        matches!(path, Value::Str(_)) || matches!(path, Value::Pmc(key) if key.is::<Key>())
    };
    let path = |operand| code.constant(pc.register(operand)).filter(is_path);
    let (op, types) = signature(pc.handler);
    let mut namespace = match op.split_once('_').map(|(_, place)| place) {
        Some("global") => code.namespace(vm),
        Some("hll_global") => vm.hll_namespace(code.hll),
        Some("root_global") => vm.root_namespace(),
        _ => return Some(vm.find_class(path(1)?).ok()?.map_or(Pmc::NULL, Class::pmc)),
    };
    let mut operand = usize::from(op.starts_with("get"));
    if types.len() / 2 == 3 {
        namespace = namespace.find_path(vm, path(operand)?).ok()??;
        operand += 1;
    }
    let Value::Str(name) = path(operand)? else { return None };
    Some(namespace.find_global(name).map_or(Pmc::NULL, Ref::pmc))
}

/// The `init` override that is all that `new` runs for this class.
#[inline]
pub fn only_initializer(class: Class) -> Option<Pmc> {
    let mut initializers = class.initializers(Entry::init);
    let first = initializers.next().filter(|_| !class.natively_customizes(Entry::init));
    first.filter(|_| initializers.next().is_none())
}
