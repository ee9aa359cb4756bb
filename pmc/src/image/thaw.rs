//! Reading a graph. No PIR runs, and so nothing is collected, until all of it is there.

use super::catalog::flag;
use super::format::{Counts, Envelope, Item, Reader, Text, lookup};
use super::queue::Queue;
use super::resolve::{Resolved, Target, ThawPlan};
use super::{Fault, ImageResult, ImageSource, Scopes};
use crate::class::Slot;
use crate::heap::HEAP_LIMIT_REACHED;
use crate::types::{Hash, ImageThawer};
use crate::{AttributeType, Chars, Encoding, Pmc, Ref, Res, Rooted, Runtime, Str, Value};
use hashbrown::HashMap;
use std::rc::Rc;

const KEPT_CATALOGS: usize = 256;
const KEPT_CATALOG_BYTES: usize = 4096;

/// What one thaw leaves for the next.
#[derive(Default)]
pub struct ThawWorkspace {
    tables: Tables,
    /// The epoch that `catalogs` holds for.
    epoch: u64,
    catalogs: HashMap<Vec<u8>, Rc<Resolved>>,
}

// Unrooted: no PIR runs while the graph is read.
#[derive(Default)]
struct Tables {
    objects: Vec<Pmc>,
    strings: Vec<Str>,
    queue: Queue<(Pmc, usize)>,
}

// Unrooted: no PIR runs while the graph is read.
pub struct Thawer<'a> {
    pub rt: &'a Runtime,
    pub reader: Reader<'a>,
    resolved: &'a Resolved,
    tables: Tables,
    /// How many more attributes the image has bytes for. Objects are made before their bodies
    /// are read, so this is what keeps memory in step with the image's size.
    room: usize,
    code: Vec<(Pmc, Vec<Value>)>,
    unfinished: Vec<Unfinished>,
}

// Unrooted: `finish` roots the object and its values before it runs PIR.
struct Unfinished {
    object: Pmc,
    read_only: bool,
    pushed: Vec<Value>,
}

/// Whether the `thaw`, `visit` and `thawfinish` overrides run.
#[derive(PartialEq)]
pub enum Overrides {
    Run,
    Skip,
}

pub fn thaw(rt: &Runtime, image: &[u8], shared: &[Pmc], overrides: Overrides) -> Res<Pmc> {
    let mut work = rt.images.thawing.take().unwrap_or_default();
    let graph = work.read(rt, image, shared);
    rt.images.thawing.set(Some(work));
    let (root, unfinished, resolved) = graph.map_err(|fault| fault.into_thaw_error(rt))?;
    resolved.register_classes(rt)?;
    if !unfinished.is_empty() && overrides == Overrides::Run {
        rt.heap.enter(|| finish(rt, root, &unfinished))?;
    }
    Ok(root)
}

impl ThawWorkspace {
    fn resolve(
        &mut self,
        rt: &Runtime,
        catalog: &[u8],
        shared: &[Pmc],
    ) -> ImageResult<Rc<Resolved>> {
        if self.epoch != rt.epoch().get() || self.catalogs.len() > KEPT_CATALOGS {
            self.epoch = rt.epoch().get();
            self.catalogs.clear();
        }
        if let Some(known) = self.catalogs.get(catalog) {
            return Ok(known.clone());
        }
        let resolved = Rc::new(Resolved::new(rt, catalog, shared)?);
        if resolved.is_reusable() && catalog.len() <= KEPT_CATALOG_BYTES {
            self.catalogs.insert(catalog.into(), resolved.clone());
        }
        Ok(resolved)
    }

    fn read(
        &mut self,
        rt: &Runtime,
        image: &[u8],
        shared: &[Pmc],
    ) -> ImageResult<(Pmc, Vec<Unfinished>, Rc<Resolved>)> {
        let Envelope { counts, catalog, objects } = Envelope::open(image)?;
        let resolved = self.resolve(rt, catalog, shared)?;
        let mut thawer = Thawer {
            rt,
            reader: Reader(objects),
            resolved: &resolved,
            tables: std::mem::take(&mut self.tables),
            room: objects.len(),
            code: Vec::new(),
            unfinished: Vec::new(),
        };
        let root = thawer.graph(counts)?;
        let Thawer { mut tables, unfinished, .. } = thawer;
        tables.objects.clear();
        tables.strings.clear();
        self.tables = tables;
        Ok((root, unfinished, resolved))
    }
}

