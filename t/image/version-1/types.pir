# An instance of every type that can be frozen, with something in it.
# `scope` makes them, and the closures show what they hold.

.include 'hash_key_type.pasm'
.include 'datatypes.pasm'
.include 'iterator.pasm'

.macro keep(name, object)
    things[.name] = .object
.endm

.macro make(type)
    it = new .type
    things[.type] = it
.endm

.macro take(name)
    it = find_lex 'things'
    it = it[.name]
.endm

.sub define_classes :load :anon
    $P0 = newclass ['Farm'; 'Animal']
    $P0.'add_attribute'('name', 'String')
    $P0.'add_attribute'('weight', 'Float')
    $P1 = subclass $P0, 'Goat'
    $P1.'add_attribute'('age', 'Integer')
    $P1.'add_attribute'('herd', 'Hash')
    $P0 = subclass 'Integer', 'Count'
    addattribute $P0, 'unit'
    $P0 = subclass 'ResizablePMCArray', 'Both'
    $P1 = get_class 'Hash'
    addparent $P0, $P1
    $P0 = newclass 'Pusher'
    addattribute $P0, 'log'
    $P0 = new 'Hash'
    $P0['name'] = 'Grazing'
    $P0 = new 'Role', $P0
    set_global 'role', $P0
.end

.sub scope
    .param pmc subs
    .local pmc things
    .lex 'things', things
    things = new 'Hash'
    make_scalars(things)
    make_arrays(things)
    make_hashes(things)
    make_iterators(things)
    make_objects(things)
    make_code(things)
    make_tools(things)
    $P1 = new 'ResizablePMCArray'
    $P2 = iter subs
  next:
    unless $P2 goto done
    $P3 = shift $P2
    $P3 = newclosure $P3
    push $P1, $P3
    goto next
  done:
    .return ($P1)
.end

# What an iterator has left, or all of an aggregate.
.sub drain
    .param pmc it
    $P0 = new 'ResizablePMCArray'
    it = iter it
  next:
    unless it goto done
    $P1 = shift it
    push $P0, $P1
    goto next
  done:
    $S0 = join ',', $P0
    .return ($S0)
.end

.sub type_of_each :outer(scope) :tag('frozen')
    .local pmc things, names, results
    things = find_lex 'things'
    results = new 'ResizablePMCArray'
    names = iter things
  next:
    unless names goto done
    $S0 = shift names
    $P0 = things[$S0]
    $S0 = typeof $P0
    push results, $S0
    goto next
  done:
    .return (results :flat)
.end

.sub make_scalars
    .param pmc things
    .local pmc it
    .make('Integer')
    it = -9223372036854775808
    .make('Float')
    it = -0.0
    .make('String')
    it = utf8:"ch\x{e8}vre \x{5c71}"
    .make('Boolean')
    it = 1
    .make('Undef')
    .make('BigInt')
    it = '-123456789012345678901234567890'
    .make('BigNum')
    it = '1.5e-40'
    .make('Complex')
    it = '2-3.5i'
    .make('StringBuilder')
    push it, 'clo'
    push it, utf8:"v\x{e9}r"
    .make('ByteBuffer')
    it = binary:"\x00\x80\xff"
    .make('Key')
    it = 'first'
    $P0 = new 'Key'
    $P0 = 2
    push it, $P0
    .keep('marked', 7)
    it = things['marked']
    $P0 = box 'a note'
    setprop it, 'note', $P0
    $P0 = box 1
    setprop it, '_ro', $P0
    $P0 = split ' ', 'NaN Inf -Inf 1e-320'
    it = new 'ResizableFloatArray'
    it.'append'($P0)
    .keep('odd floats', it)
    it = new 'ResizableStringArray'
    null $S0
    push it, $S0
    push it, ascii:"a"
    push it, iso-8859-1:"\xe9"
    push it, binary:"\xe9"
    push it, utf8:"\x{1f600}"
    push it, utf16:"\x{1f600}"
    push it, ucs2:"\x{263a}"
    push it, ucs4:"\x{e9}"
    .keep('encodings', it)
.end

