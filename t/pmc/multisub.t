#!/usr/bin/env corella
# A MultiSub is an array, and a call sees every change to its candidates.

# Calls a copy of `start`, changes it, and calls it again from the same place.
.macro sees(start, change, expected, name)
    multi = clone .start
    choice(multi)
    .change
    $S0 = choice(multi)
    is($S0, .expected, .name)
.endm

.sub main :main
    .include 'test_more.pir'
    .local pmc multi, loose, exact, twins
    loose = get_global 'loose'
    exact = get_global 'exact'
    twins = get_global 'twins'
    $P0 = exact[0]
    $P1 = get_global 'later_first'

    .sees(loose, {push multi, $P0}, 'int', 'push')
    .sees(loose, {multi.'append'(exact)}, 'int', 'append')
    .sees(loose, {multi.'fill'($P0)}, 'int', 'fill')
    .sees(loose, {assign multi, exact}, 'int', 'assign')
    .sees(loose, {copy multi, exact}, 'int', 'copy')
    .sees(twins, {multi.'reverse'()}, 'second', 'reverse')
    .sees(twins, {multi.'sort'($P1)}, 'second', 'sort')
    done_testing()
.end

# Twice, so that the call site has made its own choice.
.sub choice
    .param pmc multi
    $I0 = 2
  again:
    $S0 = multi(1)
    dec $I0
    if $I0 goto again
    .return ($S0)
.end

.sub later_first
    .return (1)
.end

.sub loose :multi(_)
    .return ('anything')
.end

.sub exact :multi(int)
    .return ('int')
.end

.sub twins :multi(_)
    .return ('first')
.end

.sub twins :multi(_)
    .return ('second')
.end
