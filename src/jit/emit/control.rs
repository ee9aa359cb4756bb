//! Blocks, branches and loops.

use super::Emitter;
use super::ir::Value;
use super::state::{Content, Edge, Slot, State, UNKNOWN};
use crate::code::Pc;
use crate::code::sites::Site;
use crate::jit::budget::{GENERATED, KEPT_SLOT};
use crate::jit::compiled::Reason;
use crate::jit::flow::{Blocks, Registers};
use crate::jit::strategy::{Fallback, Strategy};
use crate::jit::tiering::MAX_ENTRIES;

impl Emitter<'_> {
    fn pc_at(&self, index: usize) -> Pc {
        Pc::of(&self.code().instructions()[index])
    }

    pub fn index(&self) -> usize {
        self.code().index_of(self.pc())
    }

    /// Translates the current activation, which the current path enters.
    pub fn translate_from_entry(&mut self) {
        let entry = self.code().index_of(self.code().entry.get());
        self.go_to(entry);
        self.translate_body(&[entry]);
    }

    /// Translates all that `roots` lead to. In a real frame, each of them is a way in.
    pub fn translate_body(&mut self, roots: &[usize]) {
        let (code, flow) = (self.code(), self.activation().flow.clone());
        let blocks = Blocks::reached_from(code, &flow, roots);
        for &block in &blocks.order {
            let instructions = blocks.instructions(block);
            if instructions.is_empty() || self.fuel.is_empty() {
                continue;
            }
            let (start, loop_body) = (instructions.start, blocks.loop_body(block));
            let mut edges = self.activation_mut().incoming.remove(&start).unwrap_or_default();
            self.begin_instruction(self.pc_at(start), Fallback::Exit);
            if roots.contains(&start) || loop_body.is_some() {
                edges.extend(self.entry_at(start));
            }
            match &loop_body {
                Some(body) => self.start_loop(edges, body),
                None => self.join(edges, start),
            }
            for index in instructions.clone() {
                if self.block.is_some() {
                    self.translate_instruction(self.pc_at(index));
                }
            }
            self.go_to(instructions.end);
        }
        if self.fuel.is_empty() {
            return;
        }
        // These lead back to a loop whose start no path has reached.
        for (target, edges) in std::mem::take(&mut self.activation_mut().incoming) {
            self.begin_instruction(self.pc_at(target), Fallback::Exit);
            for edge in edges {
                self.switch_to(edge);
                self.exit(Reason::Unexplored);
            }
        }
    }

    /// A way in from the interpreter, if the current activation has a real frame.
    pub fn entry_at(&mut self, index: usize) -> Option<Edge> {
        let is_known = self.entries.iter().any(|entry| entry.0 == index);
        if self.activation().sub.is_some() || is_known || self.entries.len() == MAX_ENTRIES {
            return None;
        }
        let block = self.new_block();
        self.entries.push((index, block));
        let slots = vec![Slot::IN_FRAME; self.activation().flow.register_count];
        Some(Edge { block, state: State { slots, ..State::default() } })
    }

    /// Ends the current path, if there is one, with a jump to an instruction.
    pub fn go_to(&mut self, target: usize) {
        if self.block.is_none() {
            return;
        }
        match self.activation().loops.get(&target).cloned() {
            Some(header) => self.go_round(header, target),
            None => {
                self.fuel.burn(self.state.slots.len() * KEPT_SLOT);
                let edge = self.suspend();
                self.activation_mut().incoming.entry(target).or_default().extend(edge);
            }
        }
    }

    /// Goes to the label of the instruction being translated if the condition holds.
    pub fn branch_to_label(&mut self, condition: Value) {
        let not_taken = self.split_on(condition);
        self.go_to_label();
        if let Some(edge) = not_taken {
            self.switch_to(edge);
        }
    }

    /// Carries on where the condition holds, and gives the path on which it does not.
    pub fn split_on(&mut self, condition: Value) -> Option<Edge> {
        let taken = self.new_block();
        self.branch_if(condition, taken);
        let not_taken = self.suspend();
        self.block = Some(taken);
        not_taken
    }

    pub fn label(&self) -> Option<usize> {
        self.code().source().code[self.index()]
            .branch_targets()
            .next()
            .map(|target| target as usize)
    }

    pub fn go_to_label(&mut self) {
        if let Some(target) = self.label() {
            self.go_to(target);
        }
    }

    /// Starts a loop at the instruction being translated. The registers that it uses are kept
    /// in machine registers all the way round, unless it has to write them back anyway.
    fn start_loop(&mut self, edges: Vec<Edge>, body: &[usize]) {
        let (flow, base, start) =
            (self.activation().flow.clone(), self.activation().base, self.index());
        self.fuel.burn(body.len() * GENERATED + flow.register_count * KEPT_SLOT);
        let strategies: Vec<Strategy> =
            body.iter().map(|&index| self.strategy(self.pc_at(index))).collect();
        let needs_frame = strategies.iter().any(Strategy::needs_frame);
        let (mut read, mut written) =
            (Registers::empty(flow.register_count), Registers::empty(flow.register_count));
        for &index in body {
            read.add(&flow.reads[index]);
            written.add(&flow.writes[index]);
        }

        let block = self.new_block();
        let Some(mut state) = edges.first().map(|edge| edge.state.clone()) else {
            return self.function.layout.remove_block(block);
        };
        // Handlers with a promise cannot be allocated, so they have to be the same all the way round.
        let has_promise = state.promise_in(state.slots[base].content).is_some();
        for position in usize::from(has_promise)..flow.register_count {
            let index = base + position;
            let is_real = self.home(index).is_some();
            let is_used = (read.contains(position) || written.contains(position))
                && !flow.lexicals.contains(position);
            let is_carried =
                flow.live[start].contains(position) && (!is_real || is_used && !needs_frame);
            let is_old = is_carried && self.is_only_old_value(index, start);
            let is_in_frame =
                is_old && self.spills_to_frame(index) || self.scope_frame(index).is_some();
            state.slots[index] = if is_in_frame {
                Slot::IN_FRAME
            } else if is_old {
                Slot::holding(self.spill_place(index))
            } else if is_carried {
                let ty = self.type_at(index);
                let content = Content::Value(self.function.dfg.append_block_param(block, ty));
                Slot { content, dirty: written.contains(position) || !is_real, ..Slot::IN_FRAME }
            } else if is_real {
                Slot::IN_FRAME
            } else {
                Slot::holding(Content::Constant(0))
            };
        }
        // What callers know of their objects may not hold on every way in, or survive the loop.
        state.update(|slot| slot.content.virtual_id().is_none(), |slot| slot.class = UNKNOWN);
        state.drop_unreachable_cells();
        // Check the class of an object that stays the same once, before the loop.
        if self.pc().misses.get() == 0 {
            for (register, class_word) in body
                .iter()
                .filter_map(|&index| self.steady_guard(self.pc_at(index)))
                .collect::<Vec<_>>()
            {
                let position = self.position(register);
                let slot = &mut state.slots[base + position];
                if !written.contains(position)
                    && matches!(slot.content, Content::Value(_))
                    && slot.class == UNKNOWN
                {
                    slot.class = class_word;
                }
            }
        }
        let assumes = |(strategy, &index): (&Strategy, &usize)| {
            matches!(strategy, Strategy::Call(..) | Strategy::Native(_))
                || matches!(self.pc_at(index).site(), Some(Site::Lookup(_) | Site::Query(_)))
        };
        state.is_validated = !needs_frame && strategies.iter().zip(body).any(assumes);

        (state.checkpoint, state.known) = Default::default();
        let header = Edge { block, state };
        for edge in edges {
            self.switch_to(edge);
            self.go_round(header.clone(), start);
        }
        self.activation_mut().loops.insert(start, header.clone());
        self.switch_to(header);
    }

    /// Brings the current path into the state that a loop starts in, and jumps there.
    fn go_round(&mut self, header: Edge, start: usize) {
        let (pc, failure) = (self.pc(), std::mem::take(&mut self.failure));
        self.begin_instruction(self.pc_at(start), Fallback::Exit);
        self.state.checkpoint = None;
        self.drop_dead(start);
        let mut varying = Vec::new();
        for (index, expected) in header.state.slots.iter().enumerate().skip(self.activation().base)
        {
            match expected.content {
                Content::InFrame => self.evict(index),
                Content::Spilled(..) => self.spill(index),
                handlers @ Content::Cell { .. } => self.expect_handlers(&header.state, handlers),
                Content::Value(_) => {
                    varying.push(index);
                    self.slot_at(index);
                    self.allocate_at(index);
                    let slot = self.state.slots[index];
                    if slot.dirty && !expected.dirty {
                        self.evict(index);
                        self.state.slots[index] = Slot { dirty: false, ..slot };
                    }
                    if expected.class != UNKNOWN {
                        self.expect_class(slot, expected.class);
                    }
                }
                _ => {}
            }
        }
        if header.state.is_validated {
            self.validate();
        }
        self.poll();
        self.jump_with(header.block, &varying);
        (self.activation_mut().pc, self.failure) = (pc, failure);
    }

    pub fn translate_instruction(&mut self, pc: Pc) {
        self.fuel.add_op();
        self.fuel.burn(4 * self.state.slots.len());
        let strategy = self.strategy(pc);
        let fallback = match strategy {
            Strategy::Op(fallback) | Strategy::Call(_, fallback) => fallback,
            _ => Fallback::Exit,
        };
        // A sub that was frameless a moment ago may have been judged on what it had run then.
        let fallback = if fallback == Fallback::Framed && self.activation().sub.is_some() {
            Fallback::Exit
        } else {
            fallback
        };
        self.begin_instruction(pc, fallback);
        self.state.drop_unreachable_cells();
        self.update_checkpoint();
        match strategy {
            Strategy::Unexplored => return self.exit(Reason::Unexplored),
            Strategy::Return => return self.translate_return(),
            Strategy::Call(targets, _) => self.translate_call(&targets),
            Strategy::Native(methods) => self.translate_native_call(&methods),
            Strategy::Op(_) => self.translate_fast_path(),
        }
        let (index, failed) = (self.index(), std::mem::take(&mut self.failure.edges));
        let mut onward = Vec::from_iter(self.suspend());
        self.join(failed, index);
        if self.block.is_some() {
            self.begin_instruction(pc, Fallback::Exit);
            match fallback {
                Fallback::Exit => self.exit(Reason::Guard),
                Fallback::Rare => self.exit(Reason::Rare),
                Fallback::Raise => self.throw_locally().unwrap_or_else(|| self.exit(Reason::Pause)),
                Fallback::Helper => self.call_helper(),
                Fallback::Indirect => self.call_indirectly(),
                Fallback::Gathered => self.call_gathered(),
                Fallback::Framed => onward.extend(self.run_framed()),
            }
            onward.extend(self.suspend());
        }
        self.join(onward, index + 1);
        if self.block.is_some() {
            self.spill_finished(index);
        }
    }
}
