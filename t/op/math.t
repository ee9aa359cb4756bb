#!/usr/bin/env corella
# The math, trans and obscure libraries.

.loadlib 'math_ops'
.loadlib 'trans_ops'
.loadlib 'obscure_ops'

.sub main :main
    .include 'test_more.pir'
    functions()
    whole_numbers()
    random()
    done_testing()
.end

.sub functions
    $N0 = atan 1.0, 1.0
    $N1 = tan $N0
    is($N1, 1.0, 'atan and tan', 1e-12)
    $N0 = sec 0.0
    is($N0, 1.0, 'sec')
    $N0 = log2 1024.0
    is($N0, 10.0, 'log2')
    $N0 = pow 2.0, -2
    is($N0, 0.25, 'pow')
    $P0 = box 3
    $P1 = pow $P0, 2
    holds($P1, 'Float 9', 'pow on a PMC')
    $N0 = hav 3.141592653589793
    is($N0, 1.0, 'hav', 1e-12)
.end

.sub whole_numbers
    $I0 = cmod -7, 3
    is($I0, -1, 'cmod has the sign of the dividend')
    $I0 = gcd -12, 18
    is($I0, 6, 'gcd')
    $I0 = lcm 4, 6
    is($I0, 12, 'lcm')
    $I0 = fact 20
    is($I0, 2432902008176640000, 'fact')
    $N0 = fact 9223372036854775807
    $S0 = $N0
    is($S0, 'Inf', 'a huge factorial')
.end

.sub random
    srand 1
    $N0 = rand
    is($N0, 0.0416303447718782, 'the sequence is drand48', 1e-15)
    $I0 = rand 7, 7
    is($I0, 7, 'both bounds are included')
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
