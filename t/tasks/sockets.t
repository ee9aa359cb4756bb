#!/usr/bin/env corella
# Socket, Sockaddr and Select, and other handles that block. Both ends are in this process.

.include 't/tasks/common.pir'
.include 'socket.pasm'

.sub main :main
    .include 'test_more.pir'
    take_turns_only()
    addresses()
    $P0 = new 'Socket'
    $P1 = $P0.'sockaddr'('127.0.0.1', 0)
    conversation(.PIO_PF_INET, $P1)
    unix()
    ipv6()
    large_write()
    closing()
    datagrams()
    selecting()
    commands()
    done_testing()
.end

.sub addresses
    $P0 = new 'Socket'
    nok($P0, 'a new Socket is closed')
    null $S0
    $P1 = $P0.'sockaddr'($S0, 80)
    is($P1, '127.0.0.1:80', 'no host is loopback')
    $S0 = freeze $P1
    $P2 = thaw $S0
    is($P2, '127.0.0.1:80', 'a Sockaddr freezes')
    $P1 = $P0.'getaddrinfo'('::1', 7, .PIO_PROTO_UDP, 0, 0)
    $I0 = $P1[0;1]
    is($I0, .PIO_SOCK_DGRAM, 'getaddrinfo')
    .fails({$P0.'sockaddr'('::1', 1)}, 'getaddrinfo failed: ::1: it has no address of that family')
    .fails({$P0.'sockaddr'('127.0.0.1', 65536)}, 'Port 65536 is out of range')
    .fails({$P0.'bind'($P2)}, "Can't bind closed socket")
    .fails({$P0.'socket'(9, 1, 0)}, 'Unsupported protocol family: 9')
    $I0 = $P0.'getprotobyname'('udp')
    is($I0, .PIO_PROTO_UDP, 'getprotobyname')
.end

.sub listener
    .param int family
    .param pmc address
    $P0 = new 'Socket'
    $P0.'socket'(family, .PIO_SOCK_STREAM, 0)
    $P0.'bind'(address)
    $P0.'listen'(5)
    .return ($P0)
.end

.sub connect_to
    .param pmc server
    $P0 = server.'local_address'()
    $I0 = $P0[0]
    $P1 = new 'Socket'
    $P1.'socket'($I0, .PIO_SOCK_STREAM, 0)
    $P1.'connect'($P0)
    .return ($P1)
.end

# Two sockets that are connected to each other.
.sub pair
    $P0 = new 'Socket'
    $P0 = $P0.'sockaddr'('127.0.0.1', 0)
    $P0 = listener(.PIO_PF_INET, $P0)
    $P1 = connect_to($P0)
    $P2 = $P0.'accept'()
    $P0.'close'()
    .return ($P1, $P2)
.end

.sub shout
    .param pmc server
    $P0 = server.'accept'()
    $P0.'encoding'('utf8')
  again:
    $S0 = readline $P0
    if $S0 == '' goto done
    $S0 = upcase $S0
    print $P0, $S0
    goto again
  done:
    close $P0
.end

.sub conversation
    .param int family
    .param pmc address
    .local pmc server, client
    server = listener(family, address)
    $P0 = start('shout', server)
    pass
    client = connect_to(server)
    client.'send'('one')
    $I0 = client.'poll'(1, 0, 2000)
    is($I0, 0, 'half a line gets no answer')
    client.'send'("\ntwo\n")
    $S0 = client.'readline'()
    is($S0, "ONE\n", 'a task that reads waits alone')
    client.'shutdown'()
    $S0 = client.'readall'()
    is($S0, "TWO\n", 'shutdown ends the input of the peer')
    wait $P0
    client.'close'()
    server.'close'()
.end

.sub unix
    $P0 = getinterp
    $S0 = $P0.'getpid'()
    $S0 = '/tmp/corella-test-socket-' . $S0
    $P0 = new 'Socket'
    $P0 = $P0.'sockaddr'($S0, 0, .PIO_PF_UNIX)
    conversation(.PIO_PF_UNIX, $P0)
    $P0 = new 'OS'
    $P0.'unlink'($S0)
.end

