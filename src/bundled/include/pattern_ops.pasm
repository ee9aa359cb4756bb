# The instructions that Test::More compiles patterns to. Each is an array that starts with one of
# these, followed by its operands. Distances count instructions from the one that holds them.

# ignore_case, then triples of (verdict, low, high): one character. The last triple that covers
# it decides. A `low` of PATTERN_CCLASS makes `high` a character class.
.macro_const PATTERN_SET 0
# distance, distance: go the first way, and the second if that fails.
.macro_const PATTERN_FORK 1
# distance
.macro_const PATTERN_JUMP 2
# program: take its first match, and never come back for another.
.macro_const PATTERN_ATOMIC 3
# program, verdict: whether it matches from here, or up to here, must be as the verdict says.
.macro_const PATTERN_BEFORE 4
.macro_const PATTERN_AFTER 5
# mask: bit 2a + b allows a place where a says that a word character precedes, and b that one follows.
.macro_const PATTERN_WORD_EDGE 6
.macro_const PATTERN_START 7
.macro_const PATTERN_END 8
.macro_const PATTERN_LINE_START 9
.macro_const PATTERN_LINE_END 10

.macro_const PATTERN_CCLASS -1
.macro_const PATTERN_LAST_CODE 0x10ffff
