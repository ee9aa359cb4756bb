#!/usr/bin/env corella
# Rational.

.include 't/pmc/fails.pir'

.sub fraction
    .param string text
    $P0 = new 'Rational'
    $P0 = text
    .return ($P0)
.end

.macro gives(code, expected)
    .code
    $S0 = $P0
    is($S0, .expected, .expected)
.endm

.sub main :main
    .include 'test_more.pir'
    .local pmc third, half
    $P0 = get_class 'Rational'
    is_null($P0, 'the name is free before loadlib')
    $P0 = loadlib 'rational'
    third = fraction(' 2 / 6')
    half = fraction('0x10/-040')
    .gives({$P0 = third + half}, '-1/6')
    .gives({$P0 = third - 0.25}, '1/12')
    .gives({$P0 = third * 3}, '1')
    .gives({$P0 = third / half}, '-2/3')
    .gives({$P0 = half % third}, '1/6')
    .gives({$P0 = fdiv half, third}, '-2')
    $P1 = box 1
    .gives({$P0 = $P1 + third}, '4/3')
    .gives({$P0 *= $P0}, '16/9')
    .gives({dec $P0}, '7/9')
    .gives({$P0 = abs half}, '1/2')
    .gives({$P0[2] = '1010/1100'}, '5/6')
    $S0 = $P0[3]
    is($S0, '12/20', 'a key is a base')
    $P0 = '-7/2'
    $I0 = $P0
    is($I0, -3, 'as an int it rounds towards zero')
    $I0 = cmp half, third
    is($I0, -1, 'cmp')
    .fails({$P0 = third / 0}, 'Divide by zero')
    .fails({fraction('1/0')}, 'Divide by zero')
    .fails({fraction('1.5')}, "Rational: '1.5' is neither an integer nor a fraction")
    $N0 = 'NaN'
    .fails({third += $N0}, 'Invalid number')

    $P0 = subclass 'Rational', 'Price'
    addattribute $P0, 'currency'
    $P1 = new 'Price'
    $P1 = '-100000000000000000000000000001/3'
    $P2 = clone $P1
    inc $P2
    $P2 = $P2 - $P1
    isa_ok($P2, 'Price', "the result of a subclass's arithmetic")
    is($P2, 1, 'a clone has its own value')
    $S0 = freeze $P1
    .gives({$P0 = thaw $S0}, '-100000000000000000000000000001/3')
    done_testing()
.end
