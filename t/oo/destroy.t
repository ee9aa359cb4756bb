#!/usr/bin/env corella
# `destroy` overrides. A stale word on the native stack may keep an object a while longer, so the
# tests make many and allow for a few.

.const int MANY = 50
.const int FEW = 5

.sub main :main
    .include 'test_more.pir'
    $P0 = newclass 'Counted'
    addattribute $P0, 'part'
    $P0 = newclass 'Phoenix'
    addattribute $P0, 'part'
    $P0 = newclass 'Breeder'
    $P0 = subclass 'Integer', 'Number'
    $P0 = new 'Hash'
    set_global 'counts', $P0
    $P0 = new 'ResizablePMCArray'
    set_global 'risen', $P0

    dropped_and_kept()
    every_way_to_be_made()
    resurrection()
    without_a_sweep()
    objects_made_by_destroy()
    late_override()
    done_testing()
.end

.sub count
    .param string what
    $P0 = get_global 'counts'
    $I0 = $P0[what]
    inc $I0
    $P0[what] = $I0
.end

# Collects, and checks that nearly all objects of this kind have been destroyed, and none twice.
.sub all_destroyed
    .param string what
    .param int made :optional
    if made goto collect
    made = MANY
  collect:
    sweep 1
    sweep 1
    $P0 = get_global 'counts'
    $I0 = $P0[what]
    $I1 = made - $I0
    $I2 = isge $I1, 0
    $I3 = isle $I1, FEW
    $I2 = and $I2, $I3
    ok($I2, what)
.end

.sub counted
    .param string what
    $P0 = new 'Counted'
    $P1 = box what
    setattribute $P0, 'part', $P1
    .return ($P0)
.end

.sub many_times
    .param string name
    .param int times :optional
    if times goto start
    times = MANY
  start:
    $P0 = get_global name
  again:
    $P0()
    dec times
    if times goto again
.end

.sub drop_one
    counted('dropped')
.end

.sub dropped_and_kept
    $P0 = counted('kept')
    many_times('drop_one')
    all_destroyed('dropped')
    $P1 = get_global 'counts'
    $I0 = $P1['kept']
    is($I0, 0, 'a live object is not destroyed')
    set_global 'kept', $P0
.end

.sub clone_one
    $P0 = get_global 'model'
    $P0 = clone $P0
.end

.sub thaw_one
    $P0 = get_global 'model'
    $S0 = freeze $P0
    $P0 = thaw $S0
.end

.sub overflow_one
    $P0 = new 'Number'
    $P0 = 9223372036854775807
    inc $P0
.end

.sub there_and_back
    $P0 = box 1
    $P1 = get_class 'Number'
    $P2 = box 2
    morph $P0, $P1
    copy $P0, $P2
    morph $P0, $P1
.end

.sub every_way_to_be_made
    $P0 = counted('cloned')
    set_global 'model', $P0
    many_times('clone_one')
    all_destroyed('cloned')
    set_global 'first model', $P0
    $P0 = counted('thawed')
    set_global 'model', $P0
    many_times('thaw_one')
    all_destroyed('thawed')
    $P0 = box 'changed its native part'
    set_global 'label', $P0
    many_times('overflow_one')
    all_destroyed($P0)
    # They are counted together, since a straggler from above would be counted here too.
    many_times('there_and_back')
    $I0 = 2 * MANY
    all_destroyed($P0, $I0)
.end

.sub phoenix
    $P0 = new 'Phoenix'
    $S0 = repeat 'ash', 1000
    $S0 = substr $S0, 0, 60
    $P1 = new 'Hash'
    $P1['text'] = $S0
    setattribute $P0, 'part', $P1
.end

.sub resurrection
    many_times('phoenix')
    all_destroyed('risen')
    $P0 = get_global 'risen'
    $S1 = repeat 'ash', 20
    $I0 = 1
  next:
    $P1 = pop $P0
    $P1 = getattribute $P1, 'part'
    $S0 = $P1['text']
    $I1 = iseq $S0, $S1
    $I0 = and $I0, $I1
    if $P0 goto next
    ok($I0, 'a resurrected object is whole')
    all_destroyed('risen')
.end

.sub sum
    .param int a
    .param string b
    $I0 = length b
    a += $I0
    .return (a, b)
.end

.sub without_a_sweep
    $P0 = get_global 'counts'
    $I0 = 0
    $I1 = 0
  again:
    counted('unswept')
    $S0 = repeat 'x', 100000
    ($I1, $S0) = sum($I1, $S0)
    inc $I0
    if $I0 < 100 goto again
    is($I1, 10000000, 'the code that is interrupted does not notice')
    $I0 = $P0['unswept']
    $I0 = isgt $I0, 50
    ok($I0, 'an ordinary collection destroys')
.end

.sub make_breeder
    $P0 = new 'Breeder'
.end

.sub objects_made_by_destroy
    many_times('make_breeder', 10)
    sweep 1
    $P0 = get_class 'Breeder'
    $P0.'remove_vtable_override'('destroy')
    $P0 = get_global 'counts'
    $I0 = $P0['bred']
    $I0 = isgt $I0, 0
    ok($I0, 'a destroy that makes its like and collects does not hold the program up')
.end

.sub late_destroy
    .param pmc self
    count('late')
.end

.sub make_late
    $P0 = new 'Late'
.end

.sub late_override
    $P0 = newclass 'Late'
    many_times('make_late')
    $P1 = get_global 'late_destroy'
    $P0.'add_vtable_override'('destroy', $P1)
    many_times('make_late')
    all_destroyed('late')
.end

.namespace ['Counted']
.sub destroy :vtable
    $P0 = getattribute self, 'part'
    $P1 = get_hll_global 'count'
    $P1($P0)
.end

.namespace ['Number']
.sub destroy :vtable
    $P0 = get_hll_global 'label'
    $P1 = get_hll_global 'count'
    $P1($P0)
.end

.namespace ['Phoenix']
.sub destroy :vtable
    $P0 = get_hll_global 'risen'
    push $P0, self
    $P1 = get_hll_global 'count'
    $P1('risen')
.end

.namespace ['Breeder']
.sub destroy :vtable
    $P0 = get_hll_global 'count'
    $P0('bred')
    $P0 = new 'Breeder'
    null $P0
    sweep 1
.end
