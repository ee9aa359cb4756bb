# Compiles a Perl 6 style pattern, in the dialect of Parrot's PGE, to a program for Match.pir.
#
# This is a recursive descent over a cursor: a Hash of the pattern's `text`, the `position` reached
# and the modifiers in force. Each parser returns an array of instructions. Captures only group.
# What needs their values, or needs a grammar, is refused.

.include 'cclass.pasm'
.include 'pattern_ops.pasm'

.macro_const LONGEST_PROGRAM 1000000

.namespace ['Test'; 'More'; 'Pattern']

.sub 'define' :anon :load
    load_bytecode 'Test/More/Pattern/Cursor.pbc'
    load_bytecode 'Test/More/Pattern/Quantifiers.pbc'
    load_bytecode 'Test/More/Pattern/Sets.pbc'
    $P0 = new 'Hash'
    $P0['ws'] = '<!ww> \s*:'
    $P0['ident'] = '<[_]+alpha> \w*:'
    $P0['wb'] = '\b'
    $P0['ww'] = '<?before \w> \B'
    $P0['sp'] = '\x20'
    $P0['lt'] = '\<'
    $P0['gt'] = '\>'
    $P0['dot'] = '\.'
    $P0['null'] = "''"
    $P0['fail'] = '<!null>'
    set_global '%rules', $P0
.end

.sub 'compile'
    .param string pattern
    .local pmc cursor, program
    cursor = table('text' => pattern, 'position' => 0, 'ignorecase' => 0, 'sigspace' => 0, 'ratchet' => 0)
    program = alternatives(cursor)
    $S0 = peek(cursor)
    if $S0 == '' goto done
    refuse(cursor, 'unmatched ', $S0)
  done:
    .return (program)
.end

.sub 'alternatives'
    .param pmc cursor
    .local pmc program, other
    program = sequence(cursor)
    if program goto next
    # The first alternative may have a bar before it too.
    $I0 = bar(cursor)
    program = sequence(cursor)
    unless program goto empty
  next:
    $I0 = bar(cursor)
    unless $I0 goto done
    other = sequence(cursor)
    unless other goto empty
    $I0 = elements program
    $I0 += 2
    $P0 = list(.PATTERN_FORK, 1, $I0)
    $I0 = elements other
    inc $I0
    $P1 = list(.PATTERN_JUMP, $I0)
    program = list($P0, program :flat, $P1, other :flat)
    goto next
  empty:
    refuse(cursor, 'empty pattern')
  done:
    .return (program)
.end

.sub 'bar'
    .param pmc cursor
    $I0 = accept(cursor, '|')
    accept(cursor, '|')
    .return ($I0)
.end

.sub 'sequence'
    .param pmc cursor
    .local pmc program, part
    program = list()
  next:
    $I0 = skip_space(cursor)
    $I1 = cursor['sigspace']
    $I0 &= $I1
    unless $I0 goto term
    part = rule(cursor, 'ws')
    goto append
  term:
    $S0 = peek(cursor)
    if $S0 == '' goto done
    $I0 = index '|)]', $S0
    if $I0 >= 0 goto done
    if $S0 != '>' goto item
    $I0 = cursor['in_angles']
    if $I0 goto done
  item:
    if $S0 != ':' goto quantified
    modifier(cursor)
    goto next
  quantified:
    part = atom(cursor)
    part = quantify(cursor, part)
  append:
    extend(cursor, program, part)
    goto next
  done:
    .return (program)
.end

.sub 'modifier'
    .param pmc cursor
    .local string name
    .local int value
    accept(cursor, ':')
    $I0 = accept(cursor, '!')
    value = not $I0
    $S0 = take(cursor, .CCLASS_NUMERIC)
    if $S0 == '' goto named
    value = $S0
  named:
    name = take(cursor, .CCLASS_WORD)
    $P0 = table('i' => 'ignorecase', 'ignorecase' => 'ignorecase', 's' => 'sigspace', 'sigspace' => 'sigspace', 'ratchet' => 'ratchet')
    $S0 = $P0[name]
    if $S0 goto known
    refuse(cursor, 'unsupported modifier :', name)
  known:
    $I0 = accept(cursor, '(')
    unless $I0 goto apply
    value = take(cursor, .CCLASS_NUMERIC)
    expect(cursor, ')')
  apply:
    value = isne value, 0
    cursor[$S0] = value
    accept(cursor, '::')
.end

