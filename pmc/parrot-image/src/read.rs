//! Reading a graph.
//!
//! An image starts with a reference to its root. A reference is a word with the object's number,
//! from 1, above two bits that say what follows. The bodies of the new objects come next, in the
//! order of their numbers. Each ends with a reference to the object's properties.

use crate::*;

/// The low bits of a reference.
mod reference {
    /// Its type follows.
    pub const NEW: i64 = 0;
    /// It was met before, or it is null, whose number is 0.
    pub const SEEN: i64 = 1;
    /// An earlier constant holds it. That constant's position follows, and the object's there.
    pub const IN_CONSTANT: i64 = 2;
}

const NO_SUCH_OBJECT: Error = Error::Damaged("it refers to an object that is not there");
const NO_SUCH_STRING: Error = Error::Damaged("it refers to a string that is not there");

struct Reader<'a> {
    words: Words<'a>,
    graph: Graph<'a>,
    /// In a constant table, whether each of its strings is null.
    null_strings: Option<Vec<bool>>,
    /// The objects of each image so far, by their numbers, one image after another.
    numbered: Vec<ObjectId>,
    /// Where each image starts in `numbered`.
    starts: Vec<usize>,
}

impl<'a> Graph<'a> {
    /// Reads what Parrot's `freeze` made, and gives its root too.
    pub fn from_image(image: &'a [u8]) -> Outcome<(Graph<'a>, Reference)> {
        let mut reader = Reader::new(Words::after_header(image)?)?;
        let root = reader.image()?;
        Ok((reader.graph, root))
    }
}

