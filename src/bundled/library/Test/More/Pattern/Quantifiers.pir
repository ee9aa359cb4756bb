# Quantifiers in a pattern, and the marks that say how they backtrack.

.include 'pattern_ops.pasm'

.namespace ['Test'; 'More'; 'Pattern']

# Applies the quantifier that follows, if any, and then a `:` that forbids backtracking.
.sub 'quantify'
    .param pmc cursor
    .param pmc program
    .local int start, least, most, lazy, ratchet, braced
    start = cursor['position']
    ratchet = cursor['ratchet']
    skip_space(cursor)
    $I0 = accept(cursor, '**')
    if $I0 goto counted
    $S0 = peek(cursor)
    least = iseq $S0, '+'
    most = -1
    if $S0 == '*' goto simple
    if $S0 == '+' goto simple
    most = 1
    if $S0 == '?' goto simple
    cursor['position'] = start
    $S0 = peek(cursor)
    if $S0 != ':' goto finish
    (lazy, ratchet) = backtracking(cursor, ratchet)
    goto finish
  simple:
    accept(cursor, $S0)
    (lazy, ratchet) = backtracking(cursor, ratchet)
    goto expand
  counted:
    (lazy, ratchet) = backtracking(cursor, ratchet)
    skip_space(cursor)
    braced = accept(cursor, '{')
    least = number(cursor)
    most = least
    $I0 = accept(cursor, '..')
    unless $I0 goto close
    most = -1
    $I0 = accept(cursor, '*')
    if $I0 goto close
    $I0 = accept(cursor, '.')
    if $I0 goto close
    most = number(cursor)
    if most >= least goto close
    refuse(cursor, 'faulty range')
  close:
    unless braced goto expand
    expect(cursor, '}')
  expand:
    program = repetition(cursor, program, least, most, lazy)
  finish:
    unless ratchet goto done
    program = one(.PATTERN_ATOMIC, program)
  done:
    .return (program)
.end

# Reads `?`, `!`, `:`, `:?` or `:!`. Returns (lazy, ratchet).
.sub 'backtracking'
    .param pmc cursor
    .param int ratchet
    .local int lazy
    $I0 = accept(cursor, ':')
    ratchet |= $I0
    lazy = accept(cursor, '?')
    if lazy goto backtracks
    $I0 = accept(cursor, '!')
    unless $I0 goto done
  backtracks:
    ratchet = 0
  done:
    .return (lazy, ratchet)
.end

# Writes the body out `least` times, then the optional rounds; a `most` of -1 makes them a loop.
.sub 'repetition'
    .param pmc cursor
    .param pmc body
    .param int least
    .param int most
    .param int lazy
    .local pmc program
    .local int optional, stride
    program = one(.PATTERN_JUMP, 1)
    optional = most - least
    stride = elements body
    inc stride
  required:
    if least == 0 goto rest
    extend(cursor, program, body)
    dec least
    goto required
  rest:
    if most != -1 goto bounded
    $I0 = neg stride
    $P0 = list(.PATTERN_JUMP, $I0)
    body = list(body :flat, $P0)
    inc stride
    optional = 1
  bounded:
    if optional == 0 goto done
    $I0 = stride * optional
    $P0 = list(.PATTERN_FORK, 1, $I0)
    unless lazy goto add
    $P0 = list(.PATTERN_FORK, $I0, 1)
  add:
    push program, $P0
    extend(cursor, program, body)
    dec optional
    goto bounded
  done:
    .return (program)
.end
