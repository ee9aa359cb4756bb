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
    stored_values()
    objects_as_operands()
    handles()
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
    $P1 = $P0
    $P0 = not text
    .holds($P1, 'Boolean 0', 'not sets the object that its register holds')
    $P1 = box 'old'
    $P0 = $P1
    $P0 = shl truth, 3
    .holds($P1, 'String 8', 'so does a bit op')
    $P0 = bnots text
    $I0 = issame $P0, $P1
    ok($I0, 'and bnots')
    null $P0
    $P0 = shl truth, 3
    .holds($P0, 'Integer 8', 'in place of null it makes one')
    $P1 = box 2
    $P0 *= $P1
    .holds($P0, 'Float 16', 'an Integer multiplied in place by a PMC is a Float')
    $P1 += truth
    .holds($P1, 'Float 3', 'as is one that grows by anything but an Integer')
    $P1 = box 2
    $P1 *= 3
    .holds($P1, 'Integer 6', 'but not one multiplied by an int')
    null $S0
    setprop $P1, $S0, truth
    delprop $P1, $S0
    $P0 = getprop $P1, $S0
    is_null($P0, 'a property with a null name can be deleted')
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

# What a subclass inherits from a core type goes by the stored value.
.sub stored_values
    .const 'Sub' many = 'many'
    .const 'Sub' nine = 'nine'
    .local pmc text, count, list
    $P0 = subclass 'String', 'Label'
    $P0.'add_vtable_override'('get_string', many)
    text = new $P0
    text = 'ab'
    $P1 = box 'ab'
    $I0 = iseq text, $P1
    ok($I0, 'equality goes by the stored value')
    $I0 = cmp_str text, $P1
    is($I0, 0, 'as does order')
    $P1 = iter text
    $S0 = shift $P1
    is($S0, 'a', 'and iter')

    $P0 = subclass 'Integer', 'Counter'
    addattribute $P0, 'unit'
    $P0.'add_vtable_override'('set_integer_native', nine)
    count = new $P0
    setattribute count, 'unit', text
    $P1 = box 4
    assign count, $P1
    count += 2
    inc count
    .holds(count, 'Counter 7', 'assign and changes in place pass a setter by')
    $P1 = neg count
    .holds($P1, 'Integer -7', 'neg gives the core type')
    $P1 = count * 0x7fffffffffffffff
    .holds($P1, 'BigInt 64563604257983430649', 'and a new result that overflows is a BigInt')
    $P1 = new 'Undef'
    assign count, $P1
    $I0 = defined count
    is($I0, 0, 'it takes an Undef')
    $P1 = split ' ', 'a b c'
    assign count, $P1
    $S0 = count[1]
    is($S0, 'b', 'and an array')
    $S0 = typeof count
    is($S0, 'Counter', 'and keeps its class')
    $P1 = getattribute count, 'unit'
    isa_ok($P1, 'Label', 'its attribute')

    $P0 = subclass 'ResizablePMCArray'
    $P0.'add_vtable_override'('elements', nine)
    $P0.'add_vtable_override'('get_pmc_keyed_int', nine)
    list = new $P0
    push list, 'stored'
    $P1 = iter list
    $I0 = elements $P1
    is($I0, 1, 'iter counts the stored elements')
    $P2 = shift $P1
    is($P2, 'stored', 'and gives them')
    $P1 = new 'ArrayIterator', list
    $P2 = shift $P1
    is($P2, 9, 'an ArrayIterator that is made by hand asks the overrides')
.end

.sub objects_as_operands
    .const 'Sub' many = 'many'
    .const 'Sub' nine = 'nine'
    .local pmc class, object, twenty
    class = newclass 'many'
    class.'add_vtable_override'('get_integer', nine)
    class.'add_vtable_override'('get_string', many)
    object = new class
    twenty = box 20
    $P0 = twenty % object
    is($P0, 2, 'a divisor needs only get_integer')
    $I0 = cmp_num twenty, object
    is($I0, 1, 'as does cmp_num')
    class.'add_vtable_override'('get_number', nine)
    class.'add_vtable_override'('set_number_native', nine)
    $P0 = twenty + object
    isa_ok($P0, 'many', 'the sum of an Integer and an object that takes a number')
    $P0 = get_class object
    $I0 = issame $P0, class
    ok($I0, 'an object names a class by its string')
    $I0 = does object, 'scalar'
    ok($I0, 'it does scalar')
    $I0 = does object, 'Object'
    nok($I0, 'and not Object')
    $P1 = get_namespace ['many']
    $P0 = inspect $P1, 'class'
    $I0 = issame $P0, class
    ok($I0, 'a namespace tells its class')
    $P1[4] = twenty
    $P0 = $P1['4']
    is($P0, 20, 'and stores under a number')
    $P0 = new 'Hash'
    $P0['key'] = 1
    $P1 = new 'ResizablePMCArray'
    splice $P1, $P0, 0, 0
    $S0 = $P1[0]
    is($S0, 'key', 'splice goes through an iterator')
.end

.sub handles
    $P0 = getstdout
    $I0 = $P0.'close'()
    is($I0, -1, 'standard output stays open')
    $P0 = new 'FileHandle'
    null $S0
    print $P0, $S0
    $S0 = $P0.'read'(0)
    is($S0, '', 'any handle takes a null string, and reads no characters')
    $P0.'open'('t/op/as_on_parrot.t')
    $S0 = $P0.'readline'('')
    is($S0, "#!/usr/bin/env corella\n", 'an empty ending is the record separator')
    $P0.'seek'(0, 3, 2)
    $I0 = $P0.'tell'()
    is($I0, 4294967299, "seek's third argument counts in 2 GiB")
.end

.sub nine
    .param pmc arguments :slurpy
    .return (9)
.end

.sub many
    .param pmc self
    .return ('many')
.end

.sub exceptions
    $P2 = new 'ExceptionHandler'
    set_label $P2, caught
    push_eh $P2
    push_eh caught
    pop_upto_eh $P2
    $I0 = count_eh
    pop_eh
    is($I0, 1, 'pop_upto_eh takes a handler')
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
