//! Writing a graph, breadth first.
//!
//! Meeting an object writes its tag and queues it; its body is written when its turn comes. So
//! nothing recurses, and a hook for a pointer attribute never runs PIR or another hook.

use super::catalog::flag;
use super::describe::{FreezePlan, LiveEntry, catalog_of, require_findable};
use super::format::{Counts, Image, Spliced, Writer, sized, tag, tagged, zigzag};
use super::numbering::{ObjectNumbers, StringNumbers};
use super::queue::Queue;
use super::{Fault, ImageSink, Scopes, outline};

use crate::types::ImageFreezer;
use crate::{Chars, Class, ErrorKind, Pmc, Res, Rooted, Runtime, Str, Throw, Value};
use hashbrown::HashMap;
use std::rc::Rc;

const LONG_TEXT: usize = 2048;
const RUN: usize = 128;
const KEPT_CATALOGS: usize = 256;

/// What one freeze leaves for the next, so that a small one allocates nothing but its result.
// Unrooted: `Freezer::kept` has all that it refers to before any PIR runs.
#[derive(Default)]
pub struct FreezeWorkspace {
    front: Writer,
    out: Writer,
    long_texts: Vec<(usize, Str)>,
    run: Vec<u8>,
    objects: ObjectNumbers,
    strings: StringNumbers,
    queue: Queue<Queued>,
    class_entries: Vec<LiveEntry>,
    /// The class word of each class entry, and the converse. Zero stands for an object that is named.
    words: Vec<usize>,
    entry_of: HashMap<usize, u32>,
    /// The epoch that `plans` and `catalogs` hold for.
    epoch: u64,
    plans: HashMap<usize, Rc<FreezePlan>>,
    catalogs: HashMap<Vec<usize>, Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Queued {
    object: Pmc,
    class_entry: u32,
    number: u32,
}

pub struct Freezer<'rt> {
    rt: &'rt Runtime,
    work: Box<FreezeWorkspace>,
    /// Holds everything that has a number, once overrides may collect garbage.
    kept: Option<Rooted<Value>>,
    scopes: Scopes,
    sharing: Option<&'rt mut Sharing>,
}

/// Objects that are left out of the image, for whoever thaws it to supply.
// Unrooted: the caller keeps them.
pub struct Sharing {
    /// Each with its position in the caller's list.
    pub offered: HashMap<Pmc, usize>,
    /// The positions of those that the graph leads to, in the order that the image numbers them.
    pub used: Vec<usize>,
}

enum Stop {
    /// An override is about to run, and nothing is rooted.
    NeedsRoots,
    Refused(Fault),
    Thrown(Throw),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Refused(fault)
    }
}

pub fn freeze<T>(
    rt: &Runtime,
    root: Pmc,
    sharing: Option<&mut Sharing>,
    finish: impl FnOnce(Image) -> Res<T>,
) -> Res<T> {
    let work = rt.images.freezing.take().unwrap_or_default();
    let mut freezer = Freezer { rt, work, kept: None, scopes: Scopes::default(), sharing };
    let image = freezer.walk(root).and_then(|()| freezer.work.seal(rt, finish));
    rt.images.freezing.set(Some(freezer.work));
    image
}

impl FreezeWorkspace {
    fn restart(&mut self, rt: &Runtime) {
        self.front.0.clear();
        self.out.0.clear();
        self.long_texts.clear();
        self.objects.restart();
        self.strings.restart();
        self.queue.clear();
        self.class_entries.clear();
        self.words.clear();
        self.entry_of.clear();
        if self.epoch != rt.epoch().get() || self.catalogs.len() > KEPT_CATALOGS {
            self.epoch = rt.epoch().get();
            self.plans.clear();
            self.catalogs.clear();
        }
    }

    fn seal<T>(&mut self, rt: &Runtime, finish: impl FnOnce(Image) -> Res<T>) -> Res<T> {
        if self.objects.overflowed() {
            return Err(rt.error(ErrorKind::AllocationError, "Cannot freeze: too many objects"));
        }
        let counts = Counts { objects: self.objects.count(), strings: self.strings.count() };
        let objects = Spliced(&self.out.0, &self.long_texts);
        // `finish` may collect garbage before it reads them.
        let _kept: Rooted<Str> = self.long_texts.iter().map(|&(_, text)| text).collect();
        if let Some(catalog) = self.catalogs.get(&self.words) {
            return finish(self.front.front(catalog, counts, objects));
        }
        let catalog = catalog_of(rt, &self.class_entries).to_bytes();
        if !self.words.contains(&0) {
            self.catalogs.insert(self.words.clone(), catalog.clone());
        }
        finish(self.front.front(&catalog, counts, objects))
    }
}

