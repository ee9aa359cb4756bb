#!/usr/bin/env corella
# Test::More's plans, simple assertions and directives.

.sub 'main' :main
    .include 'test_more.pir'
    prints('truth', <<'TAP')
1..4
ok 1
not ok 2 - zero
ok 3 - empty
not ok 4
TAP
    prints('late_plan', <<'TAP')
ok 1
1..1
TAP
    prints('broken_plan', <<'TAP')
ok 1
1..2
Expected 2 but ran 1
TAP
    prints('equality', <<'TAP')
ok 1
not ok 2
# Have: 7
# Want: 07
ok 3 - near
not ok 4
# Have: 1.25
# Want: 1.5
ok 5
not ok 6
# Have: 2
# Want: not 2
TAP
    prints('nulls', <<'TAP')
ok 1
not ok 2
# Have: null
# Want: 
ok 3
ok 4
not ok 5
# Have: 3
# Want: null
TAP
    prints('types', <<'TAP')
ok 1 - The object isa Integer
not ok 2 - x isa Hash
# x isn't a Hash it's a String
TAP
    prints('texts', <<'TAP')
ok 1
not ok 2
# substring failed: 'hay' does not contain 'pin'
not ok 3
# match failed: target 'hay' does not match pattern '^ y'
not ok 4
# rule error: unsupported rule <nope> at offset 5 in pattern '<nope>'
TAP
    prints('directives', <<'TAP')
ok 1 #skip skipped
ok 2 #skip why
ok 3 #skip both
ok 4 #skip both
ok 5 # TODO soon
not ok 6 # TODO soon
# 	Failed (TODO) test 'late'
TAP
    prints('text_stays_text', <<'TAP')
not ok 1 - x \# TODO y
not ok 2 - x \\\# SKIP
ok 3 - a
# not ok 9
ok 4 #skip b
# Bail out!
# c1
# 1..7
TAP
    $I0 = is(1, 1, 'a pass')
    is($I0, 1, 'an assertion returns its verdict')
    $P0 = get_global 'plans_twice'
    throws_substring($P0, 'already exists', 'a second plan is refused')
    done_testing()
.end

.sub 'truth'
    plan(4)
    ok(1)
    ok('0', 'zero')
    nok('', 'empty')
    nok(0.5)
    done_testing()
.end

.sub 'late_plan'
    ok(1)
    done_testing()
    done_testing()
.end

.sub 'broken_plan'
    ok(1)
    done_testing(2)
.end

.sub 'equality'
    is('07', 7)
    is(7, '07')
    is(1.25, 1.5, 'near', 0.25)
    is(1.25, 1.5)
    isnt('a', 'b')
    isnt(2, 2)
.end

.sub 'nulls'
    null $P0
    is($P0, $P0)
    is($P0, '')
    isnt($P0, 1)
    is_null($P0)
    is_null(3)
.end

.sub 'types'
    isa_ok(1, 'Integer')
    isa_ok('x', 'Hash', 'x')
.end

.sub 'texts'
    substring('haystack', 'st')
    substring('hay', 'pin')
    like('hay', '^ y')
    like('hay', '<nope>')
.end

.sub 'directives'
    skip()
    skip('why')
    skip(2, 'both')
    todo(1, 'early', 'soon')
    ok(0, 'late', 'todo' => 'soon')
.end

.sub 'text_stays_text'
    ok(0, 'x # TODO y')
    ok(0, 'x \# SKIP')
    ok(1, "a\nnot ok 9")
    skip("b\nBail out!")
    diag('c', 1, "\n1..7")
.end

.sub 'plans_twice'
    $P0 = new ['Test'; 'Builder'; 'TestPlan']
    $P0.'set_tests'(1)
    $P0.'set_tests'(1)
.end

.include 't/library/capture.pir'