.sub scalars :outer(scope) :tag('frozen')
    $P0 = find_lex 'things'
    $P1 = new 'ResizablePMCArray'
    $P2 = split ' ', 'Integer Float String Boolean BigInt BigNum Complex StringBuilder'
  next:
    $S0 = shift $P2
    $S0 = $P0[$S0]
    push $P1, $S0
    if $P2 goto next
    .local pmc it
    .take('Undef')
    $I0 = defined it
    .take('ByteBuffer')
    $S0 = drain(it)
    .take('Key')
    $S1 = get_repr it
    .take('odd floats')
    $S2 = join ',', it
    .return ($P1 :flat, $I0, $S0, $S1, $S2)
.end

.sub properties :outer(scope) :tag('frozen')
    .local pmc it
    .take('marked')
    $P0 = getprop it, 'note'
    push_eh refused
    it = 8
  refused:
    pop_eh
    .return (it, $P0)
.end

.sub encodings :outer(scope) :tag('frozen')
    .local pmc it
    .take('encodings')
    $P0 = new 'ResizablePMCArray'
    $S0 = shift it
    $I0 = isnull $S0
    push $P0, $I0
  next:
    $S0 = shift it
    $I0 = encoding $S0
    $S1 = encodingname $I0
    push $P0, $S1
    push $P0, $S0
    if it goto next
    .return ($P0 :flat)
.end

.sub array_types
    $P0 = split ' ', 'FixedBooleanArray FixedIntegerArray FixedFloatArray FixedStringArray FixedPMCArray ResizableBooleanArray ResizableIntegerArray ResizableFloatArray ResizableStringArray ResizablePMCArray'
    .return ($P0)
.end

.sub make_arrays
    .param pmc things
    .local pmc it
    $P0 = array_types()
  next:
    $S0 = shift $P0
    .make($S0)
    it = 4
    it[0] = 1
    it[1] = 0
    it[2] = -70000
    it[3] = 2.5
    if $P0 goto next
    # Each run of 1,024 ints has a width of its own.
    it = new 'ResizableIntegerArray'
    it[1023] = 100
    it[1024] = 30000
    it[2048] = -2000000000
    it[3072] = 9000000000000000000
    .keep('wide', it)
.end

.sub arrays :outer(scope) :tag('frozen')
    .local pmc it
    $P0 = array_types()
    $P1 = new 'ResizablePMCArray'
  next:
    $S0 = shift $P0
    .take($S0)
    $S0 = join ',', it
    push $P1, $S0
    if $P0 goto next
    .take('wide')
    $I0 = it
    $I1 = it[1023]
    $I2 = it[1024]
    $I3 = it[2048]
    $I4 = it[3072]
    .return ($P1 :flat, $I0, $I1, $I2, $I3, $I4)
.end

.sub make_hashes
    .param pmc things
    .local pmc it
    .make('Hash')
    it['z'] = 1
    it['gone'] = 0
    it['a'] = 2.5
    it['self'] = it
    delete it['gone']
    .make('OrderedHash')
    it['second'] = 2
    it['first'] = 1
    it = new 'Hash'
    it.'set_key_type'(.Hash_key_type_int)
    it.'set_value_type'(.DATATYPE_STRING)
    it[12] = 'twelve'
    .keep('by int', it)
    it = new 'Hash'
    it.'set_key_type'(.Hash_key_type_PMC_ptr)
    $P0 = things['Complex']
    it[$P0] = 'found'
    .keep('by object', it)
    .make('AddrRegistry')
    it[$P0] = $P0
    it[$P0] = $P0
    .make('Capture')
    push it, 'positional'
    it['name'] = 'named'
    .make('CallContext')
    push it, 1
    push it, 2.5
    push it, 'three'
    it['name'] = $P0
    $P0 = get_global 'adder'
    it = $P0.'get_lexinfo'()
    .keep('LexInfo', it)
.end

.sub hashes :outer(scope) :tag('frozen')
    .local pmc it
    .take('Hash')
    $S0 = drain(it)
    $N0 = it['a']
    $P0 = it['self']
    $I0 = issame it, $P0
    .take('OrderedHash')
    $S1 = drain(it)
    $I1 = it[1]
    .take('by int')
    $S2 = it[12]
    $I2 = it.'get_key_type'()
    $I3 = it.'get_value_type'()
    .take('Complex')
    $P0 = it
    .take('by object')
    $S3 = it[$P0]
    .take('AddrRegistry')
    $I4 = it[$P0]
    .take('Capture')
    $S4 = it[0]
    $S5 = it['name']
    .take('CallContext')
    $S6 = it[1]
    $S7 = it[2]
    $S8 = it['name']
    .take('LexInfo')
    $S9 = drain(it)
    .return ($S0, $N0, $I0, $S1, $I1, $S2, $I2, $I3, $S3, $I4, $S4, $S5, $S6, $S7, $S8, $S9)
