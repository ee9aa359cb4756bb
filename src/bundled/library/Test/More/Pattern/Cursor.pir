# How Test::More's pattern compiler reads through a pattern.

.include 'cclass.pasm'

.namespace ['Test'; 'More'; 'Pattern']

# The next characters, or fewer at the end.
.sub 'peek'
    .param pmc cursor
    .param int count :optional
    .param int has_count :opt_flag
    if has_count goto read
    count = 1
  read:
    $S0 = cursor['text']
    $I0 = cursor['position']
    $I1 = length $S0
    if $I0 < $I1 goto some
    .return ('')
  some:
    $S0 = substr $S0, $I0, count
    .return ($S0)
.end

# Steps over `text` if it comes next, and returns whether it did.
.sub 'accept'
    .param pmc cursor
    .param string text
    $I0 = length text
    $S0 = peek(cursor, $I0)
    if $S0 == text goto found
    .return (0)
  found:
    $I1 = cursor['position']
    $I1 += $I0
    cursor['position'] = $I1
    .return (1)
.end

.sub 'expect'
    .param pmc cursor
    .param string text
    $I0 = accept(cursor, text)
    if $I0 goto done
    refuse(cursor, 'expected ', text)
  done:
.end

.sub 'character'
    .param pmc cursor
    $S0 = peek(cursor)
    if $S0 != '' goto found
    refuse(cursor, 'unexpected end')
  found:
    accept(cursor, $S0)
    .return ($S0)
.end

# The longest run of characters in a class, which may be empty.
.sub 'take'
    .param pmc cursor
    .param int class
    $S0 = cursor['text']
    $I0 = cursor['position']
    $I1 = length $S0
    $I1 = find_not_cclass class, $S0, $I0, $I1
    if $I1 > $I0 goto some
    .return ('')
  some:
    cursor['position'] = $I1
    $I1 -= $I0
    $S0 = substr $S0, $I0, $I1
    .return ($S0)
.end

.sub 'number'
    .param pmc cursor
    $S0 = take(cursor, .CCLASS_NUMERIC)
    if $S0 != '' goto found
    refuse(cursor, 'expected a number')
  found:
    $I0 = $S0
    .return ($I0)
.end

# Steps over white space and comments, and returns whether there were any.
.sub 'skip_space'
    .param pmc cursor
    .local int start
    start = cursor['position']
  next:
    take(cursor, .CCLASS_WHITESPACE)
    $I0 = accept(cursor, '#')
    unless $I0 goto done
    $S0 = cursor['text']
    $I0 = cursor['position']
    $I1 = length $S0
    $I0 = find_cclass .CCLASS_NEWLINE, $S0, $I0, $I1
    cursor['position'] = $I0
    goto next
  done:
    $I0 = cursor['position']
    $I0 = isgt $I0, start
    .return ($I0)
.end

.sub 'refuse'
    .param pmc cursor
    .param pmc reason :slurpy
    push reason, ' at offset '
    $I0 = cursor['position']
    push reason, $I0
    $S0 = join '', reason
    die $S0
.end
