#!/usr/bin/env corella
# A class lives as long as anything leads to it, and no longer.

.HLL 'mapping'
.include 'interpinfo.pasm'

.sub main :main
    .include 'test_more.pir'
    $P0 = newclass 'Base'
    addattribute $P0, 'name'
    garbage_is_freed()
    holders()
    new_classes_at_old_addresses()
    done_testing()
.end

.sub anonymous
    .param string answer
    $P0 = subclass 'Base'
    addattribute $P0, 'own'
    $P1 = box answer
    .lex 'answer', $P1
    .const 'Sub' method = 'answer'
    $P2 = newclosure method
    $P0.'add_method'('answer', $P2)
    $P0.'add_vtable_override'('get_string', $P2)
    .return ($P0)
.end

.sub answer :method :outer('anonymous') :subid('answer')
    $P0 = find_lex 'answer'
    .return ($P0)
.end

# Frees the classes that are dead, and puts others where they were.
.sub churn
    sweep 1
    $I0 = 0
  again:
    $P0 = anonymous('garbage')
    $P0.'add_static'('count', 'Integer')
    $P0 = new $P0
    inc $I0
    if $I0 < 100 goto again
    sweep 1
.end

.sub garbage_is_freed
    churn()
    $I0 = interpinfo .INTERPINFO_TOTAL_MEM_USED
    churn()
    churn()
    $I1 = interpinfo .INTERPINFO_TOTAL_MEM_USED
    $I1 -= $I0
    $I1 = islt $I1, 100000
    ok($I1, 'dead classes take no memory')
    $P0 = anonymous('first')
    $I0 = $P0
    churn()
    $P0 = anonymous('second')
    $I1 = $P0
    $I1 = isgt $I1, $I0
    ok($I1, 'a number is never given twice')
.end

.sub holders
    .local pmc object, child, big, entry, with_static
    $P0 = anonymous('instance')
    object = new $P0
    $P0 = anonymous('parent')
    child = subclass $P0
    $P0 = subclass 'Integer'
    addattribute $P0, 'own'
    big = new $P0
    setattribute big, 'own', 'variant'
    big = 9223372036854775807
    inc big
    $P0 = subclass 'Integer'
    entry = $P0.'find_vtable'('get_integer')
    with_static = anonymous('static')
    with_static.'add_static'('field', 'String')
    setattribute with_static, 'field', 'kept'
    $P0 = anonymous('mixin')
    $P1 = get_class 'Complex'
    addparent $P1, $P0
    $P0 = subclass 'Float'
    $P1 = get_class 'Float'
    $P2 = getinterp
    $P2.'hll_map'($P1, $P0)
    $I1 = $P0
    null $P0
    churn()

    $S0 = object.'answer'()
    is($S0, 'instance', 'an instance keeps its class')
    $P0 = new child
    $S0 = $P0
    is($S0, 'parent', 'a class keeps its parent')
    $P0 = getattribute big, 'own'
    is($P0, 'variant', 'an overflowed Integer keeps its class')
    $P0 = box 7
    $I0 = entry($P0)
    is($I0, 7, 'a vtable entry keeps its class')
    $P0 = getattribute with_static, 'field'
    is($P0, 'kept', 'a class keeps its static fields')
    $P0 = new 'Complex'
    $S0 = $P0.'answer'()
    is($S0, 'mixin', 'a core class keeps its mixins')
    $P0 = box 1.5
    $P0 = typeof $P0
    $I0 = $P0
    is($I0, $I1, 'a language keeps the classes that it maps')
    $P0 = get_class 'Base'
    $P1 = get_global 'added'
    $P0.'add_method'('added', $P1)
    $S0 = object.'added'()
    is($S0, 'added', 'a change reaches the children that are left')
.end

.sub added
    .param pmc self
    .return ('added')
.end

.sub kind :multi(Base)
    .param pmc object
    .return ('base')
.end

.sub kind :multi(_)
    .param pmc object
    .return ('other')
.end

.sub new_classes_at_old_addresses
    .local int wrong
    .local string expected, name
    $I0 = 0
  again:
    name = $I0
    $P0 = anonymous(name)
    expected = 'base'
    $I1 = $I0 % 3
    if $I1 goto make
    $P1 = get_class 'Base'
    $P0.'remove_parent'($P1)
    expected = 'other'
  make:
    $P0 = new $P0
    setattribute $P0, 'own', $I0
    $S0 = $P0.'answer'()
    $S1 = kind($P0)
    $I1 = getattribute $P0, 'own'
    if $S0 != name goto is_wrong
    if $S1 != expected goto is_wrong
    if $I1 == $I0 goto next
  is_wrong:
    inc wrong
  next:
    sweep 1
    inc $I0
    if $I0 < 100 goto again
    is(wrong, 0, 'no cache takes a new class for a dead one')
.end
