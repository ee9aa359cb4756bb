//! Reading a graph. No PIR runs, and so nothing is collected, until all of it is there.

use super::catalog::flag;
use super::finish::{Conversion, Unfinished, finish, in_order};
use super::format::{Counts, Item, NESTING, RECORD_KEYS, Reader, Text, form, lookup, tag};
use super::queue::Queue;
use super::resolve::{Catalogs, Made, Resolver, Target, ThawPlan, Treatment};
use super::texts::KeyLists;
use super::{Fault, ImageResult, ImageSource, Scopes, ThawOptions};
use crate::heap::{HEAP_LIMIT_REACHED, Scratch};
use crate::types::{Hash, ImageThawer};
use crate::{AttributeType, Encoding, Pmc, Res, Runtime, Str, Value};
use hashbrown::HashMap;
use std::io::Read;
use std::ops::Range;
use std::rc::Rc;

/// How many elements may be made between two looks at the heap's limit.
const UNCHECKED_ELEMENTS: usize = 1024;
const LONG_RUN: usize = 16;

/// What one thaw leaves for the next.
// Unrooted: no PIR runs while the graph is read.
#[derive(Default)]
pub struct ThawWorkspace {
    objects: Scratch<Pmc>,
    strings: Scratch<Str>,
    key_lists: KeyLists,
    /// For each list of keys, where its keys are and the first Hash that had them.
    models: Vec<(usize, Pmc)>,
    /// The values of the records that are open.
    record_values: Scratch<Pmc>,
    /// By class entry.
    targets: Vec<Target>,
    queue: Queue<(Pmc, usize)>,
    window: Scratch<u8>,
    catalogs: Catalogs,
}

/// What a thaw is given besides the image.
pub struct Request<'a> {
    pub options: &'a ThawOptions<Pmc>,
    pub shared: &'a [Pmc],
    /// Whether the `thaw`, `visit` and `thawfinish` overrides run.
    pub runs_overrides: bool,
    /// Whether nothing may follow the image.
    pub is_alone: bool,
}

// Unrooted: no PIR runs while the graph is read.
pub struct Thawer<'a> {
    pub rt: &'a Runtime,
    pub reader: Reader<'a>,
    work: &'a mut ThawWorkspace,
    resolver: Resolver<'a>,
    /// How many more bodies may be opened inside the present one.
    nesting: usize,
    /// Whether the program has given the core array or Hash an override that thawing runs.
    finishes_aggregates: bool,
    unfinished: Vec<Unfinished>,
    conversions: HashMap<Pmc, Vec<Conversion>>,
    has_dropped: bool,
}

pub fn thaw(rt: &Runtime, from: &mut dyn Read, request: &Request) -> Res<Pmc> {
    let mut work = rt.images.thawing.take().unwrap_or_default();
    let graph = rt.heap.in_bulk(|| work.read(rt, from, request));
    rt.images.thawing.set(Some(work));
    let (root, unfinished, made) = graph.map_err(|fault| fault.into_thaw_error(rt))?;
    made.register(rt)?;
    if !unfinished.is_empty() {
        let Request { options, runs_overrides, .. } = *request;
        rt.heap.enter(|| finish(rt, root, &unfinished, options, runs_overrides))?;
    }
    Ok(root)
}

impl ThawWorkspace {
    fn read(
        &mut self,
        rt: &Runtime,
        from: &mut dyn Read,
        request: &Request,
    ) -> ImageResult<(Pmc, Vec<Unfinished>, Made)> {
        self.objects.clear();
        self.strings.clear();
        self.key_lists.clear();
        self.models.clear();
        self.record_values.clear();
        self.targets.clear();
        self.queue.clear();
        self.catalogs.restart(rt);
        let reader = Reader::open(from, std::mem::take(&mut self.window))?;
        let core = rt.core();
        let mut thawer = Thawer {
            rt,
            resolver: Resolver::new(rt, request, reader.version()),
            nesting: reader.nesting(),
            reader,
            work: self,
            finishes_aggregates: [*core.array, *core.hash].into_iter().any(ImageThawer::is_for),
            unfinished: Vec::new(),
            conversions: HashMap::new(),
            has_dropped: false,
        };
        let root = thawer.graph(request)?;
        let Thawer { reader, unfinished, resolver, .. } = thawer;
        let (window, made) = (reader.into_window(), resolver.made);
        self.window = window;
        Ok((root, unfinished, made))
    }
}

impl<'a> Thawer<'a> {
    #[inline(always)]
    pub fn require_memory(&self) -> ImageResult<()> {
        if self.rt.heap.admits(0) { Ok(()) } else { Err(Fault::whole(HEAP_LIMIT_REACHED)) }
    }