.end

.sub make_iterators
    .param pmc things
    .local pmc it
    $P0 = split ' ', 'ResizableIntegerArray Hash OrderedHash String'
  next:
    $S0 = shift $P0
    it = things[$S0]
    it = iter it
    $P1 = shift it
    $S0 = typeof it
    .keep($S0, it)
    if $P0 goto next
    it = things['Hash']
    it = iter it
    it = shift it
    .keep('HashIteratorKey', it)
    it = things['FixedStringArray']
    it = iter it
    it = .ITERATE_FROM_END
    $P1 = pop it
    .keep('backwards', it)
.end

.sub iterators :outer(scope) :tag('frozen')
    .local pmc it
    .take('ArrayIterator')
    $S0 = drain(it)
    .take('HashIterator')
    $S1 = drain(it)
    .take('OrderedHashIterator')
    $S2 = drain(it)
    .take('StringIterator')
    $S3 = drain(it)
    .take('HashIteratorKey')
    $S4 = it.'key'()
    $S5 = it.'value'()
    .take('backwards')
    $S6 = pop it
    .return ($S0, $S1, $S2, $S3, $S4, $S5, $S6)
.end

.sub make_objects
    .param pmc things
    .local pmc it
    .make('Goat')
    setattribute it, 'name', 'Clover'
    setattribute it, 'weight', 61.5
    setattribute it, 'age', -300
    $P0 = things['Hash']
    setattribute it, 'herd', $P0
    .make('Count')
    setattribute it, 'unit', 'bales'
    it = 9223372036854775807
    inc it
    .make('Both')
    push it, 'element'
    .make('Pusher')
    # The program that thaws these two has neither class.
    $P0 = subclass 'Goat', 'Unknown'
    addattribute $P0, 'secret'
    .make('Unknown')
    setattribute it, 'secret', 'kept'
    $P0 = subclass 'String'
    it = new $P0
    it = 'anonymous'
    .keep('anonymous', it)
    it = get_class ['Farm'; 'Animal']
    .keep('Class', it)
    it = get_class 'Float'
    .keep('core class', it)
    it = get_hll_namespace ['Farm'; 'Animal']
    .keep('NameSpace', it)
    it = get_global 'role'
    .keep('Role', it)
    .make('Exception')
    it['message'] = 'no hay'
    it['severity'] = 2
    it['type'] = 40
    it['exit_code'] = 3
    $P0 = things['Goat']
    it['payload'] = $P0
.end

.sub objects :outer(scope) :tag('frozen')
    .local pmc it
    .take('Hash')
    $P9 = it
    .take('Goat')
    $S0 = getattribute it, 'name'
    $N0 = getattribute it, 'weight'
    $I0 = getattribute it, 'age'
    $P0 = getattribute it, 'herd'
    $I1 = issame $P0, $P9
    .take('Count')
    $S1 = it
    $S2 = getattribute it, 'unit'
    .take('Both')
    $S3 = it[0]
    $I2 = isa it, 'Hash'
    .take('Pusher')
    $S4 = getattribute it, 'log'
    .take('Unknown')
    $S5 = getattribute it, 'secret'
    $I3 = isa it, ['Farm'; 'Animal']
    .take('anonymous')
    .return ($S0, $N0, $I0, $I1, $S1, $S2, $S3, $I2, $S4, $S5, $I3, it)
.end

.sub named_things :outer(scope) :tag('frozen')
    .local pmc it
    .take('Class')
    $P0 = get_class ['Farm'; 'Animal']
    $I0 = issame it, $P0
    .take('core class')
    $P0 = get_class 'Float'
    $I1 = issame it, $P0
    .take('NameSpace')
    $P0 = get_hll_namespace ['Farm'; 'Animal']
    $I2 = issame it, $P0
    .take('Role')
    $P0 = get_global 'role'
    $I3 = issame it, $P0
    .return ($I0, $I1, $I2, $I3)