.sub 'atom'
    .param pmc cursor
    .local string first
    first = peek(cursor, 2)
    $P0 = table('^^' => .PATTERN_LINE_START, '$$' => .PATTERN_LINE_END, '^' => .PATTERN_START, '$' => .PATTERN_END)
    $I0 = exists $P0[first]
    if $I0 goto anchor
    if first == '<<' goto word_start
    if first == '>>' goto word_end
    if first == '$<' goto capture
    $I0 = is_cclass .CCLASS_NUMERIC, first, 1
    first = peek(cursor)
    if first != '$' goto single
    if $I0 goto capture
  single:
    $I0 = exists $P0[first]
    if $I0 goto anchor
    $I0 = ord first
    if $I0 == 0xab goto word_start
    if $I0 == 0xbb goto word_end
    accept(cursor, first)
    if first == '.' goto anything
    if first == '[' goto brackets
    if first == '(' goto parentheses
    if first == '<' goto angles
    if first == "\\" goto backslash
    if first == "'" goto quote
    $I0 = is_cclass .CCLASS_WORD, first, 0
    if $I0 goto character
    refuse(cursor, 'unquoted or unsupported ', first)
  capture:
    refuse(cursor, 'backreferences and aliases are not supported')
  character:
    .tailcall literal(cursor, first)
  anchor:
    accept(cursor, first)
    $I0 = $P0[first]
    .tailcall one($I0)
  word_start:
    accept(cursor, first)
    .tailcall one(.PATTERN_WORD_EDGE, 0b0010)
  word_end:
    accept(cursor, first)
    .tailcall one(.PATTERN_WORD_EDGE, 0b0100)
  anything:
    .tailcall one(.PATTERN_SET, 0, 1, 0, .PATTERN_LAST_CODE)
  brackets:
    .tailcall group(cursor, ']')
  parentheses:
    .tailcall group(cursor, ')')
  angles:
    .tailcall assertion(cursor)
  backslash:
    .tailcall escape_sequence(cursor)
  quote:
    .tailcall quoted(cursor)
.end

# Modifiers end with their group, which therefore has a cursor of its own.
.sub 'group'
    .param pmc cursor
    .param string closer
    .local pmc inner, program
    inner = clone cursor
    $I0 = iseq closer, '>'
    inner['in_angles'] = $I0
    program = alternatives(inner)
    expect(inner, closer)
    $I0 = inner['position']
    cursor['position'] = $I0
    .return (program)
.end

.sub 'quoted'
    .param pmc cursor
    .local string text
    text = ''
  next:
    $I0 = accept(cursor, "'")
    if $I0 goto done
    accept(cursor, "\\")
    $S0 = character(cursor)
    text .= $S0
    goto next
  done:
    .tailcall literal(cursor, text)
.end

.sub 'literal'
    .param pmc cursor
    .param string text
    .local pmc program
    .local int offset, size, ignore_case
    ignore_case = cursor['ignorecase']
    size = length text
    offset = 0
    if size goto begin
    .tailcall one(.PATTERN_JUMP, 1)
  begin:
    program = list()
  next:
    $I0 = ord text, offset
    $P0 = list(.PATTERN_SET, ignore_case, 1, $I0, $I0)
    push program, $P0
    inc offset
    if offset < size goto next
    .return (program)
.end

# Whatever stands in angle brackets.
.sub 'assertion'
    .param pmc cursor
    .local pmc program
    .local string prefix, name
    .local int verdict
    prefix = peek(cursor)
    $I0 = index '[+-', prefix
    if $I0 >= 0 goto class
    $I0 = index '.?!', prefix
    if $I0 < 0 goto named
    accept(cursor, prefix)
  named:
    verdict = isne prefix, '!'
    $S0 = peek(cursor)
    if $S0 == '[' goto inner_class
    name = take(cursor, .CCLASS_WORD)
    if name == 'before' goto look
    if name == 'after' goto look
    if name != '' goto call
    name = 'null'
  call:
    program = rule(cursor, name)
    expect(cursor, '>')
    goto prefixed
  inner_class:
    program = character_class(cursor)
  prefixed:
    if prefix == '?' goto zero_width
    if prefix == '!' goto zero_width
    .return (program)
  look:
    skip_space(cursor)
    program = group(cursor, '>')
    if name == 'before' goto zero_width
    .tailcall one(.PATTERN_AFTER, program, verdict)
  zero_width:
    .tailcall one(.PATTERN_BEFORE, program, verdict)
  class:
    .tailcall character_class(cursor)
.end

.sub 'rule'
    .param pmc cursor
    .param string name
    $P0 = get_global '%named_classes'
    $I0 = $P0[name]
    unless $I0 goto composite
    .tailcall one(.PATTERN_SET, 0, 1, .PATTERN_CCLASS, $I0)
  composite:
    $P0 = get_global '%rules'
    $S0 = $P0[name]
    if $S0 goto known
    refuse(cursor, 'unsupported rule <', name, '>')
  known:
    .tailcall compile($S0)
.end

.sub 'extend'
    .param pmc cursor
    .param pmc program
    .param pmc part
    $I0 = elements program
    splice program, part, $I0, 0
    if $I0 < .LONGEST_PROGRAM goto done
    refuse(cursor, 'too many repetitions')
  done:
.end

.sub 'one'
    .param pmc instruction :slurpy
    .tailcall list(instruction)
.end

.sub 'list'
    .param pmc items :slurpy
    .return (items)
.end

.sub 'table'
    .param pmc entries :slurpy :named
    .return (entries)
.end
