#!/usr/bin/env corella
# Small points of Parrot's behaviour on which programs rely.

.include 't/pmc/fails.pir'
.loadlib 'bit_ops'
.loadlib 'trans_ops'

.macro holds(object, expected, description)
    $S0 = typeof .object
    $S1 = .object
    $S0 .= ' '
    $S0 .= $S1
    is($S0, .expected, .description)
.endm

.sub main :main
    .include 'test_more.pir'
    results_of_ops()
    core_methods()
    overrides()
    exceptions()
    dispatch()
    done_testing()
.end

.sub results_of_ops
    .local pmc text, truth
    text = box '3'
    truth = new 'Boolean', 1
    $P0 = pow text, 2
    .holds($P0, 'Float 9', 'pow gives a Float')
    $P0 = not text
    .holds($P0, 'Boolean 0', 'not gives a Boolean')
    $P0 = shl truth, 3
    .holds($P0, 'Integer 8', 'a shifted Boolean keeps its bits')
    $P1 = new 'Undef'
    $P0 = add $P1, 1.5
    .holds($P0, 'Float 1.5', 'an Undef plus a float')
    $P0 = box 7
    $P1 = typeof $P0
    morph $P0, $P1
    .holds($P0, 'Integer 0', 'morph to the same core type starts afresh')
    $P0 = new 'ResizablePMCArray'
    push $P0, 5
    $I0 = exists $P0[0; 1]
    ok($I0, 'exists stops at an element that takes no keys')
.end

.sub core_methods
    $P0 = box 'abab'
    $I0 = $P0.'reverse_index'('a')
    is($I0, 2, 'reverse_index starts at the end')
    .fails({$P0.'replace'('a')}, 'wrong number of arguments: 2 passed, 3 expected')
    $P0 = new 'ByteBuffer'
    $P0 = 'abc'
    $S0 = $P0.'get_string_as'()
    is($S0, 'abc', 'a ByteBuffer decodes as ASCII by default')
.end

.sub overrides
    $P0 = subclass 'Integer', 'Gauge'
    addattribute $P0, 'unit'
    .local pmc gauge
    gauge = new 'Gauge', 4
    $S0 = getattribute gauge, 'unit'
    $S1 = gauge
    $S1 .= $S0
    is($S1, '4mm', 'new with an int runs init')

    $P0 = box 'negated into'
    $P0 = neg gauge
    is($P0, 'negated into', 'neg passes its destination')
    $P0 = box 'joined into'
    $P0 = concat gauge, 'x'
    is($P0, 'joined into', 'so does concat')

    .const 'Sub' many = 'many'
    $P0 = subclass 'String'
    $P0.'add_vtable_override'('get_string', many)
    $P0.'add_vtable_override'('get_number', many)
    $P1 = new $P0
    $P1 = '1'
    $P1 .= '2'
    $P1 += 3
    $I0 = $P1
    is($I0, 15, 'a change in place starts from the stored value')

    $P0 = get_class 'Integer'
    $P0.'add_vtable_override'('get_string', many)
    $S0 = gauge
    $P1 = box 1
    $S1 = $P1
    $P0.'remove_vtable_override'('get_string')
    is($S0, 'many', 'an override in a core class reaches its subclasses')
    is($S1, '1', 'but not its own instances')
.end

.sub many
    .param pmc self
    .return ('many')
.end

.sub exceptions
    push_eh caught
    die 'oops'
  caught:
    .get_results ($P0)
    pop_eh
    $P1 = $P0['handler']
    $S0 = typeof $P1
    is($S0, 'ExceptionHandler', 'an exception that a label caught has a handler')

    $P0 = new 'Hash'
    $P0['message'] = 'known'
    $P0['colour'] = 'unknown'
    $P1 = new 'Exception', $P0
    $S0 = $P1
    is($S0, 'known', 'an Exception passes over keys that it does not know')
.end

.sub dispatch
    $P0 = newclass 'Ink'
    $P1 = newclass 'Paper'
    $S0 = which($P0)
    $S1 = which($P1)
    $S0 .= $S1
    is($S0, 'inkother', 'a class object dispatches as its instances do')
    $S0 = ''
    $I0 = 0
  again:
    $S1 = which($P0)
    $S0 .= $S1
    $P0 = $P1
    inc $I0
    if $I0 < 2 goto again
    is($S0, 'inkother', 'at one call site too')
.end

.sub which :multi(_)
    .param pmc thing
    .return ('other')
.end

.sub which :multi(['Ink'])
    .param pmc thing
    .return ('ink')
.end

.namespace ['Gauge']

.sub init :vtable
    $P0 = box 'mm'
    setattribute self, 'unit', $P0
.end

.sub neg :vtable
    .param pmc destination
    .return (destination)
.end

.sub concatenate_str :vtable
    .param string text
    .param pmc destination
    .return (destination)
.end
