//! `corella reference`: `docs/ops.md` and `docs/types.md`, made from the declarations.

use crate::Vm;
use crate::types::ExceptionOrigin;
use pir::ops::{Direction, FAMILIES, OpInfo};
use pmc::Behaviour;
use pmc::prelude::*;

const OPS_INTRODUCTION: &str = "\
# Ops

`corella reference ops` prints this page.

An operand is an int (`I`), a float (`N`), a string (`S`), a PMC (`P`), any of those (`V`), a key in
brackets (`K`), a label (`L`, or `A` if its address is taken), or a list of values to pass (`Args`)
or to receive (`Params`). The op writes an `out` operand, and both reads and writes an `inout` one.
Any other operand can be a literal.
";

const TYPES_INTRODUCTION: &str = "\
# Types

`corella reference types` prints this page.

Every type can be subclassed. Each lists what it adds to its parent: the attributes that
`getattribute` reaches, the vtable entries that it defines, and its methods.
`corella layout TYPE` shows its private slots too.
";

fn operands(op: &OpInfo) -> String {
    let describe = |(direction, ty): &(Direction, _)| match direction {
        Direction::In => format!("{ty:?}"),
        Direction::Out => format!("out {ty:?}"),
        Direction::InOut => format!("inout {ty:?}"),
    };
    op.operands.iter().map(describe).collect::<Vec<_>>().join(", ")
}

pub fn ops() -> String {
    let mut text = OPS_INTRODUCTION.to_owned();
    for (family, rows) in FAMILIES {
        let title = family.trim_end_matches("_ops").replace('_', " ");
        text += &format!("\n## {}{} ops\n\n", title[..1].to_uppercase(), &title[1..]);
        text += "| op | what it does |\n|---|---|\n";
        for group in rows.chunk_by(|_, next| next.doc.is_empty()) {
            let form =
                |op: &OpInfo| format!("`{}`", format!("{} {}", op.name, operands(op)).trim_end());
            let forms: Vec<_> = group.iter().map(form).collect();
            text += &format!(
                "| {} | {} |\n",
                forms.join("<br>"),
                group[0].doc.trim().replace('|', "\\|")
            );
        }
    }
    text
}

/// A line of a type's entry, unless there are no items.
fn listed(label: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { String::new() } else { format!("- {label}: {}\n", items.join(", ")) }
}

pub fn types(vm: &Vm) -> String {
    vm.define_deferred_types();
    let mut classes = Runtime::classes(vm);
    classes.retain(|class| !class.full_name().to_string().starts_with('('));
    classes.sort_by_key(|class| class.full_name().to_string().to_lowercase());
    let mut text = TYPES_INTRODUCTION.to_owned();
    for (class, native) in classes.into_iter().filter_map(|class| Some((class, class.native()?))) {
        let attributes = class.own_attributes();
        let visible = attributes.iter().filter(|attribute| !attribute.flags.private);
        let added = if class == *vm.core().exception { ExceptionOrigin::METHODS } else { &[] };
        let methods = native.methods.iter().chain(added);
        let details = [
            listed("Parent", class.parents().iter().map(|parent| parent.full_name().to_string())),
            listed("Does", native.provides.split_whitespace().map(|role| format!("`{role}`"))),
            listed("Attributes", visible.map(|one| format!("`{}` ({})", one.name, one.ty.name()))),
            listed("Vtable", native.entries.iter().map(|entry| format!("`{entry:?}`"))),
            methods.map(|(name, doc, _)| format!("- `{name}()`: {doc}\n")).collect(),
        ];
        text += &format!("\n## {}\n\n{}\n\n{}", class.full_name(), native.doc, details.concat());
        text.truncate(text.trim_end().len());
        text.push('\n');
    }
    text
}
