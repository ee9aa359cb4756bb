# An echo server on loopback, with a task for each connection. It prints its port, and ends when
# N connections have ended.
.include 'socket.pasm'

.sub main :main
    .param pmc arguments
    .const 'Sub' serve = 'serve'
    .local pmc server
    .local int left
    left = arguments[1]
    server = new 'Socket'
    server.'socket'(.PIO_PF_INET, .PIO_SOCK_STREAM, .PIO_PROTO_TCP)
    $P0 = server.'sockaddr'('127.0.0.1', 0)
    server.'bind'($P0)
    server.'listen'(4096)
    $P0 = server.'local_address'()
    $P0 = getattribute $P0, 'port'
    say $P0
  next:
    $P0 = server.'accept'()
    $P1 = new 'Task', serve
    $P1.'data'($P0)
    schedule_local $P1
    dec left
    if left goto next
.end

.sub serve
    .param pmc connection
  next:
    $S0 = connection.'recv'()
    if $S0 == '' goto done
    connection.'send'($S0)
    goto next
  done:
    connection.'close'()
.end
