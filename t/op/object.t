#!/usr/bin/env corella
# Properties, copy, morph and the questions that ops ask of any object.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc object, mark
    object = box 1
    mark = box 'mark'
    setprop object, 'tag', mark
    $I1 = get_id object
    $P0 = new 'Exception', mark
    copy object, $P0
    is(object, 'mark', 'copy into a smaller object')
    $I2 = get_id object
    is($I1, $I2, '... keeps its identity')
    $P1 = getprop object, 'tag'
    is($P1, 'mark', '... and its properties')
    $P1 = clone object
    $P1 = prophash $P1
    is_null($P1, 'a clone has none')
    delprop object, 'tag'
    $P1 = getprop object, 'tag'
    is_null($P1, 'delprop')

    $P0 = get_class 'Float'
    morph object, $P0
    $P1 = typeof object
    $I0 = issame $P0, $P1
    ok($I0, 'morph')
    setprop object, '_ro', mark
    .fails({object = 2.5}, "set_number_native() in read-only instance of 'Float'")
    .fails({setattribute object, 'fv', 2.5}, "set_attr_str() in read-only instance of 'Float'")
    $P0 = box 0
    setprop object, '_ro', $P0
    object = 2.5
    is(object, 2.5, 'writable again')

    $I0 = isa object, 'Object'
    nok($I0, 'a core value is no Object')
    $I0 = does object, 'scalar'
    ok($I0, 'does')
    object = root_new ['parrot'; 'Integer'], 7
    is(object, 7, 'root_new')
    .fails({$P0 = find_method object, 'fly'}, "Method 'fly' not found for invocant of class 'Integer'")
    null object
    $I0 = does object, 'scalar'
    nok($I0, 'null does nothing')
    .fails({$I0 = isa object, 'Null'}, 'Null PMC access in isa()')
    done_testing()
.end
