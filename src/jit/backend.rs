//! The processor: turning Cranelift's IR into code that can run.

use super::runtime;
use crate::os::instruction_cache;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Signature};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use memmap2::{Mmap, MmapMut};
use std::cell::RefCell;

/// The most machine stack that one frameless call may take.
pub const FRAMELESS_STACK_SHIFT: u32 = 10;

/// Pages that were writable while the code was copied in, and are only executable since.
pub struct Executable {
    pages: Mmap,
    pub frame_size: u32,
}

impl Executable {
    pub fn address(&self) -> usize {
        self.pages.as_ptr() as usize
    }

    pub fn size(&self) -> usize {
        self.pages.len()
    }
}

pub struct Backend {
    generator: Generator,
    /// [`runtime::refill`] and the write barriers behind stubs that preserve every register,
    /// so that the rare call costs the code around it nothing.
    pub refill: Executable,
    pub remember: Executable,
    pub remember_slot: Executable,
}

struct Generator {
    isa: OwnedTargetIsa,
    context: RefCell<Context>,
}

impl Backend {
    pub fn new() -> Option<Backend> {
        let mut flags = settings::builder();
        // The emitter does its own folding. Optimising further gained less than it took to compile.
        flags.set("opt_level", "none").ok()?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
        flags.set("unwind_info", "false").ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let generator = Generator { isa, context: RefCell::new(Context::new()) };
        let refill = generator.preserving_stub(runtime::refill as *const () as usize, 2)?;
        let remember = generator.preserving_stub(runtime::remember as *const () as usize, 1)?;
        let remember_slot =
            generator.preserving_stub(runtime::remember_slot as *const () as usize, 2)?;
        Some(Backend { generator, refill, remember, remember_slot })
    }

    /// The convention of `extern "C"`.
    pub fn c_convention(&self) -> CallConv {
        self.generator.isa.default_call_conv()
    }

    /// An `extern "C" fn(function, room, sub, words) -> kinds` that calls frameless code of this
    /// signature, with the parameters in `words` and the first result put there.
    pub fn trampoline(&self, frameless: Signature) -> Option<Executable> {
        let own = signature(self.c_convention(), &[I64; 4], &[I64]);
        let types: Vec<_> =
            frameless.params.iter().skip(2).map(|parameter| parameter.value_type).collect();
        self.generator.straight_line(own, frameless, |cursor, callee, given| {
            let (words, flags) = (given[3], ir::MemFlagsData::trusted());
            let offsets = || (0..).step_by(size_of::<u64>());
            let mut arguments = given[1..3].to_vec();
            arguments.extend(
                types
                    .iter()
                    .zip(offsets())
                    .map(|(&ty, offset)| cursor.ins().load(ty, flags, words, offset)),
            );
            let call = cursor.ins().call_indirect(callee, given[0], &arguments);
            let results = cursor.func.dfg.inst_results(call).to_vec();
            cursor.ins().store(flags, results[1], words, 0);
            cursor.ins().return_(&results[..1]);
        })
    }

    pub fn finish(&self, function: Function) -> Option<Executable> {
        self.generator.finish(function)
    }
}

pub fn signature(convention: CallConv, parameters: &[ir::Type], results: &[ir::Type]) -> Signature {
    let abi = |types: &[ir::Type]| types.iter().copied().map(AbiParam::new).collect();
    Signature { params: abi(parameters), returns: abi(results), call_conv: convention }
}

impl Generator {
    fn preserving_stub(&self, target: usize, arity: usize) -> Option<Executable> {
        let [own, callee] = [CallConv::PreserveAll, self.isa.default_call_conv()]
            .map(|convention| signature(convention, &vec![I64; arity], &[]));
        self.straight_line(own, callee, |cursor, callee, arguments| {
            let target = cursor.ins().iconst(I64, target as i64);
            cursor.ins().call_indirect(callee, target, arguments);
            cursor.ins().return_(&[]);
        })
    }

    /// A function of one block, which `body` fills given the callee's signature and the parameters.
    fn straight_line(
        &self,
        own: Signature,
        callee: Signature,
        body: impl FnOnce(&mut FuncCursor, ir::SigRef, &[ir::Value]),
    ) -> Option<Executable> {
        let mut function = Function::with_name_signature(Default::default(), own.clone());
        let (callee, block) = (function.import_signature(callee), function.dfg.make_block());
        function.layout.append_block(block);
        let parameters: Vec<_> = own
            .params
            .iter()
            .map(|parameter| function.dfg.append_block_param(block, parameter.value_type))
            .collect();
        body(&mut FuncCursor::new(&mut function).at_bottom(block), callee, &parameters);
        self.finish(function)
    }

    fn finish(&self, function: Function) -> Option<Executable> {
        let mut context = self.context.borrow_mut();
        context.clear();
        context.func = function;
        let result = context.compile(&*self.isa, &mut ControlPlane::default());
        debug_assert!(result.is_ok(), "{:?}", result.as_ref().err());
        // Only a processor that lacks an instruction would make it call a library.
        let code = result.ok().filter(|code| code.buffer.relocs().is_empty())?;
        let mut pages = MmapMut::map_anon(code.code_buffer().len()).ok()?;
        pages.copy_from_slice(code.code_buffer());
        let frame_size = code.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
        let pages = pages.make_exec().ok()?;
        instruction_cache::flush(&pages);
        Some(Executable { pages, frame_size })
    }
}
