#!/usr/bin/env corella
# ByteBuffer.

.include 't/text.pir'

.sub undecodable
    .param string bytes
    .param string encoding
    .param string reason
    $P0 = new 'ByteBuffer'
    $P0 = bytes
    .fails({$P0.'get_string'(encoding)}, reason)
.end

.sub main :main
    .include 'test_more.pir'
    $P0 = new 'ByteBuffer'
    $P0 = utf8:"a\xe9"
    $P0[4] = 0x141
    push $P0, 66
    $S0 = join ' ', $P0
    is($S0, '97 195 169 0 65 66', 'it grows with zeros, and keeps the low byte')
    $I0 = $P0[99]
    is($I0, 0, 'past the end is 0')
    $S0 = $P0.'get_chars'(1, 1, 'utf8')
    is($S0, utf8:"\xe9", 'get_chars')
    $P0 = 1
    $S0 = $P0.'get_string_as'('')
    is($S0, 'a', 'resizing')
    $P1 = iter $P0
    $I0 = shift $P1
    is($I0, 97, 'iteration')
    .fails({$P0.'get_chars'(0, 2, 'utf8')}, 'index out of bounds')
    .fails({$P0[-1] = 0}, 'Negative position not allowed')
    .fails({$P0[9223372036854775807] = 0}, 'array too large')
    undecodable(binary:"\x80", 'ascii', 'Invalid character in ASCII string')
    undecodable(binary:"\xe2\x82", 'utf8', 'Unaligned end in UTF-8 string')
    undecodable(binary:"\xe0\x80\x80", 'utf8', 'Overlong form in UTF-8 string')
    undecodable(binary:"\xdc\xdcaa", 'utf16', 'Malformed UTF-16 string')
    undecodable(binary:"\x11\x11\x11\x11", 'ucs4', 'Invalid character in UCS-4 string')
    done_testing()
.end
