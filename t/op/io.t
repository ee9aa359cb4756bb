#!/usr/bin/env corella
# The ops on handles, files, commands and time.

.include 't/text.pir'
.include 'stat.pasm'
.include 'sysinfo.pasm'

.sub main :main
    .include 'test_more.pir'
    $S0 = enter_scratch()
    files()
    standard_streams()
    commands()
    clock()
    remove_scratch($S0)
    done_testing()
.end

.sub files
    $P0 = open 'data', 'w'
    print $P0, 12
    print $P0, "\nabc"
    $I0 = stat 'data', .STAT_FILESIZE
    is($I0, 6, 'stat sees what is still buffered')
    close $P0
    $P0 = open 'data'
    $S0 = readline $P0
    is($S0, "12\n", 'readline')
    $S0 = peek $P0
    is($S0, 'a', 'peek')
    seek $P0, 1, 1
    tell $I0, $I1, $P0
    is($I0, 0, 'the high half of the position')
    is($I1, 4, 'the low half')
    $S0 = read $P0, 9
    is($S0, 'bc', 'read')
    .fails({seek $P0, -9, 1}, 'seek failed (32bit)')
    $I0 = stat 'nothing', .STAT_EXISTS
    nok($I0, 'a missing file')
    .fails({$I0 = stat 'nothing', .STAT_ISDIR}, "stat failed: No such file or directory: 'nothing'")
    $P0 = fdopen -1, 'r'
    is_null($P0, 'a descriptor that is not open')
.end

.sub standard_streams
    $P0 = getstdout
    $P1 = newclass 'Collector'
    addattribute $P1, 'seen'
    $P1 = new $P1
    $P2 = new 'StringBuilder'
    setattribute $P1, 'seen', $P2
    setstdout $P1
    print 1.5
    say '!'
    setstdout $P0
    is($P2, "1.5!\n", 'any object with a puts method can be standard output')
.end

.sub commands
    $I0 = spawnw 'exit 3'
    is($I0, 768, 'spawnw gives the wait status')
    $P0 = list('test', 'a b', '=', 'a b')
    $I0 = spawnw $P0
    is($I0, 0, 'the words of an array stay whole')
    $S0 = err 2
    is($S0, 'No such file or directory', 'err')
    $I0 = sysinfo .SYSINFO_PARROT_INTSIZE
    is($I0, 8, 'sysinfo')
.end

.sub clock
    $N0 = time
    sleep 0.01
    $N1 = time
    $I0 = $N1 > $N0
    ok($I0, 'time passes')
    .fails({sleep -1}, 'Cannot go back in time')
    $S0 = gmtime 951782400
    is($S0, "Tue Feb 29 00:00:00 2000\n", 'gmtime')
    $P0 = decodetime 951782461
    $S0 = join ' ', $P0
    is($S0, '1 1 0 29 2 2000 2 59 0', 'decodetime')
    .fails({$S0 = gmtime 9223372036854775807}, 'time 9223372036854775807 is out of range')
.end

.namespace ['Collector']

.sub puts :method
    .param string text
    $P0 = getattribute self, 'seen'
    push $P0, text
.end
