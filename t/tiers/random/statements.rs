//! The straight-line statements of random programs, as templates.
//!
//! `{i}`, `{n}`, `{s}` and `{p}` are variables of each kind, and `{I}`, `{N}` and `{S}` may be
//! constants too. `{v}` is any variable, `{V}` any value, and `{k}` a small number.
//! `{a|b}` is one of the choices. `#` is a number that no other statement has, and `;` ends a line.

pub const INTS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "5",
    "7",
    "8",
    "-1",
    "-7",
    "63",
    "64",
    "1000003",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775807",
    "4611686018427387904",
];
pub const NUMS: &[&str] = &["0.0", "-0.0", "1.0", "2.5", "-3.75", "0.1", "7.0", "1e18", "1e308"];
pub const STRINGS: &[&str] = &["''", "'0'", "'a'", "'b'", "'12'", "'-2.5'", "utf8:\"\\u263a7\""];

pub const NATIVE: &[&str] = &[
    "{add|sub|mul|band|bor|bxor|mod|shl|shr|lsr|cmp} {i}, {i}, {I}",
    "{add|sub|mul|band|bor|bxor|mod|shl|shr|lsr} {i}, {I}",
    "$I# = {I}; bor $I#, 1; {div|fdiv|cmod|mod} {i}, {i}, $I#",
    "{inc|dec|neg|abs|bnot|not} {i}",
    "{neg|abs|bnot|not|set} {i}, {i}",
    "{iseq|isne|islt|isle|isgt|isge|and|or|xor} {i}, {i}, {I}",
    "{iseq|isne|islt|isle|isgt|isge|cmp} {i}, {n}, {N}",
    "{iseq|isne|islt|cmp} {i}, {s}, {S}",
    "{add|sub|mul|mod} {n}, {n}, {N}",
    "{add|sub|mul} {n}, {N}",
    "div {n}, {n}, {2.5|-0.1|3.0}",
    "{neg|abs|sqrt|floor|ceil|sin} {n}, {n}",
    "{i} = {I}",
    "{n} = {N}",
    "{s} = {S}",
    "{v} = {i}",
    "{i} = {n}",
    "{s} = {n}",
    "$I# = {i}; {i} = {i}; {i} = $I#",
    "$S# = concat {s}, {S}; $S# = concat 'xyz', $S#; {s} = substr $S#, -3, {k}",
    "$S# = concat {s}, 'ab'; {i} = ord $S#, {0|1|-1}",
    "{i} = length {s}",
    "{i} = index {s}, {S}",
    "{i} = is_cclass 8, {s}, 0",
    "null {i}",
];

pub const BOXED: &[&str] = &[
    "{p} = box {I}",
    "{p} = box {i}",
    "{p} = box {N}",
    "{p} = box {S}",
    "{p} = {p}",
    "$P# = box {i}; {p} = $P#; {p} = $P#",
    "$P# = box {i}; $P1# = $P#; {inc|dec} $P1#; {i} = $P#",
    "$P# = box {n}; $P1# = $P#; $P1# += {N}; {n} = $P#",
    "$P# = new '{Integer|Float|Count|Real|Undef|String}'; $P# = {I}; {p} = $P#",
    "{p} = {I}",
    "{p} = {N}",
    "{i} = {p}",
    "{n} = {p}",
    "{s} = {p}",
    "{add|sub} {p}, {p}, {p}",
    "{add|sub} {p}, {p}",
    "{add|sub|mul} {p}, {p}, {k}",
    "{add|sub|mul} {p}, {I}",
    "{add|sub|mul} {p}, {p}, {N}",
    "$P# = box {I}; {add|sub|mul} {p}, {p}, $P#",
    "{mod|div|fdiv} {p}, {p}, {3|-4|2.5|8}",
    "{inc|dec|neg|abs} {p}",
    "assign {p}, {p}",
    "{p} = clone {p}",
    "$P# = new 'Boolean'; $P# = {I}; {v} = $P#; unless $P# goto L#; inc {i}; L#:",
    "$P# = box {i}; $P1# = $P#; copy $P#, {p}; {v} = $P1#",
    "$P# = box {i}; $P1# = $P#; $P# = {S}; {v} = $P1#",
    "$P# = box {S}; concat $P#, {s}; {i} = $P#",
    "{neg|abs|not} {p}, {p}",
    "{and|or} {p}, {p}, {p}",
    "$S# = concat {s}, 'ab'; $P# = box $S#; $P# = iter $P#; {v} = shift $P#",
    "null $S#; $P# = box $S#; $S# = $P#; {i} = isnull $S#",
    "{i} = {issame|iseq|islt|cmp} {p}, {p}",
    "{i} = {istrue|isnull|defined} {p}",
    "{s} = typeof {p}",
    "{i} = isa {p}, 'Integer'",
    "$P# = box '%d'; $P1# = new 'ResizableIntegerArray'; push $P1#, {i}; sprintf {p}, $P#, $P1#",
    "{p} = get_hll_global 'shared'",
    "set_hll_global 'shared', {p}",
    "$P# = get_hll_global 'round'; {i} = $P#",
    "$P# = get_hll_global 'log'; push $P#, {V}",
];

