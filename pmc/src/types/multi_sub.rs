//! MultiSub, and the choice among its candidates.

use super::{FixedArray, ResizableArray, StringPmc};
use crate::prelude::*;
use crate::string::hash_word;
use hashbrown::HashTable;
use smallvec::SmallVec;

/// What each argument beyond a signature's end costs, so that a longer signature always wins.
const UNTYPED_ARGUMENT: usize = 1 << 20;

/// What a signature asks of one argument.
#[derive(Clone, Copy)]
pub(crate) enum Constraint {
    Any,
    Native(Kind),
    Class(Class),
    /// A class that does not exist yet.
    Unknown,
}

impl Trace for Constraint {
    fn trace(&self, tracer: &mut Tracer) {
        if let Constraint::Class(class) = self {
            class.trace(tracer);
        }
    }
}

impl Constraint {
    pub(crate) fn parse(rt: &Runtime, hll: usize, name: Pmc) -> Res<Constraint> {
        if let Some(name) = name.cast::<StringPmc>() {
            match name.str_val.get().to_string().as_str() {
                "_" | "PMC" | "DEFAULT" => return Ok(Constraint::Any),
                "INTVAL" => return Ok(Constraint::Native(Kind::Int)),
                "FLOATVAL" => return Ok(Constraint::Native(Kind::Num)),
                "STRING" => return Ok(Constraint::Native(Kind::Str)),
                _ => {}
            }
        }
        let class = rt.find_class_from(hll, name.into())?.as_class().or(name.as_class());
        Ok(class.map_or(Constraint::Unknown, Constraint::Class))
    }

    /// What `argument` costs, as on Parrot: nothing for the very type, one for a native value's own
    /// box, and otherwise one more than the steps of boxing and inheritance.
    fn distance(self, rt: &Runtime, argument: Value) -> Option<usize> {
        let pmc = match (argument, self) {
            (_, Constraint::Native(kind)) => return (kind == argument.kind()).then_some(0),
            (Value::Pmc(pmc), _) => pmc,
            _ => return Some(1 + self.distance_from(rt, rt.box_class(argument.kind())?)?),
        };
        let Some(class) = pmc.class() else { return matches!(self, Constraint::Any).then_some(0) };
        let as_instance = self.distance_from(rt, class.identity());
        // A class object counts as one of its own instances first.
        match pmc.as_class() {
            Some(described) => self.distance_from(rt, described).or(as_instance.map(|far| far + 1)),
            None => as_instance,
        }
    }

    fn distance_from(self, rt: &Runtime, class: Class) -> Option<usize> {
        let order = class.search_order();
        let steps = match self {
            Constraint::Class(wanted) if wanted == class => return Some(0),
            Constraint::Class(wanted)
                if wanted == *rt.core().object && class.native().is_none() =>
            {
                order.len()
            }
            Constraint::Class(wanted) => order.iter().position(|&class| class == wanted)?,
            // Parrot leaves the abstract `scalar` out of a user class's ancestors.
            Constraint::Any if class.native().is_none() => {
                order.len() - usize::from(order.contains(&rt.class_of::<super::Scalar>()))
            }
            Constraint::Any => order.len(),
            _ => return None,
        };
        Some(steps + 1)
    }
}

/// Whoever makes one keeps its sub alive. Once PIR has run, its classes may only be compared.
pub(crate) struct Candidate {
    pub sub: Pmc,
    pub signature: SmallVec<[Constraint; 4]>,
}

impl Candidate {
    pub(crate) fn new(rt: &Runtime, sub: Pmc, signature: Pmc, hll: usize) -> Res<Candidate> {
        let mut constraints = Rooted::<Constraint, 4>::new();
        if !signature.is_null() {
            super::nested::for_each(rt, signature, |name| {
                Constraint::parse(rt, hll, name).map(|constraint| constraints.push(constraint))
            })?;
        }
        Ok(Candidate { sub, signature: constraints[..].into() })
    }

    /// With the signature that the sub was declared with. One that has none fits any arguments.
    pub(crate) fn declared(rt: &Runtime, sub: Pmc) -> Res<Candidate> {
        let read = |name| {
            let slot = sub.class()?.layout().find(None, rt.intern(name))?;
            Some(sub.read_slot(slot))
        };
        let hll = read("HLL_id").map_or(Ok(0), |hll| hll.to_int(rt))?;
        Candidate::new(
            rt,
            sub,
            read("multi_signature").unwrap_or_default().to_pmc(rt)?,
            hll as usize,
        )
    }

