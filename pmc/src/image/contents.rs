//! What a type sees of an image when it freezes or thaws a pointer attribute.
//!
//! Contents come in a few forms that describe themselves, so an image can be read without the
//! type. A hook cannot run PIR. The objects that it gets on thawing may still be blank.

use super::format::form;
use super::freeze::Freezer;
use super::thaw::Thawer;
use super::{Fault, ImageResult};
use crate::{Pmc, Runtime, Str, Value};

/// Takes the contents of one pointer attribute, in one call.
pub struct ImageSink<'a, 'rt>(pub(super) &'a mut Freezer<'rt>);

impl ImageSink<'_, '_> {
    /// For an attribute with nothing to store. Any method of [`ImageSource`] can read it.
    pub fn empty(self) -> ImageResult<()> {
        self.values(&[])
    }

    pub fn values(self, values: &[Value]) -> ImageResult<()> {
        self.0.values(values);
        Ok(())
    }

    /// `entries` has `len` items.
    #[inline]
    pub fn string_map(
        self,
        len: usize,
        entries: impl Iterator<Item = (Str, Value)>,
    ) -> ImageResult<()> {
        self.0.writer().contents(form::STRING_MAP, len);
        self.0.entries(entries);
        Ok(())
    }

    /// `entries` has `len` items.
    pub fn map(self, len: usize, entries: impl Iterator<Item = (Value, Value)>) -> ImageResult<()> {
        self.0.writer().contents(form::MAP, len);
        entries.flat_map(<[Value; 2]>::from).for_each(|value| self.0.value(value));
        Ok(())
    }

    /// What [`ImageSource::elements`] reads.
    #[inline]
    pub fn elements<E: Stored>(self, elements: &[E]) -> ImageResult<()> {
        self.0.writer().contents(E::FORM, elements.len());
        E::write(elements, self);
        Ok(())
    }
}

/// Gives the contents of one pointer attribute, in one call.
pub struct ImageSource<'a, 'rt> {
    pub(super) from: &'a mut Thawer<'rt>,
    pub(super) form: u8,
    pub(super) len: usize,
}

impl<'rt> ImageSource<'_, 'rt> {
    pub fn runtime(&self) -> &'rt Runtime {
        self.from.rt
    }

    /// How many elements or entries there are. It is in proportion to the size of the image.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    fn require(&self, form: u8) -> ImageResult<()> {
        if self.form == form || self.len == 0 { Ok(()) } else { Err(Fault::misfit()) }
    }

    pub fn empty(self) -> ImageResult<()> {
        if self.is_empty() { Ok(()) } else { Err(Fault::misfit()) }
    }

    // Unrooted: no PIR runs while the graph is read.
    pub fn values(self) -> ImageResult<Vec<Value>> {
        self.require(form::VALUES)?;
        (0..self.len).map(|_| self.from.require_memory().and_then(|()| self.from.value())).collect()
    }

    /// Reads contents of any form, and keeps nothing.
    pub(super) fn discard(self) -> ImageResult<()> {
        match self.form {
            form::VALUES => self.values().map(drop),
            form::STRING_MAP => self.string_map(|_, _| Ok(())),
            form::MAP => self.map(|_, _| Ok(())),
            form::STRINGS => self.elements::<Str>().map(drop),
            form::INTEGERS => self.elements::<i64>().map(drop),
            form::FLOATS => self.elements::<f64>().map(drop),
            form::BITS => self.elements::<bool>().map(drop),
            _ => self.elements::<u8>().map(drop),
        }
    }

    #[inline]
    pub fn string_map(
        self,
        mut insert: impl FnMut(Str, Value) -> ImageResult<()>,
    ) -> ImageResult<()> {
        self.require(form::STRING_MAP)?;
        for _ in 0..self.len {
            self.from.require_memory()?;
            insert(self.from.text()?, self.from.value()?)?;
        }
        Ok(())
    }

    pub fn map(self, mut insert: impl FnMut(Value, Value) -> ImageResult<()>) -> ImageResult<()> {
        self.require(form::MAP)?;
        for _ in 0..self.len {
            self.from.require_memory()?;
            insert(self.from.value()?, self.from.value()?)?;
        }
        Ok(())
    }

    pub fn elements<E: Stored>(self) -> ImageResult<Vec<E>> {
        self.require(E::FORM)?;
        let mut elements = vec![E::default(); self.len];
        E::read(self, &mut elements).map(|()| elements)
    }

    /// Like [`ImageSource::elements`], into the [`ImageSource::len`] places that `make_room` gives.
    #[inline(always)]
    pub(crate) fn elements_into<'e, E: Stored>(
        self,
        make_room: impl FnOnce() -> ImageResult<&'e mut [E]>,
    ) -> ImageResult<()> {
        self.require(E::FORM)?;
        if self.is_empty() { Ok(()) } else { E::read(self, make_room()?) }
    }
}

/// A type whose sequences have a form of their own.
pub trait Stored: Copy + Default + 'static {
    #[doc(hidden)]
    const FORM: u8;
    #[doc(hidden)]
    fn write(elements: &[Self], to: ImageSink);
    #[doc(hidden)]
    fn read(source: ImageSource, elements: &mut [Self]) -> ImageResult<()>;
}

macro_rules! stored {
    ($($type:ty, $form:ident, |$elements:ident, $io:ident| $write:expr, $read:expr;)*) => {$(
        impl Stored for $type {
            const FORM: u8 = form::$form;

            #[inline(always)]
            fn write($elements: &[Self], ImageSink($io): ImageSink) {
                $write
            }

            #[inline(always)]
            fn read(ImageSource { from: $io, .. }: ImageSource, $elements: &mut [Self]) -> ImageResult<()> {
                $read
            }
        }
    )*};
}

stored! {
    Pmc, VALUES, |all, io| io.objects(all), io.objects(all);
    Str, STRINGS, |all, io| io.texts(all),
        all.iter_mut().try_for_each(|to| io.text().map(|text| *to = text));
    i64, INTEGERS, |all, io| io.writer().integers(all), io.reader.integers(all);
    f64, FLOATS, |all, io| io.writer().floats(all), io.reader.floats(all);
    bool, BITS, |all, io| io.writer().bits(all), io.reader.bits(all);
    u8, BYTES, |all, io| io.writer().bytes(all), io.reader.raw(all);
}
