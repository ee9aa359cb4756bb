#!/usr/bin/env corella
# The old value of a result's register survives in compiled code, even as a box that was never allocated.

.sub main :main
    .include 'test_more.pir'
    push_eh caught
    $P0 = last_product(1)
    is($P0, 19999, 'an Integer from the trip before')
    $P0 = last_product(0.5)
    is($P0, 9999.5, 'a Float from the trip before')
    $I0 = shared_box()
    ok($I0, 'two registers that shared a box still do')
    $S0 = seen_by_override()
    is($S0, '40000', "an operator's override gets it as its destination")
    done_testing()
    .return ()
  caught:
    .get_results ($P0)
    $S0 = 'res'
    $S0 .= 'ume'
    $P0 = $P0[$S0]
    $P0()
.end

# The last trip multiplies null, and is resumed.
.sub last_product
    .param pmc factor
    .local pmc product
    .local int i
  loop:
    if i < 20000 goto multiply
    null factor
  multiply:
    product = factor * i
    if i == 20000 goto done
    inc i
    goto loop
  done:
    .return (product)
.end

.sub shared_box
    .local pmc factor, first, second
    .local int i
    factor = box 3
  loop:
    if i < 20000 goto multiply
    null factor
  multiply:
    first = factor * i
    if i == 20000 goto done
    second = first
    inc i
    goto loop
  done:
    $I0 = issame first, second
    .return ($I0)
.end

.sub seen_by_override
    .local pmc left, sum, special
    .local int i
    $P0 = newclass 'Witness'
    special = new $P0
    left = box 20001
  loop:
    if i < 20000 goto add
    left = special
  add:
    sum = left + i
    inc i
    if i <= 20000 goto loop
    .return (sum)
.end

.namespace ['Witness']

.sub add_int :vtable :method
    .param int right
    .param pmc destination
    .return (destination)
.end
