#!/usr/bin/env corella
# Building, cutting and searching strings.

.include 't/text.pir'

.sub main :main
    .include 'test_more.pir'
    building()
    cutting()
    searching('abcabcab', 'bc')
    searching(utf8:"\u65e5b\u672c\u65e5b\u672c\u65e5b", utf8:"b\u672c")
    long_searches()
    pieces()
    numbers()
    done_testing()
.end

.sub building
    $S0 = 'ab'
    $S1 = $S0
    $S0 .= utf8:"\u20ac"
    is($S0, utf8:"ab\u20ac", 'concat widens')
    is($S1, 'ab', 'and leaves the old string alone')
    $I0 = length $S0
    is($I0, 3, 'length counts characters')
    $I0 = bytelength $S0
    is($I0, 5, 'bytelength counts bytes')
    $S1 = repeat $S0, 3
    is($S1, utf8:"ab\u20acab\u20acab\u20ac", 'repeat')
    $S1 = repeat $S0, 0
    is($S1, '', 'repeat no times')
    .fails({$S1 = repeat $S0, -1}, 'Cannot repeat with negative arg')
    .fails({$S1 = repeat $S0, 4611686018427387904}, 'string too long')
    $P0 = box 'x'
    $P1 = concat $P0, 'y'
    $P1 .= $P0
    repeat $P1, 2
    is($P1, 'xyxxyx', 'concat and repeat on PMCs')
    $S0 = chr 0x1f600
    $I0 = ord $S0
    is($I0, 0x1f600, 'chr and ord')
    .fails({$S0 = chr 0xd800}, 'Invalid character for UTF-8 encoding')
.end

.sub cutting
    $S0 = substr 'abcdef', -4, 2
    is($S0, 'cd', 'substr from the end')
    $S0 = substr 'abcdef', 4, 9223372036854775807
    is($S0, 'ef', 'a length past the end')
    $S0 = substr 'abc', 3
    is($S0, '', 'an offset at the end')
    .fails({$S0 = substr 'abc', 4}, 'Cannot take substr outside string')
    .fails({$S0 = substr 'abc', -4}, 'Cannot take substr outside string')
    .fails({$S0 = substr $S9, 0}, 'Invalid operation on null string')
    $S0 = replace 'abcdef', 1, 2, utf8:"\u20ac"
    is($S0, utf8:"a\u20acdef", 'replace')
    $S0 = replace 'abcdef', 0, 2, ''
    is($S0, 'cdef', 'replace drops a start')
    .fails({$S0 = replace 'abc', 4, 1, 'x'}, 'Can only replace inside string or index after end of string')
    $S0 = chopn 'abcdef', 2
    is($S0, 'abcd', 'chopn')
    $S0 = chopn 'abcdef', -2
    is($S0, 'ab', 'chopn with a negative count')
    $I0 = ord 'abc', -1
    is($I0, 99, 'ord from the end')
    .fails({$I0 = ord 'abc', 3}, 'Cannot get character past end of string')
    .fails({$I0 = ord 'abc', -4}, 'Cannot get character before beginning of string')
.end

.sub searching
    .param string text
    .param string needle
    $I0 = index text, needle
    $I1 = index text, needle, 2
    $I2 = index text, needle, 5
    $I3 = index text, needle, -1
    $I4 = index text, ''
    $P0 = list($I0, $I1, $I2, $I3, $I4)
    $S0 = join ' ', $P0
    is($S0, '1 4 -1 -1 -1', 'index')
    $I0 = rindex text, needle
    $I1 = rindex text, needle, 4
    $I2 = rindex text, needle, 3
    $I3 = rindex text, 'ab', 99
    $P0 = list($I0, $I1, $I2, $I3)
    $S0 = join ' ', $P0
    is($S0, '4 4 1 -1', 'rindex')
.end

.sub long_searches
    $S0 = repeat utf8:"\u0100", 20000
    $S0 .= 'x'
    $S1 = substr $S0, 10000
    $I0 = index $S0, $S1
    is($I0, 10000, 'a needle that nearly matches everywhere')
.end

.sub pieces
    $P0 = split ', ', ', a, , b'
    $S0 = join '|', $P0
    is($S0, '|a||b', 'split keeps empty pieces')
    $P0 = split '', utf8:"a\u20ac"
    $S0 = join '|', $P0
    is($S0, utf8:"a|\u20ac", 'split into characters')
    $P0 = split ',', ''
    $I0 = elements $P0
    is($I0, 0, 'an empty string has no pieces')
    $P0 = list(1, 2.5, $P9, 'x')
    $S0 = join '-', $P0
    is($S0, '1-2.5--x', 'join converts, and skips null')
.end

.sub reads_as
    .param string text
    .param int whole
    .param string fraction
    $I0 = text
    is($I0, whole, text)
    $N0 = text
    $S0 = $N0
    is($S0, fraction, text)
.end

.sub numbers
    reads_as('  -12.5e1x', -12, '-125')
    reads_as('5.e+', 5, '5')
    reads_as('.5', 0, '0.5')
    reads_as('+-3', 0, '0')
    reads_as('-INFINITY', 0, '-Inf')
    reads_as('information', 0, '0')
    reads_as(utf8:"7.25\u20ac", 7, '7.25')
    $S0 = '9223372036854775808'
    .fails({$I0 = $S0}, "Integer value of String '9223372036854775808' too big")
.end