    fn graph(&mut self, request: &Request) -> ImageResult<Pmc> {
        if let Some(catalog) = self.reader.leading_catalog()? {
            self.work.catalogs.add(catalog, &mut self.resolver, &mut self.work.targets)?;
        }
        let root = self.object()?;
        self.nesting = self.nesting.min(NESTING - 1);
        while let Some((object, class_entry)) = self.work.queue.pop() {
            if let Target::Instance(plan) = &self.work.targets[class_entry] {
                self.body(object, &Rc::clone(plan))?;
            }
        }
        let ThawWorkspace { objects, strings, .. } = &*self.work;
        self.reader.finish(Counts { objects: objects.len(), strings: strings.len() })?;
        if request.is_alone {
            self.reader.require_end()?;
        }
        if !self.unfinished.is_empty() {
            self.order_unfinished(root);
            self.bind_code(request.options)?;
        }
        Ok(root)
    }

    fn order_unfinished(&mut self, root: Pmc) {
        for unfinished in &mut self.unfinished {
            if let Some(conversions) = self.conversions.remove(&unfinished.object) {
                unfinished.conversions = conversions;
            }
        }
        let runs_pir = |target: &Target| matches!(target, Target::Instance(plan) if plan.runs_pir);
        let matters = self.finishes_aggregates || self.work.targets.iter().any(runs_pir);
        if matters && self.unfinished.len() > 1 || self.has_dropped {
            // Unrooted: no PIR runs.
            let named: Vec<Pmc> = self.work.targets.iter().filter_map(Target::named).collect();
            self.unfinished = in_order(root, std::mem::take(&mut self.unfinished), &named);
        }
    }

