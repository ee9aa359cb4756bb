#!/usr/bin/env corella
# Case, character classes, Unicode and encodings.

.include 't/text.pir'
.include 'cclass.pasm'

.sub main :main
    .include 'test_more.pir'
    cases()
    classes()
    unicode()
    encodings()
    done_testing()
.end

.sub cases
    $S0 = upcase 'a-z{'
    is($S0, 'A-Z{', 'upcase')
    $S0 = upcase utf8:"stra\xdfe \u03bb"
    is($S0, utf8:"STRASSE \u039b", 'upcase may lengthen')
    $S0 = upcase iso-8859-1:"\xe9\xf7\xff"
    is($S0, iso-8859-1:"\xc9\xf7\xff", 'Latin-1 stays within itself')
    $S0 = downcase utf8:"\u039f\u03a3"
    is($S0, utf8:"\u03bf\u03c2", 'a final sigma')
    $S0 = titlecase utf8:"\xe9COLE Normale"
    is($S0, utf8:"\xc9cole normale", 'titlecase')
    $S0 = foldcase utf8:"Ma\xdf"
    is($S0, 'mass', 'foldcase')
    .fails({$S0 = upcase binary:"a"}, 'Invalid operation on binary string')
    .fails({$S0 = downcase $S9}, "Can't downcase NULL string")
.end

.sub classes
    .const string text = utf8:"\u03bb_1\u2003\u0660!"
    $I0 = is_cclass .CCLASS_LOWERCASE, text, 0
    ok($I0, 'a Greek letter')
    $I0 = is_cclass .CCLASS_ANY, text, 6
    nok($I0, 'nothing is past the end')
    $I0 = find_not_cclass .CCLASS_WORD, text, 0, 99
    is($I0, 3, 'the end of a word')
    $I0 = find_cclass .CCLASS_NUMERIC, text, 3, 99
    is($I0, 4, 'an Arabic digit')
    $I0 = find_cclass .CCLASS_NEWLINE, text, 1, 2
    is($I0, 3, 'no match gives the end of the stretch')
    $I0 = find_cclass .CCLASS_NEWLINE, text, 99, 2
    is($I0, 6, 'or of the string')
.end

.sub unicode
    $S0 = compose utf8:"e\u0301"
    is($S0, utf8:"\xe9", 'compose')
    $I0 = find_codepoint 'EURO SIGN'
    is($I0, 0x20ac, 'a name')
    $I0 = find_codepoint 'LINE FEED (LF)'
    is($I0, 10, 'the name of a control')
    $I0 = find_codepoint '-7'
    is($I0, -1, 'a name that starts with a hyphen')
    $I0 = find_codepoint 'NO SUCH SIGN'
    is($I0, -1, 'an unknown name')
    $S0 = escape utf8:"a\t\"\xe9\u20ac\x{1f600}"
    is($S0, 'a\t\"\x{e9}\u20ac\x{1f600}', 'escape')
.end

.sub size_in
    .param string name
    .param int size
    $I0 = find_encoding name
    $S0 = trans_encoding iso-8859-1:"a\xe9", $I0
    $S1 = encoding_of($S0)
    is($S1, name, name)
    $I0 = bytelength $S0
    is($I0, size, 'its size')
    $P0 = new 'ByteBuffer'
    $P0 = $S0
    $S0 = $P0.'get_string'(name)
    is($S0, utf8:"a\xe9", 'its bytes decode again')
.end

.sub encodings
    size_in('binary', 2)
    size_in('iso-8859-1', 2)
    size_in('utf8', 3)
    size_in('utf16', 4)
    size_in('ucs2', 4)
    size_in('ucs4', 8)
    .fails({$S0 = trans_encoding utf8:"\xe9", 0}, 'Lossy conversion to single byte encoding')
    .fails({$I0 = find_encoding 'ebcdic'}, "encoding 'ebcdic' not found")
    $S0 = ucs2:"a"
    $S0 .= utf8:"\x{1f600}"
    $S0 = encoding_of($S0)
    is($S0, 'utf16', 'a joined string has an encoding that holds both')
.end
