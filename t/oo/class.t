#!/usr/bin/env corella
# Class objects: names, tables, static fields, metaclasses, parents and overrides.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    names()
    tables()
    statics()
    metaclasses()
    parents()
    mixins()
    overrides()
    initializers()
    cloning()
    done_testing()
.end

.sub names
    $P0 = newclass ['Farm'; 'Goat']
    is($P0, 'Farm;Goat', 'full name')
    $S0 = $P0.'name'()
    is($S0, 'Goat', 'short name')
    .fails({$P0 = newclass ['Farm'; 'Goat']}, 'Class Goat already registered')
    .fails({$P0 = new ['Farm'; 'Yak']}, "Class '[ 'Farm' ; 'Yak' ]' not found")
    .fails({$P0 = new 'Object'}, 'Object must be created by a class')
    $P0 = newclass 'Exporter'
    $P1 = new 'Exporter'
    $S0 = $P1.'trade'()
    is($S0, 'wool', "a user class may take a core type's name")
.end

.sub table
    .param pmc class
    .param string name
    $P0 = inspect class, name
    $S0 = join ' ', $P0
    .return ($S0)
.end

.sub tables
    $P0 = subclass 'Integer', 'Parcel'
    $P0.'add_attribute'('owner')
    $P0.'add_attribute'('weight', 'Float')
    $P0.'add_attribute'('label', 'String')
    $S0 = table($P0, 'index_to_type')
    is($S0, 'Integer PMC Float String', 'index to type')
    $S0 = table($P0, 'mark_walk')
    is($S0, '1 3', 'mark walk')
    $S0 = table($P0, 'indexes')
    is($S0, '0 1 2 3', 'indexes')
    $P1 = inspect $P0, 'name_to_index'
    $I0 = $P1['weight']
    is($I0, 2, 'name to index')
    $P0.'add_attribute'('count', 'Integer')
    $P2 = new $P0
    setattribute $P2, 'count', '12.9'
    $P3 = getattribute $P2, 'count'
    $S0 = typeof $P3
    is($S0, 'Integer', 'a typed attribute boxes')
    is($P3, 12, '... what it converted')
    .fails({addattribute $P0, 'late'}, 'Modifications to classes are not allowed after instantiation')
.end

.sub statics
    $P0 = newclass 'Counter'
    $P0.'add_static'('made', 'Integer')
    setattribute $P0, 'made', 3
    $P0.'add_static'('last')
    $I0 = getattribute $P0, 'made'
    is($I0, 3, 'a static field survives the next one')
    $S0 = typeof $P0
    is($S0, 'Class', 'the class is still a Class')
    $P1 = get_class 'Parcel'
    .fails({$P2 = getattribute $P1, 'made'}, "No such attribute 'made'")
.end

.sub metaclasses
    $P0 = subclass 'Class', 'Singleton'
    addattribute $P0, 'instance'
    $P1 = box 'Moon'
    $P2 = new $P0, $P1
    $S0 = typeof $P2
    is($S0, 'Singleton', 'an instance of a subclass of Class')
    $P3 = new 'Moon'
    $P4 = $P2.'new'()
    $I0 = issame $P3, $P4
    ok($I0, 'its instantiate override serves new')
    $S0 = typeof $P3
    is($S0, 'Moon', '... and can call the core one')
    $P5 = box 1
    .fails({copy $P2, $P5}, 'A class cannot be morphed or overwritten')
.end

.sub parents
    $P0 = newclass 'Top'
    $P1 = subclass $P0, 'Left'
    $P2 = subclass $P0, 'Right'
    $P3 = subclass $P1, 'Bottom'
    addparent $P3, $P2
    $S0 = table($P3, 'all_parents')
    is($S0, 'Bottom Left Right Top', 'C3 order')
    $P4 = subclass $P0, 'Muddle'
    .fails({addparent $P4, $P1}, 'Could not build C3 linearization: ambiguous hierarchy')
    removeparent $P3, $P2
    $I0 = isa $P3, $P2
    nok($I0, 'a parent is removed')
.end

.sub mixins
    $P0 = new 'Float'
    $I0 = can $P0, 'greet'
    nok($I0, 'no method yet')
    $P1 = subclass 'Float', 'Greeter'
    $P2 = get_class 'Float'
    addparent $P2, $P1
    $S0 = $P0.'greet'()
    is($S0, 'hello', "a core class takes its own child as a mixin")
    $I0 = isa $P0, 'Greeter'
    ok($I0, '... which isa sees')
    removeparent $P2, $P1
    $I0 = isa $P0, 'Greeter'
    nok($I0, '... until it is removed')
.end

.sub overrides
    $P0 = subclass 'Integer', 'Money'
    $P1 = subclass $P0, 'Coin'
    $P2 = new $P1
    $P2 = 5
    .const 'Sub' priced = 'priced'
    $P0.'add_vtable_override'('get_string', priced)
    $S0 = $P2
    is($S0, '$5', 'a late override reaches descendants, and calls the core entry')
    $P0.'remove_vtable_override'('get_string')
    $S0 = $P2
    is($S0, '5', 'removing it restores the core entry')
    .fails({$P0.'find_vtable'('fly')}, "'fly' is not a valid vtable function name")
.end

.sub priced
    .param pmc self
    $P0 = get_class 'Integer'
    $P1 = $P0.'find_vtable'('get_string')
    $S0 = $P1(self)
    $S0 = concat '$', $S0
    .return ($S0)
.end

.sub initializers
    $P0 = subclass 'Hash', 'Record'
    addattribute $P0, 'title'
    $P1 = $P0.'new'('title' => 'Dr')
    $S0 = getattribute $P1, 'title'
    is($S0, 'Dr', 'named arguments set attributes')
    $I0 = elements $P1
    is($I0, 0, '... and nothing in the native base')
    .fails({$P0.'new'('rank' => 1)}, "No such attribute 'rank'")
.end

.sub cloning
    $P0 = get_class 'Parcel'
    $P1 = clone $P0
    is($P1, '', 'a clone of a class is anonymous')
    addattribute $P1, 'late'
    $S0 = table($P1, 'index_to_type')
    is($S0, 'Integer PMC Float String Integer PMC', '... and open again')
.end

.namespace ['Exporter']

.sub trade :method
    .return ('wool')
.end

.namespace ['Greeter']

.sub greet :method
    .return ('hello')
.end

.namespace ['Singleton']

.sub instantiate :vtable
    .param pmc initializer
    $P0 = getattribute self, 'instance'
    unless null $P0 goto done
    $P1 = get_class 'Class'
    $P2 = $P1.'find_vtable'('instantiate')
    $P0 = $P2(self, initializer)
    setattribute self, 'instance', $P0
  done:
    .return ($P0)
.end
