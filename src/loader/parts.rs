//! A list of byte strings as one.

/// Each part after its length.
pub fn join<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut bytes = Vec::<u8>::new();
    for part in parts {
        bytes.extend((part.len() as u64).to_le_bytes());
        bytes.extend(part);
    }
    bytes
}

pub fn split(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut parts = Vec::<&[u8]>::new();
    while let Some((length, rest)) = bytes.split_first_chunk() {
        bytes = rest;
        parts.push(bytes.split_off(..u64::from_le_bytes(*length).try_into().ok()?)?);
    }
    bytes.is_empty().then_some(parts)
}