/// Runs the overrides, on the objects farthest from the root first.
fn finish(rt: &Runtime, root: Pmc, unfinished: &[Unfinished]) -> Res<()> {
    let _kept: Rooted<Pmc> = unfinished.iter().map(|it| it.object).chain([root]).collect();
    let with_info = |Unfinished { object, pushed, .. }: &Unfinished| {
        Some((*object, ImageThawer::for_overrides(rt, *object, pushed)?))
    };
    let infos: Rooted<(Pmc, Ref<ImageThawer>)> =
        unfinished.iter().rev().filter_map(with_info).collect();
    for &(object, info) in &infos {
        object.thaw(rt, info.pmc())?;
        object.visit(rt, info.pmc())?;
    }
    for &(object, info) in &infos {
        object.thawfinish(rt, info.pmc())?;
        if !info.is_used_up() {
            let class = object.class_name();
            let fault = format!("class '{class}' does not shift all that its freeze pushed");
            return Err(Fault::new(fault).into_thaw_error(rt));
        }
    }
    unfinished.iter().filter(|it| it.read_only).for_each(|it| it.object.set_read_only(true));
    Ok(())
}

impl<'a> Thawer<'a> {
    #[inline(always)]
    fn require_memory(&self, bytes: usize) -> ImageResult<()> {
        if self.rt.heap.admits(bytes) { Ok(()) } else { Err(Fault::new(HEAP_LIMIT_REACHED)) }
    }

    fn graph(&mut self, claimed: Counts) -> ImageResult<Pmc> {
        // Each takes at least a granule, and an entry in its table.
        self.require_memory((claimed.objects + claimed.strings).saturating_mul(24))?;
        self.tables.objects.reserve(claimed.objects);
        self.tables.strings.reserve(claimed.strings);
        let resolved = self.resolved;
        let root = self.object()?;
        while let Some((object, class_entry)) = self.tables.queue.pop() {
            let Target::Instance(plan) = &resolved.targets[class_entry] else { continue };
            self.require_memory(0)?;
            let filled = plan.fields.thaw(object, self);
            filled.map_err(|(field, fault)| resolved.blame(class_entry, field, fault))?;
            if plan.flags != 0 || plan.needs_finishing {
                self.rest_of_body(object, plan)?;
            }
        }
        let Tables { objects, strings, .. } = &self.tables;
        self.reader.finish(Counts { objects: objects.len(), strings: strings.len() }, claimed)?;
        if let Some(host) = self.rt.host().filter(|_| !self.code.is_empty()) {
            let scopes = &mut Scopes::default();
            self.code
                .iter()
                .try_for_each(|(sub, reference)| host.thaw_code(*sub, reference, scopes))?;
        }
        Ok(root)
    }

    #[inline(never)]
    fn rest_of_body(&mut self, object: Pmc, plan: &ThawPlan) -> ImageResult<()> {
        let has = |flag| plan.flags & flag != 0;
        if has(flag::CODE) {
            let reference = self.source()?.values()?;
            self.code.push((object, reference));
        }
        if has(flag::PROPERTIES) {
            let properties = self.object()?;
            if !properties.is_null() && !properties.is::<Hash>() {
                return Err(Fault::damaged("an object's properties are not a Hash"));
            }
            object.set_properties(self.rt, properties);
        }
        let pushed = if has(flag::PUSHED) { self.source()?.values()? } else { Vec::new() };
        if plan.needs_finishing {
            self.unfinished.push(Unfinished { object, read_only: has(flag::READ_ONLY), pushed });
        }
        Ok(())
    }

    #[inline(always)]
    pub fn source(&mut self) -> ImageResult<ImageSource<'_, 'a>> {
        let (form, len) = self.reader.contents()?;
        Ok(ImageSource { from: self, form, len })
    }

    #[inline(always)]
    pub fn object(&mut self) -> ImageResult<Pmc> {
        match self.value()? {
            Value::Pmc(pmc) => Ok(pmc),
            _ => Err(Fault::misfit()),
        }
    }

