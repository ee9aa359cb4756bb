use super::InstalledHandler;
use crate::Vm;
use crate::vm::Frame;
use crate::vm::Position;
use crate::vm::frame::{CHAIN, FrameRef};
use pmc::image::{ImageResult, ImageSink, ImageSource};
use pmc::prelude::*;
use pmc::types::{FixedArray, Key};
use std::collections::VecDeque;

/// Storing past the end adds at most this many arguments.
const MAX_GAP: usize = 1 << 20;

/// Each argument keeps its kind, as multiple dispatch needs.
#[derive(Default)]
pub struct Arguments {
    positional: VecDeque<Value>,
    named: Table<Str, Value>,
}

impl Arguments {
    fn new(
        values: impl Iterator<Item = Value>,
        pairs: impl Iterator<Item = (Str, Value)>,
    ) -> Arguments {
        let mut arguments = Arguments { positional: values.collect(), ..Arguments::default() };
        for (name, value) in pairs {
            arguments.named.insert(name, value);
        }
        arguments
    }
}

#[allow(unsafe_code)]
// SAFETY: it traces both of its fields.
unsafe impl Data for Arguments {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(self.positional.capacity() * size_of::<Value>());
        self.positional.iter().for_each(|value| value.trace(tracer));
        self.named.trace(tracer);
    }

    fn duplicate(&self, _: &Runtime) -> Arguments {
        Arguments::new(
            self.positional.iter().copied(),
            self.named.iter().map(|(&name, &value)| (name, value)),
        )
    }

    /// A positional argument has null for a name.
    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        let positional = self.positional.iter().map(|&value| (Value::NULL, value));
        let named = self.named.iter().map(|(&name, &value)| (name.into(), value));
        to.map(self.positional.len() + self.named.len(), positional.chain(named))
    }

    fn thaw(from: ImageSource) -> ImageResult<Arguments> {
        let mut arguments = Arguments::default();
        from.map(|name, value| {
            match name {
                Value::Str(name) => _ = arguments.named.insert(name, value),
                _ => arguments.positional.push_back(value),
            }
            Ok(())
        })?;
        Ok(arguments)
    }
}

/// The arguments of a call, or a view of a frame. A view has the attributes `current_sub`,
/// `caller_ctx`, `outer_ctx`, `lex_pad`, `current_cont`, `current_namespace`, `handlers`,
/// `current_hll` and `current_HLL`; `named` lists the names of the arguments.
#[pmc_type(provides = "array hash")]
pub struct CallContext {
    pub frame: Field<FrameRef>,
    arguments: Boxed<Arguments>,
    /// The frame's LexPad, or whatever a program has copied over it.
    #[attribute(private, shared, transient)]
    pub pad: Field<Pmc>,
    #[attribute(private)]
    pub warnings: Cell<i64>,
    #[attribute(private)]
    pub errors: Cell<i64>,
    short_sig: Field<Str>,
    arg_flags: Field<Pmc>,
    pub return_flags: Field<Pmc>,
    /// An AddrRegistry of the objects whose `proxy` the frame has read, if it is an override's.
    #[attribute(private, shared, transient)]
    pub proxies: Field<Pmc>,
    /// What `setref` has put in place of the types of its arguments.
    #[attribute(private, transient)]
    type_tuple: Field<Pmc>,
}

/// An int is a position, and anything else a name.
enum ArgumentKey {
    Position(usize),
    Name(Str),
}

fn place(rt: &Runtime, key: Value) -> Res<ArgumentKey> {
    Ok(match Key::split(key).0 {
        Value::Int(index) => ArgumentKey::Position(usize::try_from(index).unwrap_or(usize::MAX)),
        name => ArgumentKey::Name(name.to_str(rt)?),
    })
}

/// Its handlers, the latest first. One that is only a label becomes an ExceptionHandler.
fn handlers(vm: &Vm, frame: Frame) -> Res<Pmc> {
    let installed = std::iter::successors(frame.handlers.get().cast::<InstalledHandler>(), |one| {
        one.below.get().cast()
    });
    let expose = |installed| InstalledHandler::exposed(installed, vm, frame);
    let all: Rooted<Pmc> = installed.map(expose).collect();
    Ok(if all.is_empty() { Pmc::NULL } else { vm.new_array(&all)?.pmc() })
}

#[pmc_impl]
impl CallContext {
    /// What a `:call_sig` parameter gets.
    pub fn of_arguments(vm: &Vm, args: Args) -> Res<Pmc> {
        let context = vm.create::<CallContext>();
        *context.arguments.borrow_mut() =
            Arguments::new(args.positional.iter().copied(), args.named.iter().copied());
        Ok(context.pmc())
    }

    /// The one view of a frame. Programs get it through [`Position::context`].
    pub fn of(vm: &Vm, frame: Frame) -> Ref<CallContext> {
        frame.context().cast().unwrap_or_else(|| {
            let context = vm.create::<CallContext>();
            context.frame.set(frame.capture());
            frame.set_context(context.pmc());
            context
        })
    }

    pub fn positional_values(&self) -> Rooted<Value, 8> {
        self.arguments.borrow().positional.iter().copied().collect()
    }

    pub fn named_values(&self) -> Rooted<(Str, Value), 4> {
        self.arguments.borrow().named.iter().map(|(&name, &value)| (name, value)).collect()
    }

