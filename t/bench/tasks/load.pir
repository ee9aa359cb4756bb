# Opens N connections to the port on standard input, and once all are open makes M requests on each.
# Prints the requests a second.
.include 'socket.pasm'

.sub main :main
    .param pmc arguments
    .const 'Sub' ask = 'ask'
    .local pmc tasks, requests, address
    .local int count, left
    count = arguments[1]
    requests = arguments[2]
    $P0 = getstdin
    $S0 = $P0.'readline'()
    $I0 = $S0
    $P0 = new 'Socket'
    address = $P0.'sockaddr'('127.0.0.1', $I0)
    tasks = new 'ResizablePMCArray'
    left = count
  connect:
    $P0 = new 'Socket'
    $P0.'socket'(.PIO_PF_INET, .PIO_SOCK_STREAM, .PIO_PROTO_TCP)
    $P0.'connect'(address)
    # An answer shows that the server has accepted it.
    $P0.'send'('?')
    $P0.'recv'()
    $P1 = new 'Task', ask
    $P1.'data'($P0)
    $P1.'send'(requests)
    push tasks, $P1
    dec left
    if left goto connect

    $N0 = time
    $P0 = iter tasks
  start:
    $P1 = shift $P0
    schedule_local $P1
    if $P0 goto start
    $P0 = iter tasks
  finish:
    $P1 = shift $P0
    wait $P1
    if $P0 goto finish
    $N1 = time
    $N1 -= $N0
    $N2 = requests
    $N2 *= count
    $N2 /= $N1
    $I0 = $N2
    say $I0
.end

.sub ask
    .param pmc connection
    .const string REQUEST = 'sixty-four bytes of a request, which the server must send back.!'
    $P0 = receive
    $I0 = $P0
  next:
    connection.'send'(REQUEST)
    $S0 = connection.'recv'()
    if $S0 != REQUEST goto wrong
    dec $I0
    if $I0 goto next
    .return ()
  wrong:
    die 'the answer differs from the request'
.end
