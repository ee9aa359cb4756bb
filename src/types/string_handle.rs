use super::Handle;
use crate::os::stream::Buffering;
use pmc::prelude::*;
use pmc::types::ByteBuffer;

/// A handle on a string: writing appends to it, and reading goes through it from the start.
#[pmc_type]
pub struct StringHandle {
    base: Handle,
    #[attribute(name = "stringhandle")]
    content: Field<Str>,
    /// In characters.
    read_offset: Cell<i64>,
    #[attribute(private)]
    is_open: Cell<i64>,
    /// Whether the last read came back empty.
    #[attribute(private)]
    at_end: Cell<i64>,
    #[attribute(private)]
    buffer_type: Field<Str>,
}

#[pmc_impl]
impl StringHandle {
    fn position(&self) -> usize {
        self.content.get().len().min(self.read_offset.get() as usize)
    }

    fn rewind_to(&self, position: i64) {
        self.read_offset.set(position);
        self.at_end.set(0);
    }

    /// Up to `count` characters from the position.
    fn ahead(&self, rt: &Runtime, count: usize) -> Res<Str> {
        let text =
            self.content.get().slice(rt, self.position()..self.position().saturating_add(count));
        self.chosen_encoding(rt)?.map_or(Ok(text), |encoding| text.transcode(rt, encoding))
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, rt: &Runtime) -> bool {
        !Self::eof(this, rt)
    }

    /// Opens it, keeping its content. The name and mode are only remembered.
    #[method]
    fn open(this: Ref<Self>, rt: &Runtime, name: Option<Str>, mode: Option<Str>) -> Ref<Self> {
        this.note_opening(rt, name, mode);
        if this.content.get().is_null() {
            this.content.set(rt.empty_str());
        }
        this.is_open.set(1);
        this
    }

    /// Changes the mode that it remembers.
    #[method]
    fn set_mode(this: Ref<Self>, _: &Runtime, mode: Str) {
        this.mode.set(mode);
    }

    /// Goes back to the start, keeping its content.
    #[method]
    fn close(this: Ref<Self>, _: &Runtime) -> i64 {
        this.rewind_to(0);
        this.is_open.set(0);
        0
    }

    /// Whether it is not open, or has been flushed.
    #[method]
    fn is_closed(this: Ref<Self>, _: &Runtime) -> bool {
        this.is_open.get() == 0 || this.content.get().is_null()
    }

    /// Whether it has no content, or its last read found nothing left.
    #[method]
    fn eof(this: Ref<Self>, _: &Runtime) -> bool {
        this.content.get().is_null() || this.at_end.get() != 0
    }

    /// Throws its content away.
    #[method]
    fn flush(this: Ref<Self>, _: &Runtime) {
        this.content.set(Str::NULL);
        this.rewind_to(0);
    }

    /// Appends a value, and gives the number of bytes.
    #[method(restartable)]
    #[method(name = "puts", restartable)]
    pub fn print(this: Ref<Self>, rt: &Runtime, text: Str) -> Res<i64> {
        let text = match this.chosen_encoding(rt)? {
            Some(pmc::Encoding::Binary) => {
                rt.str_from_bytes(&text.to_bytes(), pmc::Encoding::Binary)?
            }
            Some(encoding) => text.transcode(rt, encoding)?,
            None => text,
        };
        let content = this.content.get().concat(rt, text)?;
        this.content.set(content);
        this.at_end.set(0);
        Ok(text.byte_len(rt) as i64)
    }

    /// Reads up to that many characters, or all if the count is negative.
    #[method]
    fn read(this: Ref<Self>, rt: &Runtime, count: i64) -> Res<Str> {
        let text = this.ahead(rt, count as usize)?;
        this.read_offset.set((this.position() + text.len()) as i64);
        this.at_end.set((text.is_empty() && count != 0).into());
        Ok(text)
    }

    /// The same, into a new ByteBuffer.
    #[method]
    fn read_bytes(this: Ref<Self>, rt: &Runtime, count: Option<i64>) -> Res<Ref<ByteBuffer>> {
        let buffer = rt.create::<ByteBuffer>();
        buffer
            .bytes
            .extend(rt, &Self::read(this, rt, count.unwrap_or(-1))?.to_bytes())
            .map(|()| buffer)
    }

    /// Reads up to and including the record separator, or the given ending.
    #[method]
    fn readline(this: Ref<Self>, rt: &Runtime, ending: Option<Str>) -> Res<Str> {
        let (content, ending) = (this.content.get(), this.line_ending(rt, ending));
        let found = content.chars().slice(this.position()..usize::MAX).find(ending.chars());
        Self::read(this, rt, found.map_or(-1, |at| (at + ending.len()) as i64))
    }

    /// Reads all that is left.
    #[method]
    fn readall(this: Ref<Self>, rt: &Runtime, _name: Option<Str>) -> Res<Str> {
        Self::read(this, rt, -1)
    }

    /// The next character, which stays to be read.
    #[method]
    fn peek(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        this.ahead(rt, 1)
    }

    /// Moves from the start (0), the position (1) or the end (2) by a number of characters.
    #[method]
    fn seek(this: Ref<Self>, rt: &Runtime, whence: i64, offset: i64) -> Res<Ref<Self>> {
        let origins = [0, this.position(), this.content.get().len()];
        match origins.get(whence as usize).and_then(|&origin| offset.checked_add(origin as i64)) {
            Some(position @ 0..) => this.rewind_to(position),
            _ => return Err(rt.error(ErrorKind::InvalidOperation, "seek failed: Invalid argument")),
        }
        Ok(this)
    }

    /// The number of characters before the position, and the high half of that.
    #[method]
    fn tell(this: Ref<Self>, _: &Runtime) -> Values {
        [Value::Int(this.position() as i64), Value::Int(0)].into()
    }

    /// Gives or sets a kind of buffering, which is only remembered.
    #[method]
    fn buffer_type(this: Ref<Self>, rt: &Runtime, name: Option<Str>) -> Str {
        if let Some(name) = name {
            this.buffer_type.set(name);
        }
        let known = this.buffer_type.get();
        if known.is_null() { rt.intern(Buffering::Unbuffered.name()) } else { known }
    }

    /// The size of its content in bytes.
    #[method]
    fn buffer_size(this: Ref<Self>, rt: &Runtime, _size: Option<i64>) -> i64 {
        this.content.get().byte_len(rt) as i64
    }

    /// Appends a ByteBuffer, or that many of its first bytes, and gives their number.
    #[method]
    fn write_bytes(
        this: Ref<Self>,
        rt: &Runtime,
        buffer: Ref<ByteBuffer>,
        count: Option<i64>,
    ) -> Res<i64> {
        let bytes: Vec<u8> = buffer.bytes.iter().take(count.unwrap_or(-1) as usize).collect();
        let encoding = this.chosen_encoding(rt)?.unwrap_or(pmc::Encoding::Binary);
        Self::print(this, rt, rt.str_from_bytes(&bytes, encoding)?)
    }
}
