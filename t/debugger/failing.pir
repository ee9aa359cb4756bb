.sub main :main
    .include 'test_more.pir'
    plan(4)
    ok(1, 'passes')
    todo(0, 'is expected to fail', 'later')
    $I0 = 6 * 7
    is($I0, 41, 'fails')
    ok(1, 'passes too')
.end
