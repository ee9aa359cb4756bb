#!/usr/bin/env corella
# Undef and Null.

.sub main :main
    .include 'test_more.pir'
    undefined()
    null_class()
    done_testing()
.end

.sub undefined
    $P0 = new 'Undef'
    $I0 = defined $P0
    nok($I0, 'not defined')
    $P1 = concat $P0, 'x'
    holds($P1, 'String x', 'it reads as empty')
    $P0 = 2.5
    holds($P0, 'Float 2.5', 'it becomes what it is set to')
    $P0 = new 'Undef'
    $P1 = new 'ResizablePMCArray'
    push $P1, 1
    assign $P0, $P1
    push $P1, 2
    holds($P0, 'ResizablePMCArray 1', 'or a copy of what it is assigned')
.end

.sub null_class
    $P0 = new 'Null'
    $I0 = isnull $P0
    ok($I0, 'a new Null is the null PMC')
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
