#!/usr/bin/env corella
# Changes to a class whose descendants have instances.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    parent_with_attributes()
    core_parent()
    overflowed_instance()
    methods()
    done_testing()
.end

.sub parent_with_attributes
    .local pmc base, child, extra, old, untouched
    base = newclass 'Tree'
    child = subclass base, 'Oak'
    addattribute child, 'height'
    old = sapling()
    untouched = sapling()
    extra = newclass 'Labelled'
    addattribute extra, 'label'
    addparent base, extra

    $S0 = old.'greet'()
    is($S0, 'hello', "an old instance has the late parent's methods")
    $S0 = old
    is($S0, 'labelled', 'and its overrides')
    setattribute old, 'label', 'first'
    $S0 = getattribute old, 'label'
    is($S0, 'first', 'and its attributes')
    $I0 = getattribute old, 'height'
    is($I0, 3, 'and keeps its own')
    $P0 = typeof old
    $I0 = issame $P0, child
    ok($I0, 'and its class')

    $P0 = sapling()
    setattribute $P0, 'label', 'second'
    $S0 = freeze $P0
    $P0 = thaw $S0
    $P0 = clone $P0
    $S0 = getattribute $P0, 'label'
    is($S0, 'second', "a new instance's attribute survives freeze and clone")

    extra = newclass 'Aged'
    addattribute extra, 'age'
    addparent base, extra
    setattribute old, 'age', 40
    $S0 = getattribute old, 'label'
    is($S0, 'first', 'a second late parent loses nothing')
    untouched = clone untouched
    $P0 = getattribute untouched, ['Aged'], 'age'
    is_null($P0, 'an instance catches up with both at once')

    .fails({addparent child, extra}, 'Modifications to classes are not allowed after instantiation')
    $P0 = get_class 'Class'
    .fails({addparent base, $P0}, 'Modifications to classes are not allowed after instantiation')
.end

.sub sapling
    $P0 = new 'Oak'
    setattribute $P0, 'height', 3
    .return ($P0)
.end

.sub core_parent
    $P0 = newclass 'Shelf'
    $P1 = subclass $P0, 'Rack'
    $P2 = new $P1
    $P3 = get_class 'Hash'
    addparent $P0, $P3
    $P2['top'] = 4
    $I0 = $P2['top']
    is($I0, 4, 'an old instance gains a core parent')
.end

.sub overflowed_instance
    $P0 = subclass 'Integer', 'Count'
    $P1 = subclass $P0, 'Tally'
    $P2 = new $P1
    $P2 = 9223372036854775807
    inc $P2
    $P3 = get_class 'Aged'
    addparent $P0, $P3
    setattribute $P2, 'age', 1
    $S0 = $P2
    is($S0, '9223372036854775808', 'an instance that overflowed keeps its value')
    isa_ok($P2, 'Aged')
.end

.sub methods
    .const 'Sub' greet = 'greet'
    $P0 = newclass 'Top'
    $P1 = subclass $P0
    $P1 = subclass $P1
    $P2 = new $P1
    $I0 = can $P2, 'late'
    nok($I0, 'a method is missing')
    addmethod $P0, 'late', greet
    $I0 = can $P2, 'late'
    ok($I0, 'until an ancestor gets it')
    $P0.'remove_method'('late')
    $I0 = can $P2, 'late'
    nok($I0, 'and again once that loses it')
.end

.namespace ['Labelled']

.sub greet :method
    .return ('hello')
.end

.sub get_string :vtable
    .return ('labelled')
.end
