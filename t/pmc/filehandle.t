#!/usr/bin/env corella
# FileHandle.

.include 't/text.pir'

.sub main :main
    .include 'test_more.pir'
    $S0 = enter_scratch()
    lines()
    encoded('utf8')
    encoded('utf16')
    encoded('ucs4')
    updating()
    refusals()
    pipes()
    forgotten()
    subclassed()
    remove_scratch($S0)
    done_testing()
.end

.sub store
    .param string text
    .param string encoding :optional
    $P0 = new 'FileHandle'
    $P0.'encoding'(encoding)
    $P0.'open'('data', 'w')
    $P0.'print'(text)
    $P0.'close'()
    .tailcall $P0.'open'('data', 'r')
.end

.sub lines
    $P0 = store(utf8:"caf\xe9\r\nlast")
    $S0 = $P0.'readline'()
    is($S0, utf8:"caf\xe9\r\n", 'UTF-8 is read by default')
    $S0 = $P0.'readline'()
    is($S0, 'last', 'a line with no ending')
    ok($P0, 'true until a read finds nothing')
    $S0 = $P0.'readline'()
    nok($P0, 'and then false')
    $S0 = repeat 'x', 65535
    $S0 .= '--y'
    $P0 = store($S0)
    $S0 = $P0.'readline'('--')
    $I0 = length $S0
    is($I0, 65537, 'an ending that lies across two buffers')
.end

.sub encoded
    .param string name
    $P0 = store(utf8:"\x{1f600}\u0a00\u0100\nb", name)
    $S0 = $P0.'read'(1)
    is($S0, utf8:"\x{1f600}", 'read counts characters')
    $S0 = $P0.'readline'()
    is($S0, utf8:"\u0a00\u0100\n", 'readline finds whole characters')
    $S0 = encoding_of($S0)
    is($S0, name, name)
.end

.sub updating
    $P0 = open 'data', 'rw'
    print $P0, 'abcdef'
    $P0.'seek'(0, 0)
    $P0.'read'(2)
    print $P0, 'XY'
    $P0.'close'()
    $P0.'open'('data', 'a')
    $P1 = new 'ByteBuffer'
    $P1 = '123'
    $P0.'write_bytes'($P1, 2)
    $P1 = new 'FileHandle'
    $S0 = $P1.'readall'('data')
    is($S0, 'abXYef12', 'writes go where the reading got to, or to the end')
.end

.sub refusals
    $P0 = new 'FileHandle'
    .fails({$P0.'read'(1)}, 'IO PMC FileHandle is not open')
    .fails({$P0.'open'('nothing')}, "Unable to open filehandle from path 'nothing': No such file or directory(2)")
    .fails({$P0.'open'('.')}, "Unable to open filehandle from path '.': Is a directory(21)")
    .fails({$P0.'open'('data', 'x')}, 'Invalid mode for file open')
    .fails({$P0.'encoding'('ebcdic')}, "invalid encoding 'ebcdic'")
    $P0 = store(binary:"a\xff\nb")
    .fails({$P0.'print'('x')}, 'IO PMC FileHandle is not in mode 2')
    .fails({$P0.'readline'()}, "Malformed UTF-8 string: 'data' is not in utf8; set the handle's encoding, such as 'iso-8859-1' or 'binary'")
    $S0 = $P0.'readline'()
    is($S0, 'b', 'reading goes on after a bad line')
    .fails({store(utf8:"\xe9", 'ascii')}, 'Lossy conversion to single byte encoding')
    .fails({$P0 = new 'Handle'}, 'Handle cannot be instantiated directly')
.end

.sub pipes
    $P0 = open 'tr a-z A-Z > data; exit 4', 'wp'
    print $P0, 'quiet'
    close $P0
    $I0 = $P0.'exit_status'()
    is($I0, 4, 'exit_status')
    $S0 = output_of('cat data')
    is($S0, 'QUIET', 'pipes in both directions')
.end

.sub forgotten
    $P0 = open 'data', 'w'
    print $P0, 'kept'
    null $P0
    sweep 1
    $S0 = output_of('cat data')
    is($S0, 'kept', 'a handle that is never closed loses nothing')
.end

.sub subclassed
    $P0 = subclass 'FileHandle', 'Shouting'
    $P0 = new $P0
    $P0.'open'('data', 'w')
    print $P0, 'loud'
    close $P0
    $S0 = output_of('cat data')
    is($S0, 'LOUD', "the print op calls a subclass's method")
.end

.namespace ['Shouting']

.sub 'print' :method
    .param string text
    text = upcase text
    self.'puts'(text)
.end
