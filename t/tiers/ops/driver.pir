# Makes operands, runs the trials of a site, and prints what happened in each.
# `mod.rs` appends a `.spy` for each vtable name, and then the sites.

.loadlib 'io_ops'
# A continuation's string names its file, which must be the same for every variant of a program.
.file 'ops.pir'

.macro start_trial()
    .param pmc inputs
    .param pmc cursor
    .param int count
    .param int width
    .local int serial, at
    .local pmc log, boundary
    log = get_hll_global 'log'
    boundary = get_hll_global 'boundary'
    serial = cursor
  next_trial:
    if serial >= count goto done
    at = serial * width
    inc cursor
    push log, boundary
.endm

.macro end_trial(result, extra)
    push log, '=>'
    push log, .result
    push log, .extra
    inc serial
    goto next_trial
  done:
.endm

# An override that notes its call, and gives a 2.
.macro spy(name)
.sub .name
    .param pmc self
    .param pmc arguments :slurpy
    $P0 = get_hll_global 'log'
    $S0 = concat '@', .name
    push $P0, $S0
    push $P0, arguments
    .return (2)
.end
.endm

.sub set_up
    .param string overrides
    .param int marks
    srand 1
    $P0 = new 'Env'
    delete $P0['CORELLA_TORTURE']
    $P0 = new 'ResizablePMCArray'
    set_hll_global 'log', $P0
    $P0 = new 'Undef'
    set_hll_global 'boundary', $P0
    $P0 = box marks
    set_hll_global 'marks', $P0
    $P0 = getstdout
    set_hll_global 'output', $P0

    $P0 = newclass 'Plain'
    addattribute $P0, 'a'
    $P0.'add_attribute'('ab', 'Integer')
    $P0.'add_attribute'('12', 'Float')
    $P0 = subclass 'Integer', 'SubInteger'
    $P0 = subclass 'Float', 'SubFloat'
    $P0 = subclass 'ResizablePMCArray', 'SubArray'
    $P0 = subclass 'Hash', 'SubHash'
    $P0 = newclass 'Thrower'
    $P0 = newclass 'Spy'
    watch($P0, overrides)
    $P0 = subclass 'Integer', 'SpyInteger'
    watch($P0, overrides)
    $P0 = subclass 'ResizablePMCArray', 'SpyArray'
    watch($P0, overrides)
    # Ops reach these through native code, which compiled code may have started with no frame.
    $P0 = newclass 'Convertible'
    watch($P0, 'get_integer get_number get_string get_bool elements defined hashvalue clone')
.end

.sub watch
    .param pmc class
    .param string overrides
    $P0 = split ' ', overrides
  next:
    $S0 = shift $P0
    # The collector chooses when the these run.
    if $S0 == 'mark' goto skip
    if $S0 == 'destroy' goto skip
    $P1 = get_hll_global ['Overrides'], $S0
    class.'add_vtable_override'($S0, $P1)
  skip:
    if $P0 goto next
.end

# Runs `count` trials. `values` has a word for each of `kinds` in each trial.
.sub try
    .param string runner
    .param int resumes
    .param int count
    .param string kinds
    .param string values
    .local pmc inputs, cursor, log, error
    .local int width
    width = length kinds
    log = get_hll_global 'log'
    # Only the trials are worth torturing.
    sweepoff
    inputs = make_all(count, kinds, values)
    sweepon
    log = 0
    cursor = box 0
    # What an op prints goes here, and is shown with the last trial.
    $P1 = new 'StringHandle'
    $P1.'open'('printed', 'w')
    $P3 = getstderr
    setstdout $P1
    setstderr $P1
    $P0 = get_hll_global runner
  rest:
    push_eh caught
    $P0(inputs, cursor, count, width)
    pop_eh
    setstderr $P3
    sweepoff
    $S0 = getattribute $P1, 'stringhandle'
    push log, $S0
    show(inputs, width)
    sweepon
    .return ()
  caught:
    .get_results (error)
    unless resumes goto abandon
    $P2 = resumption(error)
    $P2()
  abandon:
    finalize error
    pop_eh
    note_error(error)
    goto rest
.end

.sub note_error
    .param pmc error
    $P0 = get_hll_global 'log'
    push $P0, 'error:'
    push $P0, error
.end

.sub resumption
    .param pmc error
    note_error(error)
    $P0 = error['resume']
    .return ($P0)
.end

.sub make_all
    .param int count
    .param string kinds
    .param string values
    .local pmc words, inputs, marks
    .local int width, at
    width = length kinds
    count *= width
    words = split '|', values
    inputs = new 'ResizablePMCArray'
    marks = get_hll_global 'marks'
  next:
    if at == count goto done
    $S0 = words[at]
    $I0 = at % width
    $S1 = substr kinds, $I0, 1
    inc at
    if $S1 == 'P' goto object
    if $S0 == '(null)' goto null_string
    if $S0 != '(wide)' goto word
    $S0 = utf8:"\x{263a}7"
  word:
    push inputs, $S0
    goto next
  null_string:
    null $S0
    goto word
  object:
    $P0 = make($S0)
    push inputs, $P0
    unless marks goto next
    if null $P0 goto next
    setprop $P0, 'mark', marks
    goto next
  done:
    .return (inputs)
