use super::{CallContext, LexInfo, PackfileView};
use crate::Vm;
use crate::code::{Code, CodeRef};
use crate::vm::Frame;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;
use pmc::types::NameSpace;

/// What `inspect` counts.
const PARAMETER_GROUPS: [&str; 6] = [
    "pos_required",
    "pos_optional",
    "pos_slurpy",
    "named_required",
    "named_optional",
    "named_slurpy",
];

fn has_tag(code: Code, tag: &str) -> bool {
    code.source().tags.iter().any(|&id| code.program.text(id).bytes == tag.as_bytes())
}

/// A sub or a closure.
#[pmc_type(provides = "invokable")]
pub struct Sub {
    #[attribute(transient)]
    pub code: Field<CodeRef>,
    /// The scope that it has closed over.
    #[attribute(name = "outer_ctx", transient)]
    pub outer_frame: Field<FrameRef>,
    /// The frame of its latest call, if other subs are nested in it.
    #[attribute(name = "ctx", transient)]
    pub latest_frame: Field<FrameRef>,
    #[attribute(shared, transient)]
    pub outer_sub: Field<Pmc>,
    pub name: Field<Str>,
    pub subid: Field<Str>,
    pub method_name: Field<Str>,
    pub ns_entry_name: Field<Str>,
    pub vtable_name: Field<Str>,
    #[attribute(shared, transient)]
    pub namespace: Field<Pmc>,
    #[attribute(shared)]
    pub multi_signature: Field<Pmc>,
    #[attribute(name = "HLL_id", transient)]
    pub hll: Cell<i64>,
}

#[pmc_impl]
impl Sub {
    /// `None` for a Sub that `new` made.
    #[inline(always)]
    pub fn code(&self) -> Option<Code> {
        self.code.get().0
    }

    /// A closure of `sub` in this scope, if that is a plain Sub with an `:outer`.
    #[inline(always)]
    pub fn close_over(vm: &Vm, sub: Pmc, scope: Frame) -> Option<Pmc> {
        sub.exactly(vm.classes().sub)?.outer_sub.get().non_null()?;
        let closure = sub.shallow_clone(vm).exactly(vm.classes().sub)?;
        closure.outer_frame.set(scope.capture());
        Some(closure.pmc())
    }

    /// Makes `outer` the sub whose scope it sees.
    pub fn nest_in(&self, vm: &Vm, outer: Ref<Sub>) {
        self.outer_sub.set(outer.pmc());
        [self.code(), outer.code()].iter().flatten().for_each(|code| code.make_scoped(vm));
        if let Some(code) = outer.code() {
            code.make_enclosing(vm);
        }
    }

    /// Its name for a backtrace: with its language and namespace, unless that is the outermost.
    pub fn full_name(&self) -> String {
        let parent = |namespace: &Ref<NameSpace>| namespace.parent.get().cast();
        let namespaces = std::iter::successors(self.namespace.get().cast(), parent);
        let mut path: Vec<String> =
            namespaces.take(100).map(|namespace| namespace.name.get().to_string()).collect();
        path.pop();
        if path.len() == 1 && self.hll.get() == 0 {
            path.clear();
        }
        path.reverse();
        path.push(self.name.get().to_string());
        path.join(";")
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.name.get()
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, name: Str) {
        this.name.set(name);
    }

    #[vtable(restartable)]
    fn get_bool(_: Pmc, _: &Runtime) -> bool {
        true
    }

