#!/usr/bin/env corella
# Hot calls whose arguments are flattened, and whose callees vary.

.sub main :main
    .include 'test_more.pir'
    .local pmc targets, list, options
    .local int i, total
    $P0 = newclass 'Tally'
    targets = new 'ResizablePMCArray'
    $P0 = get_global 'add_up'
    push targets, $P0
    $P0 = get_global 'scale'
    push targets, $P0
    $P0 = get_global 'by_type'
    push targets, $P0
  again:
    $I0 = i % 3
    $P0 = targets[$I0]
    list = numbers(i)
    options = new 'Hash'
    $I0 = i % 2
    unless $I0 goto call
    options['by'] = 10
  call:
    $I0 = forward($P0, list, options)
    total += $I0
    inc i
    if i < 120 goto again
    is(total, 1670, 'counts, names and callees may all vary')

    options = new 'Hash'
    options['other'] = 1
    $P0 = targets[1]
    $S0 = error_of($P0, list, options)
    is($S0, 'too many named arguments: 1 passed, 0 used', 'a mismatch is still an error')
    options['by'] = 0
    delete options['other']
    $S0 = error_of($P0, list, options)
    is($S0, 'scaled to nothing', "and so is the callee's own")

    options = new 'Hash'
    list = new 'ResizablePMCArray'
    $P1 = new 'Tally'
    push list, $P1
    $I0 = forward($P0, list, options)
    is($I0, 42, 'an argument may convert itself in PIR')
    $P0 = get_global 'ticks'
    $I0 = forward($P0, list, options)
    $I0 = forward($P0, list, options)
    is($I0, 2, 'and the callee may be a coroutine')

    methods()
    $I0 = by_position(5, 'extra' => 1)
    is($I0, 5, 'a named parameter that is filled by position excuses one unknown name')
    options['first'] = 1
    options['second'] = 2
    $P0 = get_global 'by_position'
    $S0 = error_of($P0, list, options)
    is($S0, "too many named arguments: 'first' not used", 'but not two')
    done_testing()
.end

# One site calls a native method and one in PIR by turns.
.sub methods
    .local pmc objects, array, list
    .local int i
    array = new 'ResizablePMCArray'
    objects = new 'ResizablePMCArray'
    push objects, array
    $P0 = new 'Tally'
    push objects, $P0
    list = numbers(0)
  again:
    $I0 = i % 2
    $P0 = objects[$I0]
    push_onto($P0, list)
    inc i
    if i < 100 goto again
    $I0 = elements array
    is($I0, 50, 'the native method has run once for each call')
    $P0 = get_global ['Tally'], 'pushes'
    is($P0, 50, 'and so has the other')
    list = numbers(1)
    push_eh refused
    push_onto(array, list)
  refused:
    pop_eh
    $I0 = elements array
    is($I0, 50, 'a native method that throws has done nothing')
.end

.sub push_onto
    .param pmc object
    .param pmc list
    object.'push'(list :flat)
.end

.sub forward
    .param pmc callee
    .param pmc list
    .param pmc options
    $I0 = callee(list :flat, options :flat :named)
    .return ($I0)
.end

.sub error_of
    .param pmc callee
    .param pmc list
    .param pmc options
    push_eh failed
    forward(callee, list, options)
    .return ('none')
  failed:
    .get_results ($P0)
    $S0 = $P0
    .return ($S0)
.end

# From one to four ints, counting down to 1.
.sub numbers
    .param int seed
    $P0 = new 'ResizableIntegerArray'
    $I0 = seed % 4
  more:
    $I1 = $I0 + 1
    push $P0, $I1
    dec $I0
    if $I0 >= 0 goto more
    .return ($P0)
.end

.sub add_up
    .param pmc values :slurpy
    .param pmc options :slurpy :named
    $I0 = elements values
    $I1 = elements options
    $I0 += $I1
    .return ($I0)
.end

.sub scale
    .param int first
    .param pmc rest :slurpy
    .param int by :named('by') :optional
    .param int has_by :opt_flag
    unless has_by goto done
    first *= by
    if first goto done
    die 'scaled to nothing'
  done:
    .return (first)
.end

.sub by_type :multi(Integer)
    .param pmc all :slurpy
    .param pmc options :slurpy :named
    .return (7)
.end

.sub by_type :multi(Integer, Integer, Integer)
    .param pmc all :slurpy
    .param pmc options :slurpy :named
    .return (70)
.end

.sub by_position
    .param int value :named('value')
    .return (value)
.end

.sub ticks
    .param pmc ignored
    .yield (1)
    .yield (2)
.end

.namespace ['Tally']

.sub '' :vtable('get_integer') :method
    .return (42)
.end

.sub push :method
    .param pmc value
    $P0 = get_global 'pushes'
    unless null $P0 goto count
    $P0 = box 0
    set_global 'pushes', $P0
  count:
    inc $P0
.end
