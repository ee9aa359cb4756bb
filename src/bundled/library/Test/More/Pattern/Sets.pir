# The parts of a pattern that stand for a set of characters: escapes and character classes.

.include 'cclass.pasm'
.include 'pattern_ops.pasm'

.namespace ['Test'; 'More'; 'Pattern']

.sub 'define_sets' :anon :load
    $P0 = new 'Hash'
    $P0['alpha'] = .CCLASS_ALPHABETIC
    $P0['digit'] = .CCLASS_NUMERIC
    $P0['alnum'] = .CCLASS_ALPHANUMERIC
    $P0['upper'] = .CCLASS_UPPERCASE
    $P0['lower'] = .CCLASS_LOWERCASE
    $P0['xdigit'] = .CCLASS_HEXADECIMAL
    $P0['space'] = .CCLASS_WHITESPACE
    $P0['blank'] = .CCLASS_BLANK
    $P0['print'] = .CCLASS_PRINTING
    $P0['graph'] = .CCLASS_GRAPHICAL
    $P0['cntrl'] = .CCLASS_CONTROL
    $P0['punct'] = .CCLASS_PUNCTUATION
    set_global '%named_classes', $P0

    $P0 = new 'Hash'
    $P0['d'] = .CCLASS_NUMERIC
    $P0['s'] = .CCLASS_WHITESPACE
    $P0['w'] = .CCLASS_WORD
    $P0['n'] = .CCLASS_NEWLINE
    set_global '%escaped_classes', $P0

    $P0 = new 'Hash'
    $P0['t'] = '9'
    $P0['r'] = '13'
    $P0['e'] = '27'
    $P0['f'] = '12'
    $P0['v'] = '10 11 12 13 133 8232 8233'
    $P0['h'] = '9 32 160 5760 6158 8192 8193 8194 8195 8196 8197 8198 8199 8200 8201 8202 8239 8287 12288'
    set_global '%escaped_codes', $P0
.end

.sub 'escape_sequence'
    .param pmc cursor
    .local pmc members
    .local string letter, lower
    .local int verdict
    letter = character(cursor)
    $I0 = is_cclass .CCLASS_ALPHANUMERIC, letter, 0
    if $I0 goto class
    .tailcall literal(cursor, letter)
  class:
    if letter == 'n' goto newline
    if letter == 'b' goto boundary
    if letter == 'B' goto no_boundary
    lower = downcase letter
    verdict = iseq letter, lower
    members = new_set(0, verdict)
    add_escape(cursor, members, verdict, lower)
    .tailcall list(members)
  newline:
    .tailcall compile('[ \r \x0a | <!before \N> . ]:')
  boundary:
    .tailcall one(.PATTERN_WORD_EDGE, 0b0110)
  no_boundary:
    .tailcall one(.PATTERN_WORD_EDGE, 0b1001)
.end

# A set that is about to have characters added to it, or else removed from it.
.sub 'new_set'
    .param int ignore_case
    .param int adding
    $I0 = not adding
    .tailcall list(.PATTERN_SET, ignore_case, $I0, 0, .PATTERN_LAST_CODE)
.end

.sub 'add_range'
    .param pmc members
    .param int verdict
    .param int low
    .param int high
    push members, verdict
    push members, low
    push members, high
.end

.sub 'add_escape'
    .param pmc cursor
    .param pmc members
    .param int verdict
    .param string letter
    $P0 = get_global '%escaped_classes'
    $I0 = $P0[letter]
    unless $I0 goto codes
    .tailcall add_range(members, verdict, .PATTERN_CCLASS, $I0)
  codes:
    $P0 = get_global '%escaped_codes'
    $S0 = $P0[letter]
    if $S0 goto listed
    $I0 = code_point(cursor, letter)
    .tailcall add_range(members, verdict, $I0, $I0)
  listed:
    $P0 = split ' ', $S0
  next:
    $S0 = shift $P0
    $I0 = $S0
    add_range(members, verdict, $I0, $I0)
    if $P0 goto next
.end

# The number after \x, \o or \c, bare or in brackets.
.sub 'code_point'
    .param pmc cursor
    .param string letter
    .local int radix, bracketed, code
    $P0 = table('x' => 16, 'o' => 8, 'c' => 10)
    radix = $P0[letter]
    if radix goto digits
    refuse(cursor, "unsupported escape \\", letter)
  digits:
    bracketed = accept(cursor, '[')
    load_bytecode 'String/Utils.pbc'
    $P0 = get_hll_global ['String'; 'Utils'], 'convert_string_to_int'
    $S0 = cursor['text']
    $I0 = cursor['position']
    (code, $I1) = $P0($S0, radix, $I0)
    if $I1 goto read
    refuse(cursor, "expected a number after \\", letter)
  read:
    $I0 += $I1
    cursor['position'] = $I0
    unless bracketed goto done
    expect(cursor, ']')
  done:
    .return (code)
.end

# Sums and differences of bracketed lists and named classes, up to the closing angle bracket.
.sub 'character_class'
    .param pmc cursor
    .local pmc members
    .local int adding
    $I0 = cursor['ignorecase']
    $S0 = peek(cursor)
    adding = isne $S0, '-'
    members = new_set($I0, adding)
  next:
    accept(cursor, '+')
    $I0 = accept(cursor, '-')
    adding = not $I0
    skip_space(cursor)
    $I0 = accept(cursor, '[')
    unless $I0 goto named
    enumeration(cursor, members, adding)
    goto added
  named:
    $S0 = take(cursor, .CCLASS_WORD)
    $P0 = get_global '%named_classes'
    $I0 = $P0[$S0]
    if $I0 goto known
    refuse(cursor, "unknown character class '", $S0, "'")
  known:
    add_range(members, adding, .PATTERN_CCLASS, $I0)
  added:
    skip_space(cursor)
    $I0 = accept(cursor, '>')
    unless $I0 goto next
    .tailcall list(members)
.end

.sub 'enumeration'
    .param pmc cursor
    .param pmc members
    .param int verdict
    .local int low, high
  next:
    take(cursor, .CCLASS_WHITESPACE)
    $I0 = accept(cursor, ']')
    if $I0 goto done
    $I0 = accept(cursor, '..')
    if $I0 goto range
    $S0 = peek(cursor)
    if $S0 != '-' goto single
    refuse(cursor, "unescaped - in a character list (a range is written a..z)")
  single:
    member(cursor, members, verdict)
    goto next
  range:
    take(cursor, .CCLASS_WHITESPACE)
    low = members[-2]
    $I0 = elements members
    if $I0 <= 5 goto faulty
    if low == .PATTERN_CCLASS goto faulty
    member(cursor, members, verdict)
    high = members[-2]
    if high < low goto faulty
    members[-2] = low
    goto next
  faulty:
    refuse(cursor, 'faulty range')
  done:
.end

.sub 'member'
    .param pmc cursor
    .param pmc members
    .param int verdict
    $I0 = accept(cursor, "\\")
    $S0 = character(cursor)
    unless $I0 goto plain
    $I0 = is_cclass .CCLASS_ALPHANUMERIC, $S0, 0
    unless $I0 goto plain
    if $S0 != 'n' goto class
    .tailcall add_range(members, verdict, 10, 10)
  class:
    .tailcall add_escape(cursor, members, verdict, $S0)
  plain:
    $I0 = ord $S0
    add_range(members, verdict, $I0, $I0)
.end
