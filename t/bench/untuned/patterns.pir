# Builds backtracking text patterns out of closures and uses them to look for
# addresses, dates and faults in N generated log lines.
# size: 22000

# A pattern is a function from the matcher for whatever follows it to a
# matcher. A matcher takes text and a position, and gives an end or -1.

.sub 'literal'
    .param string word
    $P0 = box word
    .lex 'word', $P0
    .const 'Sub' link = 'literal_link'
    $P1 = newclosure link
    .return ($P1)
.end

.sub 'literal_link' :anon :outer('literal')
    .param pmc rest
    .lex 'rest', rest
    .const 'Sub' match = 'literal_match'
    $P0 = newclosure match
    .return ($P0)
.end

.sub 'literal_match' :anon :outer('literal_link')
    .param string text
    .param int at
    $P0 = find_lex 'word'
    $S0 = $P0
    $I0 = length $S0
    $I1 = at + $I0
    $I2 = length text
    if $I1 > $I2 goto fail
    $S1 = substr text, at, $I0
    if $S1 != $S0 goto fail
    $P1 = find_lex 'rest'
    .tailcall $P1(text, $I1)
  fail:
    .return (-1)
.end

# Between least and most characters of a range, longest first.
.sub 'run_of'
    .param string range
    .param pmc least
    .param pmc most
    .lex 'least', least
    .lex 'most', most
    $I0 = ord range, 0
    $P0 = box $I0
    .lex 'low', $P0
    $I0 = ord range, 2
    $P1 = box $I0
    .lex 'high', $P1
    .const 'Sub' link = 'run_link'
    $P2 = newclosure link
    .return ($P2)
.end

.sub 'run_link' :anon :outer('run_of')
    .param pmc rest
    .lex 'rest', rest
    .const 'Sub' match = 'run_match'
    $P0 = newclosure match
    .return ($P0)
.end

.sub 'run_match' :anon :outer('run_link')
    .param string text
    .param int at
    .local pmc rest
    .local int low, high, shortest, limit, stop
    $P0 = find_lex 'low'
    low = $P0
    $P0 = find_lex 'high'
    high = $P0
    $P0 = find_lex 'least'
    shortest = $P0
    shortest += at
    $P0 = find_lex 'most'
    limit = $P0
    limit += at
    $I0 = length text
    if limit <= $I0 goto start
    limit = $I0
  start:
    stop = at
  extend:
    if stop >= limit goto retreat
    $I0 = ord text, stop
    if $I0 < low goto retreat
    if $I0 > high goto retreat
    inc stop
    goto extend
  retreat:
    if stop < shortest goto fail
    rest = find_lex 'rest'
    $I0 = rest(text, stop)
    dec stop
    if $I0 < 0 goto retreat
    .return ($I0)
  fail:
    .return (-1)
.end

.sub 'sequence'
    .param pmc parts :slurpy
    .lex 'parts', parts
    .const 'Sub' link = 'sequence_link'
    $P0 = newclosure link
    .return ($P0)
.end

.sub 'sequence_link' :anon :outer('sequence')
    .param pmc rest
    $P0 = find_lex 'parts'
    $I0 = elements $P0
  prepend:
    dec $I0
    $P1 = $P0[$I0]
    rest = $P1(rest)
    if $I0 > 0 goto prepend
    .return (rest)
.end

.sub 'either'
    .param pmc first
    .param pmc second
    .lex 'first', first
    .lex 'second', second
    .const 'Sub' link = 'either_link'
    $P0 = newclosure link
    .return ($P0)
.end

.sub 'either_link' :anon :outer('either')
    .param pmc rest
    $P0 = find_lex 'first'
    $P1 = $P0(rest)
    .lex 'try_first', $P1
    $P0 = find_lex 'second'
    $P2 = $P0(rest)
    .lex 'try_second', $P2
    .const 'Sub' match = 'either_match'
    $P3 = newclosure match
    .return ($P3)
.end

.sub 'either_match' :anon :outer('either_link')
    .param string text
    .param int at
    $P0 = find_lex 'try_first'
    $I0 = $P0(text, at)
    if $I0 < 0 goto otherwise
    .return ($I0)
  otherwise:
    $P0 = find_lex 'try_second'
    .tailcall $P0(text, at)
