//! `corella layout`: where a class keeps each attribute.

use pmc::class::AttributeFlags;
use pmc::prelude::*;

/// The names of the flags that are set.
pub fn flag_names(flags: AttributeFlags) -> Vec<&'static str> {
    let AttributeFlags { private, read_only, shared, fresh, transient, trusted: _ } = flags;
    let all = [
        (private, "private"),
        (read_only, "read-only"),
        (shared, "shared"),
        (fresh, "fresh"),
        (transient, "transient"),
    ];
    all.into_iter().filter(|&(is_set, _)| is_set).map(|(_, name)| name).collect()
}

fn spaced(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| format!(" {}", item.to_string())).collect()
}

/// Pads each column to its widest cell.
fn aligned<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn describe(class: Class) -> String {
    let layout = class.preview_layout();
    let mut rows =
        vec![["slot", "offset", "type", "name", "declared by", "flags"].map(String::from)];
    rows.extend(layout.slots.iter().map(|slot| {
        let attribute = slot.attribute;
        [
            slot.index.to_string(),
            slot.offset().to_string(),
            attribute.ty.name().into(),
            attribute.name.to_string(),
            attribute.owner.map(|owner| owner.full_name().to_string()).unwrap_or_default(),
            flag_names(attribute.flags).join(", "),
        ]
    }));
    let tables = &layout.tables;
    format!(
        "class {}, {} bytes\nresolution order:{}\n\n{}\nindex-to-type:{}\nmark walk:{}\nindexes:{}\n",
        class.full_name(),
        layout.size(),
        spaced(class.linearization().iter().map(|class| class.full_name())),
        aligned(&rows),
        spaced(tables.index_to_type.iter().map(|ty| ty.map_or("invalid", |ty| ty.name()))),
        spaced(tables.mark_walk.iter()),
        spaced(tables.indexes.iter()),
    )
}