.end

# Null for a type that has no instances.
.sub make
    .param string name
    $P0 = get_hll_global ['Makers'], name
    if null $P0 goto blank
    .tailcall $P0()
  blank:
    push_eh refused
    $P0 = new name
    $I0 = index name, 'Array'
    if $I0 < 0 goto made
    if name == 'SpyArray' goto made
    $P0 = 3
    $P0[0] = 5
    $P0[1] = 0
    $P0[2] = 2.5
  made:
    .return ($P0)
  refused:
    .get_results ($P1)
    finalize $P1
    .return ($P0)
.end

.sub show
    .param pmc inputs
    .param int width
    .local pmc log, events, boundary, output, line
    .local int at, end
    log = get_hll_global 'log'
    events = clone log
    boundary = get_hll_global 'boundary'
    output = get_hll_global 'output'
    $P0 = shift events
  next_trial:
    line = new 'ResizableStringArray'
    end += width
  next_event:
    unless events goto next_operand
    $P0 = shift events
    eq_addr $P0, boundary, next_operand
    $S0 = describe($P0, 2)
    push line, $S0
    # Whether it is one of the operands itself.
    $I0 = at
  next_identity:
    if $I0 == end goto next_event
    $P1 = inputs[$I0]
    inc $I0
    ne_addr $P0, $P1, next_identity
    push line, 'itself'
    goto next_identity
  next_operand:
    if at == end goto print_line
    $P0 = inputs[at]
    $S0 = describe($P0, 1)
    push line, '|'
    push line, $S0
    inc at
    goto next_operand
  print_line:
    $S0 = join ' ', line
    $S0 = escape $S0
    print output, $S0
    print output, "\n"
    if events goto next_trial
.end

.sub describe
    .param pmc value
    .param int depth
    .local string text
    if null value goto none
    push_eh refused
    text = typeof value
    # That is what a spy's `name` gives.
    if text == '2' goto done
    if text == 'Convertible' goto done
    if text == 'Thrower' goto done
    if text == 'Plain' goto plain
    if text == 'Float' goto float
    unless depth goto scalar
    dec depth
    $I0 = does value, 'array'
    if $I0 goto aggregate
    $I0 = does value, 'hash'
    if $I0 goto aggregate
    $I0 = does value, 'iterator'
    if $I0 goto aggregate
  scalar:
    $S0 = value
    if text != 'String' goto add
    unless null $S0 goto shorten
    $S0 = '(null)'
  shorten:
    $I0 = length $S0
    if $I0 < 200 goto add
    $S0 = $I0
  add:
    text .= ':'
    text .= $S0
  done:
    .return (text)
  none:
    .return ('null')
  float:
    $P0 = new 'ResizablePMCArray'
    push $P0, value
    $S0 = sprintf '%.17g', $P0
    goto add
  plain:
    $P0 = new 'ResizablePMCArray'
    $P1 = getattribute value, 'a'
    push $P0, $P1
    $P1 = getattribute value, 'ab'
    push $P0, $P1
    $P1 = getattribute value, '12'
    push $P0, $P1
    unless depth goto done
    dec depth
    value = $P0
  aggregate:
    text .= '['
    $P0 = iter value
    $I0 = 0
  next:
    unless $P0 goto done
    $P1 = shift $P0
    $S0 = describe($P1, depth)
    text .= $S0
    $S0 = typeof $P1
    if $S0 != 'HashIteratorKey' goto separate
    $P1 = $P1.'value'()
    $S0 = describe($P1, depth)
    text .= $S0
  separate:
    text .= ','
    inc $I0
    if $I0 < 8 goto next
    goto done
  refused:
    .get_results ($P1)
    finalize $P1
    goto done
.end

# What the forms of calls call.

.macro same(name, kind)
.sub .name
    .param .kind value
    .return (value)
.end
.endm

.same(same_int, int)
.same(same_num, num)
.same(same_string, string)
.same(same_pmc, pmc)

.sub through_tail_call
    .param pmc value
    .tailcall same_string(value)
.end

.sub first_of
    .param int first :optional
    .param pmc rest :slurpy
    .return (first)
.end

.sub named_a
    .param string a :named('a') :optional
    .param pmc rest :slurpy :named
    .return (a)
.end

.macro candidate(left, right)
.sub by_type :multi(.left, .right)
    .param pmc left
    .param pmc right
    $S0 = concat .left, .right
    .return ($S0)
.end
.endm

.candidate('Integer', 'Integer')
.candidate('Integer', 'Float')
.candidate('String', 'String')
.candidate('SubInteger', 'Integer')
.candidate('ResizablePMCArray', 'Integer')

.sub by_type :multi(_, _)
    .param pmc left
    .param pmc right
    .return ('any')
.end

.namespace ['Thrower']

.macro throw(name)
.sub .name :vtable
    $P0 = get_hll_global 'log'
    push $P0, '@before'
    die .name
    push $P0, '@after'
    .return (1)