impl<'rt> Freezer<'rt> {
    fn walk(&mut self, root: Pmc) -> Res<()> {
        self.work.restart(self.rt);
        self.scopes = Scopes::default();
        if let Some(sharing) = &mut self.sharing {
            sharing.used.clear();
        }
        self.object(root);
        while let Some(next) = self.work.queue.pop() {
            let start = self.work.out.0.len();
            match self.body(&next) {
                Ok(()) => {}
                Err(Stop::Thrown(throw)) => return Err(throw),
                Err(Stop::Refused(fault)) => return Err(self.refusal(&next, start, &fault)),
                // No PIR has run yet, so starting again cannot be seen.
                Err(Stop::NeedsRoots) => {
                    self.kept = Some(Rooted::new());
                    // Their classes may be freed while an override runs.
                    self.work.plans.clear();
                    self.work.catalogs.clear();
                    return self.walk(root);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn body(&mut self, &Queued { object, class_entry, .. }: &Queued) -> Result<(), Stop> {
        let plan = match &self.work.class_entries[class_entry as usize] {
            LiveEntry::Instance(plan) => Rc::clone(plan),
            LiveEntry::Class(class) => return Ok(require_findable(self.rt, *class)?),
            LiveEntry::NameSpace(_) | LiveEntry::Role(_) | LiveEntry::Shared(_) => return Ok(()),
        };
        if plan.flags == 0 && plan.refusal.is_none() {
            return Ok(plan.fields.freeze(object, self)?);
        }
        self.unusual_body(object, &plan)
    }

    #[inline(never)]
    fn unusual_body(&mut self, object: Pmc, plan: &FreezePlan) -> Result<(), Stop> {
        if let Some(fault) = &plan.refusal {
            return Err(fault.clone().into());
        }
        let pushed = match (plan.flags & flag::PUSHED, &self.kept) {
            (0, _) => None,
            (_, None) => return Err(Stop::NeedsRoots),
            _ => Some(ImageFreezer::run_overrides(self.rt, object).map_err(Stop::Thrown)?),
        };
        plan.fields.freeze(object, self)?;
        if let Some(host) = self.rt.host().filter(|_| plan.flags & flag::CODE != 0) {
            let reference = host.freeze_code(object, &mut self.scopes)?;
            self.sink().values(&reference)?;
        }
        if plan.flags & flag::PROPERTIES != 0 {
            self.object(object.properties());
        }
        Ok(pushed.map_or(Ok(()), |values| self.sink().values(&values))?)
    }

    /// What has been written before `start` tells how the object was reached.
    #[cold]
    fn refusal(&self, refused: &Queued, start: usize, fault: &Fault) -> Throw {
        let catalog = catalog_of(self.rt, &self.work.class_entries);
        let mut written = Vec::new();
        Spliced(&self.work.out.0[..start], &self.work.long_texts)
            .write(|part| written.extend_from_slice(part));
        let path = outline::path_to(catalog, &written, refused.number as usize);
        let message =
            format!("Cannot freeze the {} at {path}: {fault}", refused.object.class_name());
        self.rt.error(ErrorKind::InvalidOperation, message)
    }

    #[inline(always)]
    fn keep(&mut self, numbered: Value) {
        #[cold]
        fn push(kept: &mut Rooted<Value>, numbered: Value) {
            kept.push(numbered);
        }
        if let Some(kept) = &mut self.kept {
            push(kept, numbered);
        }
    }

    #[inline(always)]
    pub fn writer(&mut self) -> &mut Writer {
        &mut self.work.out
    }

    #[inline(always)]
    pub fn sink(&mut self) -> ImageSink<'_, 'rt> {
        ImageSink(self)
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        match value {
            Value::Pmc(pmc) => self.object(pmc),
            Value::Int(int) => self.writer().sized(tag::NATIVE_INTEGER, zigzag(int)),
            Value::Num(num) => self.writer().tagged(tag::NATIVE_FLOAT, num.to_bits()),
            Value::Str(text) => {
                self.writer().byte(tag::NATIVE_STRING);
                self.text(text);
            }
        }
    }

    #[inline(always)]
    pub fn object(&mut self, object: Pmc) {
        let Some(class) = object.class() else { return self.writer().byte(tag::NULL) };
        if let Some(number) = self.work.objects.earlier(object) {
            return self.writer().sized(tag::EARLIER, number.into());
        }
        self.keep(object.into());
        let core = self.rt.core();
        if let Some(float) = object.exactly(core.float) {
            let bits = float.fv.get().to_bits();
            self.writer().tagged(tag::FLOAT, bits);
        } else if let Some(integer) = object.exactly(core.integer) {
            let bits = zigzag(integer.iv.get());
            self.writer().sized(tag::INTEGER, bits);
        } else if let Some(string) = object.exactly(core.string) {
            let text = string.str_val.get();
            self.writer().byte(tag::STRING);
            self.text(text);
        } else if let Some(&class_entry) = self.work.entry_of.get(&object.class_word()) {
            self.enqueue(object, class_entry);
        } else {
            self.object_of_new_word(object, class);
        }
    }

    pub fn objects(&mut self, mut objects: &[Pmc]) {
        let numbers = [self.rt.core().float.word(), self.rt.core().integer.word()];
        while let [first, rest @ ..] = objects {
            let is_long_run = rest.len() >= RUN
                && self.kept.is_none()
                && [first, &rest[0], &rest[1]].iter().all(|it| numbers.contains(&it.class_word()));
            let written = if is_long_run { self.run_of_numbers(&objects[..RUN]) } else { 0 };
            if written == 0 {
                self.object(*first);
            }
            objects = &objects[written.max(1)..];
        }
    }

    /// What [`Freezer::object`] does, for as many as are new Floats and Integers of one block.
    /// Its state stays in registers, which makes it several times as fast.
    #[inline(never)]
    fn run_of_numbers(&mut self, objects: &[Pmc]) -> usize {
        let (core, work) = (self.rt.core(), &mut *self.work);
        let (float, integer) = (core.float, core.integer);
        work.run.resize(9 * RUN, 0);
        let (bytes, mut len) = (&mut work.run[..], 0);
        let count = work.objects.number_run(objects, |object| {
            let (bits, (tag, size)) = match (object.exactly(float), object.exactly(integer)) {
                (Some(float), _) => (float.fv.get().to_bits(), (tag::FLOAT, 9)),
                (_, Some(integer)) => {
                    let bits = zigzag(integer.iv.get());
                    (bits, sized(tag::INTEGER, bits))
                }
                _ => return false,
            };
            bytes[len..len + 9].copy_from_slice(&tagged(tag, bits));
            len += size;
            true
        });
        work.out.bytes(&bytes[..len]);
        count
    }

    #[inline(always)]
    fn enqueue(&mut self, object: Pmc, class_entry: u32) {
        self.writer().object(class_entry as usize);
        let number = self.work.objects.count() as u32 - 1;
        self.work.queue.push(Queued { object, class_entry, number });
    }

    #[inline(never)]
    fn object_of_new_word(&mut self, object: Pmc, class: Class) {
        let rt = self.rt;
        // An image shows nothing of an object's history, such as having outgrown its cell.
        let word = object.visible_class_word();
        if let Some((tag, value)) = plain_scalar(rt, object, word) {
            return match value {
                Value::Int(int) => self.writer().sized(tag, zigzag(int)),
                Value::Str(text) => {
                    self.writer().byte(tag);
                    self.text(text);
                }
                _ => self.writer().tagged(tag, value.to_bits()),
            };
        }
        let work = &mut *self.work;
        let next = work.class_entries.len() as u32;
        let shared = self.sharing.as_mut().and_then(|Sharing { offered, used }| {
            used.push(*offered.get(&object)?);
            Some(LiveEntry::Shared(used.len() - 1))
        });
        if let Some(named) = shared.or_else(|| LiveEntry::named(rt, object)) {
            work.class_entries.push(named);
            work.words.push(0);
            return self.enqueue(object, next);
        }
        // An override may have freed a class that an earlier freeze saw, and made one at its address.
        if work.epoch != rt.epoch().get() {
            work.plans.clear();
            work.catalogs.clear();
        }
        // Any object may be a shared one, so none must be found by its class word alone.
        let key = if self.sharing.is_some() { !word } else { word };
        let class_entry = *work.entry_of.entry(key).or_insert_with(|| {
            let plan = || Rc::new(FreezePlan::for_objects_like(rt, object, class));
            work.class_entries
                .push(LiveEntry::Instance(work.plans.entry(word).or_insert_with(plan).clone()));
            work.words.push(word);
            next
        });
        // The entry outlasts the object's class if an override morphs the object.
        self.keep(class.pmc().into());
        self.enqueue(object, class_entry);
    }

    #[inline(always)]
    pub fn text(&mut self, text: Str) {
        match self.work.strings.recent(text) {
            Some(number) => self.writer().earlier_text(number),
            None => self.other_text(text),
        }
    }

    fn other_text(&mut self, text: Str) {
        if text.is_null() {
            return self.writer().byte(0);
        }
        self.keep(text.into());
        if let Some(number) = self.work.strings.earlier(text) {
            return self.writer().earlier_text(number);
        }
        match text.chars() {
            Chars::Narrow(bytes) if bytes.len() >= LONG_TEXT => {
                self.writer().narrow_text_head(bytes, text.encoding());
                self.work.long_texts.push((self.work.out.0.len(), text));
            }
            chars => self.writer().new_text(chars, text.encoding()),
        }
    }
}

/// The tag and the value of an Integer, a Float or a String that has no visible flags.
fn plain_scalar(rt: &Runtime, object: Pmc, word: usize) -> Option<(u8, Value)> {
    let core = rt.core();
    let scalars =
        [(*core.integer, tag::INTEGER), (*core.float, tag::FLOAT), (*core.string, tag::STRING)];
    let &(class, tag) = scalars.iter().find(|(class, _)| class.word() == word)?;
    Some((tag, object.read_slot(class.layout().slots.first()?)))
}
