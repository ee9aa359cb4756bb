#!/usr/bin/env corella
# A core type's fields are attributes, in its subclasses too.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    own_value('Integer', 'iv', '42')
    own_value('Float', 'fv', '2.5')
    own_value('String', 'str_val', '17')
    own_value('Exception', 'message', '23')
    changing_native_part()
    two_native_bases()
    proxies()
    done_testing()
.end

.sub own_value
    .param string parent
    .param string field
    .param string text
    $P0 = subclass parent
    addattribute $P0, 'extra'
    $P1 = new $P0
    setattribute $P1, 'extra', 'kept'
    $P2 = box text
    setattribute $P1, field, $P2
    $S0 = $P1
    is($S0, text, field)
    $P3 = getattribute $P1, field
    is($P3, text, '... through getattribute')
    $S0 = getattribute $P1, 'extra'
    is($S0, 'kept', '... beside an added attribute')
    if parent == 'Exception' goto done
    $I0 = $P1
    $I1 = text
    is($I0, $I1, '... and as an int')
  done:
.end

.sub changing_native_part
    $P0 = subclass 'Integer', 'Tally'
    addattribute $P0, 'label'
    $P1 = new $P0
    setattribute $P1, 'label', 'sheep'
    $P1 = 2.5
    is($P1, 2.5, 'a float keeps its fraction')
    $P1 = 9223372036854775807
    inc $P1
    $S0 = $P1
    is($S0, '9223372036854775808', 'overflow keeps the whole value')
    $S0 = typeof $P1
    is($S0, 'Tally', 'the class stays')
    $S0 = getattribute $P1, 'label'
    is($S0, 'sheep', 'the attributes stay')
.end

.sub two_native_bases
    $P0 = subclass 'ResizablePMCArray', 'Both'
    $P1 = get_class 'Exception'
    addparent $P0, $P1
    $P2 = new $P0
    $I0 = getattribute $P2, 'severity'
    is($I0, 2, 'each native base is initialised')
    push $P2, 7
    setattribute $P2, 'severity', 4
    $P3 = clone $P2
    $I0 = pop $P3
    is($I0, 7, 'the first native base works')
    $I0 = getattribute $P3, 'severity'
    is($I0, 4, 'so does the second')
    .fails({$P4 = getattribute $P2, 'items'}, "Attribute 'items' is private")
.end

.sub proxies
    $P0 = subclass 'String', 'Shout'
    $P1 = new $P0
    $P2 = getattribute $P1, ['String'], 'proxy'
    $I0 = issame $P1, $P2
    ok($I0, 'the proxy is the object itself')
    $P1 = 'hey'
    is($P1, 'hey!', 'an override forwards through it')
    $P1 = 'ho'
    is($P1, 'ho!', '... each time')
    $P3 = get_class 'String'
    $I0 = isa $P3, 'PMCProxy'
    ok($I0, 'a core class isa PMCProxy')
    $I0 = isa $P0, ['PMCProxy']
    nok($I0, 'a user class is not')
.end

.namespace ['Shout']

.sub set_string_native :vtable
    .param string text
    $P0 = getattribute self, ['String'], 'proxy'
    text .= '!'
    $P0 = text
.end
