#!/usr/bin/env corella
# Calls that repeat, and so are made directly. Each loop meets something new on its last round.

.include 'datatypes.pasm'

.macro rounds(body)
    round = 0
  .label $next:
    .body
    inc round
    if round < 6 goto .$next
.endm

.sub main :main
    .include 'test_more.pir'
    numbers()
    pointers()
    surprises()
    done_testing()
.end

.sub numbers
    .local int round
    $P0 = dlfunc $P9, 'abs', [.DATATYPE_INT8; .DATATYPE_INT]
    .rounds({$I0 = $P0(0x1ffffff02)})
    is($I0, -2, 'ints are cut to size both ways')
    $P0 = dlfunc $P9, 'labs', [.DATATYPE_USHORT; .DATATYPE_SHORT]
    .rounds({$N0 = $P0(0x18000)})
    is($N0, 32768.0, 'with their signs, or without')
    $P0 = dlfunc $P9, 'ldexpf', 'ffi'
    .rounds({$N0 = $P0(0.75, round)})
    is($N0, 24.0, 'floats')
    $P0 = dlfunc $P9, 'copysign', 'ddd'
    $P1 = box 3
    $P2 = box -1.5
    .rounds({$P3 = $P0($P1, $P2)})
    is($P3, -3.0, 'boxes')
    set_global 'copysign', $P0
    .rounds({$N0 = copysign(round, -1)})
    is($N0, -5.0, 'a call by name, with ints for floats')
.end

.sub pointers
    .local int round
    $P1 = new 'ManagedStruct', 32
    $P2 = new 'ByteBuffer'
    $P2 = "%g %d\0"
    $P0 = dlfunc $P9, 'snprintf', 'iplpdi'
    .rounds({$P0($P1, 32, $P2, 2.5, round)})
    $S0 = $P1.'as_string'()
    is($S0, '2.5 5', 'a variadic function gets its floats')
    $P0 = dlfunc $P9, 'strchr', 'ppi'
    .rounds({$P3 = $P0($P1, 32)})
    $S0 = $P3.'as_string'()
    is($S0, ' 5', 'a pointer comes back')
    .rounds({$P3 = $P0($P1, 33)})
    $I0 = isnull $P3
    ok($I0, 'or null')
    $P0 = dlfunc $P9, 'strtol', 'lppi'
    .rounds({$I0 = $P0($P1, $P9, 10)})
    is($I0, 2, 'null goes in')
.end

# Calls the usual function on the usual argument, and at last the others. Joins the results.
.sub call_each
    .param pmc function
    .param pmc argument
    .param pmc last_function
    .param pmc last_argument
    $S0 = ''
    $I1 = 0
  next:
    $I0 = function(argument)
    $S1 = $I0
    $S0 .= $S1
    inc $I1
    if $I1 < 4 goto next
    function = last_function
    argument = last_argument
    if $I1 < 5 goto next
    .return ($S0)
.end

.sub seven
    .param int ignored
    .return (7)
.end

.sub surprises
    $P0 = dlfunc $P9, 'abs', 'ii'
    $P1 = dlfunc $P9, 'toupper', 'ii'
    $S0 = call_each($P0, -1, $P1, 97)
    is($S0, '111165', 'another function of the same signature')
    $P1 = dlfunc $P9, 'abs', [.DATATYPE_INT8; .DATATYPE_INT]
    $S0 = call_each($P0, -1, $P1, 255)
    is($S0, '1111-1', 'another signature')
    $S0 = call_each($P0, -1, $P0, '-8')
    is($S0, '11118', 'another type of argument')
    $P2 = get_global 'seven'
    $P3 = new_callback $P2, $P9, 'ii'
    $P1 = new 'NCI'
    $P1['ii'] = $P3
    $S0 = call_each($P0, -1, $P1, 0)
    is($S0, '11117', 'a function that calls back')
    $P3.'release'()
    $S0 = call_each($P0, -1, $P2, 0)
    is($S0, '11117', 'a sub')
.end
