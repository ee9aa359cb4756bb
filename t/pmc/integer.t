#!/usr/bin/env corella
# Integer.

.include 'errors.pasm'

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    result_types()
    overflow()
    subclassed()
    methods()
    done_testing()
.end

.sub result_types
    $P0 = box 7
    $P1 = box 2
    $P2 = $P0 / $P1
    holds($P2, 'Integer 3', 'dividing by a PMC truncates')
    $P2 = $P0 / 2
    holds($P2, 'Float 3.5', 'dividing by an int does not')
    $P3 = box 2.5
    $P2 = $P0 * $P3
    holds($P2, 'Float 17.5', 'a factor keeps its fraction')
    $P4 = box 6
    $P2 = $P4 * $P3
    holds($P2, 'Integer 15', 'a whole product is an Integer')
    $N0 = 'NaN'
    $P2 = $P0 % $N0
    holds($P2, 'Float NaN', 'mod NaN')
    $P2 = $P0 + $P3
    holds($P2, 'Float 9.5', 'adding a Float')
    .fails({$P2 = $P0 % 0}, 'int modulus by zero')  # mod by zero
    $P4 += $P3
    holds($P4, 'Float 8.5', 'adding a Float in place')
    $P4 = box 6
    $P4 -= 0.5
    holds($P4, 'Float 5.5', 'subtracting a float in place')
    $P0 /= $P1
    holds($P0, 'Float 3.5', 'dividing in place')
.end

.sub overflow
    $P0 = box 9223372036854775807
    $P1 = $P0 * $P0
    holds($P1, 'BigInt 85070591730234615847396907784232501249', 'mul')
    $P1 = $P0
    inc $P0
    holds($P1, 'BigInt 9223372036854775808', 'inc, seen through an alias')
    $P0 = box -9223372036854775808
    $P1 = fdiv $P0, -1
    holds($P1, 'BigInt 9223372036854775808', 'fdiv')
    $P1 = abs $P0
    holds($P1, 'BigInt 9223372036854775808', 'abs')
    errorson .PARROT_ERRORS_OVERFLOW_FLAG
    .fails({dec $P0}, 'Integer overflow')  # overflow as an error
    errorsoff .PARROT_ERRORS_OVERFLOW_FLAG
.end

.sub subclassed
    $P0 = subclass 'Integer', 'Tally'
    addattribute $P0, 'unit'
    $P1 = new 'Tally'
    $P2 = box 'kg'
    setattribute $P1, 'unit', $P2
    $P1 = 9223372036854775807
    $P1 += 1
    holds($P1, 'Tally 9223372036854775808', 'overflow keeps the class')
    $P3 = getattribute $P1, 'unit'
    is($P3, 'kg', 'and the attributes')
    $P1 = new 'Tally'
    $P1 = 2.5
    $P3 = $P1 * 3
    holds($P3, 'Tally 7.5', 'so does a fraction')
    $P4 = new 'Complex'
    $P4 = '1+2i'
    assign $P1, $P4
    holds($P1, 'Tally 1+2i', 'and assigning another scalar type')
.end

.sub methods
    $P0 = box -255
    $S0 = $P0.'get_as_base'(16)
    is($S0, '-ff', 'get_as_base')
    .fails({$P0.'get_as_base'(37)}, 'base out of bounds')  # a bad base
    $P0.'set_random'(4, 4)
    is($P0, 4, 'set_random')
.end

# `expected` is the type, a space, and the value.
.sub holds
    .param pmc got
    .param string expected
    .param string description
    $S0 = typeof got
    $S1 = got
    $S0 .= ' '
    $S0 .= $S1
    is($S0, expected, description)
.end
