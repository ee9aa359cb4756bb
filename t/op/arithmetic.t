#!/usr/bin/env corella
# Arithmetic on int and float registers.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    ints()
    edges()
    floats()
    done_testing()
.end

.sub ints
    $I0 = -7
    $I1 = $I0 / 2
    is($I1, -3, 'div rounds towards zero')
    $I1 = fdiv $I0, 2
    is($I1, -4, 'fdiv rounds down')
    $I1 = $I0 % 3
    is($I1, 2, 'mod has the sign of the divisor')
    $I2 = 0
    $I1 = $I0 % $I2
    is($I1, -7, 'x mod 0 is x')
    .fails({$I1 = $I0 / $I2}, 'Divide by zero')  # div by zero
    .fails({$I1 = fdiv $I0, $I2}, 'Divide by zero')  # fdiv by zero
    $I0 *= 3
    $I0 -= 4
    abs $I0
    dec $I0
    neg $I0
    is($I0, -24, 'in place')
.end

.sub edges
    $I0 = 9223372036854775807
    $I1 = $I0 + 1
    is($I1, -9223372036854775808, 'add wraps')
    $I2 = $I1 / -1
    is($I2, $I1, 'div wraps')
    $I2 = fdiv $I1, -1
    is($I2, $I1, 'fdiv wraps')
    $I2 = $I1 % -1
    is($I2, 0, 'the smallest int mod -1')
.end

.sub floats
    $N0 = -7.5
    $N1 = $N0 % 2
    is($N1, 0.5, 'mod')
    $N1 = fdiv $N0, 2
    is($N1, -4.0, 'fdiv')
    $I0 = floor $N0
    is($I0, -8, 'floor')
    $I0 = ceil $N0
    is($I0, -7, 'ceil')
    $N2 = 0
    .fails({$N1 = $N0 / $N2}, 'Divide by zero')  # div by zero
    $N1 = sqrt $N0
    $I0 = is_inf_or_nan $N1
    ok($I0, 'the root of a negative is NaN')
    .fails({$I0 = floor $N1}, 'Invalid number')  # NaN has no int
.end
