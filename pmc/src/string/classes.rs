//! Character classes, as the bits that `cclass.pasm` names.

use super::Chars;
use super::bytes::to_char;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

const UPPERCASE: u16 = 1;
const LOWERCASE: u16 = 1 << 1;
const ALPHABETIC: u16 = 1 << 2;
const NUMERIC: u16 = 1 << 3;
const HEXADECIMAL: u16 = 1 << 4;
const WHITESPACE: u16 = 1 << 5;
const PRINTING: u16 = 1 << 6;
const GRAPHICAL: u16 = 1 << 7;
const BLANK: u16 = 1 << 8;
const CONTROL: u16 = 1 << 9;
const PUNCTUATION: u16 = 1 << 10;
const ALPHANUMERIC: u16 = 1 << 11;
const NEWLINE: u16 = 1 << 12;
const WORD: u16 = 1 << 13;
/// A bit that every character has, so that `CCLASS_ANY` matches it.
const ANY: u16 = 1 << 15;

const VISIBLE: u16 = PRINTING | GRAPHICAL;
const IN_WORD: u16 = VISIBLE | ALPHANUMERIC | WORD;
const LETTER: u16 = IN_WORD | ALPHABETIC;

static LATIN1: [u16; 256] = {
    let (mut table, mut code) = ([0; 256], 0);
    while code < table.len() {
        let byte = code as u8;
        table[code] = match byte {
            b'\t' => CONTROL | WHITESPACE | BLANK,
            b'\n'..=b'\r' | 0x85 => CONTROL | WHITESPACE | NEWLINE,
            0..b' ' | 0x7f..0xa0 => CONTROL,
            b' ' => PRINTING | WHITESPACE | BLANK,
            0xa0 => VISIBLE | PUNCTUATION | WHITESPACE,
            b'0'..=b'9' => IN_WORD | NUMERIC,
            b'_' => VISIBLE | PUNCTUATION | WORD,
            0xd7 | 0xf7 => VISIBLE | PUNCTUATION,
            b'A'..=b'Z' | 0xc0..0xdf => LETTER | UPPERCASE,
            b'a'..=b'z' | 0xaa | 0xb5 | 0xba | 0xdf.. => LETTER | LOWERCASE,
            _ => VISIBLE | PUNCTUATION,
        } | if byte.is_ascii_hexdigit() { HEXADECIMAL | ANY } else { ANY };
        code += 1;
    }
    table
};

fn beyond_latin1(character: char) -> u16 {
    use GeneralCategory::*;
    ANY | match character.general_category() {
        UppercaseLetter => LETTER | UPPERCASE,
        LowercaseLetter => LETTER | LOWERCASE,
        TitlecaseLetter | ModifierLetter | OtherLetter => LETTER,
        DecimalNumber => IN_WORD | NUMERIC,
        SpaceSeparator => PRINTING | WHITESPACE | BLANK,
        LineSeparator | ParagraphSeparator => CONTROL | WHITESPACE | NEWLINE,
        Control | Format => CONTROL,
        Surrogate | PrivateUse | Unassigned => 0,
        _ if character.general_category_group() == GeneralCategoryGroup::Punctuation => {
            VISIBLE | PUNCTUATION
        }
        _ => VISIBLE,
    }
}

#[inline(always)]
fn is_in(code: u32, classes: i64) -> bool {
    let own = LATIN1.get(code as usize).copied().unwrap_or_else(|| beyond_latin1(to_char(code)));
    own & classes as u16 != 0
}

impl Chars<'_> {
    /// Whether there is a character at `index`, and it is in any of `classes`.
    #[inline(always)]
    pub fn is_in_class(self, index: usize, classes: i64) -> bool {
        self.get(index).is_some_and(|code| is_in(code, classes))
    }

    /// How many characters precede the first that is in any of `classes`, or, if not `wanted`, in none.
    #[inline(always)]
    pub fn find_class(self, classes: i64, wanted: bool) -> usize {
        let found = match self {
            Chars::Narrow(bytes) => {
                bytes.iter().position(|&byte| is_in(byte.into(), classes) == wanted)
            }
            Chars::Wide(codes) => codes.iter().position(|&code| is_in(code, classes) == wanted),
        };
        found.unwrap_or(self.len())
    }
}
