#!/usr/bin/env corella
# CallContext as arguments and as a view of a frame, and the LexPad that a view leads to.

.sub main :main
    .include 'test_more.pir'
    arguments()
    views()
    pads()
    replaced_pad()
    done_testing()
.end

.sub arguments
    .local pmc call
    call = new_call_context
    push call, 2.5
    unshift call, 'a'
    call['by'] = 4
    $S0 = call
    is($S0, 'SN', 'arguments keep their kinds')
    .const 'Sub' scale = 'scale'
    invokecc scale, call
    get_results '0', $S0
    is($S0, 'a10', 'calling with them')
    $P0 = clone call
    $S0 = shift call
    is($P0, 'SN', 'a clone has its own')
    throws_substring(".sub a\n$P0 = new 'CallContext'\n$P0[-1] = 1\n.end", 'out of bounds', 'a negative index')
.end

.sub scale
    .param string label
    .param num size
    .param int factor :named('by')
    size *= factor
    $S0 = size
    label .= $S0
    .return (label)
.end

.sub views
    .local pmc context
    context = middle(1)
    middle(2)
    sweep 1
    context = getattribute context, 'caller_ctx'
    $P0 = getattribute context, 'current_sub'
    is($P0, 'middle', 'a context knows its caller after both have returned')
    $P0 = getattribute context, 'lex_pad'
    $I0 = $P0['n']
    is($I0, 1, "and that call's lexicals")
    $P0 = context.'backtrace'()
    is($P0, 3, 'its backtrace')
    $P0 = get_context
    $P1 = getattribute context, 'caller_ctx'
    $I0 = issame $P0, $P1
    ok($I0, 'a frame has one context')
    .const 'Sub' reader = 'reader'
    reader.'set_outer_ctx'(context)
    $I0 = reader()
    is($I0, 1, 'a sub can close over it')
.end

.sub middle
    .param int n
    .lex 'n', n
    $P0 = innermost()
    .return ($P0)
.end

.sub innermost
    $P0 = get_context
    .return ($P0)
.end

.sub reader
    $I0 = find_lex 'n'
    .return ($I0)
.end

.sub pads
    .local pmc pad
    .lex '$a', $P1
    .lex '$b', $S1
    pad = getinterp
    pad = pad['lexpad']
    pad['$a'] = 7
    pad['$b'] = 'text'
    is($P1, 7, 'a pad writes the register')
    is($S1, 'text', 'a native one too')
    $P0 = iter pad
    $S0 = shift $P0
    is($S0, '$a', 'it iterates over its names')
    $P0 = pad.'get_lexinfo'()
    $P0 = inspect $P0, 'symbols'
    $S0 = join ' ', $P0
    is($S0, '$a $b', 'its LexInfo lists them')
.end

.sub replaced_pad :lex
    $P0 = getinterp
    $P0 = $P0['lexpad']
    $P1 = new 'Hash'
    copy $P0, $P1
    $P0['late'] = 1
    $P2 = box 2
    store_lex 'late', $P2
    $P2 = find_lex 'late'
    is($P2, 2, 'a Hash copied over a pad holds lexicals')
.end
