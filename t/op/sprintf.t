#!/usr/bin/env corella
# sprintf.

.include 't/text.pir'

.sub formats
    .param string expected
    .param string format
    .param pmc arguments :slurpy
    $S0 = sprintf format, arguments
    is($S0, expected, format)
.end

.sub main :main
    .include 'test_more.pir'
    formats('100%', '%d%%', 100)
    formats('[  -5] [-5  ] [-005] [+5] [ 5]', '[%4d] [%-4d] [%04d] [%+d] [% d]', -5, -5, -5, 5, 5)
    formats('[ 007] []', '[%04.3d] [%.0d]', 7, 0)
    formats('ff FF 0x00ff 377 0b101 00f', '%x %X %#06x %o %#b %.3x', 255, 255, 255, 255, 5, 15)
    formats('18446744073709551615', '%u', -1)
    formats('-9223372036854775808', '%ld', -9223372036854775808)
    formats('2.50 -0002.5 1.2e+03 1E-05 3.', '%.2f %07.1f %.1e %G %#.0f', 2.5, -2.5, 1234, 0.00001, 3)
    formats('[  Inf]', '[%05f]', 'Inf')
    formats('[ab   ] [  a]', '[%*s] [%3.*s]', -5, 'ab', 1, 'ab')
    formats(utf8:"[  \u20ac] \u03bb", '[%3s] %c', utf8:"\u20ac", 0x3bb)
    .fails({formats('', '%z', 1)}, "'z' is not valid in sprintf format sequence '%z'")
    .fails({formats('', '%5', 1)}, "sprintf format sequence '%5' is not finished")
    .fails({formats('', '%d')}, 'Null PMC access in get_integer()')
    .fails({formats('', '%99999999999999999999d', 1)}, 'string too long')
    .fails({formats('', '%.999999f', 1)}, 'sprintf precision is above the limit of 100000')
    done_testing()
.end
