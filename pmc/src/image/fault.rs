//! [`Fault`]: why something cannot be frozen, or an image not thawed.

use crate::{ErrorKind, Runtime, Throw};

/// Why something cannot be frozen, or an image not thawed. It is one word, which keeps results in
/// registers.
#[derive(Clone, Debug)]
pub struct Fault(Box<(String, Scope)>);

/// What a fault is about.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Scope {
    /// The attribute that is being read, which the message has yet to name.
    Attribute,
    Image,
    Stream,
}

pub type ImageResult<T> = Result<T, Fault>;

impl Fault {
    /// `reason` is a clause, such as `it is open`.
    #[cold]
    pub fn new(reason: impl Into<String>) -> Fault {
        Fault(Box::new((reason.into(), Scope::Attribute)))
    }

    /// For a reason that has nothing to do with the attribute where it came to light.
    #[cold]
    pub(super) fn whole(reason: impl Into<String>) -> Fault {
        Fault(Box::new((reason.into(), Scope::Image)))
    }

    #[cold]
    pub(super) fn from_stream(error: &std::io::Error) -> Fault {
        Fault(Box::new((error.to_string(), Scope::Stream)))
    }

    pub(super) fn is_from_stream(&self) -> bool {
        self.0.1 == Scope::Stream
    }

    /// Says where it is, unless it says so already.
    #[cold]
    pub(super) fn placed(self, place: &str) -> Fault {
        if self.0.1 == Scope::Attribute { Fault::whole(format!("{place}: {self}")) } else { self }
    }

    #[cold]
    pub fn damaged(how: &str) -> Fault {
        Fault::whole(format!("the image is damaged: {how}"))
    }

    /// For contents that the attribute cannot hold.
    #[cold]
    pub fn misfit() -> Fault {
        Fault::new("the stored value does not fit")
    }

    /// For a pointer attribute whose type has no way to store it.
    #[cold]
    pub fn native_state() -> Fault {
        Fault::new("it holds state of the running process")
    }

    #[cold]
    pub(super) fn excess(bytes: Option<usize>) -> Fault {
        let amount = bytes.map_or("much".into(), |bytes| format!("{bytes} bytes"));
        Fault::whole(format!(
            "the image is {amount} longer than it says: it is damaged, or others follow it"
        ))
    }

    #[cold]
    pub(super) fn too_deep() -> Fault {
        Fault::damaged("its values are nested too deeply")
    }

    #[cold]
    pub(super) fn too_many_keys() -> Fault {
        Fault::damaged("a record in it has too many keys")
    }

    #[cold]
    pub(super) fn unknown_keys() -> Fault {
        Fault::damaged("a record in it has keys that it does not list")
    }

    pub(super) fn into_thaw_error(self, rt: &Runtime) -> Throw {
        let kind =
            if self.is_from_stream() { ErrorKind::PioError } else { ErrorKind::MalformedPackfile };
        rt.error(kind, format!("Cannot thaw: {self}"))
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0.0)
    }
}

impl std::error::Error for Fault {}
