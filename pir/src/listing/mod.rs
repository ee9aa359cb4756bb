//! A [`Program`] as PIR that compiles again, and a sub's graph as Graphviz.

mod code;
mod graphviz;

pub use graphviz::graphviz;

use crate::binding::SubIndex;
use crate::*;
use code::SubPrinter;
use hashbrown::{HashMap, HashSet};
use std::fmt::Write;

/// Prints PIR that compiles to a program with the same behaviour, line numbers included.
///
/// A program that fails [`Program::verify`] gives only a comment that says why.
pub fn disassemble(program: &Program) -> String {
    if let Err(error) = program.verify() {
        return format!("# The program is not valid: {error}\n");
    }
    let names = Names::new(program);
    let mut out = Output::default();
    for &library in &program.libraries {
        out.line(&format!(".loadlib {}", names.string(library)));
    }
    let (mut hll, mut namespace) = (None, &[][..]);
    for (sub, id) in program.subs.iter().zip((0..).map(SubId)) {
        if id.0 > 0 {
            out.line("");
        }
        if sub.hll != hll {
            let name = sub.hll.map_or_else(|| "\"parrot\"".into(), |name| names.string(name));
            out.line(&format!(".HLL {name}"));
            (hll, namespace) = (sub.hll, &[]);
        }
        if sub.namespace != namespace {
            out.line(&format!(".namespace {}", names.path(&sub.namespace)));
            namespace = &sub.namespace;
        }
        out.line_at(program, sub.location, &names.header(id));
        print_body(&names, id, &mut out);
    }
    out.text
}

fn print_body(names: &Names, id: SubId, out: &mut Output) {
    let (program, sub) = (names.program, &names.program[id]);
    let mut printer = SubPrinter::new(names, id, "L");
    let targets: HashSet<u32> =
        sub.code.iter().flat_map(|i| i.branch_targets().chain(i.taken_addresses())).collect();
    // `.param` can stand only for a `get_params` with no label and no line of its own.
    let is_declared = !targets.contains(&0) && sub.code[0].location == sub.location;
    let parameters = if is_declared { printer.parameters() } else { Vec::new() };
    let skipped = usize::from(!parameters.is_empty());
    let code: Vec<_> = sub.code[skipped..].iter().map(|i| printer.instruction(i)).collect();
    for declaration in parameters.into_iter().chain(printer.declarations()) {
        out.line(&format!("    {declaration}"));
    }
    let mut annotations = sub.annotations.iter().peekable();
    for (statements, index) in code.iter().zip(skipped as u32..) {
        while let Some(annotation) = annotations.next_if(|a| a.start <= index) {
            let (key, value) = (names.string(annotation.key), printer.operand(&annotation.value));
            out.line(&format!("    .annotate {key}, {value}"));
        }
        let mut label = if targets.contains(&index) { format!("L{index}:") } else { String::new() };
        for statement in statements {
            let text = format!("{:3} {statement}", std::mem::take(&mut label));
            out.line_at(program, sub.code[index as usize].location, &text);
        }
    }
    out.line(".end");
}

#[derive(Default)]
struct Output {
    text: String,
    /// The place that the compiler will give to the next line, once a directive has said.
    next: Option<Location>,
}

impl Output {
    fn line(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
        if let Some(next) = &mut self.next {
            next.line = next.line.wrapping_add(1);
        }
    }

    fn line_at(&mut self, program: &Program, location: Location, text: &str) {
        if self.next.is_none_or(|next| next.file != location.file) {
            let path = program.files[location.file as usize].as_str();
            self.line(&format!(".file {}", quoted(&path.into())));
        }
        if self.next != Some(location) {
            self.line(&format!(".line {}", location.line));
        }
        self.next = Some(location);
        self.line(text);
    }
}

/// A string literal.
fn quoted(text: &Text) -> String {
    let mut literal = match text.encoding {
        Encoding::Ascii => "\"".to_owned(),
        other => format!("{}:\"", other.name()),
    };
    for c in text.to_string().chars() {
        match c {
            '"' | '\\' => literal.extend(['\\', c]),
            '\n' => literal.push_str("\\n"),
            '\t' => literal.push_str("\\t"),
            ' '..='~' => literal.push(c),
            _ if c.is_alphanumeric() && !text.encoding.is_single_byte() => literal.push(c),
            _ => _ = write!(literal, "\\x{{{:x}}}", u32::from(c)),
        }
    }
    literal + "\""
}

/// Chooses, for each reference to a sub, words that the compiler will bind to that same sub.
struct Names<'p> {
    program: &'p Program,
    index: SubIndex,
    /// For each sub, the name that leads to its outer sub.
    outers: Vec<Option<StringId>>,
    /// New subids, if an edit has left a sub with no name that leads to it.
    new_subids: HashMap<SubId, String>,
}