/// These follow a line that puts an array in `$P#`.
pub const ON_ARRAY: &[&str] = &[
    "$I# = {i} % 8; {v} = $P#[$I#]",
    "$I# = {i} % 8; $P#[$I#] = {V}",
    "{v} = $P#[{0|3|-1|-2}]",
    "$P#[{0|3|-1}] = {V}",
    "$P#[2] = {p}; {p} = $P#[2]",
    "{i} = elements $P#",
    "{i} = {exists|defined} $P#[{3|20}]",
    "$P1# = clone $P#; $P1# = 10; {s} = $P1#[9]; $S# = $P1#[9]; {i} = isnull $S#",
    "$P1# = clone $P#; null $S#; $P1#[1] = $S#; $S# = $P1#[1]; {i} = isnull $S#",
    "$P1# = iter $P#; {v} = shift $P1#; {v} = shift $P1#",
    "$P1# = iter $P#; L#:; unless $P1# goto M#; {v} = shift $P1#; goto L#; M#:",
];

/// The same, for an array that can change its length.
pub const ON_LIST: &[&str] = &[
    "{push|unshift} $P#, {V}; {v} = {pop|shift} $P#",
    "push $P#, {V}; push $P#, {V}; {v} = shift $P#; {v} = pop $P#",
    "$P1# = clone $P#; $I# = {i} & 1; if $I# goto L#; $P1# = get_hll_global 'table'; \
     $P1# = iter $P1#; L#:; {v} = shift $P1#",
];

pub const ON_TABLE: &[&str] = &[
    "$P#[{S}] = {V}",
    "{v} = $P#['{a|b}']",
    "{i} = exists $P#[{s}]",
    "$P#['c'] = {V}; {i} = elements $P#; delete $P#['c']",
    "$P1# = iter $P#; {s} = shift $P1#",
];

pub const ON_OBJECT: &[&str] = &[
    "{p} = getattribute $P#, 'p'",
    "setattribute $P#, 'p', {p}",
    "{i} = getattribute $P#, 'i'",
    "setattribute $P#, 'i', {I}",
    "{n} = getattribute $P#, 'n'",
    "setattribute $P#, 'n', {n}",
    "setattribute $P#, 's', {s}; {s} = getattribute $P#, 's'",
    "{v} = getattribute $P#, '{p|i|n}'",
    "{i} = $P#",
    "{s} = $P#",
    "{p} = $P#[{k}]",
    "{i} = elements $P#",
    "{i} = can $P#, 'm0'",
    "add {p}, $P#, {I}",
    "$P#[{k}] = {I}",
    "push $P#, {p}",
    "unless $P# goto L#; inc {i}; L#:",
    "$P1# = new 'FixedPMCArray', 2; $P1#[0] = $P#; $P1#[1] = {V}; $S# = join '-', $P1#; {i} = length $S#",
    "$P1# = new 'FixedPMCArray', 3; $P1#[0] = {I}; $P1#[1] = {I}; $P1#[2] = {p}; \
     .const 'Sub' c# = 'order'; $P1#.'sort'(c#); {p} = $P1#[0]",
];

pub const MAY_THROW: &[&str] = &[
    "$I# = {i} % 5; div {i}, {i}, $I#",
    "div {n}, {n}, {n}",
    "$I# = {i} % 5; {div|mod} {p}, {p}, $I#",
    "$I# = {i} % 7; {i} = ord 'abcdef', $I#",
    "$I# = {i} % 7; if $I# goto L#; die 'thrown'; L#:",
    "$I# = {i} % 7; null $P#; unless $I# goto L#; $P# = {p}; L#:; {v} = $P#",
];

pub const CONDITIONS: &[&str] = &[
    "if {i} {<|<=|==|!=|>|>=} {I}",
    "{if|unless} {n} {<|<=|==|!=|>|>=} {N}",
    "if {s} {==|!=|<} {S}",
    "if {p} {<|<=|==|!=|>|>=} {p}",
    "if {p} {<|==|>=} {I}",
    "{if|unless} {v}",
    "$I# = {i} & 1; if $I#",
    "$I# = {i} % 3; unless $I#",
    "$I# = issame {p}, {p}; if $I#",
    "$P# = get_hll_global 'round'; if $P# {<|>|==} {k}",
];

/// What changes while the program runs.
pub const EVENTS: &[&str] = &[
    "$P# = getinterp; $P#.'hll_map'('Integer', '{Count|Loud}')",
    "$P# = getinterp; $P#.'hll_map'('Float', 'Real')",
    "$P# = get_class '{B|C|D}'; .const 'Sub' c# = 'spare_method'; $P#.'add_method'('m0', c#)",
    "$P# = get_class '{B|Count}'; .const 'Sub' c# = 'spare_integer'; \
     $P#.'add_vtable_override'('get_integer', c#)",
    "$P# = get_class 'List'; .const 'Sub' c# = 'spare_element'; \
     $P#.'add_vtable_override'('get_pmc_keyed_int', c#)",
    ".const 'Sub' c# = 'spare_sub'; set_hll_global 'by_name', c#",
    ".const 'Sub' c# = 'spare_sub'; .const 'Sub' d# = 'f0'; assign d#, c#",
    "$P# = newclass 'Late#'; $P# = new $P#; set_hll_global 'late#', $P#",
    "$P# = get_hll_global 'objects'; $P# = $P#[{0|1|2}]; setprop $P#, 'note', {p}",
    "$P# = get_hll_global 'arrays'; $P# = $P#[{0|1|4}]; setprop $P#, 'note', {p}",
    "$P# = get_hll_global 'objects'; $P# = $P#[2]; $P# = 2.5",
    "sweep 1",
    "$P# = getinterp; $P#.'recursion_limit'({7|9|12})",
];
