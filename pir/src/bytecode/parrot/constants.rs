//! A file's PMC constants, which are its subs, its keys, the flags of its lists, its `.const`s and
//! the results of its `:immediate` subs.

use super::decode::Code;
use super::headers::Subs;
use super::segments::Segments;
use super::{Loaded, Loader};
use crate::{Constant, ConstantId, Kind, LoadError, Operand, Register, StoredObject, SubId};
use parrot_image::{Body, KeyPart, Object, Type};

/// What the code may take from one constant.
#[derive(Default)]
pub struct Pooled {
    /// Its elements, if it is an array of ints, and so could be the flags of a list.
    pub flags: Option<Box<[i64]>>,
    /// A key has the file's registers. Any other constant has a value once it is found to be used.
    pub value: Option<Operand>,
}

pub fn outline(loader: &mut Loader) -> Loaded<Vec<Pooled>> {
    let table = loader.table;
    let mut pool = Vec::with_capacity(table.objects.len());
    for &root in &table.objects {
        pool.push(match table.graph.body(root) {
            Some(Body::Integers(flags)) => {
                loader.spend(flags.len())?;
                Pooled { flags: Some(flags.clone()), value: None }
            }
            Some(Body::Key(parts)) => {
                loader.spend(parts.len())?;
                let parts = parts.iter().map(|&part| loader.key_part(part));
                Pooled { flags: None, value: Some(Operand::Key(parts.collect::<Loaded<_>>()?)) }
            }
            _ => Pooled::default(),
        });
    }
    Ok(pool)
}

impl Loader<'_> {
    fn key_part(&mut self, part: KeyPart) -> Loaded<Operand> {
        let (kind, number) = match part {
            KeyPart::Int(int) => return Ok(Operand::Int(int)),
            KeyPart::String(text) => return Ok(self.name(text).into()),
            KeyPart::IntRegister(number) => (Kind::Int, number),
            KeyPart::StringRegister(number) => (Kind::Str, number),
            KeyPart::PmcRegister(number) => (Kind::Pmc, number),
        };
        Ok(Register { kind, index: number.try_into().map_err(|_| LoadError::Damaged)? }.into())
    }

    /// Gives each constant that is `used` a value. What no `.const` can make is thawed on loading.
    pub(super) fn add_constants(
        &mut self,
        code: &mut Code,
        segments: &Segments,
        subs: &Subs,
        used: &[bool],
    ) -> Loaded<()> {
        let (graph, roots) = (&self.table.graph, &self.table.objects);
        let mut stored = Vec::new();
        for (number, &root) in roots.iter().enumerate().filter(|&(at, _)| used[at]) {
            let constant = ConstantId(self.program.constants.len() as u32);
            let simple = match (subs.id_of(graph.sub(root)), root) {
                (Some(sub), _) => Some(Constant::Sub(sub)),
                (None, Some(object)) => self.typed(&graph[object])?,
                (None, None) => None,
            };
            if simple.is_none() {
                let (key, name) = (Operand::Int(number as i64), self.implied_string(""));
                stored.push(StoredObject { constant, key, name });
            }
            self.program.constants.push(simple.unwrap_or(Constant::Sub(SubId(0))));
            code.constants[number].value = Some(constant.into());
        }
        // Thawing a class makes it, even if nothing names the constant.
        let is_class = |&root| matches!(graph.body(root), Some(Body::Class(_)));
        if !stored.is_empty() || roots.iter().any(is_class) {
            let shared: Vec<_> = roots.iter().filter_map(|&it| subs.id_of(graph.sub(it))).collect();
            self.program.store_objects(segments.constants_image(), &shared, stored);
        }
        Ok(())
    }

    /// The `.const` that makes this object, if one can.
    fn typed(&mut self, object: &Object) -> Loaded<Option<Constant>> {
        let text = match (object.ty, &object.body) {
            _ if object.properties.is_some() => return Ok(None),
            (Type::STRING, &Body::String(text @ Some(_))) => self.name(text),
            (Type::INTEGER, Body::Integer(int)) => self.add_string(int.to_string().as_str().into()),
            (Type::FLOAT, Body::Float(float)) if float.is_finite() => {
                self.add_string(format!("{float:?}").as_str().into())
            }
            (Type::FIXED_INTEGER_ARRAY, Body::Integers(ints)) => {
                self.spend(ints.len())?;
                let ints: Vec<_> = ints.iter().map(i64::to_string).collect();
                self.add_string(format!("({})", ints.join(", ")).as_str().into())
            }
            _ => return Ok(None),
        };
        let class = self.implied_string(object.ty.name().unwrap_or_default());
        Ok(Some(Constant::Typed { class, text }))
    }
}