.end

.sub exception :outer(scope) :tag('frozen')
    .local pmc it
    .take('Exception')
    $I0 = it['severity']
    $I1 = it['type']
    $I2 = it['exit_code']
    $P0 = it['payload']
    $S0 = getattribute $P0, 'name'
    .return (it, $I0, $I1, $I2, $S0)
.end

.sub adder
    .param int amount
    .lex 'amount', amount
    .const 'Sub' add = 'add'
    $P0 = newclosure add
    .return ($P0)
.end

.sub add :outer(adder) :anon
    .param int x
    $I0 = find_lex 'amount'
    x += $I0
    .return (x)
.end

.sub steps
    .yield (1)
    .yield (2)
.end

.sub which :multi(int)
    .return ('int')
.end

.sub which :multi(string)
    .return ('string')
.end

.sub make_code
    .param pmc things
    $P0 = adder(5)
    .keep('Sub', $P0)
    $P0 = get_global 'steps'
    .keep('Coroutine', $P0)
    $P0 = get_global 'which'
    .keep('MultiSub', $P0)
    $P0 = new 'Sub'
    .keep('no code', $P0)
.end

.sub code :outer(scope) :tag('frozen')
    .local pmc it
    .take('Sub')
    $I0 = it(1)
    .take('Coroutine')
    $I1 = it()
    $I2 = it()
    .take('MultiSub')
    $S0 = it('a')
    $S1 = it(1)
    .return ($I0, $I1, $I2, $S0, $S1)
.end

.sub make_tools
    .param pmc things
    .local pmc it
    $P0 = split ' ', 'Env File JSONCodec OS PackfileView ParrotInterpreter scalar'
  next:
    $S0 = shift $P0
    .make($S0)
    if $P0 goto next
    .make('FileHandle')
    it.'encoding'('utf16')
    it.'record_separator'(';')
    .make('StringHandle')
    it.'open'('notes', 'w')
    it.'print'("one\ntwo\n")
    it.'close'()
    it.'open'('notes', 'r')
    it.'readline'()
    .make('Exporter')
    $P0 = get_hll_namespace ['Farm']
    it.'source'($P0)
    it.'globals'('plough sow')
    $P0 = box 300
    .make('ImageIOFreeze')
    setref it, $P0
    .make('ImageIOSize')
    setref it, $P0
    .make('ImageIOThaw')
    $S0 = freeze $P0
    it = $S0
    it = compreg 'PASM'
    .keep('IMCCompiler', it)
    it = loadlib 'math_ops'
    .keep('ParrotLibrary', it)
.end

.sub tools :outer(scope) :tag('frozen')
    .local pmc it
    .take('FileHandle')
    $S0 = it.'encoding'()
    $S1 = it.'record_separator'()
    $I0 = it.'is_closed'()
    .take('StringHandle')
    $S2 = it.'readline'()
    .take('Exporter')
    $S3 = it.'source'()
    $P0 = it.'globals'()
    $S4 = drain($P0)
    .take('ImageIOFreeze')
    $S5 = it
    $P1 = thaw $S5
    .take('ImageIOSize')
    $P2 = deref it
    .take('ImageIOThaw')
    $P3 = deref it
    .take('IMCCompiler')
    $I1 = getattribute it, 'is_pasm'
    .take('JSONCodec')
    $S6 = it.'encode'(1)
    .take('ParrotLibrary')
    .return ($S0, $S1, $I0, $S2, $S3, $S4, $P1, $P2, $P3, $I1, $S6, it)
.end

.namespace ['Pusher']

.sub freeze :vtable :method
    .param pmc image
    push image, 2
    push image, 0.5
    push image, 'pushed'
    $P0 = box 'boxed'
    push image, $P0
.end

.sub thaw :vtable :method
    .param pmc image
    $P0 = new 'ResizablePMCArray'
    $I0 = shift image
    push $P0, $I0
    $N0 = shift image
    push $P0, $N0
    $S0 = shift image
    push $P0, $S0
    $P1 = shift image
    push $P0, $P1
    $S0 = join ',', $P0
    setattribute self, 'log', $S0
.end
