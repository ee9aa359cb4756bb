# Matches limit, iceberg and market orders by price and time on a few order books,
# and settles each trade between the traders' accounts.
# size: 400000

.namespace ['Random']

.sub 'init' :vtable
    $P0 = box 20011
    setattribute self, 'state', $P0
.end

.sub 'below' :method
    .param int limit
    $P0 = getattribute self, 'state'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

.namespace ['Account']

.sub 'init' :vtable
    $P0 = box 0
    setattribute self, 'cash', $P0
    $P0 = box 0
    setattribute self, 'shares', $P0
.end

.sub 'settle' :method
    .param int shares
    .param int price
    $P0 = getattribute self, 'shares'
    $P0 += shares
    $I0 = shares * price
    $P0 = getattribute self, 'cash'
    $P0 -= $I0
.end

# A plain limit order. Its side is 1 to buy and -1 to sell.
.namespace ['Order']

.sub 'setup' :method
    .param pmc account
    .param pmc side
    .param pmc price
    .param pmc remaining
    setattribute self, 'account', account
    setattribute self, 'side', side
    setattribute self, 'price', price
    setattribute self, 'remaining', remaining
.end

.sub 'remaining' :method
    $P0 = getattribute self, 'remaining'
    .return ($P0)
.end

.sub 'visible' :method
    .tailcall self.'remaining'()
.end

.sub 'may_rest' :method
    .return (1)
.end

.sub 'accepts' :method
    .param int offer
    $P0 = getattribute self, 'price'
    $I0 = $P0
    $I0 -= offer
    $P0 = getattribute self, 'side'
    $I1 = $P0
    $I0 *= $I1
    $I0 = isge $I0, 0
    .return ($I0)
.end

.sub 'fill' :method
    .param int shares
    .param int price
    $P0 = getattribute self, 'remaining'
    $P0 -= shares
    $P0 = getattribute self, 'side'
    $I0 = $P0
    $I0 *= shares
    $P0 = getattribute self, 'account'
    $P0.'settle'($I0, price)
.end

.namespace ['IcebergOrder']

.sub 'visible' :method
    $I0 = self.'remaining'()
    if $I0 <= 25 goto done
    $I0 = 25
  done:
    .return ($I0)
.end

.namespace ['MarketOrder']

.sub 'accepts' :method
    .param int offer
    .return (1)
.end

.sub 'may_rest' :method
    .return (0)
.end

# One side of a book: a binary heap with the most urgent order on top.
.namespace ['Queue']

.sub 'init' :vtable
    $P0 = new 'ResizablePMCArray'
    setattribute self, 'heap', $P0
.end

.sub 'best' :method
    $P0 = getattribute self, 'heap'
    $P1 = $P0[0]
    .return ($P1)
.end

.sub 'insert' :method
    .param pmc order
    .local pmc heap, rank, parent
    .local int slot, above
    heap = getattribute self, 'heap'
    rank = getattribute order, 'rank'
    slot = elements heap
  rise:
    if slot == 0 goto place
    above = slot - 1
    above /= 2
    parent = heap[above]
    $P0 = getattribute parent, 'rank'
    if $P0 < rank goto place
    heap[slot] = parent
    slot = above
    goto rise
  place:
    heap[slot] = order
.end

.sub 'remove_best' :method
    .local pmc heap, last, rank, child, child_rank
    .local int slot, below, count
    heap = getattribute self, 'heap'
    last = pop heap
    count = elements heap
    if count == 0 goto done
    rank = getattribute last, 'rank'
    slot = 0
  sink:
    below = slot * 2
    inc below
    if below >= count goto place
    child = heap[below]
    child_rank = getattribute child, 'rank'
    $I0 = below + 1
    if $I0 >= count goto compare
    $P0 = heap[$I0]
    $P1 = getattribute $P0, 'rank'
    if child_rank < $P1 goto compare
    below = $I0
    child = $P0
    child_rank = $P1
  compare:
    if rank < child_rank goto place
    heap[slot] = child
    slot = below
    goto sink
  place:
    heap[slot] = last
  done:
