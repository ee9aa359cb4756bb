#!/usr/bin/env corella
# The macros of hllmacros.pir and fp_equality.pasm.

.include 'fp_equality.pasm'
.include 'hllmacros.pir'

.sub 'main' :main
    .include 'test_more.pir'
    .local string log
    log = ''
    .If(1 < 2, { log .= 'a' })
    .Unless(1 < 2, { log .= 'b' })
    .IfElse(log == 'x', { log .= 'c' }, { log .= 'd' })
    is(log, 'ad', 'conditionals')

    .For({ $I0 = 0 .NL() $I1 = 0 }, $I0 < 4, inc $I0, { $I1 += $I0 })
    .While($I1 < 10, { $I1 *= 2 })
    .DoWhile({ inc $I1 }, $I1 < 0)
    is($I1, 13, 'loops')

    log = ''
    $P0 = split '', 'ab'
    .Foreach($S0, $P0, {
        .Foreach($S1, $P0, {
            log .= $S0
            log .= $S1
        })
    })
    is(log, 'aaabbabb', 'Foreach nests')

    .fp_eq_ok(1.0000001, 1, 'close numbers')
    $N0 = 'Inf'
    .fp_eq_ok($N0, $N0, 'equal infinities')
    $I0 = 0
    $N0 = 'NaN'
    .fp_eq($N0, 1.0, judged)
    .fp_eq(1.001, 1.0, judged)
    .fp_ne(2.0, 2.0, judged)
    $I0 = 1
  judged:
    ok($I0, 'no branch is taken wrongly')
    done_testing()
.end
