//! [`SitePlace`]: one word that owns an instruction's site, which is only as large as its kind needs.

use super::{Answers, AttributeSite, CallSite, KeyedSite, LexicalSite, Lists, UntilEpoch};
use std::cell::Cell;
use std::ptr::{null_mut, without_provenance_mut};

/// The low bits of the word say what kind of site it points to.
const TAG: usize = 7;
/// With this tag the rest of the word, unless that is 0, is an offset.
const NO_POINTER: usize = 0;

/// It is filled at most once.
pub struct SitePlace(Cell<*mut ()>);

/// A type of site.
///
/// # Safety
/// [`SitePlace::get`] reads this tag as this type.
pub unsafe trait SiteKind {
    const TAG: usize;
}

macro_rules! sites {
    ($($(#[$doc:meta])* $variant:ident($type:ty) = $tag:literal,)*) => {
        #[derive(Clone, Copy)]
        pub enum Site<'a> {
            $($(#[$doc])* $variant(&'a $type),)*
            /// The offset that the instruction has no room for.
            FifthOperand(u32),
        }

        $(
            // SAFETY: this one list gives both.
            unsafe impl SiteKind for $type {
                const TAG: usize = $tag;
            }
            const _: () = assert!(align_of::<$type>() > TAG);
        )*

        impl SitePlace {
            #[inline(always)]
            pub fn get(&self) -> Option<Site<'_>> {
                let word = self.0.get().addr();
                match word & TAG {
                    $($tag => self.of_kind().map(Site::$variant),)*
                    _ if word == 0 => None,
                    _ => Some(Site::FifthOperand((word >> u32::BITS) as u32)),
                }
            }

            /// The bytes that its site takes, without what that points to.
            pub fn size(&self) -> usize {
                match self.0.get().addr() & TAG {
                    $($tag => size_of::<$type>(),)*
                    _ => 0,
                }
            }
        }

        impl Drop for SitePlace {
            fn drop(&mut self) {
                let word = self.0.get();
                match word.addr() & TAG {
                    // SAFETY: `with` has made it from a box of this type.
                    $($tag => drop(unsafe { Box::from_raw(word.byte_sub($tag).cast::<$type>()) }),)*
                    _ => {}
                }
            }
        }
    };
}

sites! {
    Call(CallSite) = 1,
    /// Of a return, or of another op whose only operand is a list.
    #[allow(dead_code)]
    Lists(Lists) = 2,
    Attribute(AttributeSite) = 3,
    /// A class, or the `Global` that holds a variable.
    Lookup(UntilEpoch) = 4,
    Lexical(LexicalSite) = 5,
    Query(Answers) = 6,
    Keyed(KeyedSite) = 7,
}

impl SitePlace {
    pub const fn empty() -> SitePlace {
        SitePlace(Cell::new(null_mut()))
    }

    pub fn for_fifth_operand(offset: u32) -> SitePlace {
        SitePlace(Cell::new(without_provenance_mut((offset as usize) << u32::BITS | NO_POINTER)))
    }

    pub fn with<T: SiteKind>(site: T) -> SitePlace {
        SitePlace(Cell::new(Box::into_raw(Box::new(site)).wrapping_byte_add(T::TAG).cast()))
    }

    /// Its site, if that is a `T`.
    #[inline(always)]
    pub fn of_kind<T: SiteKind>(&self) -> Option<&T> {
        let word = self.0.get();
        if word.addr() & TAG != T::TAG {
            return None;
        }
        // SAFETY: the tag gives the type, and the box lasts as long as the place.
        Some(unsafe { &*word.byte_sub(T::TAG).cast() })
    }

    /// Likewise, but an empty place first gets a blank `T`.
    pub fn or_blank<T: SiteKind + Default>(&self) -> Option<&T> {
        if self.0.get().is_null() {
            self.0.swap(&SitePlace::with(T::default()).0);
        }
        self.of_kind()
    }
}
