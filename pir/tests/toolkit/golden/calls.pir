.sub caller
    .local pmc object, rest
    .local string method
    callee(1, rest :flat, 'a' => 2, 3 :named(method), rest :flat :named)
    ($I0, $I1 :optional, $I2 :opt_flag, rest :slurpy) = 'callee'()
    $S0 = elsewhere()
    overloaded(1)
    object()
    $P0 = object.'name'(1)
    object.method()
    object.$P0()

    .begin_call
    .set_arg 1
    .invocant object
    .call 'name'
    .get_result $I0
    .end_call

    .begin_call
    .set_arg 2
    .call object, $P0
back:
    .get_result $I1
    .end_call

    set_args '0, 0x200, 0, 0x20', 1, 'a', 2, rest
    invokecc object
    get_results '(0x80, 0x100)', $S0, $I0
    push_eh handler
    .tailcall callee(1)
handler:
    .get_results ($P0)
    .tailcall object.'name'()
.end

.sub callee
    .param int a
    .param string b :optional
    .param int has_b :opt_flag
    .param pmc c :named
    .param num d :named('other')
    .param pmc rest :slurpy :named
    .yield (a)
    .begin_return
    .set_return b
    .end_return
.end

.sub overloaded :multi(int)
.end

.sub shadowed
    .lex 'callee', $P0
    callee()
.end