impl<'p> Names<'p> {
    fn new(program: &'p Program) -> Names<'p> {
        let (mut index, mut outers) = (SubIndex::default(), Vec::new());
        for sub in &program.subs {
            outers.push(sub.outer.and_then(|outer| {
                let names = [program[outer].subid, program[outer].name];
                names.into_iter().find(|&name| index.outer(name) == Some(outer))
            }));
            index.add(sub);
        }
        let mut names = Names { program, index, outers, new_subids: HashMap::new() };
        if !(0..program.subs.len()).all(|id| names.can_name_all(SubId(id as u32))) {
            let ids = (0..program.subs.len() as u32).map(SubId);
            names.new_subids = ids.map(|id| (id, format!("\"sub{}\"", id.0))).collect();
        }
        names
    }

    fn can_name_all(&self, id: SubId) -> bool {
        let sub = &self.program[id];
        let lexicals = lexical_names(sub);
        let can_name = |operand: &Operand| match self.sub_of(operand) {
            Some(target) => self.constant_name(target, id).is_some(),
            None => true,
        };
        sub.outer.is_some() == self.outers[id.0 as usize].is_some()
            && sub.code.iter().all(|instruction| {
                let is_named_call = self.callee_name(instruction, id, &lexicals).is_some();
                instruction.values().skip(usize::from(is_named_call)).all(can_name)
            })
    }

    fn sub_of(&self, operand: &Operand) -> Option<SubId> {
        let &Operand::Constant(constant) = operand else { return None };
        if let Constant::Sub(sub) = self.program[constant] { Some(sub) } else { None }
    }

    /// The name by which a call of a sub of this program can be written.
    fn callee_name(
        &self,
        call: &Instruction,
        caller: SubId,
        lexicals: &HashSet<StringId>,
    ) -> Option<StringId> {
        let callee = call.operands.first().filter(|_| matches!(call.name(), "call" | "tail_call"));
        let target = self.sub_of(callee?)?;
        let name = self.program[target].name;
        (self.index.called(name, caller) == Some(target) && !lexicals.contains(&name))
            .then_some(name)
    }

    /// The literal that `.const 'Sub'` needs for `target`.
    fn constant_name(&self, target: SubId, within: SubId) -> Option<String> {
        self.new_subids.get(&target).cloned().or_else(|| {
            let mut names = [self.program[target].subid, self.program[target].name].into_iter();
            let name = names.find(|&name| self.index.constant(name, Some(within)) == Some(target));
            Some(self.string(name?))
        })
    }

    fn string(&self, id: StringId) -> String {
        quoted(&self.program[id])
    }

    fn path(&self, parts: &[StringId]) -> String {
        format!("[{}]", parts.iter().map(|&part| self.string(part)).collect::<Vec<_>>().join(";"))
    }

    fn header(&self, id: SubId) -> String {
        let sub = &self.program[id];
        let mut words = vec![format!(".sub {}", self.string(sub.name))];
        let SubFlags { main, anon, immediate, postcomp, lex, coroutine: _ } = sub.flags;
        let plain = [":main", ":anon", ":immediate", ":postcomp", ":lex"];
        let set = plain.into_iter().zip([main, anon, immediate, postcomp, lex]);
        words.extend(set.filter(|&(_, is_set)| is_set).map(|(flag, _)| flag.to_owned()));
        words.extend(sub.tags.iter().map(|&tag| match &*self.program[tag].bytes {
            b"load" | b"init" => format!(":{}", self.program[tag]),
            _ => format!(":tag({})", self.string(tag)),
        }));
        let string = |name: Option<StringId>| name.map(|name| self.string(name));
        let new_subid = |sub: Option<SubId>| self.new_subids.get(&sub?).cloned();
        let multi = sub
            .multi
            .as_ref()
            .map(|types| types.iter().map(|ty| self.multi_type(ty)).collect::<Vec<_>>().join(", "));
        let valued = [
            ("subid", new_subid(Some(id)).or(string(Some(sub.subid).filter(|&s| s != sub.name)))),
            ("outer", new_subid(sub.outer).or(string(self.outers[id.0 as usize]))),
            ("method", string(sub.method)),
            ("vtable", string(sub.vtable)),
            ("nsentry", string(sub.nsentry)),
            ("instanceof", string(sub.instance_of)),
            ("multi", multi),
        ];
        words.extend(
            valued.into_iter().flat_map(|(flag, value)| Some(format!(":{flag}({})", value?))),
        );
        words.join(" ")
    }

    fn multi_type(&self, ty: &MultiType) -> String {
        match ty {
            MultiType::Any => "_".into(),
            MultiType::Native(kind) => kind.keyword().into(),
            MultiType::Class(path) => self.path(path),
        }
    }
}

fn lexical_names(sub: &Sub) -> HashSet<StringId> {
    sub.lexicals.iter().map(|lexical| lexical.name).collect()
}
