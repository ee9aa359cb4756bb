# A stock exchange for one share. Traders with different strategies send limit,
# market and iceberg orders to a book that matches them by price, then by time.
# Every so often the market closes and resting orders are dropped.
# size: 400000

.namespace ['Random']

.sub init :vtable :method
    $P0 = box 90210
    setattribute self, 'state', $P0
.end

.sub below :method
    .param int limit
    .local pmc state
    state = getattribute self, 'state'
    $I0 = state
    $I0 *= 48271
    $I0 %= 2147483647
    state = $I0
    $I0 %= limit
    .return ($I0)
.end

.namespace ['Order']

# The side is 1 for a buyer and -1 for a seller.
.sub setup :method
    .param pmc owner
    .param int side
    .param int price
    .param int quantity
    setattribute self, 'owner', owner
    $P0 = box side
    setattribute self, 'side', $P0
    $P0 = box price
    setattribute self, 'price', $P0
    $P0 = box quantity
    setattribute self, 'remaining', $P0
    .return (self)
.end

.sub side :method
    $P0 = getattribute self, 'side'
    .return ($P0)
.end

.sub price :method
    $P0 = getattribute self, 'price'
    .return ($P0)
.end

.sub remaining :method
    $P0 = getattribute self, 'remaining'
    .return ($P0)
.end

.sub visible :method
    .tailcall self.'remaining'()
.end

.sub may_rest :method
    .return (1)
.end

.sub accepts :method
    .param int offered
    $I0 = self.'price'()
    $I1 = self.'side'()
    $I0 -= offered
    $I0 *= $I1
    $I0 = isge $I0, 0
    .return ($I0)
.end

.sub fill :method
    .param int quantity
    .param int price
    .local pmc remaining, owner
    remaining = getattribute self, 'remaining'
    remaining -= quantity
    owner = getattribute self, 'owner'
    $I0 = self.'side'()
    $I0 *= quantity
    owner.'settle'($I0, price)
.end

.namespace ['MarketOrder']

.sub accepts :method
    .param int offered
    .return (1)
.end

.sub may_rest :method
    .return (0)
.end

.namespace ['IcebergOrder']

.sub visible :method
    $I0 = self.'remaining'()
    if $I0 <= 20 goto done
    $I0 = 20
  done:
    .return ($I0)
.end

.namespace ['Book']

.sub init :vtable :method
    $P0 = box 1000
    setattribute self, 'last_price', $P0
    $P0 = box 0
    setattribute self, 'trades', $P0
    self.'clear'()
.end

.sub clear :method
    $P0 = new 'ResizablePMCArray'
    setattribute self, 'bids', $P0
    $P0 = new 'ResizablePMCArray'
    setattribute self, 'asks', $P0
.end

.sub queue :method
    .param int side
    if side < 0 goto selling
    $P0 = getattribute self, 'bids'
    .return ($P0)
  selling:
    $P0 = getattribute self, 'asks'
    .return ($P0)
.end

# The best order is kept last, where it is cheap to remove.
.sub rest :method
    .param pmc order
    .local pmc queue, ahead
    .local int at, price
    $I0 = order.'side'()
    queue = self.'queue'($I0)
    price = order.'price'()
    at = elements queue
  sink:
    if at == 0 goto place
    $I0 = at - 1
    ahead = queue[$I0]
    $I1 = ahead.'accepts'(price)
    unless $I1 goto place
    queue[at] = ahead
    dec at
    goto sink
  place:
    queue[at] = order
.end

.sub submit :method
    .param pmc order
    .local pmc opposite, best
    .local int wanted, quantity, price
    $I0 = order.'side'()
    neg $I0
    opposite = self.'queue'($I0)
  match:
    wanted = order.'remaining'()
    if wanted == 0 goto done
    unless opposite goto unmatched
    best = opposite[-1]
    price = best.'price'()
    $I0 = order.'accepts'(price)
    unless $I0 goto unmatched
    quantity = best.'visible'()
    if quantity <= wanted goto trade
    quantity = wanted
  trade:
    order.'fill'(quantity, price)
    best.'fill'(quantity, price)
    self.'record'(price)
    $I0 = best.'remaining'()
    if $I0 > 0 goto match
    best = pop opposite
    goto match
  unmatched:
    $I0 = order.'may_rest'()
    unless $I0 goto done
    self.'rest'(order)
  done:
