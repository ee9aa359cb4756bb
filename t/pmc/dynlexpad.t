#!/usr/bin/env corella
# DynLexPad.

.loadlib 'dynlexpad'
.HLL 'shell'

.sub main :main
    .include 'test_more.pir'
    $P0 = getinterp
    $P1 = subclass 'DynLexPad', 'Variables'
    $P0.'hll_map'('LexPad', $P1)
    hiding()
    adding()
    calling()
    freezing()
    $P0 = fresh()
    is_null($P0, 'each call has its own names')

    $P0 = new 'LexInfo'
    $P0 = new 'DynLexPad', $P0
    $P0['a'] = 1
    $P1 = clone $P0
    $P1['b'] = 2
    $S0 = freeze $P1
    $P1 = thaw $S0
    $I0 = elements $P0
    $I1 = $P1['b']
    $I0 += $I1
    is($I0, 3, 'one without a call clones and freezes')
    done_testing()
.end

# This comes first, so that the site has found the outer variable before any name is added.
.sub hiding
    .lex 'x', $P0
    $P0 = box 1
    $I0 = hides()
    is($I0, 150, 'an added name hides an outer one, even in a hot loop')
.end

.sub hides :lex :outer(hiding)
    $I0 = 0
    $I1 = 0
  again:
    if $I1 != 50 goto read
    $P0 = getinterp
    $P0 = $P0['lexpad']
    $P0['x'] = 2
  read:
    $P1 = find_lex 'x'
    $I2 = $P1
    $I0 += $I2
    inc $I1
    if $I1 < 100 goto again
    .return ($I0)
.end

.sub adding
    .lex 'declared', $P0
    $P1 = box 'one'
    store_lex 'declared', $P1
    is($P0, 'one', 'a declared name is still its register')
    inner()
    $P1 = find_lex 'added'
    is($P1, 'two', 'store_lex adds a name to the outermost scope')
    callee()
    $P1 = find_lex 'added'
    is($P1, 'three', 'store_dynamic_lex reaches it')
    $P1 = getinterp
    $P1 = $P1['lexpad']
    isa_ok($P1, 'Variables', 'the pad')
    $I0 = elements $P1
    is($I0, 2, 'it counts both kinds')
    $P2 = iter $P1
    $S0 = shift $P2
    $S0 = shift $P2
    is($S0, 'added', 'and goes through both')
.end

.sub inner :outer(adding)
    $P0 = box 'two'
    store_lex 'added', $P0
.end

.sub callee
    $P0 = find_dynamic_lex 'added'
    $P1 = find_caller_lex 'added'
    $P0 = concat $P0, $P1
    is($P0, 'twotwo', 'a callee finds it')
    $P0 = box 'three'
    store_dynamic_lex 'added', $P0
.end

.sub calling :lex
    $P0 = getinterp
    $P0 = $P0['lexpad']
    $P1 = get_global 'answer'
    $P0['by_name'] = $P1
    $I0 = by_name()
    is($I0, 42, 'a call by name finds an added name')
.end

.sub freezing :lex
    $P0 = getinterp
    $P0 = $P0['lexpad']
    $P0['added'] = 'kept'
    .const 'Sub' reader = 'read_added'
    $P1 = newclosure reader
    $S0 = freeze $P1
    $P0['added'] = 'changed'
    $P1 = thaw $S0
    $S0 = $P1()
    is($S0, 'kept in Variables', 'a frozen closure has the added names')
.end

.sub read_added :outer(freezing)
    $P0 = find_lex 'added'
    $S0 = $P0
    $P0 = getinterp
    $P0 = $P0['outer'; 'lexpad']
    $S1 = typeof $P0
    $S0 .= ' in '
    $S0 .= $S1
    .return ($S0)
.end

.sub answer
    .return (42)
.end

.sub fresh :lex
    $P0 = find_lex 'added'
    .return ($P0)
.end
