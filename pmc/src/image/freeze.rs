//! Writing a graph, in one pass.
//!
//! An object's body follows its tag at once, so that both are written while it is in the cache.
//! Past [`NESTING`] levels it is queued instead, so depth has no limit. So is a body that calls for
//! more than attributes, which is why no PIR ever runs inside the hook of a pointer attribute.

use super::catalog::flag;
use super::describe::{Describer, FreezePlan, LiveEntry, require_findable};
use super::fetch::{fetch_parts, fetch_past, fetch_past_all};
use super::format::{Frames, NESTING, Number, RECORD_KEYS, Writer, form, tag, zigzag};
use super::queue::Queue;
use super::refusal::{Pushed, Refusal};
use super::texts::{KeyListNumbers, TextNumbers};
use super::{Fault, ImageSink, Scopes};
use crate::heap::{ObjectNumbers, prefetch};
use crate::types::{Hash, ImageFreezer};
use crate::{
    Chars, Class, Dictionary, Encoding, Entry, Pmc, Ref, Res, Rooted, Runtime, Str, Throw, Value,
};
use hashbrown::HashMap;
use std::io::{self, Write};
use std::rc::Rc;

/// The elements of a long aggregate are fetched and written this many at a time.
const BATCH: usize = 16;

/// What one freeze leaves for the next, so that a small one allocates nothing but its result.
// Unrooted: `Freezer::kept` has all that it refers to before any PIR runs.
#[derive(Default)]
pub struct FreezeWorkspace {
    objects: ObjectNumbers,
    texts: TextNumbers,
    key_lists: KeyListNumbers,
    queue: Queue<(Pmc, usize)>,
    catalog: Describer,
    /// The class entry of each class word.
    entry_of: HashMap<usize, (usize, Rc<FreezePlan>)>,
    frame: Vec<u8>,
    /// Whether an override ran, so that one is likely to run in the next freeze too.
    had_overrides: bool,
}

pub struct Freezer<'a> {
    rt: &'a Runtime,
    out: Writer<'a>,
    work: &'a mut FreezeWorkspace,
    /// How many more bodies may be opened inside the present one.
    nesting: usize,
    /// The class words of the arrays and hashes that have tags of their own.
    array_word: usize,
    hash_word: usize,
    /// Holds everything that has a number, once overrides may collect garbage.
    kept: Option<Rooted<Value>>,
    scopes: Scopes,
    is_shared: Sharing<'a>,
    job: &'a mut Job,
}

/// What a freeze is asked for besides its root, and what it has found.
#[derive(Default)]
pub struct Job {
    /// The objects that have been left out, in the order that the image numbers them.
    pub shared: Rooted<Pmc>,
    pub pushed: Pushed,
    pub refusals: Vec<Refusal>,
    /// What an earlier attempt refused. If there is one, the freeze runs no override but takes
    /// `pushed` for what they push, and goes on after a refusal.
    pub rehearsed: Option<Refusal>,
}

/// Picks the objects that are left out of the image, for whoever thaws it to supply.
pub type Sharing<'a> = Option<&'a dyn Fn(Pmc) -> bool>;

/// Why a freeze ended early.
pub enum Stop {
    /// The job has the refusals.
    Refused,
    Thrown(Throw),
    TooManyObjects,
    Unwritable(io::Error),
}

pub fn freeze(
    rt: &Runtime,
    root: Pmc,
    is_shared: Sharing,
    job: &mut Job,
    to: &mut dyn Write,
) -> Result<(), Stop> {
    let mut work = rt.images.freezing.take().unwrap_or_default();
    work.restart(rt);
    let word_if_plain = |class: Class| {
        let is_overridden = class.customizes(Entry::freeze) || class.customizes(Entry::visit);
        if is_overridden { 0 } else { class.word() }
    };
    let mut freezer = Freezer {
        rt,
        out: Writer::to(Frames::new(to), std::mem::take(&mut work.frame)),
        kept: std::mem::take(&mut work.had_overrides).then(Rooted::new),
        work: &mut work,
        nesting: NESTING,
        array_word: word_if_plain(*rt.core().array),
        hash_word: word_if_plain(*rt.core().hash),
        scopes: Scopes::default(),
        is_shared,
        job,
    };
    let outcome = freezer.walk(root);
    work.frame = freezer.out.into_buffer();
    rt.images.freezing.set(Some(work));
    outcome
}

