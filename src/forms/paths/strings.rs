//! Strings.

use super::{Condition, FastPath, Machine, Seen};
use pmc::prelude::*;

/// `substr` of one character of a narrow string, which needs no allocation.
pub struct Character;

impl FastPath for Character {
    type Payload = ();

    fn choose(seen: Seen) -> Option<()> {
        seen.frame.code.constant(seen.pc.register(3)).filter(|&it| it == Value::Int(1)).map(drop)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let (string, index) = (m.expect_object(m.operand(1))?, m.operand(2));
        let length = m.load_u32(string, Str::LEN_OFFSET);
        m.fail_if(m.compare(Condition::OutOfBounds, Kind::Int, index, length))?;
        m.fail_if(m.and(m.load(Kind::Int, string, 0), Str::WIDE_FLAG))?;
        let code = m.load_u8(m.add(m.load(Kind::Int, string, Str::DATA_OFFSET), index), 0);
        let row = m.shift_left(m.load_u8(string, Str::ENCODING_OFFSET), u8::BITS);
        let place = m.add(m.constant(m.vm().characters.address()), m.words(m.add(row, code)));
        let made = || m.expect_object(m.load(Kind::Str, place, 0));
        let make = || Some(m.ask(crate::forms::helpers::character, [string, index, index]));
        m.give(m.or_else(Kind::Str, made, make)?)
    }
}
