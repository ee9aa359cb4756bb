#!/usr/bin/env corella
# A site that has chosen a multi's candidate for null does not choose it for objects.

.sub main :main
    .include 'test_more.pir'
    .local pmc arguments, argument
    .local int i, sum
    arguments = new 'Hash'
    arguments[1] = 1
  loop:
    $I0 = isge i, 300000
    argument = arguments[$I0]
    $I0 = kind(argument)
    sum += $I0
    inc i
    if i < 300010 goto loop
    is(sum, 10, 'ten Integers after many nulls')
    done_testing()
.end

.sub kind :multi(_)
    .param pmc any
    .return (0)
.end

.sub kind :multi(Integer)
    .param pmc integer
    .return (1)
.end