    fn distance(&self, rt: &Runtime, args: &[Value]) -> Option<usize> {
        let untyped = args.len().checked_sub(self.signature.len())?;
        let typed = self.signature.iter().zip(args).map(|(want, &arg)| want.distance(rt, arg));
        Some(typed.sum::<Option<usize>>()? + untyped.min(1) * UNTYPED_ARGUMENT)
    }

    /// The nearest that fits, and of several such the first.
    pub(crate) fn best<'a>(
        rt: &Runtime,
        candidates: impl IntoIterator<Item = &'a Candidate>,
        args: &[Value],
    ) -> Option<Pmc> {
        let fitting =
            candidates.into_iter().filter_map(|one| Some((one.distance(rt, args)?, one.sub)));
        fitting.min_by_key(|&(distance, _)| distance).map(|(_, sub)| sub)
    }
}

/// The choices made in one epoch, by the arguments' kinds and classes.
#[derive(Default)]
struct Choices {
    epoch: u64,
    by_types: HashTable<(Box<[usize]>, Pmc)>,
}

/// All that a choice knows of an argument.
#[inline(always)]
fn type_of(argument: &Value) -> usize {
    match argument {
        // No class word is odd.
        Value::Pmc(pmc) if pmc.as_class().is_some() => pmc.raw() as usize + 1,
        Value::Pmc(pmc) => pmc.class().map_or(Kind::Pmc as usize, Class::word),
        native => native.kind() as usize,
    }
}

#[inline(always)]
fn hash_of(types: impl Iterator<Item = usize>) -> u64 {
    hash_word(types.fold(0, |all: u64, word| all.rotate_left(19) ^ word as u64))
}

#[allow(unsafe_code)]
// SAFETY: it traces the subs. The class words are only compared, within one epoch.
unsafe impl Data for Choices {
    fn trace(&self, tracer: &mut Tracer) {
        self.by_types.iter().for_each(|choice| choice.1.trace(tracer));
    }

    fn duplicate(&self, _: &Runtime) -> Choices {
        Choices::default()
    }
}

/// An array of subs. Calling it calls the one whose `:multi` signature fits the arguments best.
#[pmc_type(provides = "array invokable")]
pub struct MultiSub {
    base: ResizableArray<Pmc>,
    /// For an inherited multi-method: the classes' own MultiSubs, which are tried in turn.
    #[attribute(shared, transient)]
    layers: Boxed<Vec<Pmc>>,
    #[attribute(fresh, transient)]
    choices: Boxed<Choices>,
}

fn require_callable(rt: &Runtime, sub: Value) -> Res<()> {
    let class = sub.to_pmc(rt)?.class();
    let is_callable =
        |class: Class| class.provides(rt, "invokable") || class.customizes(crate::Entry::invoke);
    if class.is_some_and(is_callable) {
        return Ok(());
    }
    Err(rt.error(ErrorKind::InvalidOperation, "attempt to add non-invokable PMC"))
}

/// The array's vtable, for a change to the candidates.
fn changing(rt: &Runtime) -> &crate::VTable {
    rt.invalidate_caches();
    &rt.core().array.native_vtable
}

#[pmc_impl]
impl MultiSub {
    /// The candidate to call. It depends only on the epoch and on the arguments' kinds and classes,
    /// except that a class object counts as itself.
    pub fn select(this: Ref<MultiSub>, rt: &Runtime, args: &[Value]) -> Res<Pmc> {
        let types = || args.iter().map(type_of);
        let choices = this.choices.borrow();
        let known = choices.by_types.find(hash_of(types()), |it| types().eq(it.0.iter().copied()));
        if let Some(&(_, sub)) = known.filter(|_| choices.epoch == rt.epoch().get()) {
            return Ok(sub);
        }
        drop(choices);
        Self::choose(this, rt, args)
    }

    #[cold]
    fn choose(this: Ref<MultiSub>, rt: &Runtime, args: &[Value]) -> Res<Pmc> {
        let (types, epoch) = (Box::from_iter(args.iter().map(type_of)), rt.epoch().get());
        let sub = Self::search(this, rt, args)?;
        let mut choices = this.choices.borrow_mut();
        if std::mem::replace(&mut choices.epoch, epoch) != epoch {
            choices.by_types.clear();
        }
        let (hash, choice) =
            (|it: &(Box<[usize]>, Pmc)| hash_of(it.0.iter().copied()), (types, sub));
        choices.by_types.insert_unique(hash(&choice), choice, hash);
        Ok(sub)
    }