.end
.endm

.throw('get_integer')
.throw('get_number')
.throw('get_string')
.throw('get_bool')

.namespace ['Plain']

.sub 'pop' :method
    $P0 = getattribute self, 'a'
    .return ($P0)
.end

.sub 'push' :method
    .param int value
    setattribute self, 'ab', value
    .return (self)
.end

.namespace ['Makers']

.macro scalar(name, type, value)
.sub .name
    $P0 = new .type
    $P0 = .value
    .return ($P0)
.end
.endm

.scalar('Integer', 'Integer', 3)
.scalar('zero', 'Integer', 0)
.scalar('largest', 'Integer', 9223372036854775807)
.scalar('smallest', 'Integer', -9223372036854775808)
.scalar('Float', 'Float', -2.5)
.scalar('String', 'String', 'a')
.scalar('numeral', 'String', '12')
.scalar('Boolean', 'Boolean', 1)
.scalar('BigInt', 'BigInt', '-100000000000000000000')
.scalar('BigNum', 'BigNum', '1.5')
.scalar('Complex', 'Complex', '1+2i')
.scalar('ByteBuffer', 'ByteBuffer', 'bytes')
.scalar('StringBuilder', 'StringBuilder', 'built')
.scalar('Key', 'Key', 'a')
.scalar('SubInteger', 'SubInteger', 1)
.scalar('SubFloat', 'SubFloat', 1.5)
.scalar('empty_array', 'ResizablePMCArray', 0)

.macro iterator(name, over)
.sub .name
    $P0 = make(.over)
    $P0 = iter $P0
    .return ($P0)
.end
.endm

.iterator('ArrayIterator', 'ResizablePMCArray')
.iterator('HashIterator', 'Hash')
.iterator('OrderedHashIterator', 'OrderedHash')
.iterator('StringIterator', 'numeral')
.iterator('ended_iterator', 'empty_array')
.iterator('iterator_of_spies', 'array_of_spies')

.macro table(name, type, element)
.sub .name
    $P0 = new .type
    $P1 = make(.element)
    $P0['a'] = $P1
    $P0['2'] = 'two'
    .return ($P0)
.end
.endm

.table('Hash', 'Hash', 'Integer')
.table('SubHash', 'SubHash', 'Integer')
.table('OrderedHash', 'OrderedHash', 'Float')
.table('Capture', 'Capture', 'Integer')
.table('CallContext', 'CallContext', 'Integer')
.table('hash_of_spies', 'Hash', 'Convertible')

.sub 'null'
    .return ($P0)
.end

.sub nan
    $N0 = 'NaN'
    .return ($N0)
.end

.sub empty_hash
    $P0 = new 'Hash'
    .return ($P0)
.end

.sub overflowed
    $P0 = new 'SubInteger'
    $P0 = 9223372036854775807
    inc $P0
    .return ($P0)
.end

.sub read_only
    $P0 = box 1
    $P1 = box 1
    setprop $P0, '_ro', $P1
    .return ($P0)
.end

.sub with_property
    $P0 = make('ResizablePMCArray')
    $P1 = box 1
    setprop $P0, 'a', $P1
    .return ($P0)
.end

.sub array_of_spies
    $P0 = new 'ResizablePMCArray'
    $P1 = new 'Convertible'
    push $P0, $P1
    push $P0, 1
    push $P0, $P1
    $P1 = new 'Thrower'
    push $P0, $P1
    .return ($P0)
.end

.sub key_with_spy
    $P0 = new 'Convertible'
    $P2 = new 'ResizablePMCArray'
    push $P2, [$P0]
    $P1 = pop $P2
    .return ($P1)
.end

.sub HashIteratorKey
    $P0 = make('HashIterator')
    $P0 = shift $P0
    .return ($P0)
.end

.sub Plain
    $P0 = new 'Plain'
    setattribute $P0, 'a', 4
    .return ($P0)
.end

.sub Sub
    $P0 = get_hll_global 'first_of'
    $P0 = clone $P0
    .return ($P0)
.end

.sub Coroutine
    $P0 = get_global 'yields'
    $P0 = clone $P0
    .return ($P0)
.end

.sub yields
    .yield (1)
    .yield ('two')
.end

.sub closure
    .lex 'a', $P1
    $P1 = box 6
    $P0 = get_global 'enclosed'
    $P0 = newclosure $P0
    .return ($P0)
.end

.sub enclosed :outer(closure)
    $P0 = find_lex 'a'
    .return ($P0)
.end

.sub Exception
    $P0 = new 'Exception'
    $P0['message'] = 'made'
    .return ($P0)
.end

.sub LexPad
    .lex 'a', $P1
    $P1 = box 6
    $P0 = getinterp
    $P0 = $P0['lexpad']
    .return ($P0)
.end

.sub StringHandle
    $P0 = new 'StringHandle'
    $P0.'open'('text', 'w')
    $P0.'print'("one\ntwo\n")
    $P0.'close'()
    $P0.'open'('text', 'r')
    .return ($P0)
.end

.namespace ['Overrides']
