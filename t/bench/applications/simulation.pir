# A discrete-event simulation: N events of customers who queue at eight counters.
# size: 1100000

.sub main :main
    .param pmc argv
    .local int n
    .local pmc agenda, counters, event, it, figures
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Event'
    addattribute $P0, 'time'
    $P1 = subclass $P0, 'Arrival'
    $P1 = subclass $P0, 'Departure'
    addattribute $P1, 'counter'
    $P0 = newclass 'Counter'
    addattribute $P0, 'queue'
    addattribute $P0, 'served'
    addattribute $P0, 'waited'

    agenda = new 'ResizablePMCArray'
    set_global 'agenda', agenda
    counters = new 'ResizablePMCArray'
    set_global 'counters', counters
  open_counter:
    $P0 = new 'Counter'
    push counters, $P0
    $I0 = elements counters
    if $I0 < 8 goto open_counter

    event = new 'Arrival'
    event.'schedule'(0.0)
  step:
    event = pop agenda
    event.'happen'()
    dec n
    if n > 0 goto step

    it = iter counters
  report:
    $P0 = shift it
    figures = new 'ResizablePMCArray'
    $P1 = getattribute $P0, 'served'
    push figures, $P1
    $P2 = getattribute $P0, 'waited'
    $P2 = $P2 / $P1
    push figures, $P2
    $S0 = sprintf '%d served in %.3f', figures
    say $S0
    if it goto report
.end

.sub delay
    .param num longest
    $I0 = random(1000)
    $N0 = $I0
    $N0 *= longest
    $N0 /= 1000.0
    .return ($N0)
.end

.namespace ['Event']

.sub time :method
    $P0 = getattribute self, 'time'
    $N0 = $P0
    .return ($N0)
.end

# The agenda is sorted with the soonest event last.
.sub schedule :method
    .param num when
    .local pmc agenda, other
    .local int slot
    $P0 = box when
    setattribute self, 'time', $P0
    agenda = get_hll_global 'agenda'
    slot = elements agenda
  search:
    if slot == 0 goto place
    $I0 = slot - 1
    other = agenda[$I0]
    $N0 = other.'time'()
    if $N0 > when goto place
    agenda[slot] = other
    dec slot
    goto search
  place:
    agenda[slot] = self
.end

.namespace ['Arrival']

.sub happen :method
    .local num now
    .local pmc counters
    now = self.'time'()
    counters = get_hll_global 'counters'
    $I0 = random(8)
    $P0 = counters[$I0]
    $P0.'enter'(now)
    $N0 = delay(2.0)
    $N0 += now
    $P0 = new 'Arrival'
    $P0.'schedule'($N0)
.end

.namespace ['Departure']

.sub happen :method
    $N0 = self.'time'()
    $P0 = getattribute self, 'counter'
    $P0.'leave'($N0)
.end

.namespace ['Counter']

.sub init :vtable :method
    $P0 = new 'ResizablePMCArray'
    setattribute self, 'queue', $P0
    $P0 = new 'Integer'
    setattribute self, 'served', $P0
    $P0 = new 'Float'
    setattribute self, 'waited', $P0
.end

.sub enter :method
    .param num now
    $P0 = getattribute self, 'queue'
    push $P0, now
    $I0 = elements $P0
    if $I0 > 1 goto busy
    self.'serve'(now)
  busy:
.end

.sub serve :method
    .param num now
    $P0 = new 'Departure'
    setattribute $P0, 'counter', self
    $N0 = delay(13.0)
    $N0 += now
    $P0.'schedule'($N0)
.end

.sub leave :method
    .param num now
    .local pmc queue
    queue = getattribute self, 'queue'
    $N0 = shift queue
    $N0 = now - $N0
    $P0 = getattribute self, 'waited'
    $P0 += $N0
    $P0 = getattribute self, 'served'
    inc $P0
    unless queue goto idle
    self.'serve'(now)
  idle:
.end

.namespace []

# A seeded random number below `bound`.
.sub random
    .param int bound
    $P0 = get_hll_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= bound
    .return ($I0)
.end
