#!/usr/bin/env corella
# Float.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    arithmetic()
    methods()
    done_testing()
.end

.sub arithmetic
    $P0 = box 7.5
    $P1 = $P0 % -2
    holds($P1, 'Float -0.5', 'mod')
    $P1 = fdiv $P0, 2
    holds($P1, 'Float 3', 'fdiv')
    .fails({$P1 = $P0 / 0}, 'float division by zero')  # div by zero
    inc $P0
    neg $P0
    holds($P0, 'Float -8.5', 'in place')
    $P0 = 3
    holds($P0, 'Integer 3', 'it becomes an Integer')
.end

.sub methods
    $P0 = box 6.25
    $P1 = $P0.'sqrt'()
    holds($P1, 'Float 2.5', 'sqrt')
    $P0 = 0.0
    $P1 = $P0.'atan2'(-1)
    holds($P1, 'Float 3.14159265358979', 'atan2')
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
