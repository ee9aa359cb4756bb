# Property-based testing: generators and properties are built from closures, and
# every counterexample found is shrunk until no smaller one fails.
# size: 3000

.sub 'make_random' :subid('make_random')
    .param pmc state
    .lex '$state', state
    .const 'Sub' below = 'random_below'
    $P0 = newclosure below
    .return ($P0)
.end

.sub '' :anon :subid('random_below') :outer('make_random')
    .param int limit
    $P0 = find_lex '$state'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

# A domain pairs two functions. draw(random) makes a value. shrink(value, fails)
# returns a smaller value that still fails, or null.
.sub 'domain'
    .param pmc draw
    .param pmc shrink
    $P0 = new ['Hash']
    $P0['draw'] = draw
    $P0['shrink'] = shrink
    .return ($P0)
.end

.sub 'naturals' :subid('naturals')
    .param pmc limit
    .lex '$limit', limit
    .const 'Sub' draw = 'naturals_draw'
    .const 'Sub' shrink = 'naturals_shrink'
    $P0 = newclosure draw
    .tailcall 'domain'($P0, shrink)
.end

.sub '' :anon :subid('naturals_draw') :outer('naturals')
    .param pmc random
    $P0 = find_lex '$limit'
    .tailcall random($P0)
.end

.sub '' :anon :subid('naturals_shrink')
    .param int value
    .param pmc fails
    .local int step, smaller
    step = value
  halve:
    if step == 0 goto minimal
    smaller = value - step
    $I0 = fails(smaller)
    if $I0 goto found
    step /= 2
    goto halve
  found:
    .return (smaller)
  minimal:
    null $P0
    .return ($P0)
.end

# A copy of the list with one item replaced, or dropped if there is no replacement.
.sub 'edited'
    .param pmc list
    .param int position
    .param pmc replacement :optional
    .param int replacing :opt_flag
    .local pmc copy
    .local int i, count
    copy = new ['ResizablePMCArray']
    count = elements list
    i = 0
  item:
    $P0 = list[i]
    if i != position goto keep
    unless replacing goto next
    $P0 = replacement
  keep:
    push copy, $P0
  next:
    inc i
    if i < count goto item
    .return (copy)
.end

.sub 'lists_of' :subid('lists_of')
    .param pmc element
    .param pmc longest
    .lex '$element', element
    .lex '$longest', longest
    .const 'Sub' draw = 'lists_draw'
    .const 'Sub' shrink = 'lists_shrink'
    $P0 = newclosure draw
    $P1 = newclosure shrink
    .tailcall 'domain'($P0, $P1)
.end

.sub '' :anon :subid('lists_draw') :outer('lists_of')
    .param pmc random
    .local pmc list, draw
    .local int count
    $P0 = find_lex '$element'
    draw = $P0['draw']
    $P0 = find_lex '$longest'
    count = random($P0)
    list = new ['ResizablePMCArray']
  item:
    $P0 = draw(random)
    push list, $P0
    dec count
    if count >= 0 goto item
    .return (list)
.end

.sub '' :anon :subid('lists_shrink') :outer('lists_of')
    .param pmc list
    .param pmc fails
    .local pmc position, shrink, fails_here, smaller
    .lex '@list', list
    .lex '&fails', fails
    .lex '$position', position
    .local int count
    count = elements list
    position = box 0
  drop:
    if position >= count goto shrink_items
    smaller = 'edited'(list, position)
    $I0 = fails(smaller)
    if $I0 goto done
    inc position
    goto drop
  shrink_items:
    $P0 = find_lex '$element'
    shrink = $P0['shrink']
    .const 'Sub' in_place = 'lists_fails_here'
    fails_here = newclosure in_place
    position = 0
    null smaller
  item:
    if position >= count goto done
    $P0 = list[position]
    $P1 = shrink($P0, fails_here)
    unless null $P1 goto found
    inc position
    goto item
  found:
    smaller = 'edited'(list, position, $P1)
  done:
    .return (smaller)
.end

.sub '' :anon :subid('lists_fails_here') :outer('lists_shrink')
    .param pmc candidate
    $P0 = find_lex '@list'
    $P1 = find_lex '$position'
    $P2 = 'edited'($P0, $P1, candidate)
    $P3 = find_lex '&fails'
    .tailcall $P3($P2)
.end