.sub ipv6
    $P0 = new 'Socket'
    $P0 = $P0.'sockaddr'('::1', 0, .PIO_PF_INET6)
    push_eh absent
    $P1 = listener(.PIO_PF_INET6, $P0)
    pop_eh
    $P1.'close'()
    .tailcall conversation(.PIO_PF_INET6, $P0)
  absent:
    skip(3, 'this system has no IPv6')
.end

.sub flood
    .param pmc socket
    $S0 = repeat 'x', 8000000
    socket.'send'($S0)
    note('sent')
    socket.'close'()
.end

.sub large_write
    ($P0, $P1) = pair()
    start('flood', $P0)
    pass
    note('reading')
    $S0 = $P1.'readall'()
    $I0 = length $S0
    is($I0, 8000000, 'a write that is too large for the system arrives whole')
    noted('reading sent', 'and only its task waits for that')
.end

.sub read_one
    .param pmc socket
    push_eh failed
    $S0 = socket.'recv'()
    note($S0)
    .return ()
  failed:
    note('failed')
.end

.sub closing
    ($P0, $P1) = pair()
    $P2 = start('read_one', $P0)
    pass
    $P2.'kill'()
    $P2 = start('read_one', $P0)
    $P1.'send'('kept')
    wait $P2
    noted('kept', 'a killed reader takes nothing')
    $P2 = start('read_one', $P0)
    pass
    $P0.'close'()
    wait $P2
    noted('failed', 'closing a socket fails the read that waits on it')
    $S0 = $P1.'recv'()
    is($S0, '', 'and the peer finds the end')

    # A port that is bound, and so no other program's, but does not listen.
    $P0.'socket'(.PIO_PF_INET, .PIO_SOCK_STREAM, .PIO_PROTO_TCP)
    $P1 = $P0.'sockaddr'('127.0.0.1', 0)
    $P0.'bind'($P1)
    .fails({connect_to($P0)}, 'connect failed: Connection refused')
    $P0.'close'()
.end

.sub udp
    $P0 = new 'Socket'
    $P0.'socket'(.PIO_PF_INET, .PIO_SOCK_DGRAM, .PIO_PROTO_UDP)
    $P1 = $P0.'sockaddr'('127.0.0.1', 0)
    $P0.'bind'($P1)
    .return ($P0)
.end

.sub answer
    .param pmc socket
    ($S0, $P0) = socket.'recv_from'()
    socket.'send_to'($S0, $P0)
    socket.'send_to'('more', $P0)
.end

.sub datagrams
    $P0 = udp()
    $P1 = udp()
    start('answer', $P0)
    pass
    $P2 = $P0.'local_address'()
    $P1.'connect'($P2)
    $P1.'send'('hello')
    $S0 = $P1.'recv'()
    is($S0, 'hello', 'a datagram comes back')
    $S0 = $P1.'recv'()
    is($S0, 'more', 'apart from the next')
.end

.sub send_lines
    .param pmc socket
    socket.'send'("a\nb\n")
.end

.sub selecting
    .local pmc select
    $P0 = loadlib 'select'
    select = new 'Select'
    ($P0, $P1) = pair()
    select.'update'($P0, 'near', 1)
    select.'update'($P1, 'far', 3)
    $P2 = select.'select'(0)
    $S0 = $P2[1;0]
    is($S0, 'far', 'Select finds what can be written')
    start('send_lines', $P1)
    $P2 = select.'can_read'(-1)
    $S0 = join ' ', $P2
    is($S0, 'near', 'and lets other tasks run until something can be read')
    $P0.'readline'()
    $P2 = select.'can_read'(0)
    is($P2, 1, 'input in the buffer counts')
    select.'remove'($P0)
    $P2 = select.'can_read'(0.001)
    is($P2, 0, 'remove')
.end

.sub read_line
    .param pmc handle
    $S0 = handle.'readline'()
    note($S0)
    handle.'close'()
.end

# The command connects nowhere: it only waits for a file to appear.
.sub commands
    $P0 = getinterp
    $S0 = $P0.'getpid'()
    $S0 = '/tmp/corella-test-signal-' . $S0
    $S1 = 'until rm ' . $S0
    $S1 .= ' 2>/dev/null; do sleep 0.01; done; printf late'
    $P0 = open $S1, 'rp'
    $P1 = start('read_line', $P0)
    pass
    note('early')
    $P2 = open $S0, 'w'
    close $P2
    wait $P1
    noted('early late', "a task that reads a command's output waits alone")
.end