    fn find(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<Option<Value>> {
        let place = place(rt, key)?;
        let arguments = this.arguments.borrow();
        Ok(match place {
            ArgumentKey::Position(index) => arguments.positional.get(index).copied(),
            ArgumentKey::Name(name) => arguments.named.get(&name).copied(),
        })
    }

    fn taken(rt: &Runtime, value: Option<Value>, want: Kind, verb: &str) -> Res<Value> {
        let kind = ["integer", "float", "string", "PMC"][want as usize];
        let empty = || {
            rt.error(
                ErrorKind::InvalidOperation,
                format!("Cannot {verb} {kind} from empty CallContext"),
            )
        };
        value.ok_or_else(empty)?.convert(rt, want)
    }

    #[vtable]
    fn get_attr_str(this: Ref<Self>, vm: &Vm, name: Str) -> Res<Pmc> {
        let frame = this.frame.get().0;
        // Only a captured chain says for certain who the caller was.
        let caller = frame.filter(|frame| frame.has(CHAIN)).and_then(Frame::caller);
        let at = |frame: Frame| Position { frame, pc: frame.code.start() };
        let view = |frame: Frame| at(frame).context(vm).pmc();
        let hll = frame.map_or(0, |frame| frame.code.hll);
        let found = match name {
            _ if name == "current_sub" => frame.map(|frame| frame.sub.get()),
            _ if name == "caller_ctx" => {
                caller.filter(|caller| !caller.sub.get().is_null()).map(view)
            }
            _ if name == "outer_ctx" => frame.and_then(Frame::outer).map(view),
            _ if name == "lex_pad" => frame.map(|frame| at(frame).lex_pad(vm)).transpose()?,
            _ if name == "current_cont" => frame.map(|frame| at(frame).continuation(vm)),
            _ if name == "current_namespace" => frame.map(|frame| frame.code.namespace(vm).pmc()),
            _ if name == "handlers" => frame.map(|frame| handlers(vm, frame)).transpose()?,
            _ if name == "current_HLL" => Some(vm.new_integer(hll as i64)),
            _ if name == "current_hll" => Some(vm.new_string(vm.hll_name(hll))),
            _ if name == "named" => {
                let names: Rooted<Str> =
                    this.named_values().iter().map(|&(name, _)| name).collect();
                if names.is_empty() { None } else { Some(vm.new_array(&names)?.pmc()) }
            }
            _ => Some(this.pmc().get_attribute(vm, None, name, Kind::Pmc)?.to_pmc(vm)?),
        };
        Ok(found.unwrap_or_default())
    }

    /// A letter for the kind of each positional argument, unless a string has been assigned.
    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        if !this.short_sig.get().is_null() {
            return this.short_sig.get();
        }
        let letter = |value: &Value| ['I', 'N', 'S', 'P'][value.kind() as usize];
        rt.str(&this.positional_values().iter().map(letter).collect::<String>())
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, signature: Str) {
        this.short_sig.set(signature);
    }

    #[vtable(restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.arguments.borrow().positional.len() as i64
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        Self::find(this, rt, key)?.map_or(Ok(want.zero()), |value| value.convert(rt, want))
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        Ok(Self::find(this, rt, key)?.is_some())
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let place = place(rt, key)?;
        let arguments = &mut *this.arguments.borrow_mut();
        let count = arguments.positional.len();
        match place {
            ArgumentKey::Name(name) => arguments.named.try_insert(rt, name, value)?,
            ArgumentKey::Position(index) if index > count + MAX_GAP => {
                return Err(rt.error(ErrorKind::OutOfBounds, "index out of bounds"));
            }
            ArgumentKey::Position(index) => {
                rt.heap.note_external((index + 1).saturating_sub(count) * size_of::<Value>());
                arguments.positional.resize(count.max(index + 1), Value::NULL);
                arguments.positional[index] = value;
            }
        }
        Ok(())
    }

    #[vtable(restartable)]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) {
        rt.heap.note_external(size_of::<Value>());
        this.arguments.borrow_mut().positional.push_back(value);
    }

    #[vtable(restartable)]
    fn unshift(this: Ref<Self>, rt: &Runtime, value: Value) {
        rt.heap.note_external(size_of::<Value>());
        this.arguments.borrow_mut().positional.push_front(value);
    }

    #[vtable(restartable)]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let last = this.arguments.borrow_mut().positional.pop_back();
        let put_back = || this.arguments.borrow_mut().positional.extend(last);
        rt.undo_on_failure(Self::taken(rt, last, want, "pop"), put_back)
    }

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let first = this.arguments.borrow_mut().positional.pop_front();
        rt.undo_on_failure(Self::taken(rt, first, want, "shift"), || {
            if let Some(first) = first {
                this.arguments.borrow_mut().positional.push_front(first);
            }
        })
    }

    /// An array with a Hash of the `sub` and `annotations` of this frame and of each caller.
    #[method]
    fn backtrace(this: Ref<Self>, vm: &Vm, _resume: Option<Pmc>) -> Res<Pmc> {
        match this.frame.get().0.filter(|frame| frame.has(CHAIN)) {
            Some(frame) => vm.position_of(frame).backtrace(vm),
            None => vm.new_array::<Pmc>(&[]).map(Ref::pmc),
        }
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, _: &Runtime, types: Pmc) {
        this.type_tuple.set(types);
    }

    /// The type of each positional argument: its class's number, or -1, -2, -3 or -4 for an int, a
    /// float, a string or null.
    #[vtable(restartable)]
    fn get_pmc(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        if let Some(given) = this.type_tuple.get().non_null() {
            return Ok(given);
        }
        let type_of = |value: &Value| match value {
            Value::Int(_) => -1,
            Value::Num(_) => -2,
            Value::Str(_) => -3,
            Value::Pmc(pmc) => pmc.class().map_or(-4, |class| class.number() as i64),
        };
        let types: Vec<i64> = this.arguments.borrow().positional.iter().map(type_of).collect();
        let array = rt.create::<FixedArray<i64>>();
        array.items.extend(rt, &types).map(|()| array.pmc())
    }
}
