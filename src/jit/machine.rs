//! The processor: turning Cranelift's IR into code that can run.

use super::runtime;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Signature};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use memmap2::{Mmap, MmapMut};
use std::cell::RefCell;

/// The most machine stack that one light call may take.
pub const LIGHT_FRAME_SHIFT: u32 = 10;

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

pub struct Machine {
    generator: Generator,
    /// [`runtime::refill`] and [`runtime::remember`] behind stubs that preserve every register,
    /// so that the rare call costs the code around it nothing.
    pub refill: Executable,
    pub remember: Executable,
}

struct Generator {
    isa: OwnedTargetIsa,
    context: RefCell<Context>,
}

impl Machine {
    pub fn new() -> Option<Machine> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").ok()?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
        flags.set("unwind_info", "false").ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let generator = Generator { isa, context: RefCell::new(Context::new()) };
        let refill = generator.preserving_stub(runtime::refill as *const () as usize, 2)?;
        let remember = generator.preserving_stub(runtime::remember as *const () as usize, 1)?;
        Some(Machine { generator, refill, remember })
    }

    /// The convention of `extern "C"`.
    pub fn c_convention(&self) -> CallConv {
        self.generator.isa.default_call_conv()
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
        let parameters = vec![I64; arity];
        let mut function = Function::with_name_signature(
            Default::default(),
            signature(CallConv::PreserveAll, &parameters, &[]),
        );
        let callee =
            function.import_signature(signature(self.isa.default_call_conv(), &parameters, &[]));
        let block = function.dfg.make_block();
        function.layout.append_block(block);
        let arguments: Vec<_> =
            parameters.iter().map(|&ty| function.dfg.append_block_param(block, ty)).collect();
        let mut cursor = FuncCursor::new(&mut function).at_bottom(block);
        let target = cursor.ins().iconst(I64, target as i64);
        cursor.ins().call_indirect(callee, target, &arguments);
        cursor.ins().return_(&[]);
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
        Some(Executable { pages: pages.make_exec().ok()?, frame_size })
    }
}