.end

.namespace ['Book']

.sub 'init' :vtable
    $P0 = new 'Queue'
    setattribute self, 'bids', $P0
    $P0 = new 'Queue'
    setattribute self, 'asks', $P0
    $P0 = box 5000
    setattribute self, 'last_price', $P0
    $P0 = box 0
    setattribute self, 'volume', $P0
.end

.sub 'submit' :method
    .param pmc order
    .param int arrival
    .local pmc own, opposite, side, resting
    .local int wanted, shares, price
    side = getattribute order, 'side'
    own = getattribute self, 'bids'
    opposite = getattribute self, 'asks'
    if side > 0 goto match
    $P0 = own
    own = opposite
    opposite = $P0
  match:
    wanted = order.'remaining'()
    if wanted == 0 goto done
    resting = opposite.'best'()
    if null resting goto unmatched
    $P0 = getattribute resting, 'price'
    price = $P0
    $I0 = order.'accepts'(price)
    unless $I0 goto unmatched
    shares = resting.'visible'()
    if shares <= wanted goto trade
    shares = wanted
  trade:
    order.'fill'(shares, price)
    resting.'fill'(shares, price)
    $P0 = getattribute self, 'last_price'
    $P0 = price
    $P0 = getattribute self, 'volume'
    $P0 += shares
    $I0 = resting.'remaining'()
    if $I0 > 0 goto match
    opposite.'remove_best'()
    goto match
  unmatched:
    $I0 = order.'may_rest'()
    unless $I0 goto done
    # One number orders by price first and by arrival second.
    $P0 = getattribute order, 'price'
    $P0 = $P0 * side
    $P0 *= -100000000
    $P0 += arrival
    setattribute order, 'rank', $P0
    own.'insert'(order)
  done:
.end

.namespace []

.sub 'define_class'
    .param string name
    .param string attributes
    $P0 = newclass name
    $P1 = split ' ', attributes
  next:
    $S0 = shift $P1
    addattribute $P0, $S0
    if $P1 goto next
.end

.sub 'instances'
    .param string class_name
    .param int count
    $P0 = new 'ResizablePMCArray'
  next:
    $P1 = new class_name
    push $P0, $P1
    dec count
    if count goto next
    .return ($P0)
.end

.sub 'main' :main
    .param pmc argv
    .local pmc random, books, accounts, kinds, book, account, order
    .local int total, arrival, side, price, shares
    total = argv[1]
    define_class('Random', 'state')
    define_class('Account', 'cash shares')
    define_class('Order', 'account side price remaining rank')
    define_class('Queue', 'heap')
    define_class('Book', 'bids asks last_price volume')
    $P0 = subclass 'Order', 'IcebergOrder'
    $P0 = subclass 'Order', 'MarketOrder'
    random = new 'Random'
    books = instances('Book', 4)
    accounts = instances('Account', 50)
    kinds = split ' ', 'Order Order Order Order IcebergOrder MarketOrder'

    arrival = 0
  next_order:
    $I0 = random.'below'(4)
    book = books[$I0]
    $I0 = random.'below'(50)
    account = accounts[$I0]
    side = random.'below'(2)
    side *= 2
    dec side
    $P0 = getattribute book, 'last_price'
    price = $P0
    $I0 = random.'below'(21)
    $I0 -= 10
    price += $I0
    shares = random.'below'(100)
    inc shares
    $I0 = random.'below'(6)
    $S0 = kinds[$I0]
    order = new $S0
    order.'setup'(account, side, price, shares)
    book.'submit'(order, arrival)
    inc arrival
    if arrival < total goto next_order

  next_book:
    book = shift books
    $P0 = getattribute book, 'volume'
    print 'volume '
    print $P0
    $P0 = getattribute book, 'last_price'
    print ', last price '
    say $P0
    if books goto next_book
    account = accounts[0]
    $P0 = getattribute account, 'shares'
    print 'first account: shares '
    print $P0
    $P0 = getattribute account, 'cash'
    print ', cash '
    say $P0
.end