impl<'a> Constants<'a> {
    /// Reads a constant table, from just after its segment's header.
    pub fn read(mut words: Words<'a>) -> Outcome<Constants<'a>> {
        let (floats, strings, objects) = (words.count()?, words.count()?, words.count()?);
        let floats = (0..floats).map(|_| words.float()).collect::<Outcome<_>>()?;
        let mut reader = Reader::new(words)?;
        let null_strings = reader.null_strings.insert(Vec::with_capacity(strings));
        reader.graph.texts.reserve(strings);
        for _ in 0..strings {
            let text = words.text()?;
            null_strings.push(text.is_none());
            let empty = Text { encoding: Encoding::Ascii, bytes: Default::default() };
            reader.graph.texts.push(text.unwrap_or(empty));
        }
        let mut roots = Vec::with_capacity(objects);
        for _ in 0..objects {
            let size = words.index()?;
            reader.words.rest = words.bytes(size)?;
            roots.push(reader.image()?);
        }
        let mut tags = Vec::new();
        for _ in 0..words.count()? {
            let (tag, object) = (words.index()?, words.index()?);
            if tag >= strings || object >= objects {
                return Err(Error::Damaged("a tag refers to a constant that is not there"));
            }
            tags.push((TextId(tag as u32), object));
        }
        Ok(Constants { floats, graph: reader.graph, strings, objects: roots, tags })
    }
}

impl<'a> Reader<'a> {
    fn new(words: Words<'a>) -> Outcome<Reader<'a>> {
        // So that ids and sizes fit in 32 bits.
        if u32::try_from(words.rest.len()).is_err() {
            return Err(Error::Damaged("it is larger than 4 GiB"));
        }
        let (graph, numbered, starts) = Default::default();
        Ok(Reader { words, graph, null_strings: None, numbered, starts })
    }

    fn image(&mut self) -> Outcome<Reference> {
        self.starts.push(self.numbered.len());
        let mut next = self.graph.objects.len();
        let root = self.reference()?;
        while let Some(&Object { ty, .. }) = self.graph.objects.get(next) {
            let before = self.words.rest.len();
            let (body, properties) = (self.body(ty)?, self.reference()?);
            let bytes = (before - self.words.rest.len()) as u32;
            self.graph.objects[next] = Object { ty, body, properties, bytes };
            next += 1;
        }
        match self.words.rest {
            [] => Ok(root),
            _ => Err(Error::Damaged("something follows its last object")),
        }
    }

    /// The objects of an image, by their numbers less one.
    fn objects_of(&self, image: usize) -> &[ObjectId] {
        let end = self.starts.get(image.saturating_add(1)).copied().unwrap_or(self.numbered.len());
        self.starts.get(image).map_or(&[], |&start| &self.numbered[start..end])
    }

    #[inline]
    fn reference(&mut self) -> Outcome<Reference> {
        let word = self.words.word()?;
        if word == reference::SEEN {
            return Ok(None);
        }
        let (position, so_far) =
            (((word >> 2) - 1) as usize, self.objects_of(self.starts.len() - 1));
        let id = match word & 3 {
            reference::SEEN => {
                return so_far.get(position).map(|&id| Some(id)).ok_or(NO_SUCH_OBJECT);
            }
            _ if position != so_far.len() => return Err(NO_SUCH_OBJECT),
            reference::NEW => {
                let ty = Type(self.words.word()?);
                let objects = &mut self.graph.objects;
                objects.push(Object { ty, body: Body::Blank, properties: None, bytes: 0 });
                ObjectId(objects.len() as u32 - 1)
            }
            reference::IN_CONSTANT => {
                let (constant, position) = (self.words.index()?, self.words.index()?);
                *self.objects_of(constant).get(position).ok_or(NO_SUCH_OBJECT)?
            }
            _ => return Err(NO_SUCH_OBJECT),
        };
        self.numbered.push(id);
        Ok(Some(id))
    }

    /// In a constant, a string's number in the table, or -1 and then the string.
    fn table_string(&mut self) -> Outcome<Option<(TextId, bool)>> {
        let Some(null_strings) = &self.null_strings else { return Ok(None) };
        match self.words.word()? {
            -1 => Ok(None),
            number => match null_strings.get(number as usize) {
                Some(&is_null) => Ok(Some((TextId(number as u32), is_null))),
                None => Err(NO_SUCH_STRING),
            },
        }
    }

    #[inline]
    fn text(&mut self) -> Outcome<Option<TextId>> {
        if let Some((id, is_null)) = self.table_string()? {
            return Ok((!is_null).then_some(id));
        }
        Ok(self.words.text()?.map(|text| {
            self.graph.texts.push(text);
            TextId(self.graph.texts.len() as u32 - 1)
        }))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Outcome<T>) -> Outcome<Box<[T]>> {
        let count = self.words.count()?;
        self.items(count, item).map(Box::from)
    }

    fn items<T>(
        &mut self,
        count: usize,
        item: impl Fn(&mut Self) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn body(&mut self, ty: Type) -> Outcome<Body> {
        Ok(match ty {
            Type::INTEGER | Type::BOOLEAN => Body::Integer(self.words.word()?),
            Type::FLOAT => Body::Float(self.words.float()?),
            Type::STRING => Body::String(self.text()?),
            Type::COMPLEX => Body::Complex(self.words.float()?, self.words.float()?),
            Type::FIXED_INTEGER_ARRAY | Type::RESIZABLE_INTEGER_ARRAY => {
                let count = self.words.count()?;
                Body::Integers(self.words.words(count, |word| word)?.into())
            }
            Type::FIXED_STRING_ARRAY | Type::RESIZABLE_STRING_ARRAY => {
                Body::Strings(self.list(Self::text)?)
            }
            Type::FIXED_BOOLEAN_ARRAY => self.booleans(0)?,
            Type::RESIZABLE_BOOLEAN_ARRAY => {
                let first = self.words.index()?;
                self.booleans(first)?
            }
            Type::FIXED_PMC_ARRAY | Type::PMC_LIST => Body::Objects(self.list(Self::reference)?),
            Type::RESIZABLE_PMC_ARRAY | Type::MULTI_SUB => {
                let items = self.list(Self::reference)?;
                // These list their elements twice.
                items.iter().try_for_each(|_| self.reference().map(drop))?;
                Body::Objects(items)
            }
            Type::HASH | Type::LEX_INFO | Type::NAME_SPACE => Body::Hash(self.hash()?.into()),
            Type::ORDERED_HASH => Body::OrderedHash(self.reference()?),
            Type::CAPTURE => Body::Capture { array: self.reference()?, hash: self.reference()? },
            Type::KEY => Body::Key(self.list(Self::key_part)?),
            Type::EXCEPTION => Body::Exception(Box::new(Exception {
                ty: self.words.word()?,
                severity: self.words.word()?,
                exit_code: self.words.word()?,
                message: self.text()?,
                payload: self.reference()?,
            })),
            Type::SUB | Type::COROUTINE => Body::Sub(self.sub()?.into()),
            Type::CLASS | Type::PMC_PROXY => Body::Class(self.class()?.into()),
            Type::OBJECT => {
                Body::Instance { class: self.reference()?, attributes: self.reference()? }
            }
            _ if ty.stores_nothing() => Body::Blank,
            _ => return Err(Error::UnknownType(ty)),
        })
    }

    /// The position just past the last, and a string of bits, lowest first.
    fn booleans(&mut self, first: usize) -> Outcome<Body> {
        let end = self.words.index()?;
        let bytes = match self.table_string()? {
            // Many arrays could name one long string, and so take more memory than the file.
            Some((id, _)) if end > 256 || self.graph[id].encoding == Encoding::Utf8 => {
                return Err(Error::Damaged("a boolean array shares its bits"));
            }
            Some((id, _)) => &self.graph[id].bytes[..],
            None => self.words.raw_text()?.map_or(&[][..], |(_, bytes)| bytes),
        };
        let bit = |at: usize| bytes.get(at / 8).map(|byte| byte >> (at % 8) & 1 == 1);
        let bits: Option<_> = (first..end).map(bit).collect();
        bits.map(Body::Booleans).ok_or(Error::Damaged("a boolean array lacks some of its bits"))
    }

    fn hash(&mut self) -> Outcome<Hash> {
        let (count, key_type, value_type) =
            (self.words.count()?, self.words.word()?, self.words.word()?);
        let unknown = || Error::Damaged("a hash has keys or values of an unknown type");
        let entries = self.items(count, |from| {
            let key = match key_type {
                0 => Datum::Int(from.words.word()?),
                2 | 6 => Datum::String(from.text()?),
                3 | 5 => Datum::Object(from.reference()?),
                _ => return Err(unknown()),
            };
            let value = match value_type {
                1 => Datum::Int(from.words.word()?),
                2 => Datum::Float(from.words.float()?),
                3 => Datum::String(from.text()?),
                4 => Datum::Object(from.reference()?),
                _ => return Err(unknown()),
            };
            Ok((key, value))
        })?;
        Ok(Hash { key_type, value_type, entries })
    }

    fn key_part(&mut self) -> Outcome<KeyPart> {
        match self.words.word()? {
            0x01 => self.words.word().map(KeyPart::Int),
            0x04 => self.text().map(KeyPart::String),
            0x11 => self.words.word().map(KeyPart::IntRegister),
            0x14 => self.words.word().map(KeyPart::StringRegister),
            0x18 => self.words.word().map(KeyPart::PmcRegister),
            _ => Err(Error::Damaged("a key has a part of an unknown kind")),
        }
    }

    fn sub(&mut self) -> Outcome<Sub> {
        Ok(Sub {
            code: self.words.index()?..self.words.index()?,
            flags: self.words.word()?,
            name: self.text()?,
            method_name: self.text()?,
            ns_entry_name: self.text()?,
            hll: self.text()?,
            compiler_flags: self.words.word()?,
            vtable: self.words.word()?,
            registers: [
                self.words.word()?,
                self.words.word()?,
                self.words.word()?,
                self.words.word()?,
            ],
            subid: self.text()?,
            namespace: self.reference()?,
            multi_signature: self.reference()?,
            outer: self.reference()?,
            lexicals: self.reference()?,
        })
    }

    fn class(&mut self) -> Outcome<Class> {
        let _number_in_its_process = self.words.word()?;
        let class = Class {
            name: self.text()?,
            full_name: self.text()?,
            attributes: self.reference()?,
            parents: self.reference()?,
        };
        // Its roles, its methods, its overrides, and the methods that settle its roles' conflicts.
        (0..4).try_for_each(|_| self.reference().map(drop))?;
        Ok(class)
    }
}
