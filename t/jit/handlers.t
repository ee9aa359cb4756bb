#!/usr/bin/env corella
# Fast paths, and ops that run with no frame, do what the op does.

.HLL 'mapped'
.include 'warnings.pasm'

.sub main :main
    .include 'test_more.pir'
    shift_array_or_iterator()
    sprintf_morphs()
    iterate_override()
    pop_into_mapped_box()
    forward_to_proxy()
    export_destination()
    warning_place()
    done_testing()
.end

.sub first_of
    .param pmc source
    $P0 = shift source
    .return ($P0)
.end

.sub shift_array_or_iterator
    .local int round
    $P0 = new 'Hash'
    $P0['key'] = 1
  loop:
    $P1 = split '', 'a'
    $I0 = round % 10
    unless $I0 >= 7 goto take
    $P1 = iter $P0
  take:
    $S0 = first_of($P1)
    inc round
    if round < 100 goto loop
    is($S0, 'key', 'one shift serves arrays and iterators')
.end

.sub sprintf_morphs
    .local int round, sum
    $P0 = box '%d.5'
    $P1 = new 'FixedIntegerArray', 1
    $P1[0] = 3
  loop:
    $P2 = box 1
    if round < 90 goto read
    $P3 = $P2
  read:
    unless null $P3 goto write
    $P3 = box ''
  write:
    $I0 = elements $P1
    inc $P2
    sprintf $P3, $P0, $P1
    $I0 = $P2
    sum += $I0
    inc round
    if round < 100 goto loop
    is(sum, 210, 'sprintf may change the class of its target')
.end

.sub total
    .param pmc list
    $P0 = new 'ArrayIterator', list
  loop:
    $P1 = shift $P0
    $I1 = $P1
    $I0 += $I1
    if $P0 goto loop
    .return ($I0)
.end

.sub iterate_override
    $P0 = split '', '1111111111111111111111111111111111111111111111111111111111111111'
    $I0 = total($P0)
    $I0 = total($P0)
    $P0 = subclass 'ResizablePMCArray', 'Indexes'
    $P0 = new 'Indexes'
    $P0 = 5
    $I0 = total($P0)
    is($I0, 15, 'an iterator skips nothing when it meets an override')
.end

.sub pop_into_mapped_box
    .local int round
    $P0 = subclass 'Integer', 'Counted'
    $P1 = getinterp
    $P1.'hll_map'('Integer', $P0)
    $P0 = new 'ResizableFloatArray'
    $P1 = new 'ResizableIntegerArray'
  loop:
    push $P0, 0.5
    push $P1, round
    $P3 = last_of($P0)
    inc round
    if round < 100 goto loop
    $P3 = last_of($P1)
    $I0 = $P3
    is($I0, 99, 'pop loses nothing when boxing runs init')
.end

.sub last_of
    .param pmc list
    $P0 = pop list
    .return ($P0)
.end

.sub forward_to_proxy
    .local int round, sum
    $P0 = subclass 'Integer', 'Forwarding'
    $P0 = new 'Forwarding'
    $P0 = 2
  loop:
    $I0 = $P0
    sum += $I0
    inc round
    if round < 100 goto loop
    is(sum, 300, 'an override reaches its native base through the proxy')
.end

.sub export_destination
    .local int round
    $P0 = get_hll_global ['Elsewhere'], 'destination'
  loop:
    $P1 = $P0()
    inc round
    if round < 100 goto loop
    $P1 = $P1.'destination'()
    $S0 = $P1
    is($S0, 'Elsewhere', 'an Exporter exports to the namespace of the sub that made it')
.end

.namespace ['Elsewhere']

.sub destination
    $P0 = new 'Exporter'
    .return ($P0)
.end

.namespace []

.sub text_of
    .param pmc value
    $S0 = value
    .return ($S0)
.end

.sub warning_place
    .local int round
    $P0 = new 'StringHandle'
    $P0.'open'('errors', 'w')
    $P1 = getstderr
    setstderr $P0
    $P2 = new 'Undef'
  loop:
    if round != 50 goto read
    warningson .PARROT_WARNINGS_UNDEF_FLAG
  read:
    $S0 = text_of($P2)
    inc round
    if round < 100 goto loop
    setstderr $P1
    $S0 = $P0.'readall'()
    $P0 = split 'text_of', $S0
    $I0 = elements $P0
    is($I0, 51, 'each warning names the sub that it arose in')
.end

.namespace ['Indexes']
.sub get_pmc_keyed_int :vtable
    .param int index
    inc index
    .return (index)
.end

.namespace ['Counted']
.sub init :vtable
.end

.namespace ['Forwarding']
.sub get_integer :vtable
    $P0 = getattribute self, ['Integer'], 'proxy'
    $I0 = $P0
    inc $I0
    .return ($I0)
.end