.end

.sub record :method
    .param int price
    $P0 = getattribute self, 'trades'
    inc $P0
    $P0 = box price
    setattribute self, 'last_price', $P0
.end

.namespace ['Trader']

.sub init :vtable :method
    $P0 = box 0
    setattribute self, 'cash', $P0
    $P0 = box 0
    setattribute self, 'shares', $P0
.end

.sub settle :method
    .param int shares
    .param int price
    $P0 = getattribute self, 'shares'
    $P0 += shares
    $I0 = shares * price
    $P0 = getattribute self, 'cash'
    $P0 -= $I0
.end

.sub choose_side :method
    .param int price
    .param pmc random
    $I0 = random.'below'(2)
    $I0 *= 2
    dec $I0
    .return ($I0)
.end

.sub blank_order :method
    $P0 = new ['Order']
    .return ($P0, 40)
.end

.sub act :method
    .param pmc book
    .param pmc random
    .local pmc order
    .local int price, side, largest, quantity
    $P0 = getattribute book, 'last_price'
    price = $P0
    side = self.'choose_side'(price, random)
    (order, largest) = self.'blank_order'()
    $I0 = random.'below'(12)
    $I0 -= 8
    $I0 *= side
    price += $I0
    quantity = random.'below'(largest)
    inc quantity
    order = order.'setup'(self, side, price, quantity)
    book.'submit'(order)
.end

.namespace ['Speculator']

.sub blank_order :method
    $P0 = new ['MarketOrder']
    .return ($P0, 60)
.end

.namespace ['Fund']

.sub choose_side :method
    .param int price
    .param pmc random
    $I0 = random.'below'(40)
    $I0 += 980
    if price > $I0 goto sell
    .return (1)
  sell:
    .return (-1)
.end

.sub blank_order :method
    $P0 = new ['IcebergOrder']
    .return ($P0, 120)
.end

.namespace []

.sub define_class
    .param string name
    .param string attributes
    $P0 = newclass name
    $P1 = split ' ', attributes
  attribute:
    $S0 = shift $P1
    addattribute $P0, $S0
    if $P1 goto attribute
.end

.sub main :main
    .param pmc argv
    .local pmc random, book, traders, trader
    .local int orders, sent, checksum
    orders = argv[1]
    define_class('Random', 'state')
    define_class('Order', 'owner side price remaining')
    define_class('Book', 'bids asks last_price trades')
    define_class('Trader', 'cash shares')
    $P0 = subclass 'Order', 'MarketOrder'
    $P0 = subclass 'Order', 'IcebergOrder'
    $P0 = subclass 'Trader', 'Speculator'
    $P0 = subclass 'Trader', 'Fund'

    random = new ['Random']
    book = new ['Book']
    traders = new 'ResizablePMCArray'
    $P0 = split ' ', 'Trader Fund Trader Speculator Trader Trader Speculator Fund Trader'
  admit:
    $S0 = shift $P0
    trader = new $S0
    push traders, trader
    if $P0 goto admit

    sent = 0
  trading:
    if sent >= orders goto closed
    $I0 = elements traders
    $I0 = random.'below'($I0)
    trader = traders[$I0]
    trader.'act'(book, random)
    inc sent
    $I0 = sent % 500
    if $I0 goto trading
    book.'clear'()
    goto trading

  closed:
    checksum = 0
    $P0 = iter traders
  account:
    trader = shift $P0
    $P1 = getattribute trader, 'cash'
    $P2 = getattribute trader, 'shares'
    $I1 = $P1
    $I2 = $P2
    $I1 += $I2
    abs $I1
    checksum *= 31
    checksum += $I1
    checksum %= 1000000007
    if $P0 goto account

    $P0 = getattribute book, 'trades'
    print 'trades '
    say $P0
    $P0 = getattribute book, 'last_price'
    print 'last price '
    say $P0
    print 'accounts '
    say checksum
.end
