//! Thaw: any image is refused, or gives objects that are safe to use.

#![no_main]

/// Splits off one number of the header.
fn number<'a>(header: &mut &'a [u8]) -> Option<&'a [u8]> {
    header.split_off(..=header.iter().position(|&byte| byte < 0x80)?)
}

/// Corrects the size of the objects and the checksum, so that damage reaches what lies behind them.
fn resealed(mut rest: &[u8]) -> Option<Vec<u8>> {
    let start = rest.split_off(..5)?;
    if start[4] == 2 {
        let (body, _checksum) = rest.get(3..)?.split_last_chunk::<4>()?;
        let image = [start, &(body.len() << 1 | 1).to_le_bytes()[..3], body].concat();
        return Some([&image[..], &crc32fast::hash(&image).to_le_bytes()].concat());
    }
    let [catalog, _, objects, strings] = [(); 4].map(|()| number(&mut rest));
    let seven_bits = |sum: usize, &byte: &u8| sum << 7 | usize::from(byte & 0x7f);
    let catalog_size = catalog?.iter().rev().fold(0, seven_bits);
    let (body, _checksum) = rest.split_last_chunk::<4>()?;
    let size = body.len().checked_sub(catalog_size)?;
    let size = [size as u8 | 0x80, (size >> 7) as u8 & 0x7f];
    let image = [start, catalog?, &size, objects?, strings?, body].concat();
    Some([&image[..], &crc32fast::hash(&image).to_le_bytes()].concat())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    corella_fuzz::check_image(&resealed(input).unwrap_or_else(|| input.to_vec()));
});
