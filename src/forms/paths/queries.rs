//! Questions whose answers depend only on an object's class, and on constants.

use super::instances::named_class_at;
use super::{Condition, FastPath, Machine, Seen};
use crate::Vm;
use crate::code::sites::Answers;
use crate::code::{Code, Pc, class_of_word};
use pmc::Entry;
use pmc::object::HAS_PROPERTIES;
use pmc::prelude::*;

/// An op whose second operand is the object.
pub trait Query {
    /// See [`Ask`](crate::forms::Ask).
    fn ask(vm: &Vm, code: Code, pc: Pc, class_word: usize) -> Option<Value>;
}

pub struct Asking<Q>(std::marker::PhantomData<Q>);

impl<Q: Query> FastPath for Asking<Q> {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        let (vm, Value::Pmc(object)) = (seen.vm, seen.value(1)) else { return None };
        let answer = Q::ask(vm, seen.frame.code, seen.pc, object.class_word())?;
        let answers: &Answers = seen.site()?;
        if answers.epoch.replace(vm.epoch().get()) != vm.epoch().get() {
            answers.by_class.clear();
        }
        let kept = if let Value::Pmc(kept) = answer { kept } else { Pmc::NULL };
        if answers.by_class.add(vm, object.class_word(), answer, kept) {
            seen.pardon();
        }
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.give(m.ask_class(m.operand(1), Q::ask)?)
    }
}

/// The class that programs see, if it leaves this entry as it is by default. A class object also
/// answers for the class that it is.
fn leaving(entry: Entry, class_word: usize) -> Option<Class> {
    let class = class_of_word(class_word)?;
    if class.customizes(entry) || class.layout().is_metaclass {
        None
    } else {
        Some(class.identity())
    }
}

fn name(code: Code, pc: Pc) -> Option<Str> {
    if let Value::Str(name) = code.constant(pc.register(2))? { Some(name) } else { None }
}

fn method(vm: &Vm, code: Code, pc: Pc, class_word: usize) -> Option<Pmc> {
    leaving(Entry::find_method, class_word)?;
    Some(class_of_word(class_word)?.resolve_method(vm, name(code, pc)?))
}

macro_rules! queries {
    ($($name:ident, $query:ident = |$vm:pat_param, $code:pat_param, $pc:pat_param, $word:ident| $body:expr;)*) => {$(
        pub type $name = Asking<$query>;
        pub struct $query;

        impl Query for $query {
            fn ask($vm: &Vm, $code: Code, $pc: Pc, $word: usize) -> Option<Value> {
                Some($body.into())
            }
        }
    )*};
}

queries! {
    TypeName, AskName = |_, _, _, word| leaving(Entry::name, word)?.full_name();
    TypeObject, AskClass = |_, _, _, word| leaving(Entry::get_class, word)?.pmc();
    Isa, AskIsa = |vm, code, pc, word| match name(code, pc) {
        Some(name) => leaving(Entry::isa, word)?.instances_are(vm, name),
        None => {
            let other = named_class_at(vm, code, pc, 2)?.as_class()?;
            leaving(Entry::isa_pmc, word)?.instances_are_of(vm, other)
        }
    };
    Does, AskDoes = |vm, code, pc, word| leaving(Entry::does, word)?.instances_do(vm, name(code, pc)?);
    Can, AskCan = |vm, code, pc, word| !method(vm, code, pc, word)?.is_null();
    FindMethod, AskMethod = |vm, code, pc, word| method(vm, code, pc, word)?.non_null()?;
    Defined, AskDefined = |vm, _, _, word| {
        word != 0 && word != vm.core().undef.word() && leaving(Entry::defined, word).map(|_| true)?
    };
    GoesByAddress, AskAddress = |_, _, _, word| word == 0 || leaving(Entry::is_same, word).map(|_| true)?;
    NoProperty, AskProperty = |_, _, _, word| Some(Pmc::NULL).filter(|_| word & HAS_PROPERTIES == 0)?;
}

/// `issame` or `isntsame`, of an object that is the same only as itself.
pub struct Same<const IS: bool>;

impl<const IS: bool> FastPath for Same<IS> {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        GoesByAddress::choose(seen)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.ask_class(m.operand(1), AskAddress::ask)?;
        let condition = if IS { Condition::Equal } else { Condition::NotEqual };
        m.give(m.flag_to_int(m.compare(condition, Kind::Int, m.operand(1), m.operand(2))))
    }
}
