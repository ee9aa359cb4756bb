#!/usr/bin/env corella
# GzipHandle.

.loadlib 'gziphandle'
.include 't/text.pir'
.include 'interpinfo.pasm'

.sub unpacked
    .param string path
    $P0 = new 'GzipHandle'
    $P0.'open'(path)
    .tailcall $P0.'read'(-1)
.end

.sub save
    .param string path
    .param string mode
    .param string bytes
    $P0 = open path, mode
    print $P0, bytes
    close $P0
.end

.sub main :main
    .include 'test_more.pir'
    .local pmc gzip
    .local string scratch
    scratch = enter_scratch()
    $P0 = subclass 'GzipHandle', 'Archive'
    gzip = new 'Archive'
    gzip.'open'('a.gz', 'wb9')
    print gzip, 'one '
    $P0 = clone gzip
    $I0 = $P0.'puts'(utf8:"\xe9 ")
    is($I0, 3, 'a clone writes to the same file, and counts bytes')
    .fails({$S0 = freeze gzip}, 'Cannot freeze the Archive at root: it is open')
    .fails({gzip.'read'(1)}, "gzread fails: it is not open for reading: 'a.gz'")
    gzip.'open'('a.gz', 'a')
    gzip.'print'(2)
    gzip.'close'()
    save('a.gz', 'ab', "\0\0\0")
    $S0 = unpacked('a.gz')
    is($S0, binary:"one \xc3\xa9 2", 'every member is read, and padding is not')
    gzip.'open'('a.gz')
    $S0 = gzip.'read'(8)
    ok(gzip, 'reading the last byte is not the end')
    $S0 = gzip.'read'(1)
    nok(gzip, 'asking for more is')
    gzip.'close'()
    $S0 = freeze gzip
    $P0 = thaw $S0
    isa_ok($P0, 'Archive', 'a closed one, thawed,')

    .const string PACKED = binary:"\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\xc8\x04\0\xac\x2a\x93\xd8\x02\0\0\0"
    save('b.gz', 'wb', PACKED)
    $S0 = unpacked('b.gz')
    is($S0, 'hi', 'a file from gzip')
    $S0 = substr PACKED, 0, 16
    save('b.gz', 'wb', $S0)
    .fails({unpacked('b.gz')}, "gzread fails: unexpected end of file: 'b.gz'")
    save('plain', 'w', 'as it is')
    $S0 = unpacked('plain')
    is($S0, 'as it is', 'a file that is not compressed')
    .fails({unpacked('none')}, "gzopen fails: No such file or directory: 'none'")

    save('forgets.pir', 'w', <<'PIR')
.loadlib 'gziphandle'
.sub main
    $P0 = new 'GzipHandle'
    $P0.'open'('c.gz', 'w')
    print $P0, 'kept'
    exit 0
.end
PIR
    $S0 = interpinfo .INTERPINFO_EXECUTABLE_FULLNAME
    $P0 = list($S0, 'forgets.pir')
    $I0 = spawnw $P0
    $S0 = unpacked('c.gz')
    is($S0, 'kept', 'the end of a program finishes its files')

    $S0 = repeat 'again ', 1000
    $S1 = gzip.'compress'($S0)
    $S2 = gzip.'uncompress'($S1)
    is($S2, $S0, 'compress and uncompress')
    $S1 = substr $S1, 0, 20
    .fails({gzip.'uncompress'($S1)}, 'input data corrupted')
    $I0 = gzip.'crc32'(0, '1234')
    $I0 = gzip.'crc32'($I0, '56789')
    is($I0, 0xcbf43926, 'crc32 carries on')
    remove_scratch(scratch)
    done_testing()
.end
