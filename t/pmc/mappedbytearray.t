#!/usr/bin/env corella
# MappedByteArray.

.include 't/text.pir'

.sub save
    .param string path
    .param string text
    $P0 = open path, 'w'
    print $P0, text
    close $P0
.end

.sub main :main
    .include 'test_more.pir'
    .local pmc bytes
    .local string scratch
    scratch = enter_scratch()
    save('text', utf8:"caf\xe9 noir")
    $P0 = box 'text'
    bytes = new 'MappedByteArray', $P0
    $I0 = elements bytes
    is($I0, 10, 'it has the size of the file')
    $I0 = bytes[3]
    is($I0, 0xc3, 'a byte')
    $S0 = bytes.'get_string'(6, 4, 'ascii')
    is($S0, 'noir', 'get_string counts bytes')
    $S0 = bytes.'get_utf8'(2, 4)
    is($S0, utf8:"f\xe9 n", 'get_utf8 counts characters')
    .fails({$I0 = bytes[10]}, 'index out of bounds')
    .fails({bytes.'get_string'(1, -1, 'binary')}, 'index out of bounds')
    .fails({bytes.'get_chars'(0, 10, 'utf8')}, 'index out of bounds')
    .fails({bytes[0] = 1}, 'not mapped for writing')
    .fails({$S0 = freeze bytes}, 'Cannot freeze the MappedByteArray at root: it is open')

    $P0 = subclass 'MappedByteArray', 'Page'
    $P1 = new 'Page'
    $P1.'open'('text', 'rw')
    $P2 = clone $P1
    $P1.'close'()
    .fails({$I0 = $P1[0]}, 'not mapped')
    $P2[0] = 67
    $S0 = bytes.'get_string'(0, 3, 'ascii')
    is($S0, 'Caf', "a write through a subclass's clone reaches the file and its other mappings")
    $S0 = freeze $P1
    $P1 = thaw $S0
    isa_ok($P1, 'Page', 'a closed one, thawed,')

    save('empty', '')
    bytes.'open'('empty')
    $S0 = bytes.'get_string'(0, 0, 'binary')
    is($S0, '', 'an empty file')
    .fails({bytes.'open'('.')}, "cannot open file '.': it is not a plain file")

    .const string LOST = 'the mapped file has been truncated, or its disk is full or has failed'
    $S0 = repeat 'x', 200000
    save('long', $S0)
    bytes.'open'('long')
    $P1.'open'('long', 'rw')
    $P2.'open'('long')
    save('long', '')
    .fails({$I0 = bytes[150000]}, LOST)
    .fails({$I0 = bytes[0]}, LOST)
    .fails({$P1[150000] = 1}, LOST)
    .fails({$P2.'get_string'(0, 200000, 'binary')}, LOST)
    bytes.'open'('text')
    $I0 = bytes[0]
    is($I0, 67, 'it can be opened again')
    remove_scratch(scratch)
    done_testing()
.end