    #[inline(always)]
    pub fn value(&mut self) -> ImageResult<Value> {
        let rt = self.rt;
        let object = match self.reader.item()? {
            Item::Float(num) => rt.new_float(num),
            Item::Integer(int) => rt.new_integer(int),
            Item::String => rt.new_string(self.text()?),
            Item::Object { class_entry } => self.new_object(class_entry)?,
            Item::Null => return Ok(Value::NULL),
            Item::Earlier(number) => return Ok(Value::Pmc(*lookup(&self.tables.objects, number)?)),
            Item::NativeInteger(int) => return Ok(Value::Int(int)),
            Item::NativeFloat(num) => return Ok(Value::Num(num)),
            Item::NativeString => return self.text().map(Value::Str),
        };
        self.tables.objects.push(object);
        Ok(Value::Pmc(object))
    }

    #[inline(always)]
    fn new_object(&mut self, class_entry: usize) -> ImageResult<Pmc> {
        let fields = match lookup(&self.resolved.targets, class_entry)? {
            Target::Instance(plan) => &plan.fields,
            Target::Named(object) => return Ok(*object),
        };
        let room = self.room.checked_sub(fields.slots().len());
        self.room = room.ok_or_else(|| Fault::damaged("it claims more than it has room for"))?;
        let object = fields.class().allocate(self.rt);
        self.tables.queue.push((object, class_entry));
        Ok(object)
    }

    #[inline(always)]
    pub fn text(&mut self) -> ImageResult<Str> {
        let text = match self.reader.text()? {
            Text::Earlier(number) => return lookup(&self.tables.strings, number).copied(),
            Text::Null => return Ok(Str::NULL),
            Text::Narrow(bytes, encoding) => self.new_text(Chars::Narrow(bytes), encoding),
            Text::Wide(codes, encoding) => self.new_text(Chars::Wide(&codes), encoding),
        };
        Ok(text)
    }

    #[inline(never)]
    fn new_text(&mut self, chars: Chars, encoding: Encoding) -> Str {
        let text = self.rt.str_from_chars(chars, encoding);
        self.tables.strings.push(text);
        text
    }

    /// Reads a value of type `stored` into a slot that has another type now, or is gone.
    #[cold]
    pub fn convert(
        &mut self,
        object: Pmc,
        stored: AttributeType,
        slot: Option<&Slot>,
    ) -> ImageResult<()> {
        let value = match stored {
            AttributeType::Pmc => Value::Pmc(self.object()?),
            AttributeType::Int => Value::Int(self.reader.int()?),
            AttributeType::Float => Value::Num(self.reader.float()?),
            AttributeType::String => Value::Str(self.text()?),
            AttributeType::Pointer => return self.source()?.empty(),
        };
        // An attribute that was never set has nothing to lose.
        if value.is_null() || matches!(value, Value::Str(text) if text.is_null()) {
            return Ok(());
        }
        let slot =
            slot.ok_or_else(|| Fault::new("the class no longer has a place for its value"))?;
        let fitted = fit(self.rt, value, slot.attribute.ty);
        if fitted.is_some_and(|value| object.write_slot(slot, value)) {
            return Ok(());
        }
        let was = if let Value::Pmc(pmc) = value { pmc.class_name() } else { stored.name().into() };
        let now = slot.attribute.ty.name();
        Err(Fault::new(format!("the stored {was} does not fit its new type, {now}")))
    }
}

/// `value` as a `ty`, if nothing is lost.
fn fit(rt: &Runtime, value: Value, ty: AttributeType) -> Option<Value> {
    let core = rt.core();
    let value = match value {
        Value::Pmc(pmc) => None
            .or_else(|| pmc.exactly(core.integer).map(|boxed| Value::Int(boxed.iv.get())))
            .or_else(|| pmc.exactly(core.float).map(|boxed| Value::Num(boxed.fv.get())))
            .or_else(|| pmc.exactly(core.string).map(|boxed| Value::Str(boxed.str_val.get())))?,
        native => native,
    };
    let equal = |int: i64, num: f64| num as i128 == i128::from(int) && num == int as f64;
    match (value, ty) {
        _ if ty == value.kind().into() => Some(value),
        (Value::Int(int), AttributeType::Pmc) => Some(rt.new_integer(int).into()),
        (Value::Num(num), AttributeType::Pmc) => Some(rt.new_float(num).into()),
        (Value::Str(text), AttributeType::Pmc) => Some(rt.new_string(text).into()),
        (Value::Int(int), AttributeType::Float) => {
            equal(int, int as f64).then_some(Value::Num(int as f64))
        }
        (Value::Num(num), AttributeType::Int) => {
            equal(num as i64, num).then_some(Value::Int(num as i64))
        }
        _ => None,
    }
}