impl FreezeWorkspace {
    fn restart(&mut self, rt: &Runtime) {
        self.objects.restart();
        self.texts.restart();
        self.key_lists.restart();
        self.queue.clear();
        self.catalog.restart(rt);
        self.entry_of.clear();
    }
}

impl<'a> Freezer<'a> {
    fn walk(&mut self, root: Pmc) -> Result<(), Stop> {
        self.object(root);
        while !self.is_refused()
            && !self.out.has_failed()
            && let Some((object, class_entry)) = self.work.queue.pop()
        {
            if let LiveEntry::Instance(plan) = self.work.catalog.entry(class_entry) {
                let plan = Rc::clone(plan);
                self.queued_body(object, &plan).map_err(Stop::Thrown)?;
            }
        }
        if let Some(Refusal { object, fault, .. }) = self.job.rehearsed.clone() {
            self.refuse(object, fault);
        }
        if self.is_refused() {
            return Err(Stop::Refused);
        }
        if self.work.objects.overflowed() || self.work.texts.overflowed() {
            return Err(Stop::TooManyObjects);
        }
        self.out.finish().map_err(Stop::Unwritable)
    }

    fn is_refused(&self) -> bool {
        !self.job.refusals.is_empty() && self.job.rehearsed.is_none()
    }

    /// Notes why `object` cannot be frozen. The walk ends when the open bodies have been written.
    #[cold]
    pub fn refuse(&mut self, object: Pmc, fault: Fault) {
        let number = self.work.objects.earlier(object).map_or(usize::MAX, |it| it as usize);
        let mut class = object.class_name();
        if class.is_empty() {
            class = "object".into();
        }
        self.job.refusals.push(Refusal { object, number, class, fault });
    }

    fn queued_body(&mut self, object: Pmc, plan: &FreezePlan) -> Res<()> {
        let has = |flag| plan.flags & flag != 0;
        if let Some(fault) = &plan.refusal {
            self.refuse(object, fault.clone());
        }
        let pushed = if has(flag::PUSHED) { self.pushed_by(object)? } else { Rooted::new() };
        self.nesting = NESTING - 1;
        plan.fields.freeze(object, self);
        if has(flag::CODE) {
            let host = self.rt.host().ok_or_else(Fault::native_state);
            match host.and_then(|host| host.freeze_code(object, &mut self.scopes)) {
                Ok(reference) => self.values(&reference),
                Err(fault) => {
                    self.refuse(object, fault);
                    self.values(&[]);
                }
            }
        }
        if has(flag::PROPERTIES) {
            self.object(object.properties());
        }
        if has(flag::PUSHED) {
            self.values(&pushed);
        }
        Ok(())
    }

    fn pushed_by(&mut self, object: Pmc) -> Res<Rooted<Value, 8>> {
        if self.job.rehearsed.is_some() || self.is_refused() {
            return Ok(Rooted::from_slice(self.job.pushed.by(object)));
        }
        let work = &mut *self.work;
        self.kept.get_or_insert_with(|| {
            let objects = work.objects.objects().into_iter().map(Value::Pmc);
            let classes = work.entry_of.values().map(|(_, plan)| plan.fields.class().pmc().into());
            let texts = work.texts.all().chain(work.key_lists.all());
            objects.chain(classes).chain(texts.map(|&text| text.into())).collect()
        });
        work.had_overrides = true;
        work.catalog.settle(self.rt);
        let pushed = ImageFreezer::run_overrides(self.rt, object)?;
        self.job.pushed.note(object, &pushed);
        Ok(pushed)
    }