.end

.sub 'accept'
    .param string text
    .param int at
    .return (at)
.end

# Gives one closure that searches a line and one that prints the counts so far.
.sub 'searcher'
    .param pmc name
    .param pmc pattern
    .local pmc matcher, hits, covered
    .lex 'name', name
    .lex 'matcher', matcher
    .lex 'hits', hits
    .lex 'covered', covered
    $P0 = get_global 'accept'
    matcher = pattern($P0)
    hits = box 0
    covered = box 0
    .const 'Sub' search = 'search_line'
    .const 'Sub' summary = 'print_summary'
    $P1 = newclosure search
    $P2 = newclosure summary
    .return ($P1, $P2)
.end

.sub 'search_line' :anon :outer('searcher')
    .param string line
    .local pmc matcher
    .local int at, size, stop
    matcher = find_lex 'matcher'
    size = length line
    at = 0
  attempt:
    if at >= size goto done
    stop = matcher(line, at)
    if stop > at goto found
    inc at
    goto attempt
  found:
    $P0 = find_lex 'hits'
    inc $P0
    $I0 = stop - at
    $P0 = find_lex 'covered'
    $P0 += $I0
    at = stop
    goto attempt
  done:
.end

.sub 'print_summary' :anon :outer('searcher')
    $P0 = find_lex 'name'
    print $P0
    print ': matches '
    $P0 = find_lex 'hits'
    print $P0
    print ', characters '
    $P0 = find_lex 'covered'
    say $P0
.end

.sub 'make_line'
    .param pmc shapes
    .local string line
    .local int fields
    line = ''
    fields = 6
  field:
    $I0 = elements shapes
    $I0 = 'random_below'($I0)
    $S0 = shapes[$I0]
    $I1 = index $S0, '#'
  fill:
    if $I1 < 0 goto filled
    $I2 = 'random_below'(40)
    $S1 = $I2
    $S0 = replace $S0, $I1, 1, $S1
    $I1 = index $S0, '#'
    goto fill
  filled:
    line .= $S0
    line .= ' '
    dec fields
    if fields > 0 goto field
    .return (line)
.end

.sub 'main' :main
    .param pmc argv
    .local pmc dot, dash, octet, pair, word, pattern, shapes
    .local pmc hosts, dates, mail, faults, host_summary, date_summary, mail_summary, fault_summary
    .local int lines
    lines = argv[1]
    $P0 = box 1968
    set_global 'seed', $P0
    dot = 'literal'('.')
    dash = 'literal'('-')
    octet = 'run_of'('0-9', 1, 3)
    pair = 'run_of'('0-9', 2, 2)
    word = 'run_of'('a-z', 1, 12)

    pattern = 'sequence'(octet, dot, octet, dot, octet, dot, octet)
    (hosts, host_summary) = 'searcher'('hosts', pattern)
    pattern = 'sequence'(pair, pair, dash, pair, dash, pair)
    (dates, date_summary) = 'searcher'('dates', pattern)
    $P0 = 'run_of'('0-9', 0, 4)
    $P1 = 'literal'('@')
    pattern = 'sequence'(word, $P0, $P1, word, dot, word)
    (mail, mail_summary) = 'searcher'('mail', pattern)
    $P0 = 'literal'('error')
    $P1 = 'literal'('timeout')
    $P2 = 'either'($P0, $P1)
    $P3 = 'run_of'(' -~', 0, 30)
    $P4 = 'literal'('ms')
    pattern = 'sequence'($P2, $P3, octet, $P4)
    (faults, fault_summary) = 'searcher'('faults', pattern)

    shapes = split ' ', '10.#.#.# 20#-#-# user#@mail.example error timeout #ms v#.# GET /items/# retry ok admin@local'
  next_line:
    $S0 = 'make_line'(shapes)
    hosts($S0)
    dates($S0)
    mail($S0)
    faults($S0)
    dec lines
    if lines > 0 goto next_line
    host_summary()
    date_summary()
    mail_summary()
    fault_summary()
.end

.sub 'random_below'
    .param int limit
    .local pmc state
    .local int seed
    state = get_global 'seed'
    seed = state
    seed *= 48271
    seed %= 2147483647
    state = seed
    seed %= limit
    .return (seed)
.end
