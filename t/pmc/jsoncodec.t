#!/usr/bin/env corella
# JSONCodec.

.sub main :main
    .include 'test_more.pir'
    .local pmc json, data
    json = new 'JSONCodec'
    $S0 = utf8:"{\"z\":[1,-2.5,1.0,true,null],\"a\":\"caf\u00e9\\n\",\"big\":18446744073709551615}"
    data = json.'decode'($S0)
    $S1 = json.'encode'(data)
    is($S1, $S0, 'text comes back as it was, keys in order')
    $P0 = data['z'; 3]
    isa_ok($P0, 'Boolean')
    $S1 = data['a']
    is($S1, utf8:"caf\u00e9\n", 'escapes')

    data = json.'decode'(binary:"\xef\xbb\xbf[\"\xc3\xa9\"]\r\n")
    $S0 = json.'encode'(data, 1)
    is($S0, utf8:"[\n  \"\u00e9\"\n]", 'the bytes of a file with a BOM; indenting')

    push data, data
    fails('encode', data, 'Cannot write JSON: the data has a cycle: a ResizablePMCArray contains itself')
    $P0 = new 'Float'
    $N0 = 'Inf'
    $P0 = $N0
    fails('encode', $P0, 'Cannot write JSON: inf is not a finite number')
    $P0 = getstdout
    fails('encode', $P0, 'Cannot write JSON: a FileHandle is not plain data')
    fails('decode', "[1,\n]", 'Cannot read JSON: trailing comma at line 2 column 1')
    done_testing()
.end

.sub fails
    .param string method
    .param pmc argument
    .param string expected
    $P0 = new 'JSONCodec'
    $S0 = 'no error'
    push_eh caught
    $P0.method(argument)
    goto compare
  caught:
    .get_results ($P0)
    $S0 = $P0
  compare:
    pop_eh
    is($S0, expected, expected)
.end
