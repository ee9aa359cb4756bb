#!/usr/bin/env corella
# Lexicals and closures.

.include 't/pmc/fails.pir'

.sub main :main
    .include 'test_more.pir'
    registers()
    closures()
    capturing()
    dynamic()
    never_called_inner()
    compiled_inside()
    done_testing()
.end

.sub registers
    .lex 'p', $P0
    .lex 'i', $I0
    .lex 's', $S0
    $P0 = box 1
    $I0 = 2
    $P1 = find_lex 'p'
    is($P1, 1, 'the register is the variable')
    write_outer()
    is($P0, 10, 'an inner sub writes it')
    is($I0, 3, '... an int too')
    is($S0, 'text', '... and a string')
    $P1 = find_lex 'unknown'
    $I1 = isnull $P1
    ok($I1, 'an unknown name gives null')
    .fails({store_lex 'unknown', $P0}, "Lexical 'unknown' not found")
.end

.sub write_outer :outer(registers)
    $P0 = box 10
    store_lex 'p', $P0
    $I0 = find_lex 'i'
    inc $I0
    store_lex 'i', $I0
    $S0 = 'text'
    store_lex 's', $S0
.end

.sub closures
    $P0 = counter(10)
    $P1 = counter(20)
    $P0()
    sweep 1
    $I0 = $P0()
    is($I0, 12, 'a closure outlives its maker')
    $I0 = $P1()
    is($I0, 21, 'each call has its own variables')
    $P2 = clone $P0
    $P2()
    $I0 = $P0()
    is($I0, 14, 'a clone shares them')
    $P0 = outermost(1)
    $P1 = $P0(2)
    $P2 = $P0(3)
    $I0 = $P1()
    $I1 = $P2()
    $I0 *= $I1
    is($I0, 12, 'scopes nest')
    $I0 = recursive(3)
    is($I0, 6, 'each level of a recursion has its own scope')
.end

.sub counter
    .param pmc count
    .lex 'count', count
    .const 'Sub' step = 'step'
    $P0 = newclosure step
    .return ($P0)
.end

.sub step :outer(counter)
    $P0 = find_lex 'count'
    $P0 = $P0 + 1
    store_lex 'count', $P0
    .return ($P0)
.end

.sub outermost
    .param pmc a
    .lex 'a', a
    .const 'Sub' middle = 'middle'
    $P0 = newclosure middle
    .return ($P0)
.end

.sub middle :outer(outermost)
    .param pmc b
    .lex 'b', b
    .const 'Sub' innermost = 'innermost'
    $P0 = newclosure innermost
    .return ($P0)
.end

.sub innermost :outer(middle)
    $P0 = find_lex 'a'
    $P1 = find_lex 'b'
    $P0 = $P0 + $P1
    .return ($P0)
.end

.sub recursive
    .param pmc n
    .lex 'n', n
    .const 'Sub' read_n = 'read_n'
    $P0 = newclosure read_n
    $I0 = 0
    unless n goto done
    $P1 = n - 1
    $I0 = recursive($P1)
  done:
    $I1 = $P0()
    $I0 += $I1
    .return ($I0)
.end

.sub read_n :outer(recursive)
    $P0 = find_lex 'n'
    .return ($P0)
.end

.sub capturing
    ($P0, $P1) = capture('first')
    capture('second')
    $S0 = $P0()
    is($S0, 'second', 'capture_lex changes the shared sub')
    $S0 = $P1()
    is($S0, 'first', 'newclosure copies it')
.end

.sub capture
    .param pmc word
    .lex 'word', word
    .const 'Sub' read_word = 'read_word'
    capture_lex read_word
    $P0 = newclosure read_word
    .return (read_word, $P0)
.end

.sub read_word :outer(capture)
    $P0 = find_lex 'word'
    .return ($P0)
.end

.sub dynamic
    .lex 'setting', $P0
    $P0 = box 'old'
    $S0 = swap_setting()
    is($S0, 'old', "find_dynamic_lex reads a caller's lexical")
    is($P0, 'new', 'store_dynamic_lex writes it')
    .lex 'shadowed', $P1
    $P1 = get_global 'read_shadow'
    $S0 = shadowed()
    is($S0, 'lexical', 'a lexical hides a sub of the same name')
.end

.sub swap_setting
    $P0 = find_dynamic_lex 'setting'
    $P1 = box 'new'
    store_dynamic_lex 'setting', $P1
    .return ($P0)
.end

.sub shadowed
    .return ('global')
.end

.sub read_shadow
    .return ('lexical')
.end

.sub never_called
    .lex 'blank', $P0
.end

.sub never_called_inner :outer(never_called)
    $P0 = box 5
    store_lex 'blank', $P0
    $P1 = find_lex 'blank'
    is($P1, 5, 'a sub that never ran still has a scope')
.end

.sub compiled_inside
    .lex 'secret', $P0
    $P0 = box 42
    $P1 = compreg 'PIR'
    $P1 = $P1(".sub peek :outer(compiled_inside)\n$P0 = find_lex 'secret'\n.return ($P0)\n.end")
    $P1 = $P1.'main_sub'()
    $I0 = $P1()
    is($I0, 42, 'compiled code can name the running sub as its :outer')
.end