    #[cold]
    fn search(this: Ref<MultiSub>, rt: &Runtime, args: &[Value]) -> Res<Pmc> {
        let mut layers = Rooted::<Pmc>::from_slice(&this.layers.borrow());
        if layers.is_empty() {
            layers.push(this.pmc());
        }
        for layer in layers.into_iter().filter_map(Pmc::cast::<FixedArray<Pmc>>) {
            let subs = layer.items.to_vec();

            let candidates = subs.iter().map(|&sub| Candidate::declared(rt, sub));
            let candidates: Vec<Candidate> = candidates.collect::<Res<_>>()?;
            if let Some(sub) = Candidate::best(rt, &candidates, args) {
                return Ok(sub);
            }
        }
        let name = Self::get_string(this, rt)?;
        let message = format!("No applicable candidates found to dispatch to for '{name}'");
        Err(rt.error(ErrorKind::MethodNotFound, message))
    }

    /// Call when the elements or the class of an array change, since it may be a MultiSub. The
    /// entries that MultiSub has for itself need not.
    pub(crate) fn note_change(rt: &Runtime, array: Pmc) {
        if array.is::<MultiSub>() {
            rt.invalidate_caches();
        }
    }

    /// `known` with one more candidate if it is a MultiSub, and otherwise a new MultiSub.
    pub fn join(rt: &Runtime, known: Option<Pmc>, sub: Pmc) -> Res<Pmc> {
        let multi = known.and_then(Pmc::cast).unwrap_or_else(|| rt.create::<MultiSub>());
        if !multi.items.iter().any(|candidate| candidate == sub) {
            multi.items.push(rt, sub)?;
            rt.invalidate_caches();
        }
        Ok(multi.pmc())
    }

    /// The method that a class has once a role brings `method` for a name that has `known`.
    /// It never changes a MultiSub, which other classes may share.
    pub(super) fn absorb(rt: &Runtime, known: Option<Pmc>, method: Pmc) -> Res<Pmc> {
        let Some(known) = known.filter(|&known| known != method && known.is::<MultiSub>()) else {
            return Ok(method);
        };
        let subs = method.cast::<MultiSub>().map_or([method].into(), |multi| multi.items.to_vec());
        subs.into_iter()
            .try_fold(known.shallow_clone(rt), |all, sub| Self::join(rt, Some(all), sub))
    }

    /// A multi-method that falls back on the signatures of the methods that it overrides.
    pub(crate) fn inheriting(
        own: Ref<MultiSub>,
        rt: &Runtime,
        overridden: impl Iterator<Item = Pmc>,
    ) -> Pmc {
        let inherited = overridden.filter(|method| method.is::<MultiSub>());
        let layers: Rooted<Pmc, 4> = std::iter::once(own.pmc()).chain(inherited).collect();
        if layers.len() == 1 {
            return own.pmc();
        }
        let layered = own.pmc().shallow_clone(rt);
        if let Some(multi) = layered.cast::<MultiSub>() {
            *multi.layers.borrow_mut() = layers.as_ref().into();
        }
        layered
    }

    #[vtable]
    fn invoke(this: Ref<Self>, rt: &Runtime, args: Args) -> Res<Values> {
        rt.check_stack()?;
        rt.call_with(Self::select(this, rt, args.positional)?, args)
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        rt.check_stack()?;
        this.items.get(0).map_or(Ok(rt.empty_str()), |first| first.get_string(rt))
    }

    #[vtable]
    fn push(this: Pmc, rt: &Runtime, sub: Value) -> Res<()> {
        require_callable(rt, sub)?;
        changing(rt).push.get()(this, rt, sub)
    }

    #[vtable]
    fn unshift(this: Pmc, rt: &Runtime, sub: Value) -> Res<()> {
        require_callable(rt, sub)?;
        changing(rt).unshift.get()(this, rt, sub)
    }

    #[vtable]
    fn set_keyed(this: Pmc, rt: &Runtime, key: Value, sub: Value) -> Res<()> {
        require_callable(rt, sub)?;
        changing(rt).set_keyed.get()(this, rt, key, sub)
    }

    #[vtable]
    fn pop(this: Pmc, rt: &Runtime, want: Kind) -> Res<Value> {
        changing(rt).pop.get()(this, rt, want)
    }

    #[vtable]
    fn shift(this: Pmc, rt: &Runtime, want: Kind) -> Res<Value> {
        changing(rt).shift.get()(this, rt, want)
    }

    #[vtable]
    fn delete_keyed(this: Pmc, rt: &Runtime, key: Value) -> Res<()> {
        changing(rt).delete_keyed.get()(this, rt, key)
    }

    #[vtable]
    fn splice(this: Pmc, rt: &Runtime, subs: Pmc, offset: i64, count: i64) -> Res<()> {
        changing(rt).splice.get()(this, rt, subs, offset, count)
    }

    #[vtable]
    fn set_integer_native(this: Pmc, rt: &Runtime, length: i64) -> Res<()> {
        changing(rt).set_integer_native.get()(this, rt, length)
    }
}
