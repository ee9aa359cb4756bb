# Takes bookings and cancellations for a hotel. A request that cannot be met raises an exception,
# and a guest who finds the house full is offered the following nights.
# size: 7500

.const int INVALID = 1001
.const int SOLD_OUT = 1002
.const int DECLINED = 1003

# Nights are kept in a ring, which is longer than the furthest booking reaches.
.const int RING = 64
.const int ROOMS = 60

.sub 'random'
    .param int limit
    .param int lowest :optional
    .param int has_lowest :opt_flag
    $P0 = get_global '$seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    unless has_lowest goto done
    $I0 += lowest
  done:
    .return ($I0)
.end

.sub 'zeros'
    .param int count
    $P0 = new ['ResizableIntegerArray']
  more:
    push $P0, 0
    dec count
    if count goto more
    .return ($P0)
.end

.sub 'refuse'
    .param int kind
    .param pmc words :slurpy
    .local pmc problem
    problem = new ['Exception']
    problem['type'] = kind
    $S0 = join ' ', words
    problem['message'] = $S0
    throw problem
.end

# Takes rooms for a stay, or gives them back if the count is negative. It takes all nights or none.
.sub 'take_rooms'
    .param int arrival
    .param int nights
    .param int rooms
    .local pmc taken
    .local int night, departure
    taken = get_global '@taken'
    departure = arrival + nights
    night = arrival
  check:
    $I0 = night % RING
    $I1 = taken[$I0]
    $I1 += rooms
    if $I1 <= ROOMS goto free
    'refuse'(SOLD_OUT, 'no room on night', night)
  free:
    inc night
    if night < departure goto check
    night = arrival
  take:
    $I0 = night % RING
    $I1 = taken[$I0]
    $I1 += rooms
    taken[$I0] = $I1
    inc night
    if night < departure goto take
.end

.sub 'quote'
    .param pmc extras :slurpy
    .param int nights :named('nights')
    .param int rooms :named('rooms')
    .param int discount :named('discount') :optional
    .param int has_discount :opt_flag
    .local pmc tariff
    .local int price
    tariff = get_global '%tariff'
    price = rooms * 9500
  extra:
    unless extras goto total
    $S0 = shift extras
    $I0 = exists tariff[$S0]
    if $I0 goto offered
    'refuse'(INVALID, 'the house has no', $S0)
  offered:
    $I0 = tariff[$S0]
    price += $I0
    goto extra
  total:
    price *= nights
    unless has_discount goto done
    $I0 = price * discount
    $I0 /= 100
    price -= $I0
  done:
    .return (price)
.end

.sub 'charge'
    .param int price
    $I0 = 'random'(900000, 50000)
    if price <= $I0 goto accepted
    'refuse'(DECLINED, 'a charge of', price, 'is over the limit of', $I0)
  accepted:
.end

# Terms that this sub does not know are passed on to the quote.
.sub 'book'
    .param int arrival
    .param pmc extras :slurpy
    .param int nights :named('nights') :optional
    .param int has_nights :opt_flag
    .param int guests :named('guests') :optional
    .param int has_guests :opt_flag
    .param pmc terms :named :slurpy
    .local int rooms, price
    .local pmc problem, booking
    if has_nights goto nights_known
    nights = 1
  nights_known:
    if has_guests goto guests_known
    guests = 2
  guests_known:
    if guests <= 6 goto small_party
    'refuse'(INVALID, 'a party of', guests, 'needs a group contract')
  small_party:
    rooms = guests + 1
    rooms /= 2
    price = 'quote'(extras :flat, 'nights' => nights, 'rooms' => rooms, terms :flat :named)
    'take_rooms'(arrival, nights, rooms)
    push_eh unpaid
    'charge'(price)
    pop_eh
    booking = new ['Hash']
    booking['arrival'] = arrival
    booking['nights'] = nights
    booking['rooms'] = rooms
    booking['price'] = price
    .return (booking)
  unpaid:
    .get_results (problem)
    pop_eh
    neg rooms
    'take_rooms'(arrival, nights, rooms)
    rethrow problem
.end

.sub 'cancel'
    .param int arrival :named('arrival')
    .param int nights :named('nights')
    .param int rooms :named('rooms')
    .param int price :named('price')
    neg rooms
    'take_rooms'(arrival, nights, rooms)
    price *= 4
    price /= 5
    .return (price)
.end

.sub 'request'
    .param int arrival
    .param int kind
    .param int nights
    .param int guests
    if kind < 6 goto overnight
    if kind < 12 goto business
    if kind < 19 goto holiday
    $P0 = 'book'(arrival, 'breakfast', 'helipad', 'nights' => nights)
    .return ($P0)
  overnight:
    $P0 = 'book'(arrival)
    .return ($P0)
  business:
    $P0 = 'book'(arrival, 'breakfast', 'guests' => 1, 'nights' => nights, 'discount' => 15)
    .return ($P0)
  holiday:
    $P0 = 'book'(arrival, 'breakfast', 'parking', 'spa', 'nights' => nights, 'guests' => guests)
    .return ($P0)
.end

# Tries three arrival days in a row. Only a full house is a reason to try again.
.sub 'serve_guest'
    .param int today
    .local int arrival, last_offer, kind, nights, guests
    .local pmc problem, booking
    arrival = 'random'(30, today)
    last_offer = arrival + 2
    kind = 'random'(20)
    nights = 'random'(6, 1)
    guests = 'random'(7, 1)
  attempt:
    push_eh failed
    booking = 'request'(arrival, kind, nights, guests)
    pop_eh
    .return (booking)
  failed:
    .get_results (problem)
    pop_eh
    $I0 = problem['type']
    if $I0 != SOLD_OUT goto give_up
    inc arrival
    if arrival <= last_offer goto attempt
  give_up:
    rethrow problem
.end

.sub 'main' :main
    .param pmc argv
    .local pmc taken, tariff, refusals, booking, problem
    .local int days, today, callers, booked, revenue, apology_length
    days = argv[1]
    $P0 = box 1898
    set_global '$seed', $P0
    taken = 'zeros'(RING)
    set_global '@taken', taken
    tariff = new ['Hash']
    tariff['breakfast'] = 1400
    tariff['parking'] = 900
    tariff['spa'] = 3500
    set_global '%tariff', tariff
    refusals = 'zeros'(3)
    booked = 0
    revenue = 0
    apology_length = 0
    today = 0
  day:
    callers = 'random'(12, 20)
  caller:
    push_eh refused
    booking = 'serve_guest'(today)
    pop_eh
    inc booked
    $I0 = booking['price']
    revenue += $I0
    $I0 = 'random'(8)
    if $I0 goto served
    $I0 = 'cancel'(booking :flat :named)
    revenue -= $I0
    goto served
  refused:
    .get_results (problem)
    pop_eh
    $I0 = problem['type']
    $I0 -= INVALID
    $I1 = refusals[$I0]
    inc $I1
    refusals[$I0] = $I1
    $S0 = problem['message']
    $I0 = length $S0
    apology_length += $I0
  served:
    dec callers
    if callers goto caller
    $I0 = today % RING
    taken[$I0] = 0
    inc today
    if today < days goto day
    'report'("booked: %d, revenue: %d", booked, revenue)
    'report'("invalid: %d, sold out: %d, declined: %d", refusals :flat)
    'report'("characters of apology: %d", apology_length)
.end

.sub 'report'
    .param string format
    .param pmc values :slurpy
    $S0 = sprintf format, values
    say $S0
.end