    #[inline(always)]
    fn keep(&mut self, numbered: impl Into<Value>) {
        #[cold]
        #[inline(never)]
        fn push(kept: &mut Rooted<Value>, numbered: impl Into<Value>) {
            kept.push(numbered.into());
        }
        if let Some(kept) = &mut self.kept {
            push(kept, numbered);
        }
    }

    #[inline(always)]
    pub fn writer(&mut self) -> &mut Writer<'a> {
        &mut self.out
    }

    #[inline(always)]
    pub fn sink(&mut self) -> ImageSink<'_, 'a> {
        ImageSink(self)
    }

    pub fn values(&mut self, values: &[Value]) {
        self.out.contents(form::VALUES, values.len());
        values.iter().for_each(|&value| self.value(value));
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        match value {
            Value::Pmc(pmc) => self.object(pmc),
            Value::Int(int) => self.out.sized(tag::NATIVE_INTEGER, zigzag(int)),
            Value::Num(num) => self.out.tagged(tag::NATIVE_FLOAT, num.to_le_bytes(), 8),
            Value::Str(text) => {
                self.out.byte(tag::NATIVE_STRING);
                self.text(text);
            }
        }
    }

    #[inline(always)]
    pub fn object(&mut self, object: Pmc) {
        if object.is_null() {
            return self.out.byte(tag::NULL);
        }
        if let Some(number) = self.work.objects.earlier(object) {
            return self.out.sized(tag::EARLIER, number.into());
        }
        self.keep(object);
        fetch_past(object.raw());
        let core = self.rt.core();
        if self.is_shared.is_some() {
            self.object_unless_shared(object);
        } else if let Some(float) = object.exactly(core.float) {
            self.out.number(Number::float(float.fv.get()));
        } else if let Some(integer) = object.exactly(core.integer) {
            self.out.number(Number::integer(integer.iv.get()));
        } else if let Some(string) = object.exactly(core.string) {
            self.boxed_string(string.str_val.get());
        } else {
            self.aggregate(object);
        }
    }

    #[inline(always)]
    pub fn objects(&mut self, objects: &[Pmc]) {
        if objects.len() > BATCH {
            return self.many_objects(objects);
        }
        fetch_past(objects.as_ptr());
        objects.iter().for_each(|object| prefetch(object.raw()));
        for &object in objects {
            self.object(object);
        }
    }

    #[inline(never)]
    fn many_objects(&mut self, mut objects: &[Pmc]) {
        while !objects.is_empty() {
            let count = self.run_of_numbers(objects);
            objects = &objects[count..];
            if count >= BATCH {
                continue;
            }
            let batch;
            (batch, objects) = objects.split_at(BATCH.min(objects.len()));
            objects.iter().take(BATCH).for_each(|&later| self.work.objects.prefetch(later));
            fetch_parts(self.rt, &self.work.objects, batch.iter().copied());
            for string in batch.iter().filter_map(|object| object.exactly(self.rt.core().string)) {
                self.work.texts.prefetch(string.str_val.get());
            }
            for &object in batch {
                self.object(object);
            }
        }
    }

    /// What [`Freezer::object`] does, for as many as are new Floats and Integers of one block.
    /// Its state stays in registers.
    #[inline(always)]
    fn run_of_numbers(&mut self, objects: &[Pmc]) -> usize {
        if self.kept.is_some() || self.is_shared.is_some() {
            return 0;
        }
        let (float, integer) = (self.rt.core().float, self.rt.core().integer);
        let (room, mut len) = (self.out.room(), 0);
        let count = self.work.objects.number_run(objects, |object| {
            let number = match (object.exactly(float), object.exactly(integer)) {
                (Some(float), _) => Number::float(float.fv.get()),
                (_, Some(integer)) => Number::integer(integer.iv.get()),
                _ => return false,
            };
            let Some([tag, bits @ ..]) = room.get_mut(len..len + 9) else { return false };
            *tag = number.tag;
            bits.copy_from_slice(&number.bits.to_le_bytes());
            len += 1 + number.used;
            true
        });
        self.out.advance(len);
        count
    }

    pub fn texts(&mut self, texts: &[Str]) {
        for batch in texts.chunks(BATCH) {
            batch.iter().for_each(|text| prefetch(text.raw()));
            batch.iter().for_each(|&text| self.work.texts.prefetch(text));
            batch.iter().for_each(|&text| self.text(text));
        }
    }

    /// The keys and values of a hash that is not written as a record.
    pub fn entries(&mut self, mut entries: impl Iterator<Item = (Str, Value)>) {
        let mut batch = [(Str::NULL, Value::NULL); BATCH];
        loop {
            let count = batch.iter_mut().zip(&mut entries).map(|(to, entry)| *to = entry).count();
            let object = |&(_, value): &(Str, Value)| match value {
                Value::Pmc(object) => object,
                _ => Pmc::NULL,
            };
            for entry in &batch[..count] {
                prefetch(entry.0.raw());
                self.work.objects.prefetch(object(entry));
            }
            fetch_parts(self.rt, &self.work.objects, batch[..count].iter().map(object));
            batch[..count].iter().for_each(|&(key, _)| self.work.texts.prefetch(key));
            for &(key, value) in &batch[..count] {
                self.text(key);
                self.value(value);
            }
            if count < BATCH {
                return;
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn object_unless_shared(&mut self, object: Pmc) {
        if !self.is_shared.is_some_and(|is_shared| is_shared(object)) {
            return self.aggregate(object);
        }
        let entry = LiveEntry::Shared(self.job.shared.len());
        self.job.shared.push(object);
        let class_entry = self.work.catalog.add(self.rt, entry, 0, &mut self.out);
        self.out.object(class_entry);
    }

    /// A new object, which is seldom a plain Integer, Float or String.
    #[inline(never)]
    fn aggregate(&mut self, object: Pmc) {
        // An image shows nothing of an object's history, such as having outgrown its cell.
        let (word, core) = (object.visible_class_word(), self.rt.core());
        if word == self.array_word
            && self.nesting > 0
            && let Some(array) = object.exactly(core.array).or_else(|| object.cast())
        {
            self.out.numbered((tag::SHORT_ARRAY, 16), tag::ARRAY, array.items.len());
            self.nesting -= 1;
            array.items.freeze_elements(self.sink());
            self.nesting += 1;
            return;
        }
        if word == self.hash_word
            && self.nesting > 0
            && let Some(hash) = object.exactly(core.hash).or_else(|| object.cast())
            && self.record(hash)
        {
            return;
        }
        match self.work.entry_of.get(&word) {
            Some((class_entry, plan)) => self.instance(object, *class_entry, &Rc::clone(plan)),
            None => self.object_of_new_word(object, word),
        }
    }

    #[inline(always)]
    fn instance(&mut self, object: Pmc, class_entry: usize, plan: &FreezePlan) {
        self.out.object(class_entry);
        if plan.flags != 0 || self.nesting == 0 {
            return self.work.queue.push((object, class_entry));
        }
        if let Some(fault) = &plan.refusal {
            self.refuse(object, fault.clone());
        }
        self.nesting -= 1;
        plan.fields.freeze(object, self);
        self.nesting += 1;
    }

    /// Writes a small, plain Hash as a record, whose keys serve all that have the same. Returns
    /// false for any other.
    #[inline(never)]
    fn record(&mut self, hash: Ref<Hash>) -> bool {
        hash.is_plain()
            && hash.with_table(|table| {
                let like_a_recent_one = table.with_entries(|entries| {
                    let (first, len) = (entries.first()?.key.get(), entries.len());
                    fetch_past_all(&entries[..len.min(RECORD_KEYS)]);
                    let number =
                        self.work.key_lists.recent(first, len, |it| hash.has_same_keys(it))?;
                    self.out.numbered((tag::SHORT_RECORD, 8), tag::RECORD, number);
                    self.nesting -= 1;
                    for entry in entries {
                        self.object(entry.value.get());
                    }
                    self.nesting += 1;
                    Some(())
                });
                like_a_recent_one.is_some() || self.other_record(table)
            })
    }

    #[inline(never)]
    fn other_record(&mut self, table: &Dictionary) -> bool {
        if table.len() > RECORD_KEYS {
            return false;
        }
        let keys = || table.iter().map(|(key, _)| key);
        if let Some(number) = self.work.key_lists.earlier(keys) {
            self.out.numbered((tag::SHORT_RECORD, 8), tag::RECORD, number);
        } else {
            self.new_keys(table.len(), &mut keys());
        }
        self.nesting -= 1;
        for (_, value) in table.iter() {
            self.object(value);
        }
        self.nesting += 1;
        true
    }

    #[inline(never)]
    fn new_keys(&mut self, len: usize, keys: &mut dyn Iterator<Item = Str>) {
        self.out.byte(tag::RECORD_WITH_KEYS);
        self.out.count(len);
        for key in keys {
            self.keep(key);
            self.text(key);
        }
    }

    #[inline(never)]
    fn object_of_new_word(&mut self, object: Pmc, word: usize) {
        let (rt, Some(class)) = (self.rt, object.class()) else { return };
        let core = rt.core();
        if [core.integer.word(), core.float.word(), core.string.word()].contains(&word) {
            return match object.read_slot(&class.layout().slots[0]) {
                Value::Int(int) => self.out.number(Number::integer(int)),
                Value::Str(text) => self.boxed_string(text),
                value => self.out.number(Number::float(f64::from_bits(value.to_bits()))),
            };
        }
        if let Some(named) = LiveEntry::named(rt, object) {
            if let LiveEntry::Class(class) = named
                && let Err(fault) = require_findable(rt, class)
            {
                self.refuse(object, fault);
            }
            let class_entry = self.work.catalog.add(rt, named, 0, &mut self.out);
            return self.out.object(class_entry);
        }
        let FreezeWorkspace { entry_of, catalog, .. } = self.work;
        let (class_entry, plan) = entry_of.entry(word).or_insert_with(|| {
            let plan = catalog.plan_for(rt, object, class);
            (catalog.add(rt, LiveEntry::Instance(plan.clone()), word, &mut self.out), plan)
        });
        let (class_entry, plan) = (*class_entry, plan.clone());
        // The entry outlasts the object's class if an override morphs the object.
        self.keep(class.pmc());
        self.instance(object, class_entry, &plan);
    }

    #[inline(never)]
    fn boxed_string(&mut self, text: Str) {
        if text.is_null() {
            return self.out.tagged(tag::STRING, [0], 1);
        }
        fetch_past(text.raw());
        if let Some(number) = self.work.texts.earlier(text) {
            return self.out.sized(tag::EARLIER_TEXT, number.into());
        }
        self.keep(text);
        let (len, encoding) = (text.len(), text.encoding());
        match (encoding, text.short_ascii(), text.chars()) {
            (Encoding::Ascii, Some(bytes), _) => {
                self.out.tagged(tag::ASCII_STRING | len as u8, bytes, len);
            }
            (Encoding::Ascii, _, Chars::Narrow(bytes)) if len < 32 && bytes.is_ascii() => {
                self.out.byte(tag::ASCII_STRING | len as u8);
                self.out.bytes(bytes);
            }
            (_, _, chars) => {
                self.out.byte(tag::STRING);
                self.out.new_text(chars, encoding);
            }
        }
    }

    #[inline(never)]
    pub fn text(&mut self, text: Str) {
        if text.is_null() {
            return self.out.byte(0);
        }
        fetch_past(text.raw());
        if let Some(number) = self.work.texts.earlier(text) {
            return self.out.earlier_text(number);
        }
        self.keep(text);
        match text.short_ascii().filter(|_| text.encoding() == Encoding::Ascii) {
            Some(bytes) => self.out.tagged((text.len() << 2 | 2) as u8, bytes, text.len()),
            None => self.out.new_text(text.chars(), text.encoding()),
        }
    }
}
