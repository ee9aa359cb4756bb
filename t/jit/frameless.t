#!/usr/bin/env corella
# What a sub can do without a frame gives the same results as it does with one.

.sub main :main
    .include 'test_more.pir'
    $I0 = repeat_call('guarded')
    is($I0, 19800, 'a handler in a hot sub catches what its callee throws')
    $I0 = repeat_call('with_native_methods')
    is($I0, 199990000, 'native methods')
    $I0 = repeat_call('with_fewer_results')
    is($I0, 199990000, 'results that are missing, or too many')
    $I0 = repeat_call('with_named_rest')
    is($I0, 200030000, 'a slurpy named parameter')
    $I0 = repeat_call('with_rare_frame')
    is($I0, 20, 'an op that seldom needs the frame')
    $I0 = repeat_call('across_languages')
    is($I0, 20000, 'a callee boxes in the types of its own language')
    $I0 = repeat_call('with_tests')
    is($I0, 70000, 'overrides that decide tests')
    $I0 = many_classes()
    is($I0, 210000, 'a call that meets many classes')
    $I0 = many_overrides()
    is($I0, 75000, 'an op that several classes override, and one does not')
    $I0 = stores_once()
    is($I0, 20000, 'a guard that fails after a store does not repeat the store')
    $I0 = aliases()
    is($I0, 40000, 'a store through one register is seen through another')
    done_testing()
.end

.sub repeat_call
    .param string name
    .local int i, sum
    $P0 = get_global name
  loop:
    $I0 = $P0(i)
    sum += $I0
    inc i
    if i < 20000 goto loop
    .return (sum)
.end

.sub guarded
    .param int i
    .local int reached
    push_eh caught
    refuse(i)
    reached = 1
    pop_eh
    .return (reached)
  caught:
    pop_eh
    $I0 = count_eh
    reached += $I0
    .return (reached)
.end

.sub refuse
    .param int i
    i %= 100
    if i goto done
    die 'refused'
  done:
.end

.sub with_native_methods
    .param int i
    $P0 = new 'ResizablePMCArray'
    $P0.'push'(i)
    $I0 = $P0.'pop'()
    .return ($I0)
.end

.sub with_fewer_results
    .param int i
    $I1 = 5
    ($I0, $I1) = one_or_three(i)
    $I0 += $I1
    .return ($I0)
.end

.sub one_or_three
    .param int i
    $I0 = i & 1
    if $I0 goto three
    .return (i)
  three:
    .return (i, 0, 'x')
.end

.sub with_named_rest
    .param int i
    .tailcall named_rest('a' => 1, 'b' => i, 'c' => 'x')
.end

.sub named_rest
    .param int a :named('a')
    .param pmc rest :slurpy :named
    $I0 = rest['b']
    $I1 = elements rest
    $I0 += $I1
    .return ($I0)
.end

.sub with_rare_frame
    .param int i
    .lex 'seen', $P1
    $I0 = 0
    i %= 1000
    if i != 999 goto done
    $P1 = box 1
    $P0 = getinterp
    $P0 = $P0['lexpad']
    $I0 = $P0['seen']
  done:
    .return ($I0)
.end

.sub across_languages
    .param int i
    $P0 = get_root_global ['other'], 'boxed'
    $P1 = $P0(i)
    $P2 = box i
    $I0 = isa $P1, 'Mine'
    $I1 = isa $P2, 'Mine'
    $I0 -= $I1
    .return ($I0)
.end

.sub with_tests
    .param int i
    .local int count
    $P0 = get_global 'ranked'
    $P1 = box i
    unless $P0 < $P1 goto not_less
    inc count
  not_less:
    $I0 = isge $P0, $P1
    count += $I0
    $I0 = iseq $P0, $P1
    count += $I0
    unless $P0 goto done
    count += 2
  done:
    .return (count)
.end

.sub '' :init
    $P0 = newclass 'Ranked'
    $P0 = new $P0
    set_global 'ranked', $P0
.end

.sub many_classes
    .local pmc objects
    .local int i, sum
    objects = new 'ResizablePMCArray'
    $P2 = compreg 'PIR'
  make:
    inc i
    $S0 = i
    $S0 = concat ".sub '' :anon\n.param pmc object\n.return (", $S0
    $S0 .= ")\n.end\n"
    $P1 = $P2($S0)
    $P1 = $P1[0]
    $P0 = new 'Class'
    $P0.'add_method'('number', $P1)
    $P0 = new $P0
    push objects, $P0
    if i < 20 goto make
    i = 0
  loop:
    $I0 = i % 20
    $P0 = objects[$I0]
    $I0 = $P0.'number'()
    sum += $I0
    inc i
    if i < 20000 goto loop
    .return (sum)
.end

.sub stores_once
    .local pmc counts, items
    .local int i
    counts = new 'FixedIntegerArray', 1
    items = new 'ResizableIntegerArray', 19000
  loop:
    $I0 = counts[0]
    inc $I0
    counts[0] = $I0
    $I1 = items[i]
    inc i
    if i < 20000 goto loop
    $I0 = counts[0]
    .return ($I0)
.end

.sub aliases
    .local pmc record, holder
    .local int i
    record = new 'Hash'
    record['n'] = 0
    holder = new 'FixedPMCArray', 1
    holder[0] = record
  loop:
    $P0 = holder[0]
    $I0 = record['n']
    inc $I0
    $P0['n'] = $I0
    $P1 = record['n']
    $P2 = $P0['n']
    $I0 = $P1
    inc $P2
    $I0 = $P1
    inc i
    if i < 20000 goto loop
    .return ($I0)
.end

.namespace ['Ranked']

.sub '' :vtable('cmp') :method
    .param int other
    other %= 3
    dec other
    .return (other)
.end

.sub '' :vtable('is_equal') :method
    .param int other
    other &= 1
    $N0 = other
    .return ($N0)
.end

.sub '' :vtable('get_bool') :method
    .return (-1)
.end

.HLL 'other'

.sub '' :init
    $P0 = subclass 'Integer', 'Mine'
    $P1 = get_class 'Integer'
    $P2 = getinterp
    $P2.'hll_map'($P1, $P0)
.end

.sub boxed
    .param int i
    $P0 = box i
    .return ($P0)
.end

.namespace []
.sub value_of
    .param pmc object
    $I0 = object
    .return ($I0)
.end

.sub many_overrides
    $P0 = newclass 'Two'
    $P0 = subclass $P0, 'AlsoTwo'
    $P0 = newclass 'Five'
    $P1 = split ' ', 'Two AlsoTwo Five Five'
    $P2 = new 'ResizablePMCArray'
  make:
    $S0 = shift $P1
    $P0 = new $S0
    push $P2, $P0
    if $P1 goto make
  again:
    if $I0 != 16000 goto call
    $P2[0] = 7
  call:
    $I1 = $I0 % 4
    $P0 = $P2[$I1]
    $I1 = value_of($P0)
    $I2 += $I1
    inc $I0
    if $I0 < 20000 goto again
    .return ($I2)
.end

.namespace ['Two']
.sub get_integer :vtable :method
    .return (2)
.end

.namespace ['Five']
.sub get_integer :vtable :method
    .return (5)
.end