    /// Subs are equal if they run the same code.
    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, _: &Runtime, other: Pmc) -> bool {
        other.cast::<Sub>().is_some_and(|other| other.code() == this.code())
    }

    /// Makes it run the code of another sub, in that one's scope.
    #[vtable]
    #[vtable(name = "assign_pmc")]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<()> {
        let not_sub =
            || rt.error(ErrorKind::InvalidOperation, "Can't assign a non-Sub type to a Sub");
        let other = other.cast::<Sub>().ok_or_else(not_sub)?;
        macro_rules! copy {
            ($($field:ident)*) => { $(this.$field.set(other.$field.get());)* };
        }
        // Compiled code and the choices of multis rest on these, once the sub has code.
        let basis = |sub: Ref<Self>| (sub.code(), sub.outer_sub.get(), sub.multi_signature.get());
        let was_blank = this.code().is_none() && other.multi_signature.get().is_null();
        if !was_blank && basis(this) != basis(other) {
            rt.invalidate_caches();
        }
        copy!(code outer_frame latest_frame outer_sub namespace multi_signature hll);
        copy!(name subid method_name ns_entry_name vtable_name);
        Ok(())
    }

    #[vtable(restartable)]
    fn inspect(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        this.inspect_all(rt, &PARAMETER_GROUPS)
    }

    #[vtable(restartable)]
    fn inspect_str(this: Ref<Self>, rt: &Runtime, what: Str) -> Res<Pmc> {
        let unknown = || {
            rt.error(ErrorKind::InvalidOperation, format!("Unknown introspection value '{what}'"))
        };
        let group = PARAMETER_GROUPS.iter().find(|group| what == **group).ok_or_else(unknown)?;
        Value::Int(this.count_parameters(group)).to_pmc(rt)
    }

    fn count_parameters(&self, group: &str) -> i64 {
        let Some(code) = self.code() else { return 0 };
        let in_group = |parameter: &&pir::Argument| {
            let pir::ArgumentFlags { spread, named, optional, opt_flag, call_sig } =
                parameter.flags;
            let form = if spread { 2 } else { usize::from(optional) };
            let is_named = named || parameter.name.is_some();
            !opt_flag && !call_sig && PARAMETER_GROUPS[3 * usize::from(is_named) + form] == group
        };
        code.source().parameters().iter().filter(in_group).count() as i64
    }

    /// How many arguments it requires.
    #[method]
    fn arity(this: Ref<Self>, _: &Runtime) -> i64 {
        this.count_parameters("pos_required") + this.count_parameters("named_required")
    }

    /// Its `:subid`, or else the name that it was compiled with.
    #[method]
    fn get_subid(this: Ref<Self>, _: &Runtime) -> Str {
        this.subid.get()
    }

    /// The types of its `:multi`, or null.
    #[method]
    fn get_multisig(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.multi_signature.get()
    }

    /// Its LexInfo, or null if it has no lexicals.
    #[method]
    fn get_lexinfo(this: Ref<Self>, vm: &Vm) -> Pmc {
        this.code().map_or(Pmc::NULL, |code| LexInfo::of(vm, code))
    }

    /// The PackfileView of the file that it is part of.
    #[method]
    fn get_packfile(this: Ref<Self>, vm: &Vm) -> Pmc {
        this.code().map_or(Pmc::NULL, |code| PackfileView::of(vm, code.unit(), Str::NULL).pmc())
    }

    /// The sub that encloses it, or null.
    #[method]
    fn get_outer(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.outer_sub.get()
    }

    /// Nests it in another sub. If that is running, it closes over the latest such call.
    #[method]
    pub fn set_outer(this: Ref<Self>, vm: &Vm, outer: Ref<Sub>) {
        this.nest_in(vm, outer);
        let running = vm.frame().chain().find(|frame| Some(frame.code) == outer.code());
        this.outer_frame.set(running.map_or(FrameRef(None), Frame::capture));
        vm.invalidate_caches();
    }

    /// Makes it close over the frame of a CallContext.
    #[method]
    fn set_outer_ctx(this: Ref<Self>, vm: &Vm, context: Pmc) -> Res<()> {
        let context =
            context.non_null().map(|context| context.expect::<CallContext>(vm)).transpose()?;
        if let Some(code) = this.code() {
            code.make_scoped(vm);
        }
        this.outer_frame.set(context.map_or(FrameRef(None), |context| context.frame.get()));
        vm.invalidate_caches();
        Ok(())
    }

    /// How many registers it has of the kind `I`, `N`, `S` or `P`.
    #[method(name = "__get_regs_used")]
    fn registers_used(this: Ref<Self>, rt: &Runtime, kind: Str) -> Res<i64> {
        let illegal =
            || rt.error(ErrorKind::InvalidOperation, format!("illegal register kind '{kind}'"));
        let kind =
            ["I", "N", "S", "P"].iter().position(|letter| kind == *letter).ok_or_else(illegal)?;
        Ok(this.code().map_or(0, |code| code.source().registers[kind].into()))
    }

    /// The number of its first instruction, which is 0 because each sub has its own code.
    #[method]
    fn start_offs(_: Pmc, _: &Runtime) -> i64 {
        0
    }

    /// The number of instructions that it has.
    #[method]
    fn end_offs(this: Ref<Self>, _: &Runtime) -> i64 {
        this.code().map_or(0, |code| code.source().code.count() as i64)
    }

    /// Parrot's bits for `:vtable` (2), `:method` (4), `:init` (1024) and `:nsentry` (2048).
    #[method]
    fn comp_flags(this: Ref<Self>, _: &Runtime) -> i64 {
        let Some(code) = this.code() else { return 0 };
        let sub = code.source();
        i64::from(sub.vtable.is_some()) << 1
            | i64::from(sub.method.is_some()) << 2
            | i64::from(has_tag(code, "init")) << 10
            | i64::from(sub.nsentry.is_some()) << 11
    }

    /// Parrot's bits for being an `:outer` (2), `:anon` (8), `:main` (16), `:load` (32), `:immediate` (64) and `:postcomp` (128).
    #[method]
    fn pf_flags(this: Ref<Self>, _: &Runtime) -> i64 {
        let Some(code) = this.code() else { return 0 };
        let pir::SubFlags { anon, main, immediate, postcomp, .. } = code.source().flags;
        let bits = [
            false,
            code.encloses.get(),
            false,
            anon,
            main,
            has_tag(code, "load"),
            immediate,
            postcomp,
        ];
        bits.iter().rfold(0, |flags, &bit| flags << 1 | i64::from(bit))
    }

    /// The namespace that it was compiled in.
    #[method]
    fn get_namespace(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.namespace.get()
    }
}
