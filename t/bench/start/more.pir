.sub main :main
    .include 'test_more.pir'
    plan(2)
    ok(1, 'a truth')
    is(2, 2, 'two numbers')
.end
