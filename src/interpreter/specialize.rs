//! Choosing an instruction's fast path from the operands that it is about to run on.

use super::handlers::signature;
use super::quick::{Boxing, INLINED, ON_EQUAL, ON_GREATER, ON_LESS, Quick};
use crate::Vm;
use crate::code::sites::{ByClass, Site, UntilEpoch};
use crate::code::{Code, Pc};
use crate::vm::Frame;
use pmc::object::MOVED;
use pmc::prelude::*;
use pmc::types::{Boolean, FixedArray, Float, Integer, Key, Null, ResizableArray, StringPmc};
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
        // These keep their own caches.
        Some(Site::Call(_)) => return,
        Some(Site::Lookup(cache)) if cache.get(vm).is_none() => {}
        Some(Site::Attribute(_) | Site::Lexical(_)) => pc.count_miss(),
        // The fast path only stood back for the collector.
        _ if vm.heap.wants_collection().get() => return,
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
            ("branch", _) => Some(Quick::Jump),
            ("call", _) => Some(Quick::Call),
            ("call_method", " P P Args Params") => Some(Quick::Call).inspect(|_| pc.detail.set(1)),
            ("call_method", _) => Some(Quick::CallMethod),
            ("call_named", _) => Some(Quick::CallNamed),
            ("return_values", _) => match &pc.call_site().arguments {
                list if list.items.is_empty() => Some(Quick::ReturnNothing),
                list => list.single().map(|_| Quick::ReturnOne),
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
            ("if", " P L") => self.on_truth(Quick::IfBox),
            ("unless", " P L") => self.on_truth(Quick::UnlessBox),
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

            ("set", " V P K") if pc.kind(2) == Kind::Int => self.get_element(),
            ("set", " P K V") if pc.kind(1) == Kind::Int => {
                self.store(2, Quick::SetNumberAt, Quick::SetReferenceAt)
            }
            ("push", _) if self.is_resizable(0) => {
                self.store(1, Quick::PushNumber, Quick::PushReference)
            }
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
            ("get_class", _) => self.remember(self.named_class()?.pmc(), Quick::GetClass),
            (name @ ("get_global" | "get_hll_global" | "get_root_global"), types) => {
                self.global(name, 1, types.len() / 2 - 1, Quick::GetGlobal)
            }
            (name @ ("set_global" | "set_hll_global" | "set_root_global"), types) => {
                self.global(name, 0, types.len() / 2 - 2, Quick::SetGlobal)
            }
            ("find_lex", _) => self.lexical(1, 0, Quick::FindLexical),
            ("store_lex", _) => self.lexical(0, 1, Quick::StoreLexical),
            _ => None,
        }
    }

    fn value(&self, operand: usize) -> Value {
        self.frame.get(self.pc.register(operand))
    }

    fn constant(&self, operand: usize) -> Option<Value> {
        self.frame.code.is_constant(self.pc.register(operand)).then(|| self.value(operand))
    }

    fn constant_name(&self, operand: usize) -> Option<Str> {
        if let Value::Str(name) = self.constant(operand)? { Some(name) } else { None }
    }

    /// The operand and its class, unless it has moved or is read-only.
    fn object(&self, operand: usize) -> Option<(Pmc, Class)> {
        let Value::Pmc(object) = self.value(operand) else { return None };
        Some((object, object.class()?))
            .filter(|_| object.class_word() & MOVED == 0 && !object.is_read_only())
    }

    fn guarded(&self, object: Pmc, quick: Quick) -> Option<Quick> {
        self.pc.guard.set(object.class_word());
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

    fn on_truth(&self, quick: Quick) -> Option<Quick> {
        let integer = self.on_exactly(0, *self.vm.core().integer, quick);
        integer.or_else(|| self.on_exactly(0, *self.vm.class_of::<Boolean>(), quick))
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

    fn is_resizable(&self, operand: usize) -> bool {
        self.object(operand).is_some_and(|(array, _)| is_resizable(array))
    }

    fn boxing(&self, core: Class, quick: Quick) -> Option<Quick> {
        let is_mapped = self.vm.mapped_class(core) != core;
        (!is_mapped).then(|| self.pc.guard.set(core.word())).map(|()| quick)
    }

    /// Notes how the operands at `left` and after it hold their numbers.
    fn numbers(&self, left: usize, detail: u16, quick: Quick) -> Option<Quick> {
        let boxing =
            match (self.value(left + 1), pmc::number::unboxed(self.vm, self.value(left + 1))) {
                (Value::Pmc(_), Value::Int(_)) => Boxing::Integer,
                (Value::Pmc(_), _) => Boxing::Float,
                _ => Boxing::Native,
            };
        let quick = self.guarded(self.object(left)?.0, quick);
        self.pc.detail.set(boxing as u16 | detail);
        quick
    }

    fn arithmetic(&self, left: usize, op: BinaryOp, quick: Quick) -> Option<Quick> {
        pmc::number::shortcut(self.vm, self.object(left)?.0, op, self.value(left + 1))?;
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

    fn store(&self, value: usize, number: Quick, reference: Quick) -> Option<Quick> {
        let kind = self.pc.kind(value);
        self.on_array(
            0,
            kind,
            if matches!(kind, Kind::Int | Kind::Num) { number } else { reference },
        )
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
            &**self.pc.site.get_or_init(|| Box::new(Site::Attribute(ByClass::new(0))))
        else {
            return None;
        };
        offsets.add(object.class_word(), offset);
        if self.pc.guard.get() == 0 {
            self.pc.detail.set(offset);
            self.pc.guard.set(object.class_word());
        }
        // Learning one more class is no miss, until the site is full.
        if offsets.additions.get() <= offsets.entries.len() {
            self.pc.misses.set(self.pc.misses.get().saturating_sub(1));
        }
        Some(quick)
    }

    fn remember(&self, found: Pmc, quick: Quick) -> Option<Quick> {
        let Site::Lookup(cache) =
            &**self.pc.site.get_or_init(|| Box::new(Site::Lookup(UntilEpoch::default())))
        else {
            return None;
        };
        cache.set(self.vm, found);
        Some(quick)
    }

    /// A constant string or key: looking it up runs no PIR.
    fn constant_path(&self, operand: usize) -> Option<Value> {
        self.constant(operand).filter(|&path| {
            matches!(path, Value::Str(_)) || matches!(path, Value::Pmc(key) if key.is::<Key>())
        })
    }

    fn named_class(&self) -> Option<Class> {
        self.vm.find_class(self.constant_path(1)?).ok()?
    }

    fn new_object(&self) -> Option<Quick> {
        let given = if let Value::Pmc(class) = self.value(1) { class.as_class() } else { None };
        let class = given.or_else(|| self.named_class())?;
        if class.customizes(Entry::init)
            || class.has_custom_instantiate()
            || class.layout().is_metaclass
            || class.is_a(*self.vm.class_of::<Null>())
        {
            return None;
        }
        let quick = if given.is_some() {
            Quick::NewOfClass
        } else {
            self.remember(class.pmc(), Quick::NewNamed)?
        };
        self.pc.guard.set(class.word());
        Some(quick)
    }

    /// The operands from `first` to `name` are an optional path and the variable's name.
    fn global(&self, op: &str, first: usize, name: usize, quick: Quick) -> Option<Quick> {
        let vm = self.vm;
        let mut namespace = match &op[4..] {
            "global" => vm.current_namespace(),
            "hll_global" => vm.hll_namespace(vm.current_hll()),
            _ => vm.root_namespace(),
        };
        if first != name {
            namespace = namespace.find_path(vm, self.constant_path(first)?).ok()??;
        }
        // A variable that does not exist yet is looked for again in the next epoch.
        let global = namespace.find_global(self.constant_name(name)?);
        self.pc.detail.set(name as u16 + 1);
        self.remember(global.map(Ref::pmc).unwrap_or_default(), quick)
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