.sub 'each'
    .param pmc list
    .param pmc action
    $P0 = iter list
  item:
    unless $P0 goto done
    $P1 = shift $P0
    action($P1)
    goto item
  done:
.end

.sub 'total' :subid('total')
    .param pmc value
    .local pmc sum
    .lex '$sum', sum
    $I0 = does value, 'array'
    if $I0 goto nested
    .return (value)
  nested:
    sum = box 0
    .const 'Sub' accumulate = 'total_add'
    $P0 = newclosure accumulate
    'each'(value, $P0)
    .return (sum)
.end

.sub '' :anon :subid('total_add') :outer('total')
    .param pmc item
    $P0 = find_lex '$sum'
    $P1 = 'total'(item)
    $P2 = $P0 + $P1
    store_lex '$sum', $P2
.end

.sub 'longest_rise' :subid('longest_rise')
    .param pmc list
    .local pmc previous, run, best
    .lex '$previous', previous
    .lex '$run', run
    .lex '$best', best
    previous = box -1
    run = box 0
    best = box 0
    .const 'Sub' step = 'rise_step'
    $P0 = newclosure step
    'each'(list, $P0)
    .return (best)
.end

.sub '' :anon :subid('rise_step') :outer('longest_rise')
    .param pmc item
    $P0 = find_lex '$previous'
    store_lex '$previous', item
    $P1 = find_lex '$run'
    if item > $P0 goto rising
    $P1 = 0
  rising:
    inc $P1
    $P2 = find_lex '$best'
    if $P1 <= $P2 goto done
    assign $P2, $P1
  done:
.end

.sub 'stays_below' :subid('stays_below')
    .param pmc measure
    .param pmc bound
    .lex '&measure', measure
    .lex '$bound', bound
    .const 'Sub' holds = 'below_holds'
    $P0 = newclosure holds
    .return ($P0)
.end

.sub '' :anon :subid('below_holds') :outer('stays_below')
    .param pmc value
    $P0 = find_lex '&measure'
    $P1 = $P0(value)
    $P2 = find_lex '$bound'
    $I0 = islt $P1, $P2
    .return ($I0)
.end

.sub 'check' :subid('check')
    .param string title
    .param pmc domain
    .param pmc property
    .param pmc random
    .param int trials
    .local pmc calls, fails, draw, shrink, value
    .local int failures, steps, weight
    .lex '&property', property
    .lex '$calls', calls
    calls = box 0
    .const 'Sub' counted = 'check_fails'
    fails = newclosure counted
    draw = domain['draw']
    shrink = domain['shrink']
    failures = 0
    steps = 0
    weight = 0
  trial:
    value = draw(random)
    $I0 = fails(value)
    unless $I0 goto next
    inc failures
  reduce:
    $P0 = shrink(value, fails)
    if null $P0 goto minimal
    value = $P0
    inc steps
    goto reduce
  minimal:
    $I0 = 'total'(value)
    weight += $I0
  next:
    dec trials
    if trials > 0 goto trial
    $P0 = new ['ResizablePMCArray']
    push $P0, title
    push $P0, failures
    push $P0, steps
    push $P0, calls
    push $P0, weight
    $S0 = sprintf '%s: %d failures, %d shrinks, %d calls, weight %d', $P0
    say $S0
.end

.sub '' :anon :subid('check_fails') :outer('check')
    .param pmc value
    $P0 = find_lex '$calls'
    inc $P0
    $P1 = find_lex '&property'
    $I0 = $P1(value)
    $I0 = not $I0
    .return ($I0)
.end

.sub 'main' :main
    .param pmc argv
    .local pmc random, bytes, flat, nested, total, rise
    .local int trials
    trials = argv[1]
    random = 'make_random'(9001)
    bytes = 'naturals'(256)
    flat = 'lists_of'(bytes, 14)
    $P0 = 'lists_of'(bytes, 4)
    nested = 'lists_of'($P0, 5)
    total = get_global 'total'
    rise = get_global 'longest_rise'
    $P0 = 'stays_below'(total, 1200)
    'check'('small sum', flat, $P0, random, trials)
    $P0 = 'stays_below'(rise, 4)
    'check'('short rises', flat, $P0, random, trials)
    $P0 = 'stays_below'(total, 1500)
    'check'('small nested sum', nested, $P0, random, trials)
.end
