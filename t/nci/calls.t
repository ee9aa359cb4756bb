#!/usr/bin/env corella
# Calls of the C library's own functions.

.include 't/pmc/fails.pir'
.include 'datatypes.pasm'

.sub main :main
    .include 'test_more.pir'
    numbers()
    strings()
    many_arguments()
    references()
    missing_things()
    directive()
    bad_signatures()
    conversions_of_parrots()
    done_testing()
.end

.sub directive
    $P0 = compreg 'PIR'
    $P0 = $P0(".loadlib 'libc.so.6'\n.sub a\n.return (1)\n.end")
    $P0 = $P0.'first_sub_in_const_table'()
    $I0 = $P0()
    ok($I0, '.loadlib takes a shared object')
.end

.sub c
    .param string name
    .param pmc signature
    null $P0
    $P0 = dlfunc $P0, name, signature
    .return ($P0)
.end

.sub numbers
    $P0 = c('abs', 'ii')
    $I0 = $P0(-7)
    is($I0, 7, 'an int')
    $I0 = $P0(0x100000005)
    is($I0, 5, 'is cut to its size')
    $P1 = clone $P0
    $I0 = $P1('-3')
    is($I0, 3, 'a clone, and an argument that is converted')
    $I0 = $P0.'arity'()
    is($I0, 1, 'arity')
    .fails({$P0()}, 'too few positional arguments: 0 passed, 1 expected')
    .fails({$P0(1, 2)}, 'too many positional arguments: 2 passed, 1 expected')
    $P0 = c('atoi', 'st')
    $I0 = $P0('65535')
    is($I0, -1, 'a narrow result keeps its sign')
    $P0 = dlfunc $P9, 'atoi', [.DATATYPE_USHORT; .DATATYPE_CSTR]
    $I0 = $P0('-1')
    is($I0, 65535, 'unless it has none')
    $P0 = c('ldexp', 'ddi')
    $N0 = $P0(1.5, 3)
    is($N0, 12.0, 'a double and an int')
    $P0 = c('ldexpf', 'ffi')
    $N0 = $P0(0.25, 1)
    is($N0, 0.5, 'floats')
.end

.sub strings
    $P0 = c('strlen', 'lt')
    $I0 = $P0(utf8:"\x{e9}\x{20ac}")
    is($I0, 5, 'text goes as UTF-8')
    $S0 = trans_encoding_of(utf8:"\x{e9}\x{20ac}", 'utf16')
    $I0 = $P0($S0)
    is($I0, 5, 'whatever its width')
    $P0 = c('strstr', 'ttt')
    $S0 = $P0(utf8:"a b\x{e9}", 'b')
    is($S0, utf8:"b\x{e9}", 'a result may point into an argument')
    $S0 = $P0('a', 'b')
    $I0 = isnull $S0
    ok($I0, 'a null pointer is a null string')
    $P0 = c('strchr', 'ppi')
    $P1 = new 'ByteBuffer'
    $P1 = "oat\0"
    $P2 = $P0($P1, 0x61)
    $S0 = $P2.'as_string'()
    is($S0, 'at', 'a ByteBuffer is a pointer')
    $P2 = $P0($P1, 0x7a)
    $I0 = isnull $P2
    ok($I0, 'a null pointer is the null PMC')
    $P1 = new 'Hash'
    .fails({$P0($P1, 0)}, 'A Hash is no pointer')
.end

.sub trans_encoding_of
    .param string text
    .param string name
    $I0 = find_encoding name
    text = trans_encoding text, $I0
    .return (text)
.end

.sub many_arguments
    $P0 = c('snprintf', 'ipltidididididididididdt')
    $P1 = new 'ManagedStruct', 100
    $S0 = repeat '%d %g ', 9
    $S0 .= '%g %s'
    $P0($P1, 100, $S0, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, -9, 9.5, 0.25, 'end')
    $S0 = $P1.'as_string'()
    is($S0, '1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 6.5 7 7.5 8 8.5 -9 9.5 0.25 end', 'a variadic function, with both kinds on the stack')
.end

.sub references
    $P0 = c('frexp', 'dd3')
    $P1 = box 0
    $N0 = $P0(8.0, $P1)
    is($P1, 4, 'an Integer takes what C leaves in an int')
    $P0 = new 'FixedIntegerArray', 4
    $P0[0] = .DATATYPE_LONG
    $P0[1] = .DATATYPE_CSTR
    $I0 = .DATATYPE_CSTR | .DATATYPE_REF_FLAG
    $P0[2] = $I0
    $P0[3] = .DATATYPE_INT
    $P0 = c('strtol', $P0)
    null $P1
    ($I0, $S0) = $P0('ff and more', $P1, 16)
    is($I0, 255, 'with a reference the result comes first')
    is($S0, ' and more', 'and then what it refers to')
.end

.sub missing_things
    $P0 = loadlib 'libno_such'
    $I0 = defined $P0
    nok($I0, 'a missing library is undefined')
    $S0 = typeof $P0
    is($S0, 'Undef', 'and an Undef')
    $P1 = dlfunc $P0, 'no_such_function', 'v'
    nok($P1, 'so is a missing function')
    push_eh caught
    $P1()
  caught:
    .get_results ($P2)
    pop_eh
    substring($P2, "Symbol 'no_such_function' not found. Cannot load library 'libno_such'", 'calling it names both')
    $P1 = dlvar $P9, 'no_such_variable'
    .fails({$I0 = $P1[0]}, "Symbol 'no_such_variable' not found")
    $P1 = new 'NCI'
    .fails({$P1()}, 'attempt to call NULL function')
    $P0 = loadlib ''
    $P1 = loadlib ''
    $I0 = issame $P0, $P1
    ok($I0, 'a library is loaded once')
.end

.sub bad_signatures
    .fails({c('abs', 'iq')}, "Unknown param Signature q in 'iq'")
    .fails({c('abs', 'iU')}, "Unknown param Signature U in 'iU'")
    .fails({c('abs', 'iiv')}, "Invalid NCI signature 'iiv': a void cannot be passed by value")
    .fails({c('abs', '3i')}, "Invalid NCI signature '3i': a result is no reference")
    .fails({$P0 = dlfunc $P9, 'abs', [7; 50]}, 'Invalid NCI signature [7, 50]: 50 is no type')
    .fails({$P0 = dlfunc $P9, 'abs', [7; 33]}, 'Invalid NCI signature [7, 33]: a struct cannot be passed by value')
.end

.sub conversions_of_parrots
    $P0 = getinterp
    $P1 = c('Parrot_str_to_cstring', 'ppS')
    $P2 = $P1($P0, 'millet')
    $P1 = c('Parrot_str_new', 'SppI')
    $S0 = $P1($P0, $P2, 4)
    is($S0, 'mill', "Parrot's functions convert strings")
    $P1 = c('Parrot_str_free_cstring', 'vp')
    $P1($P2)
.end