    fn bind_code(&self, options: &ThawOptions<Pmc>) -> ImageResult<()> {
        let Some(host) = self.rt.host() else { return Ok(()) };
        let scopes = &mut Scopes::default();
        for Unfinished { object, code, .. } in &self.unfinished {
            if let Some(reference) = code {
                host.thaw_code(*object, reference, options, scopes)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn body(&mut self, object: Pmc, plan: &Rc<ThawPlan>) -> ImageResult<()> {
        self.require_memory()?;
        ThawPlan::fill(plan, object, self)?;
        if plan.flags != 0 || plan.runs_pir { self.rest_of_body(object, plan) } else { Ok(()) }
    }

    #[inline(never)]
    fn rest_of_body(&mut self, object: Pmc, plan: &ThawPlan) -> ImageResult<()> {
        let has = |flag| plan.flags & flag != 0;
        let code = if has(flag::CODE) { Some(self.source()?.values()?) } else { None };
        if has(flag::PROPERTIES) {
            let properties = self.object()?;
            if !properties.is_null() && !properties.is::<Hash>() {
                return Err(Fault::damaged("an object's properties are not a Hash"));
            }
            object.set_properties(self.rt, properties);
        }
        let pushed = if has(flag::PUSHED) { self.source()?.values()? } else { Vec::new() };
        if plan.runs_pir || plan.flags & !flag::PROPERTIES != 0 {
            let (read_only, conversions) = (has(flag::READ_ONLY), Vec::new());
            self.unfinished.push(Unfinished { object, read_only, code, pushed, conversions });
        }
        Ok(())
    }

    #[inline(always)]
    pub fn source(&mut self) -> ImageResult<ImageSource<'_, 'a>> {
        let (form, len) = self.reader.contents()?;
        Ok(ImageSource { from: self, form, len })
    }

    #[inline]
    pub fn value(&mut self) -> ImageResult<Value> {
        match self.reader.item()? {
            Item::NativeInteger(int) => Ok(Value::Int(int)),
            Item::NativeFloat(num) => Ok(Value::Num(num)),
            Item::NativeString => self.text().map(Value::Str),
            item => self.object_of(item).map(Value::Pmc),
        }
    }

    #[inline(always)]
    pub fn object(&mut self) -> ImageResult<Pmc> {
        let item = self.reader.item()?;
        self.object_of(item)
    }

    #[inline(always)]
    fn object_of(&mut self, item: Item) -> ImageResult<Pmc> {
        let rt = self.rt;
        let scalar = match item {
            Item::Float(num) => rt.new_float(num),
            Item::Integer(int) => rt.new_integer(int),
            Item::String => rt.new_string(self.text()?),
            Item::AsciiString(len) => rt.new_string(self.ascii_text(len)?),
            Item::StringOfEarlier(number) => rt.new_string(*lookup(&self.work.strings, number)?),
            Item::Null => return Ok(Pmc::NULL),
            Item::Earlier(number) => return lookup(&self.work.objects, number).copied(),
            Item::Object { class_entry } => return self.instance(class_entry),
            Item::Array(len) => return self.array(len),
            Item::Record { keys } => return self.record(keys),
            Item::RecordWithKeys => return self.record_with_keys(),
            Item::Catalog => return self.instance_of_new_entry(),
            Item::NativeInteger(_) | Item::NativeFloat(_) | Item::NativeString => {
                return Err(Fault::misfit());
            }
        };
        self.work.objects.push(scalar);
        Ok(scalar)
    }

    #[inline(always)]
    pub fn objects(&mut self, all: &mut [Pmc]) -> ImageResult<()> {
        for mut some in all.chunks_mut(UNCHECKED_ELEMENTS) {
            self.require_memory()?;
            while !some.is_empty() {
                if some.len() > LONG_RUN && self.reader.peek() == Some(&[tag::FLOAT]) {
                    let count = self.run_of_floats(some);
                    some = &mut some[count..];
                }
                if let Some(place) = some.split_off_first_mut() {
                    *place = self.object()?;
                }
            }
        }
        Ok(())
    }

    /// What [`Thawer::object`] does, for as many as are Floats. Its state stays in registers.
    #[inline(never)]
    fn run_of_floats(&mut self, places: &mut [Pmc]) -> usize {
        let (rt, mut count) = (self.rt, 0);
        for (place, stored) in places.iter_mut().zip(self.reader.at_hand().as_chunks::<9>().0) {
            let &[tag::FLOAT, ref bytes @ ..] = stored else { break };
            *place = rt.new_float(f64::from_le_bytes(*bytes));
            count += 1;
        }
        self.reader.skip(9 * count);
        self.work.objects.extend_from_slice(&places[..count]);
        count
    }

    #[cold]
    #[inline(never)]
    fn instance_of_new_entry(&mut self) -> ImageResult<Pmc> {
        let work = &mut *self.work;
        work.catalogs.add(self.reader.counted()?, &mut self.resolver, &mut work.targets)?;
        match self.reader.item()? {
            Item::Object { class_entry } => self.instance(class_entry),
            _ => Err(Fault::damaged("no object follows a part of its catalog")),
        }
    }

    #[inline(never)]
    fn instance(&mut self, class_entry: usize) -> ImageResult<Pmc> {
        let plan = match lookup(&self.work.targets, class_entry)? {
            Target::Instance(plan) => Rc::clone(plan),
            &Target::Named(object) => {
                self.work.objects.push(object);
                return Ok(object);
            }
        };
        self.reader.claim(plan.claim)?;
        let object = plan.fields.class().allocate(self.rt);
        self.work.objects.push(object);
        if plan.flags != 0 || self.nesting == 0 {
            self.work.queue.push((object, class_entry));
        } else {
            self.nesting -= 1;
            self.body(object, &plan)?;
            self.nesting += 1;
        }
        Ok(object)
    }

    /// Starts on the body of an array or a record.
    #[inline(always)]
    fn open(&mut self, object: Pmc) -> ImageResult<()> {
        self.nesting = self.nesting.checked_sub(1).ok_or_else(Fault::too_deep)?;
        self.work.objects.push(object);
        if self.finishes_aggregates {
            self.finish_later(object);
        }
        Ok(())
    }

    #[cold]
    fn finish_later(&mut self, object: Pmc) {
        self.unfinished.push(Unfinished { object, ..Unfinished::default() });
    }

    #[inline(never)]
    fn array(&mut self, len: usize) -> ImageResult<Pmc> {
        self.reader.claim(len)?;
        let array = self.rt.core().array.create(self.rt);
        self.open(array.pmc())?;
        array.items.thaw_elements(ImageSource { from: self, form: form::VALUES, len })?;
        self.nesting += 1;
        Ok(array.pmc())
    }

    #[inline(never)]
    fn record_with_keys(&mut self) -> ImageResult<Pmc> {
        let len = self.reader.index()?;
        if len > RECORD_KEYS {
            return Err(Fault::too_many_keys());
        }
        let mut keys = [Str::NULL; RECORD_KEYS];
        for key in &mut keys[..len] {
            *key = self.text()?;
        }
        let number = self.work.key_lists.add(keys[..len].iter().copied());
        self.record(number)
    }

    #[inline(never)]
    fn record(&mut self, number: usize) -> ImageResult<Pmc> {
        let keys: Range<usize> =
            self.work.key_lists.range(number).ok_or_else(Fault::unknown_keys)?;
        self.require_memory()?;
        let hash = self.rt.new_hash();
        self.open(hash.pmc())?;
        let start = self.work.record_values.len();
        for _ in keys.clone() {
            let value = self.object()?;
            self.work.record_values.push(value);
        }
        self.nesting += 1;
        let ThawWorkspace { key_lists, models, record_values, .. } = self.work;
        let values = &record_values[start..];
        // While the values were read, the number may have gone to other keys.
        let model = models.get(number).filter(|&&(first_key, _)| first_key == keys.start);
        if !model.is_some_and(|&(_, model)| hash.fill_like(self.rt, model, values)) {
            if !hash.fill(self.rt, &key_lists.keys()[keys.clone()], values) {
                let twice = || Fault::damaged("a hash has a key twice");
                return self.require_memory().and_then(|()| Err(twice()));
            }
            models.resize(models.len().max(number + 1), (0, Pmc::NULL));
            models[number] = (keys.start, hash.pmc());
        }
        record_values.truncate(start);
        Ok(hash.pmc())
    }

    #[inline(always)]
    fn ascii_text(&mut self, len: usize) -> ImageResult<Str> {
        let short = self.reader.peek().and_then(|bytes| Str::from_short_ascii(self.rt, bytes, len));
        let Some(text) = short else { return self.text_of(Some(len)) };
        self.reader.skip(len);
        self.work.strings.push(text);
        Ok(text)
    }

    #[inline]
    pub fn text(&mut self) -> ImageResult<Str> {
        match self.reader.peek() {
            // The head of a new ASCII string of under 32 characters.
            Some(&[head]) if head & 0x83 == 2 => {
                self.reader.skip(1);
                self.ascii_text(usize::from(head >> 2))
            }
            _ => self.text_of(None),
        }
    }

    /// A text, or if its head has been read, its `ascii` characters.
    #[inline(never)]
    fn text_of(&mut self, ascii: Option<usize>) -> ImageResult<Str> {
        let stored = match ascii {
            Some(len) => self.reader.narrow_text(len, Encoding::Ascii)?,
            None => self.reader.text()?,
        };
        let text = match stored {
            Text::Earlier(number) => return lookup(&self.work.strings, number).copied(),
            Text::Null => return Ok(Str::NULL),
            Text::New(chars, encoding) => self.rt.str_from_chars(chars, encoding),
            Text::Long(len, encoding) => self.long_text(len, encoding)?,
        };
        self.work.strings.push(text);
        self.require_memory().map(|()| text)
    }

    #[inline(never)]
    fn long_text(&mut self, len: usize, encoding: Encoding) -> ImageResult<Str> {
        let mut outcome = Ok(());
        let text = self.rt.build_binary(len, |append| {
            outcome = self.reader.long_text((len, encoding), append);
        });
        let text = text.map_err(|_| Fault::whole("out of memory: a string in it is too long"))?;
        outcome.map(|()| text.relabel(self.rt, encoding))
    }

    /// Reads a field of type `stored` that does not go straight into a slot of that type.
    #[cold]
    pub fn changed_field(
        &mut self,
        object: Pmc,
        plan: &Rc<ThawPlan>,
        (field, stored): (usize, AttributeType),
    ) -> ImageResult<()> {
        let treatment = plan.treatments[field];
        self.has_dropped |= treatment == Treatment::Drop;
        let value = match stored {
            AttributeType::Pmc => Value::Pmc(self.object()?),
            AttributeType::Int => Value::Int(self.reader.int()?),
            AttributeType::Float => Value::Num(self.reader.float()?),
            AttributeType::String => Value::Str(self.text()?),
            AttributeType::Pointer if treatment == Treatment::Drop => {
                return self.source()?.discard();
            }
            AttributeType::Pointer => {
                return self.source()?.empty().map_err(|fault| plan.advise(field, fault));
            }
        };
        // An attribute that was never set has nothing to lose.
        if value.is_null() || matches!(value, Value::Str(text) if text.is_null()) {
            return Ok(());
        }
        match treatment {
            Treatment::Drop => Ok(()),
            Treatment::Convert(converter) if plan.fields.slots()[field].is_some() => {
                let conversion = Conversion { plan: plan.clone(), field, converter, value };
                self.conversions.entry(object).or_default().push(conversion);
                Ok(())
            }
            _ => {
                let stored = plan.fields.store(self.rt, object, field, value);
                stored.map_err(|fault| plan.advise(field, fault))
            }
        }
    }
}
