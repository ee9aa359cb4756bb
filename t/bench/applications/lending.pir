# Runs the desk of a lending library day by day: loans, renewals, waiting lists and fines.
# size: 11000

.const int TITLES = 600
.const int MEMBERS = 400
.const int LOAN_DAYS = 14
.const int LOAN_LIMIT = 6
.const int FINE_LIMIT = 300

.sub 'random'
    .param pmc library
    .param int limit
    $I0 = library['seed']
    $I0 = $I0 * 48271
    $I0 = $I0 % 2147483647
    library['seed'] = $I0
    $I0 = $I0 % limit
    .return ($I0)
.end

.sub 'tally'
    .param pmc library
    .param string event
    .param int amount
    $I0 = library['totals';event]
    $I0 += amount
    library['totals';event] = $I0
.end

.sub 'open_library'
    .local pmc library, books, members, genres, book, member
    .local int i
    library = new ['Hash']
    books = new ['Hash']
    members = new ['Hash']
    library['seed'] = 1876
    library['books'] = books
    library['members'] = members
    $P0 = new ['Hash']
    library['totals'] = $P0
    $P0 = new ['Hash']
    library['returns_by_day'] = $P0
    genres = split ' ', 'crime history poetry science travel'
    i = 0
  BOOK:
    book = new ['Hash']
    $I0 = 'random'(library, 5)
    $S0 = genres[$I0]
    book['genre'] = $S0
    $I0 = 'random'(library, 3)
    inc $I0
    book['on_shelf'] = $I0
    $I0 = 'random'(library, 20)
    $I0 += 10
    book['daily_fine'] = $I0
    $P0 = new ['ResizablePMCArray']
    book['waiting'] = $P0
    $S0 = i
    $S0 = concat 'B-', $S0
    book['code'] = $S0
    books[$S0] = book
    inc i
    if i < TITLES goto BOOK
    i = 0
  MEMBER:
    member = new ['Hash']
    member['owes'] = 0
    member['loan_count'] = 0
    $P0 = new ['Hash']
    member['loans'] = $P0
    $S0 = i
    $S0 = concat 'M-', $S0
    members[$S0] = member
    inc i
    if i < MEMBERS goto MEMBER
    .return (library)
.end

# Readers keep a book for up to twenty days, so some loans run late.
.sub 'plan_return'
    .param pmc library
    .param pmc loan
    .param int today
    .local pmc diary, pile
    .local string day
    $I0 = 'random'(library, 20)
    $I0 += today
    inc $I0
    day = $I0
    diary = library['returns_by_day']
    pile = diary[day]
    unless null pile goto ADD
    pile = new ['ResizablePMCArray']
    diary[day] = pile
  ADD:
    push pile, loan
.end

# Returns the outcome, under the name by which it is counted.
.sub 'borrow'
    .param pmc library
    .param pmc member
    .param pmc book
    .param int today
    .local pmc loan, waiting
    .local string code
    .local int loan_count, on_shelf
    code = book['code']
    $I0 = exists member['loans';code]
    if $I0 goto REFUSE
    loan_count = member['loan_count']
    if loan_count >= LOAN_LIMIT goto REFUSE
    on_shelf = book['on_shelf']
    if on_shelf == 0 goto RESERVE
    dec on_shelf
    book['on_shelf'] = on_shelf
    inc loan_count
    member['loan_count'] = loan_count
    loan = new ['Hash']
    loan['book'] = book
    loan['member'] = member
    $I0 = today + LOAN_DAYS
    loan['due'] = $I0
    loan['renewals'] = 0
    member['loans';code] = loan
    'plan_return'(library, loan, today)
    $S0 = book['genre']
    .return ($S0)
  RESERVE:
    waiting = book['waiting']
    $I0 = elements waiting
    if $I0 >= 4 goto REFUSE
    push waiting, member
    .return ('reserved')
  REFUSE:
    .return ('refused')
.end

.sub 'bring_back'
    .param pmc library
    .param pmc loan
    .param int today
    .local pmc book, member, waiting
    .local int fine
    book = loan['book']
    member = loan['member']
    waiting = book['waiting']
    $I0 = loan['due']
    fine = today - $I0
    if fine <= 0 goto ON_TIME
    $I0 = book['daily_fine']
    fine *= $I0
    $I0 = member['owes']
    $I0 += fine
    member['owes'] = $I0
    'tally'(library, 'late', 1)
    goto SHELVE
  ON_TIME:
    # A book may be renewed twice, unless somebody is waiting for it.
    if waiting goto SHELVE
    $I1 = loan['renewals']
    if $I1 >= 2 goto SHELVE
    $I0 = 'random'(library, 4)
    if $I0 goto SHELVE
    inc $I1
    loan['renewals'] = $I1
    $I0 = today + LOAN_DAYS
    loan['due'] = $I0
    'plan_return'(library, loan, today)
    'tally'(library, 'renewed', 1)
    .return ()
  SHELVE:
    $S0 = book['code']
    delete member['loans';$S0]
    $I0 = member['loan_count']
    dec $I0
    member['loan_count'] = $I0
    $I0 = book['on_shelf']
    inc $I0
    book['on_shelf'] = $I0
  OFFER:
    unless waiting goto DONE
    member = shift waiting
    $S0 = 'borrow'(library, member, book, today)
    'tally'(library, $S0, 1)
    if $S0 == 'refused' goto OFFER
  DONE:
.end

.sub 'serve_visitor'
    .param pmc library
    .param int today
    .local pmc member, book
    $I0 = 'random'(library, MEMBERS)
    $S0 = $I0
    $S0 = concat 'M-', $S0
    member = library['members';$S0]
    $I0 = member['owes']
    if $I0 < FINE_LIMIT goto CHOOSE
    'tally'(library, 'fines_paid', $I0)
    member['owes'] = 0
  CHOOSE:
    # Drawing twice makes the titles with low numbers the popular ones.
    $I0 = 'random'(library, TITLES)
    inc $I0
    $I0 = 'random'(library, $I0)
    $S0 = $I0
    $S0 = concat 'B-', $S0
    book = library['books';$S0]
    $S0 = 'borrow'(library, member, book, today)
    'tally'(library, $S0, 1)
.end

.sub 'main' :main
    .param pmc argv
    .local pmc library, diary, pile, events
    .local int days, today, visitors
    days = argv[1]
    library = 'open_library'()
    diary = library['returns_by_day']
    today = 0
  DAY:
    $S0 = today
    pile = diary[$S0]
    if null pile goto OPEN_DOORS
    delete diary[$S0]
    $P0 = iter pile
  RETURNED:
    unless $P0 goto OPEN_DOORS
    $P1 = shift $P0
    'bring_back'(library, $P1, today)
    goto RETURNED
  OPEN_DOORS:
    visitors = 'random'(library, 40)
    visitors += 40
  VISITOR:
    'serve_visitor'(library, today)
    dec visitors
    if visitors goto VISITOR
    inc today
    if today < days goto DAY

    events = split ' ', 'crime history poetry science travel reserved refused renewed late fines_paid'
  REPORT:
    $S0 = shift events
    $I0 = library['totals';$S0]
    print $S0
    print ': '
    say $I0
    if events goto REPORT
.end
