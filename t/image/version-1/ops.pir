# A closure for each op, with each of its rows, on registers and on constants.
# An op that needs more than plain values to run comes after the `.return`.

.include 'scope.inc'

.macro start()
    .local int i, j, k, l, m
    .local num x, y, z
    .local string s, t, u
    .local pmc p, q, r, results
    results = new 'ResizablePMCArray'
.endm

.macro finish()
    .return (results :flat)
.endm

# Records the result, or nothing if the op throws.
.macro try(result, code)
    (i, j, k, l, m, x, y, z, s, t, u, p, q, r) = operands()
    push_eh .$failed
    .code
    push results, .result
  .label $failed:
    pop_eh
.endm

.macro branches(code)
    (i, j, k, l, m, x, y, z, s, t, u, p, q, r) = operands()
    .code, .$taken
    push results, 'no'
    goto .$done
  .label $taken:
    push results, 'yes'
  .label $done:
.endm

.sub operands
    .return (7, 2, 1, 3, 4, 0.75, 0.5, 1.25, 'oats', 'a', '3', 12, 5, 2)
.end

.sub 'noop' :anon :subid('op noop')
    .start()
    .finish()
    noop
.end

.sub 'branch' :anon :subid('op branch')
    .start()
    .finish()
  here:
    branch here
.end

.sub 'jump' :anon :subid('op jump')
    .start()
    .finish()
    jump i
    jump 9
.end

.sub 'set_addr' :anon :subid('op set_addr')
    .start()
    .finish()
  here:
    set_addr i, here
    set_addr p, here
    set_addr p, i
    set_addr p, 9
.end

.sub 'set_label' :anon :subid('op set_label')
    .start()
    .finish()
  here:
    set_label i, here
    set_label p, here
.end

.sub 'get_addr' :anon :subid('op get_addr')
    .start()
    .finish()
    get_addr i, p
.end

.sub 'get_label' :anon :subid('op get_label')
    .start()
    .finish()
    get_label i, p
.end

.sub 'local_branch' :anon :subid('op local_branch')
    .start()
    .finish()
  here:
    local_branch p, here
.end

.sub 'local_return' :anon :subid('op local_return')
    .start()
    .finish()
    local_return p
.end

.sub 'end' :anon :subid('op end')
    .start()
    .finish()
    end
.end

.sub 'invokecc' :anon :subid('op invokecc')
    .start()
    .finish()
    invokecc p
    invokecc p, q
.end

.sub 'invoke' :anon :subid('op invoke')
    .start()
    .finish()
    invoke p, q
.end

.sub 'callmethodcc' :anon :subid('op callmethodcc')
    .start()
    .finish()
    callmethodcc p, i
    callmethodcc p, 9
    callmethodcc p, x
    callmethodcc p, 2.5
    callmethodcc p, s
    callmethodcc p, 'hay'
    callmethodcc p, q
.end

.sub 'callmethod' :anon :subid('op callmethod')
    .start()
    .finish()
    callmethod p, i, q
    callmethod p, 9, q
    callmethod p, x, q
    callmethod p, 2.5, q
    callmethod p, s, q
    callmethod p, 'hay', q
    callmethod p, q, r
.end

.sub 'tailcall' :anon :subid('op tailcall')
    .start()
    .finish()
    tailcall p
.end

.sub 'tailcallmethod' :anon :subid('op tailcallmethod')
    .start()
    .finish()
    tailcallmethod p, i
    tailcallmethod p, 9
    tailcallmethod p, x
    tailcallmethod p, 2.5
    tailcallmethod p, s
    tailcallmethod p, 'hay'
    tailcallmethod p, q
.end

.sub 'returncc' :anon :subid('op returncc')
    .start()
    .finish()
    returncc
.end

.sub 'yield' :anon :subid('op yield')
    yield
.end

.sub 'find_name' :anon :subid('op find_name')
    .start()
    .finish()
    find_name p, s
    find_name p, 'hay'
.end

.sub 'find_sub_not_null' :anon :subid('op find_sub_not_null')
    .start()
    .finish()
    find_sub_not_null p, s
    find_sub_not_null p, 'hay'
.end

.sub 'push_eh' :anon :subid('op push_eh')
    .start()
    .finish()
  here:
    push_eh here
    push_eh p
.end

.sub 'pop_eh' :anon :subid('op pop_eh')
    .start()
    .finish()
    pop_eh
.end

.sub 'count_eh' :anon :subid('op count_eh')
    .start()
    .finish()
    count_eh i
.end

.sub 'throw' :anon :subid('op throw')
    .start()
    .finish()
    throw p
    throw p, q
.end

.sub 'rethrow' :anon :subid('op rethrow')
    .start()
    .finish()
    rethrow p
.end

.sub 'die' :anon :subid('op die')
    .start()
    .finish()
    die s
    die 'hay'
    die p
    die i, j
    die 9, 3
.end

.sub 'exit' :anon :subid('op exit')
    .start()
    .finish()
    exit i
    exit 9
.end

.sub 'finalize' :anon :subid('op finalize')
    .start()
    .finish()
    finalize p
.end

.sub 'find_lex' :anon :subid('op find_lex')
    .start()
    .finish()
    find_lex i, s
    find_lex i, 'hay'
    find_lex x, s
    find_lex x, 'hay'
    find_lex s, s
    find_lex s, 'hay'
    find_lex p, s
    find_lex p, 'hay'
.end

.sub 'store_lex' :anon :subid('op store_lex')
    .start()
    .finish()
    store_lex s, i
    store_lex 'hay', 9
    store_lex s, x
    store_lex 'hay', 2.5
    store_lex s, t
    store_lex 'hay', 'a'
    store_lex s, p
    store_lex 'hay', p
.end

.sub 'find_dynamic_lex' :anon :subid('op find_dynamic_lex')
    .start()
    .finish()
    find_dynamic_lex p, s
    find_dynamic_lex p, 'hay'
.end

.sub 'store_dynamic_lex' :anon :subid('op store_dynamic_lex')
    .start()
    .finish()
    store_dynamic_lex s, p
    store_dynamic_lex 'hay', p
.end

.sub 'find_caller_lex' :anon :subid('op find_caller_lex')
    .start()
    .finish()
    find_caller_lex p, s
    find_caller_lex p, 'hay'
.end

.sub 'capture_lex' :anon :subid('op capture_lex')
    .start()
    .finish()
    capture_lex p
.end

.sub 'newclosure' :anon :subid('op newclosure')
    .start()
    .finish()
    newclosure p, p
.end

.sub 'load_bytecode' :anon :subid('op load_bytecode')
    .start()
    .finish()
    load_bytecode s
    load_bytecode 'hay'
    load_bytecode p, s
    load_bytecode p, 'hay'
.end

.sub 'load_language' :anon :subid('op load_language')
    .start()
    .finish()
    load_language s
    load_language 'hay'
.end

.sub 'loadlib' :anon :subid('op loadlib')
    .start()
    .finish()
    loadlib p, s
    loadlib p, 'hay'
    loadlib p, s, p
    loadlib p, 'hay', p
.end

.sub 'compreg' :anon :subid('op compreg')
    .start()
    .finish()
    compreg p, s
    compreg p, 'hay'
    compreg s, p
    compreg 'hay', p
.end

.sub 'getinterp' :anon :subid('op getinterp')
    .start()
    .finish()
    getinterp p
.end

.sub 'interpinfo' :anon :subid('op interpinfo')
    .start()
    .finish()
    interpinfo i, i
    interpinfo i, 9
    interpinfo s, i
    interpinfo s, 9
    interpinfo p, i
    interpinfo p, 9
.end

.sub 'runinterp' :anon :subid('op runinterp')
    .start()
    .finish()
  here:
    runinterp p, here
.end

.sub 'warningson' :anon :subid('op warningson')
    .start()
    .finish()
    warningson i
    warningson 9
.end

.sub 'warningsoff' :anon :subid('op warningsoff')
    .start()
    .finish()
    warningsoff i
    warningsoff 9
.end

.sub 'errorson' :anon :subid('op errorson')
    .start()
    .finish()
    errorson i
    errorson 9
.end

.sub 'errorsoff' :anon :subid('op errorsoff')
    .start()
    .finish()
    errorsoff i
    errorsoff 9
.end

.sub 'sweep' :anon :subid('op sweep')
    .start()
    .finish()
    sweep i
    sweep 9
.end

.sub 'sweepoff' :anon :subid('op sweepoff')
    .start()
    .finish()
    sweepoff
.end

.sub 'sweepon' :anon :subid('op sweepon')
    .start()
    .finish()
    sweepon
.end

.sub 'collect' :anon :subid('op collect')
    .start()
    .finish()
    collect
.end

.sub 'collectoff' :anon :subid('op collectoff')
    .start()
    .finish()
    collectoff
.end

.sub 'collecton' :anon :subid('op collecton')
    .start()
    .finish()
    collecton
.end

.sub 'needs_destroy' :anon :subid('op needs_destroy')
    .start()
    .finish()
    needs_destroy p
.end

.sub 'register' :anon :subid('op register')
    .start()
    .finish()
    register p
.end

.sub 'unregister' :anon :subid('op unregister')
    .start()
    .finish()
    unregister p
.end

.sub 'annotations' :anon :subid('op annotations')
    .start()
    .finish()
    annotations p
    annotations p, s
    annotations p, 'hay'
.end

.sub 'get_context' :anon :subid('op get_context')
    .start()
    .finish()
    get_context p
.end

.sub 'new_call_context' :anon :subid('op new_call_context')
    .start()
    .finish()
    new_call_context p
.end

.sub 'flatten_array_into' :anon :subid('op flatten_array_into')
    .start()
    .finish()
    flatten_array_into p, q, i
    flatten_array_into p, q, 9
.end

.sub 'flatten_hash_into' :anon :subid('op flatten_hash_into')
    .start()
    .finish()
    flatten_hash_into p, q, i
    flatten_hash_into p, q, 9
.end

.sub 'slurp_array_from' :anon :subid('op slurp_array_from')
    .start()
    .finish()
    slurp_array_from p, p, i
    slurp_array_from p, p, 9
.end

.sub 'result_info' :anon :subid('op result_info')
    .start()
    .finish()
    result_info p
.end

.sub 'set_result_info' :anon :subid('op set_result_info')
    .start()
    .finish()
    set_result_info p
.end

.sub 'peek_exception' :anon :subid('op peek_exception')
    .start()
    .finish()
    peek_exception p
.end

.sub 'pop_upto_eh' :anon :subid('op pop_upto_eh')
    .start()
    .finish()
    pop_upto_eh p
.end

.sub 'trace' :anon :subid('op trace')
    .start()
    .finish()
    trace i
    trace 9
.end

.sub 'backtrace' :anon :subid('op backtrace')
    .start()
    .finish()
    backtrace
.end

.sub 'getfile' :anon :subid('op getfile')
    .start()
    .finish()
    getfile s
.end

.sub 'getline' :anon :subid('op getline')
    .start()
    .finish()
    getline i
.end

.sub 'debug_init' :anon :subid('op debug_init')
    .start()
    .finish()
    debug_init
.end

.sub 'debug_print' :anon :subid('op debug_print')
    .start()
    .finish()
    debug_print
.end

.sub 'debug' :anon :subid('op debug')
    .start()
    .finish()
    debug i
    debug 9
.end

.sub 'bounds' :anon :subid('op bounds')
    .start()
    .finish()
    bounds i
    bounds 9
.end

.sub 'profile' :anon :subid('op profile')
    .start()
    .finish()
    profile i
    profile 9
.end

.sub 'gc_debug' :anon :subid('op gc_debug')
    .start()
    .finish()
    gc_debug i
    gc_debug 9
.end

.sub 'set_runcore' :anon :subid('op set_runcore')
    .start()
    .finish()
    set_runcore s
    set_runcore 'hay'
.end

.sub 'check_events' :anon :subid('op check_events')
    .start()
    .finish()
    check_events
.end

.sub 'pass' :anon :subid('op pass')
    .start()
    .finish()
    pass
.end

.sub 'disable_preemption' :anon :subid('op disable_preemption')
    .start()
    .finish()
    disable_preemption
.end

.sub 'enable_preemption' :anon :subid('op enable_preemption')
    .start()
    .finish()
    enable_preemption
.end

.sub 'debug_break' :anon :subid('op debug_break')
    .start()
    .finish()
    debug_break
.end

.sub 'trap' :anon :subid('op trap')
    .start()
    .finish()
    trap
.end

.sub 'debug_load' :anon :subid('op debug_load')
    .start()
    .finish()
    debug_load s
    debug_load 'hay'
.end

.sub 'schedule' :anon :subid('op schedule')
    .start()
    .finish()
    schedule p
.end

.sub 'schedule_local' :anon :subid('op schedule_local')
    .start()
    .finish()
    schedule_local p
.end

.sub 'addhandler' :anon :subid('op addhandler')
    .start()
    .finish()
    addhandler p
.end

.sub 'wait' :anon :subid('op wait')
    .start()
    .finish()
    wait p
.end

.sub 'receive' :anon :subid('op receive')
    .start()
    .finish()
    receive p
.end

.sub 'terminate' :anon :subid('op terminate')
    .start()
    .finish()
    terminate
.end

.sub 'dlfunc' :anon :subid('op dlfunc')
    .start()
    .finish()
    dlfunc p, p, s, i
    dlfunc p, p, 'hay', 9
    dlfunc p, p, s, x
    dlfunc p, p, 'hay', 2.5
    dlfunc p, p, s, t
    dlfunc p, p, 'hay', 'a'
    dlfunc p, p, s, q
    dlfunc p, p, 'hay', q
.end

.sub 'dlvar' :anon :subid('op dlvar')
    .start()
    .finish()
    dlvar p, p, s
    dlvar p, p, 'hay'
.end

.sub 'new_callback' :anon :subid('op new_callback')
    .start()
    .finish()
    new_callback p, p, q, s
    new_callback p, p, q, 'hay'
.end

.sub 'set' :anon :subid('op set') :outer(scope) :tag('frozen')
    .start()
    .try(i, {set i, i})
    .try(i, {set i, 9})
    .try(x, {set x, x})
    .try(x, {set x, 2.5})
    .try(s, {set s, s})
    .try(s, {set s, 'hay'})
    .try(p, {set p, p})
    .try(i, {set i, x})
    .try(i, {set i, 2.5})
    .try(x, {set x, i})
    .try(x, {set x, 9})
    .try(i, {set i, s})
    .try(i, {set i, 'hay'})
    .try(x, {set x, s})
    .try(x, {set x, 'hay'})
    .try(s, {set s, i})
    .try(s, {set s, 9})
    .try(s, {set s, x})
    .try(s, {set s, 2.5})
    .try(i, {set i, p})
    .try(x, {set x, p})
    .try(s, {set s, p})
    .try(p, {set p, i})
    .try(p, {set p, 9})
    .try(p, {set p, x})
    .try(p, {set p, 2.5})
    .try(p, {set p, s})
    .try(p, {set p, 'hay'})
    .finish()
    set i, p[i]
    set i, p[9]
    set i, p[s]
    set i, p['hay']
    set i, p[q]
    set x, p[i]
    set x, p[9]
    set x, p[s]
    set x, p['hay']
    set x, p[q]
    set s, p[i]
    set s, p[9]
    set s, p[s]
    set s, p['hay']
    set s, p[q]
    set p, p[i]
    set p, p[9]
    set p, p[s]
    set p, p['hay']
    set p, p[q]
    set p[i], j
    set p[9], 3
    set p[i], x
    set p[9], 2.5
    set p[i], s
    set p[9], 'hay'
    set p[i], q
    set p[9], q
    set p[s], i
    set p['hay'], 9
    set p[s], x
    set p['hay'], 2.5
    set p[s], t
    set p['hay'], 'a'
    set p[s], q
    set p['hay'], q
    set p[q], i
    set p[q], 9
    set p[q], x
    set p[q], 2.5
    set p[q], s
    set p[q], 'hay'
    set p[q], r
.end

.sub 'assign' :anon :subid('op assign') :outer(scope) :tag('frozen')
    .start()
    .try(p, {assign p, i})
    .try(p, {assign p, 9})
    .try(p, {assign p, x})
    .try(p, {assign p, 2.5})
    .try(p, {assign p, s})
    .try(p, {assign p, 'hay'})
    .try(p, {assign p, q})
    .try(s, {assign s, s})
    .try(s, {assign s, 'hay'})
    .finish()
.end

.sub 'setref' :anon :subid('op setref') :outer(scope) :tag('frozen')
    .start()
    .try(p, {setref p, q})
    .finish()
.end

.sub 'deref' :anon :subid('op deref')
    .start()
    .finish()
    deref p, p
.end

.sub 'null' :anon :subid('op null') :outer(scope) :tag('frozen')
    .start()
    .try(i, {null i})
    .try(x, {null x})
    .try(s, {null s})
    .try(p, {null p})
    .finish()
.end

.sub 'box' :anon :subid('op box') :outer(scope) :tag('frozen')
    .start()
    .try(p, {box p, i})
    .try(p, {box p, 9})
    .try(p, {box p, x})
    .try(p, {box p, 2.5})
    .try(p, {box p, s})
    .try(p, {box p, 'hay'})
    .finish()
.end

.sub 'clone' :anon :subid('op clone') :outer(scope) :tag('frozen')
    .start()
    .try(s, {clone s, s})
    .try(s, {clone s, 'hay'})
    .finish()
    clone p, p
    clone p, p, q
.end

.sub 'add' :anon :subid('op add') :outer(scope) :tag('frozen')
    .start()
    .try(i, {add i, j})
    .try(i, {add i, 3})
    .try(i, {add i, i, j})
    .try(i, {add i, 9, 3})
    .try(x, {add x, y})
    .try(x, {add x, 0.25})
    .try(x, {add x, x, y})
    .try(x, {add x, 2.5, 0.25})
    .try(p, {add p, i})
    .try(p, {add p, 9})
    .try(p, {add p, x})
    .try(p, {add p, 2.5})
    .try(p, {add p, s})
    .try(p, {add p, 'hay'})
    .try(p, {add p, q})
    .try(p, {add p, p, i})
    .try(p, {add p, p, 9})
    .try(p, {add p, p, x})
    .try(p, {add p, p, 2.5})
    .try(p, {add p, p, s})
    .try(p, {add p, p, 'hay'})
    .try(p, {add p, p, q})
    .finish()
.end

.sub 'sub' :anon :subid('op sub') :outer(scope) :tag('frozen')
    .start()
    .try(i, {sub i, j})
    .try(i, {sub i, 3})
    .try(i, {sub i, i, j})
    .try(i, {sub i, 9, 3})
    .try(x, {sub x, y})
    .try(x, {sub x, 0.25})
    .try(x, {sub x, x, y})
    .try(x, {sub x, 2.5, 0.25})
    .try(p, {sub p, i})
    .try(p, {sub p, 9})
    .try(p, {sub p, x})
    .try(p, {sub p, 2.5})
    .try(p, {sub p, s})
    .try(p, {sub p, 'hay'})
    .try(p, {sub p, q})
    .try(p, {sub p, p, i})
    .try(p, {sub p, p, 9})
    .try(p, {sub p, p, x})
    .try(p, {sub p, p, 2.5})
    .try(p, {sub p, p, s})
    .try(p, {sub p, p, 'hay'})
    .try(p, {sub p, p, q})
    .finish()
.end

.sub 'mul' :anon :subid('op mul') :outer(scope) :tag('frozen')
    .start()
    .try(i, {mul i, j})
    .try(i, {mul i, 3})
    .try(i, {mul i, i, j})
    .try(i, {mul i, 9, 3})
    .try(x, {mul x, y})
    .try(x, {mul x, 0.25})
    .try(x, {mul x, x, y})
    .try(x, {mul x, 2.5, 0.25})
    .try(p, {mul p, i})
    .try(p, {mul p, 9})
    .try(p, {mul p, x})
    .try(p, {mul p, 2.5})
    .try(p, {mul p, s})
    .try(p, {mul p, 'hay'})
    .try(p, {mul p, q})
    .try(p, {mul p, p, i})
    .try(p, {mul p, p, 9})
    .try(p, {mul p, p, x})
    .try(p, {mul p, p, 2.5})
    .try(p, {mul p, p, s})
    .try(p, {mul p, p, 'hay'})
    .try(p, {mul p, p, q})
    .finish()
.end

.sub 'div' :anon :subid('op div') :outer(scope) :tag('frozen')
    .start()
    .try(i, {div i, j})
    .try(i, {div i, 3})
    .try(i, {div i, i, j})
    .try(i, {div i, 9, 3})
    .try(x, {div x, y})
    .try(x, {div x, 0.25})
    .try(x, {div x, x, y})
    .try(x, {div x, 2.5, 0.25})
    .try(p, {div p, i})
    .try(p, {div p, 9})
    .try(p, {div p, x})
    .try(p, {div p, 2.5})
    .try(p, {div p, s})
    .try(p, {div p, 'hay'})
    .try(p, {div p, q})
    .try(p, {div p, p, i})
    .try(p, {div p, p, 9})
    .try(p, {div p, p, x})
    .try(p, {div p, p, 2.5})
    .try(p, {div p, p, s})
    .try(p, {div p, p, 'hay'})
    .try(p, {div p, p, q})
    .finish()
.end

.sub 'fdiv' :anon :subid('op fdiv') :outer(scope) :tag('frozen')
    .start()
    .try(i, {fdiv i, j})
    .try(i, {fdiv i, 3})
    .try(i, {fdiv i, i, j})
    .try(i, {fdiv i, 9, 3})
    .try(x, {fdiv x, y})
    .try(x, {fdiv x, 0.25})
    .try(x, {fdiv x, x, y})
    .try(x, {fdiv x, 2.5, 0.25})
    .try(p, {fdiv p, i})
    .try(p, {fdiv p, 9})
    .try(p, {fdiv p, x})
    .try(p, {fdiv p, 2.5})
    .try(p, {fdiv p, s})
    .try(p, {fdiv p, 'hay'})
    .try(p, {fdiv p, q})
    .try(p, {fdiv p, p, i})
    .try(p, {fdiv p, p, 9})
    .try(p, {fdiv p, p, x})
    .try(p, {fdiv p, p, 2.5})
    .try(p, {fdiv p, p, s})
    .try(p, {fdiv p, p, 'hay'})
    .try(p, {fdiv p, p, q})
    .finish()
.end

.sub 'mod' :anon :subid('op mod') :outer(scope) :tag('frozen')
    .start()
    .try(i, {mod i, j})
    .try(i, {mod i, 3})
    .try(i, {mod i, i, j})
    .try(i, {mod i, 9, 3})
    .try(x, {mod x, y})
    .try(x, {mod x, 0.25})
    .try(x, {mod x, x, y})
    .try(x, {mod x, 2.5, 0.25})
    .try(p, {mod p, i})
    .try(p, {mod p, 9})
    .try(p, {mod p, x})
    .try(p, {mod p, 2.5})
    .try(p, {mod p, s})
    .try(p, {mod p, 'hay'})
    .try(p, {mod p, q})
    .try(p, {mod p, p, i})
    .try(p, {mod p, p, 9})
    .try(p, {mod p, p, x})
    .try(p, {mod p, p, 2.5})
    .try(p, {mod p, p, s})
    .try(p, {mod p, p, 'hay'})
    .try(p, {mod p, p, q})
    .finish()
.end

.sub 'inc' :anon :subid('op inc') :outer(scope) :tag('frozen')
    .start()
    .try(i, {inc i})
    .try(x, {inc x})
    .try(p, {inc p})
    .finish()
.end

.sub 'dec' :anon :subid('op dec') :outer(scope) :tag('frozen')
    .start()
    .try(i, {dec i})
    .try(x, {dec x})
    .try(p, {dec p})
    .finish()
.end

.sub 'neg' :anon :subid('op neg') :outer(scope) :tag('frozen')
    .start()
    .try(i, {neg i})
    .try(i, {neg i, i})
    .try(i, {neg i, 9})
    .try(x, {neg x})
    .try(x, {neg x, x})
    .try(x, {neg x, 2.5})
    .try(p, {neg p})
    .try(p, {neg p, p})
    .finish()
.end

.sub 'abs' :anon :subid('op abs') :outer(scope) :tag('frozen')
    .start()
    .try(i, {abs i})
    .try(i, {abs i, i})
    .try(i, {abs i, 9})
    .try(x, {abs x})
    .try(x, {abs x, x})
    .try(x, {abs x, 2.5})
    .try(p, {abs p})
    .try(p, {abs p, p})
    .finish()
.end

.sub 'floor' :anon :subid('op floor') :outer(scope) :tag('frozen')
    .start()
    .try(x, {floor x})
    .try(x, {floor x, x})
    .try(x, {floor x, 2.5})
    .try(i, {floor i, x})
    .try(i, {floor i, 2.5})
    .finish()
.end

.sub 'ceil' :anon :subid('op ceil') :outer(scope) :tag('frozen')
    .start()
    .try(x, {ceil x})
    .try(x, {ceil x, x})
    .try(x, {ceil x, 2.5})
    .try(i, {ceil i, x})
    .try(i, {ceil i, 2.5})
    .finish()
.end

.sub 'sqrt' :anon :subid('op sqrt') :outer(scope) :tag('frozen')
    .start()
    .try(x, {sqrt x, x})
    .try(x, {sqrt x, 2.5})
    .finish()
.end

.sub 'is_inf_or_nan' :anon :subid('op is_inf_or_nan') :outer(scope) :tag('frozen')
    .start()
    .try(i, {is_inf_or_nan i, x})
    .try(i, {is_inf_or_nan i, 2.5})
    .finish()
.end

.sub 'if' :anon :subid('op if') :outer(scope) :tag('frozen')
    .start()
    .branches({if i})
    .branches({if 9})
    .branches({if x})
    .branches({if 2.5})
    .branches({if s})
    .branches({if 'hay'})
    .branches({if p})
    .finish()
.end

.sub 'unless' :anon :subid('op unless') :outer(scope) :tag('frozen')
    .start()
    .branches({unless i})
    .branches({unless 9})
    .branches({unless x})
    .branches({unless 2.5})
    .branches({unless s})
    .branches({unless 'hay'})
    .branches({unless p})
    .finish()
.end

.sub 'if_null' :anon :subid('op if_null') :outer(scope) :tag('frozen')
    .start()
    .branches({if_null p})
    .branches({if_null s})
    .branches({if_null 'hay'})
    .finish()
.end

.sub 'unless_null' :anon :subid('op unless_null') :outer(scope) :tag('frozen')
    .start()
    .branches({unless_null p})
    .branches({unless_null s})
    .branches({unless_null 'hay'})
    .finish()
.end

.sub 'isnull' :anon :subid('op isnull') :outer(scope) :tag('frozen')
    .start()
    .try(i, {isnull i, p})
    .try(i, {isnull i, s})
    .try(i, {isnull i, 'hay'})
    .finish()
.end

.sub 'istrue' :anon :subid('op istrue') :outer(scope) :tag('frozen')
    .start()
    .try(i, {istrue i, p})
    .finish()
.end

.sub 'isfalse' :anon :subid('op isfalse') :outer(scope) :tag('frozen')
    .start()
    .try(i, {isfalse i, p})
    .finish()
.end

.sub 'and' :anon :subid('op and') :outer(scope) :tag('frozen')
    .start()
    .try(i, {and i, i, j})
    .try(i, {and i, 9, 3})
    .try(p, {and p, p, q})
    .finish()
.end

.sub 'or' :anon :subid('op or') :outer(scope) :tag('frozen')
    .start()
    .try(i, {or i, i, j})
    .try(i, {or i, 9, 3})
    .try(p, {or p, p, q})
    .finish()
.end

.sub 'xor' :anon :subid('op xor') :outer(scope) :tag('frozen')
    .start()
    .try(i, {xor i, i, j})
    .try(i, {xor i, 9, 3})
    .try(p, {xor p, p, q})
    .finish()
.end

.sub 'not' :anon :subid('op not') :outer(scope) :tag('frozen')
    .start()
    .try(i, {not i})
    .try(i, {not i, i})
    .try(i, {not i, 9})
    .try(p, {not p})
    .try(p, {not p, p})
    .finish()
.end

.sub 'eq' :anon :subid('op eq') :outer(scope) :tag('frozen')
    .start()
    .branches({eq i, j})
    .branches({eq 9, 3})
    .branches({eq x, y})
    .branches({eq 2.5, 0.25})
    .branches({eq s, t})
    .branches({eq 'hay', 'a'})
    .branches({eq p, i})
    .branches({eq p, 9})
    .branches({eq p, x})
    .branches({eq p, 2.5})
    .branches({eq p, s})
    .branches({eq p, 'hay'})
    .branches({eq p, q})
    .finish()
.end

.sub 'eq_num' :anon :subid('op eq_num') :outer(scope) :tag('frozen')
    .start()
    .branches({eq_num p, q})
    .finish()
.end

.sub 'eq_str' :anon :subid('op eq_str') :outer(scope) :tag('frozen')
    .start()
    .branches({eq_str p, q})
    .finish()
.end

.sub 'iseq' :anon :subid('op iseq') :outer(scope) :tag('frozen')
    .start()
    .try(i, {iseq i, i, j})
    .try(i, {iseq i, 9, 3})
    .try(i, {iseq i, x, y})
    .try(i, {iseq i, 2.5, 0.25})
    .try(i, {iseq i, s, t})
    .try(i, {iseq i, 'hay', 'a'})
    .try(i, {iseq i, p, i})
    .try(i, {iseq i, p, 9})
    .try(i, {iseq i, p, x})
    .try(i, {iseq i, p, 2.5})
    .try(i, {iseq i, p, s})
    .try(i, {iseq i, p, 'hay'})
    .try(i, {iseq i, p, q})
    .finish()
.end

.sub 'ne' :anon :subid('op ne') :outer(scope) :tag('frozen')
    .start()
    .branches({ne i, j})
    .branches({ne 9, 3})
    .branches({ne x, y})
    .branches({ne 2.5, 0.25})
    .branches({ne s, t})
    .branches({ne 'hay', 'a'})
    .branches({ne p, i})
    .branches({ne p, 9})
    .branches({ne p, x})
    .branches({ne p, 2.5})
    .branches({ne p, s})
    .branches({ne p, 'hay'})
    .branches({ne p, q})
    .finish()
.end

.sub 'ne_num' :anon :subid('op ne_num') :outer(scope) :tag('frozen')
    .start()
    .branches({ne_num p, q})
    .finish()
.end

.sub 'ne_str' :anon :subid('op ne_str') :outer(scope) :tag('frozen')
    .start()
    .branches({ne_str p, q})
    .finish()
.end

.sub 'isne' :anon :subid('op isne') :outer(scope) :tag('frozen')
    .start()
    .try(i, {isne i, i, j})
    .try(i, {isne i, 9, 3})
    .try(i, {isne i, x, y})
    .try(i, {isne i, 2.5, 0.25})
    .try(i, {isne i, s, t})
    .try(i, {isne i, 'hay', 'a'})
    .try(i, {isne i, p, i})
    .try(i, {isne i, p, 9})
    .try(i, {isne i, p, x})
    .try(i, {isne i, p, 2.5})
    .try(i, {isne i, p, s})
    .try(i, {isne i, p, 'hay'})
    .try(i, {isne i, p, q})
    .finish()
.end

.sub 'lt' :anon :subid('op lt') :outer(scope) :tag('frozen')
    .start()
    .branches({lt i, j})
    .branches({lt 9, 3})
    .branches({lt x, y})
    .branches({lt 2.5, 0.25})
    .branches({lt s, t})
    .branches({lt 'hay', 'a'})
    .branches({lt p, i})
    .branches({lt p, 9})
    .branches({lt p, x})
    .branches({lt p, 2.5})
    .branches({lt p, s})
    .branches({lt p, 'hay'})
    .branches({lt p, q})
    .finish()
.end

.sub 'lt_num' :anon :subid('op lt_num') :outer(scope) :tag('frozen')
    .start()
    .branches({lt_num p, q})
    .finish()
.end

.sub 'lt_str' :anon :subid('op lt_str') :outer(scope) :tag('frozen')
    .start()
    .branches({lt_str p, q})
    .finish()
.end

.sub 'islt' :anon :subid('op islt') :outer(scope) :tag('frozen')
    .start()
    .try(i, {islt i, i, j})
    .try(i, {islt i, 9, 3})
    .try(i, {islt i, x, y})
    .try(i, {islt i, 2.5, 0.25})
    .try(i, {islt i, s, t})
    .try(i, {islt i, 'hay', 'a'})
    .try(i, {islt i, p, i})
    .try(i, {islt i, p, 9})
    .try(i, {islt i, p, x})
    .try(i, {islt i, p, 2.5})
    .try(i, {islt i, p, s})
    .try(i, {islt i, p, 'hay'})
    .try(i, {islt i, p, q})
    .finish()
.end

.sub 'le' :anon :subid('op le') :outer(scope) :tag('frozen')
    .start()
    .branches({le i, j})
    .branches({le 9, 3})
    .branches({le x, y})
    .branches({le 2.5, 0.25})
    .branches({le s, t})
    .branches({le 'hay', 'a'})
    .branches({le p, i})
    .branches({le p, 9})
    .branches({le p, x})
    .branches({le p, 2.5})
    .branches({le p, s})
    .branches({le p, 'hay'})
    .branches({le p, q})
    .finish()
.end

.sub 'le_num' :anon :subid('op le_num') :outer(scope) :tag('frozen')
    .start()
    .branches({le_num p, q})
    .finish()
.end

.sub 'le_str' :anon :subid('op le_str') :outer(scope) :tag('frozen')
    .start()
    .branches({le_str p, q})
    .finish()
.end

.sub 'isle' :anon :subid('op isle') :outer(scope) :tag('frozen')
    .start()
    .try(i, {isle i, i, j})
    .try(i, {isle i, 9, 3})
    .try(i, {isle i, x, y})
    .try(i, {isle i, 2.5, 0.25})
    .try(i, {isle i, s, t})
    .try(i, {isle i, 'hay', 'a'})
    .try(i, {isle i, p, i})
    .try(i, {isle i, p, 9})
    .try(i, {isle i, p, x})
    .try(i, {isle i, p, 2.5})
    .try(i, {isle i, p, s})
    .try(i, {isle i, p, 'hay'})
    .try(i, {isle i, p, q})
    .finish()
.end

.sub 'gt' :anon :subid('op gt') :outer(scope) :tag('frozen')
    .start()
    .branches({gt i, j})
    .branches({gt 9, 3})
    .branches({gt x, y})
    .branches({gt 2.5, 0.25})
    .branches({gt s, t})
    .branches({gt 'hay', 'a'})
    .branches({gt p, i})
    .branches({gt p, 9})
    .branches({gt p, x})
    .branches({gt p, 2.5})
    .branches({gt p, s})
    .branches({gt p, 'hay'})
    .branches({gt p, q})
    .finish()
.end

.sub 'gt_num' :anon :subid('op gt_num') :outer(scope) :tag('frozen')
    .start()
    .branches({gt_num p, q})
    .finish()
.end

.sub 'gt_str' :anon :subid('op gt_str') :outer(scope) :tag('frozen')
    .start()
    .branches({gt_str p, q})
    .finish()
.end

.sub 'isgt' :anon :subid('op isgt') :outer(scope) :tag('frozen')
    .start()
    .try(i, {isgt i, i, j})
    .try(i, {isgt i, 9, 3})
    .try(i, {isgt i, x, y})
    .try(i, {isgt i, 2.5, 0.25})
    .try(i, {isgt i, s, t})
    .try(i, {isgt i, 'hay', 'a'})
    .try(i, {isgt i, p, i})
    .try(i, {isgt i, p, 9})
    .try(i, {isgt i, p, x})
    .try(i, {isgt i, p, 2.5})
    .try(i, {isgt i, p, s})
    .try(i, {isgt i, p, 'hay'})
    .try(i, {isgt i, p, q})
    .finish()
.end

.sub 'ge' :anon :subid('op ge') :outer(scope) :tag('frozen')
    .start()
    .branches({ge i, j})
    .branches({ge 9, 3})
    .branches({ge x, y})
    .branches({ge 2.5, 0.25})
    .branches({ge s, t})
    .branches({ge 'hay', 'a'})
    .branches({ge p, i})
    .branches({ge p, 9})
    .branches({ge p, x})
    .branches({ge p, 2.5})
    .branches({ge p, s})
    .branches({ge p, 'hay'})
    .branches({ge p, q})
    .finish()
.end

.sub 'ge_num' :anon :subid('op ge_num') :outer(scope) :tag('frozen')
    .start()
    .branches({ge_num p, q})
    .finish()
.end

.sub 'ge_str' :anon :subid('op ge_str') :outer(scope) :tag('frozen')
    .start()
    .branches({ge_str p, q})
    .finish()
.end

.sub 'isge' :anon :subid('op isge') :outer(scope) :tag('frozen')
    .start()
    .try(i, {isge i, i, j})
    .try(i, {isge i, 9, 3})
    .try(i, {isge i, x, y})
    .try(i, {isge i, 2.5, 0.25})
    .try(i, {isge i, s, t})
    .try(i, {isge i, 'hay', 'a'})
    .try(i, {isge i, p, i})
    .try(i, {isge i, p, 9})
    .try(i, {isge i, p, x})
    .try(i, {isge i, p, 2.5})
    .try(i, {isge i, p, s})
    .try(i, {isge i, p, 'hay'})
    .try(i, {isge i, p, q})
    .finish()
.end

.sub 'cmp' :anon :subid('op cmp') :outer(scope) :tag('frozen')
    .start()
    .try(i, {cmp i, i, j})
    .try(i, {cmp i, 9, 3})
    .try(i, {cmp i, x, y})
    .try(i, {cmp i, 2.5, 0.25})
    .try(i, {cmp i, s, t})
    .try(i, {cmp i, 'hay', 'a'})
    .try(i, {cmp i, p, i})
    .try(i, {cmp i, p, 9})
    .try(i, {cmp i, p, x})
    .try(i, {cmp i, p, 2.5})
    .try(i, {cmp i, p, s})
    .try(i, {cmp i, p, 'hay'})
    .try(i, {cmp i, p, q})
    .finish()
.end

.sub 'cmp_num' :anon :subid('op cmp_num') :outer(scope) :tag('frozen')
    .start()
    .try(i, {cmp_num i, p, q})
    .finish()
.end

.sub 'cmp_str' :anon :subid('op cmp_str') :outer(scope) :tag('frozen')
    .start()
    .try(i, {cmp_str i, p, q})
    .finish()
.end

.sub 'cmp_pmc' :anon :subid('op cmp_pmc') :outer(scope) :tag('frozen')
    .start()
    .try(p, {cmp_pmc p, p, q})
    .finish()
.end

.sub 'eq_addr' :anon :subid('op eq_addr') :outer(scope) :tag('frozen')
    .start()
    .branches({eq_addr p, q})
    .branches({eq_addr s, t})
    .finish()
  here:
    eq_addr 'hay', 'a', here
.end

.sub 'ne_addr' :anon :subid('op ne_addr') :outer(scope) :tag('frozen')
    .start()
    .branches({ne_addr p, q})
    .branches({ne_addr s, t})
    .finish()
  here:
    ne_addr 'hay', 'a', here
.end

.sub 'issame' :anon :subid('op issame') :outer(scope) :tag('frozen')
    .start()
    .try(i, {issame i, p, q})
    .try(i, {issame i, s, t})
    .finish()
    issame i, 'hay', 'a'
.end

.sub 'isntsame' :anon :subid('op isntsame') :outer(scope) :tag('frozen')
    .start()
    .try(i, {isntsame i, p, q})
    .try(i, {isntsame i, s, t})
    .finish()
    isntsame i, 'hay', 'a'
.end

.sub 'band' :anon :subid('op band') :outer(scope) :tag('frozen')
    .start()
    .try(i, {band i, j})
    .try(i, {band i, 3})
    .try(i, {band i, i, j})
    .try(i, {band i, 9, 3})
    .try(p, {band p, i})
    .try(p, {band p, 9})
    .try(p, {band p, x})
    .try(p, {band p, 2.5})
    .try(p, {band p, s})
    .try(p, {band p, 'hay'})
    .try(p, {band p, q})
    .try(p, {band p, p, i})
    .try(p, {band p, p, 9})
    .try(p, {band p, p, x})
    .try(p, {band p, p, 2.5})
    .try(p, {band p, p, s})
    .try(p, {band p, p, 'hay'})
    .try(p, {band p, p, q})
    .finish()
.end

.sub 'bor' :anon :subid('op bor') :outer(scope) :tag('frozen')
    .start()
    .try(i, {bor i, j})
    .try(i, {bor i, 3})
    .try(i, {bor i, i, j})
    .try(i, {bor i, 9, 3})
    .try(p, {bor p, i})
    .try(p, {bor p, 9})
    .try(p, {bor p, x})
    .try(p, {bor p, 2.5})
    .try(p, {bor p, s})
    .try(p, {bor p, 'hay'})
    .try(p, {bor p, q})
    .try(p, {bor p, p, i})
    .try(p, {bor p, p, 9})
    .try(p, {bor p, p, x})
    .try(p, {bor p, p, 2.5})
    .try(p, {bor p, p, s})
    .try(p, {bor p, p, 'hay'})
    .try(p, {bor p, p, q})
    .finish()
.end

.sub 'bxor' :anon :subid('op bxor') :outer(scope) :tag('frozen')
    .start()
    .try(i, {bxor i, j})
    .try(i, {bxor i, 3})
    .try(i, {bxor i, i, j})
    .try(i, {bxor i, 9, 3})
    .try(p, {bxor p, i})
    .try(p, {bxor p, 9})
    .try(p, {bxor p, x})
    .try(p, {bxor p, 2.5})
    .try(p, {bxor p, s})
    .try(p, {bxor p, 'hay'})
    .try(p, {bxor p, q})
    .try(p, {bxor p, p, i})
    .try(p, {bxor p, p, 9})
    .try(p, {bxor p, p, x})
    .try(p, {bxor p, p, 2.5})
    .try(p, {bxor p, p, s})
    .try(p, {bxor p, p, 'hay'})
    .try(p, {bxor p, p, q})
    .finish()
.end

.sub 'shl' :anon :subid('op shl') :outer(scope) :tag('frozen')
    .start()
    .try(i, {shl i, j})
    .try(i, {shl i, 3})
    .try(i, {shl i, i, j})
    .try(i, {shl i, 9, 3})
    .try(p, {shl p, i})
    .try(p, {shl p, 9})
    .try(p, {shl p, x})
    .try(p, {shl p, 2.5})
    .try(p, {shl p, s})
    .try(p, {shl p, 'hay'})
    .try(p, {shl p, q})
    .try(p, {shl p, p, i})
    .try(p, {shl p, p, 9})
    .try(p, {shl p, p, x})
    .try(p, {shl p, p, 2.5})
    .try(p, {shl p, p, s})
    .try(p, {shl p, p, 'hay'})
    .try(p, {shl p, p, q})
    .finish()
.end

.sub 'shr' :anon :subid('op shr') :outer(scope) :tag('frozen')
    .start()
    .try(i, {shr i, j})
    .try(i, {shr i, 3})
    .try(i, {shr i, i, j})
    .try(i, {shr i, 9, 3})
    .try(p, {shr p, i})
    .try(p, {shr p, 9})
    .try(p, {shr p, x})
    .try(p, {shr p, 2.5})
    .try(p, {shr p, s})
    .try(p, {shr p, 'hay'})
    .try(p, {shr p, q})
    .try(p, {shr p, p, i})
    .try(p, {shr p, p, 9})
    .try(p, {shr p, p, x})
    .try(p, {shr p, p, 2.5})
    .try(p, {shr p, p, s})
    .try(p, {shr p, p, 'hay'})
    .try(p, {shr p, p, q})
    .finish()
.end

.sub 'lsr' :anon :subid('op lsr') :outer(scope) :tag('frozen')
    .start()
    .try(i, {lsr i, j})
    .try(i, {lsr i, 3})
    .try(i, {lsr i, i, j})
    .try(i, {lsr i, 9, 3})
    .try(p, {lsr p, i})
    .try(p, {lsr p, 9})
    .try(p, {lsr p, x})
    .try(p, {lsr p, 2.5})
    .try(p, {lsr p, s})
    .try(p, {lsr p, 'hay'})
    .try(p, {lsr p, q})
    .try(p, {lsr p, p, i})
    .try(p, {lsr p, p, 9})
    .try(p, {lsr p, p, x})
    .try(p, {lsr p, p, 2.5})
    .try(p, {lsr p, p, s})
    .try(p, {lsr p, p, 'hay'})
    .try(p, {lsr p, p, q})
    .finish()
.end

.sub 'bnot' :anon :subid('op bnot') :outer(scope) :tag('frozen')
    .start()
    .try(i, {bnot i})
    .try(i, {bnot i, i})
    .try(i, {bnot i, 9})
    .try(p, {bnot p})
    .try(p, {bnot p, p})
    .finish()
.end

.sub 'rot' :anon :subid('op rot') :outer(scope) :tag('frozen')
    .start()
    .try(i, {rot i, i, j, k})
    .try(i, {rot i, 9, 3, 2})
    .finish()
.end

.sub 'bands' :anon :subid('op bands') :outer(scope) :tag('frozen')
    .start()
    .try(s, {bands s, s, t})
    .try(s, {bands s, 'hay', 'a'})
    .try(p, {bands p, i})
    .try(p, {bands p, 9})
    .try(p, {bands p, x})
    .try(p, {bands p, 2.5})
    .try(p, {bands p, s})
    .try(p, {bands p, 'hay'})
    .try(p, {bands p, q})
    .try(p, {bands p, p, i})
    .try(p, {bands p, p, 9})
    .try(p, {bands p, p, x})
    .try(p, {bands p, p, 2.5})
    .try(p, {bands p, p, s})
    .try(p, {bands p, p, 'hay'})
    .try(p, {bands p, p, q})
    .finish()
.end

.sub 'bors' :anon :subid('op bors') :outer(scope) :tag('frozen')
    .start()
    .try(s, {bors s, s, t})
    .try(s, {bors s, 'hay', 'a'})
    .try(p, {bors p, i})
    .try(p, {bors p, 9})
    .try(p, {bors p, x})
    .try(p, {bors p, 2.5})
    .try(p, {bors p, s})
    .try(p, {bors p, 'hay'})
    .try(p, {bors p, q})
    .try(p, {bors p, p, i})
    .try(p, {bors p, p, 9})
    .try(p, {bors p, p, x})
    .try(p, {bors p, p, 2.5})
    .try(p, {bors p, p, s})
    .try(p, {bors p, p, 'hay'})
    .try(p, {bors p, p, q})
    .finish()
.end

.sub 'bxors' :anon :subid('op bxors') :outer(scope) :tag('frozen')
    .start()
    .try(s, {bxors s, s, t})
    .try(s, {bxors s, 'hay', 'a'})
    .try(p, {bxors p, i})
    .try(p, {bxors p, 9})
    .try(p, {bxors p, x})
    .try(p, {bxors p, 2.5})
    .try(p, {bxors p, s})
    .try(p, {bxors p, 'hay'})
    .try(p, {bxors p, q})
    .try(p, {bxors p, p, i})
    .try(p, {bxors p, p, 9})
    .try(p, {bxors p, p, x})
    .try(p, {bxors p, p, 2.5})
    .try(p, {bxors p, p, s})
    .try(p, {bxors p, p, 'hay'})
    .try(p, {bxors p, p, q})
    .finish()
.end

.sub 'bnots' :anon :subid('op bnots') :outer(scope) :tag('frozen')
    .start()
    .try(s, {bnots s, s})
    .try(s, {bnots s, 'hay'})
    .try(p, {bnots p})
    .try(p, {bnots p, p})
    .finish()
.end

.sub 'acos' :anon :subid('op acos') :outer(scope) :tag('frozen')
    .start()
    .try(x, {acos x, x})
    .try(x, {acos x, 2.5})
    .finish()
.end

.sub 'acot' :anon :subid('op acot') :outer(scope) :tag('frozen')
    .start()
    .try(x, {acot x, x})
    .try(x, {acot x, 2.5})
    .finish()
.end

.sub 'asec' :anon :subid('op asec') :outer(scope) :tag('frozen')
    .start()
    .try(x, {asec x, x})
    .try(x, {asec x, 2.5})
    .finish()
.end

.sub 'asin' :anon :subid('op asin') :outer(scope) :tag('frozen')
    .start()
    .try(x, {asin x, x})
    .try(x, {asin x, 2.5})
    .finish()
.end

.sub 'atan' :anon :subid('op atan') :outer(scope) :tag('frozen')
    .start()
    .try(x, {atan x, x})
    .try(x, {atan x, 2.5})
    .try(x, {atan x, x, y})
    .try(x, {atan x, 2.5, 0.25})
    .finish()
.end

.sub 'cos' :anon :subid('op cos') :outer(scope) :tag('frozen')
    .start()
    .try(x, {cos x, x})
    .try(x, {cos x, 2.5})
    .finish()
.end

.sub 'cosh' :anon :subid('op cosh') :outer(scope) :tag('frozen')
    .start()
    .try(x, {cosh x, x})
    .try(x, {cosh x, 2.5})
    .finish()
.end

.sub 'cot' :anon :subid('op cot') :outer(scope) :tag('frozen')
    .start()
    .try(x, {cot x, x})
    .try(x, {cot x, 2.5})
    .finish()
.end

.sub 'coth' :anon :subid('op coth') :outer(scope) :tag('frozen')
    .start()
    .try(x, {coth x, x})
    .try(x, {coth x, 2.5})
    .finish()
.end

.sub 'csc' :anon :subid('op csc') :outer(scope) :tag('frozen')
    .start()
    .try(x, {csc x, x})
    .try(x, {csc x, 2.5})
    .finish()
.end

.sub 'exp' :anon :subid('op exp') :outer(scope) :tag('frozen')
    .start()
    .try(x, {exp x, x})
    .try(x, {exp x, 2.5})
    .finish()
.end

.sub 'ln' :anon :subid('op ln') :outer(scope) :tag('frozen')
    .start()
    .try(x, {ln x, x})
    .try(x, {ln x, 2.5})
    .finish()
.end

.sub 'log10' :anon :subid('op log10') :outer(scope) :tag('frozen')
    .start()
    .try(x, {log10 x, x})
    .try(x, {log10 x, 2.5})
    .finish()
.end

.sub 'log2' :anon :subid('op log2') :outer(scope) :tag('frozen')
    .start()
    .try(x, {log2 x, x})
    .try(x, {log2 x, 2.5})
    .finish()
.end

.sub 'sec' :anon :subid('op sec') :outer(scope) :tag('frozen')
    .start()
    .try(x, {sec x, x})
    .try(x, {sec x, 2.5})
    .finish()
.end

.sub 'sech' :anon :subid('op sech') :outer(scope) :tag('frozen')
    .start()
    .try(x, {sech x, x})
    .try(x, {sech x, 2.5})
    .finish()
.end

.sub 'sin' :anon :subid('op sin') :outer(scope) :tag('frozen')
    .start()
    .try(x, {sin x, x})
    .try(x, {sin x, 2.5})
    .finish()
.end

.sub 'sinh' :anon :subid('op sinh') :outer(scope) :tag('frozen')
    .start()
    .try(x, {sinh x, x})
    .try(x, {sinh x, 2.5})
    .finish()
.end

.sub 'tan' :anon :subid('op tan') :outer(scope) :tag('frozen')
    .start()
    .try(x, {tan x, x})
    .try(x, {tan x, 2.5})
    .finish()
.end

.sub 'tanh' :anon :subid('op tanh') :outer(scope) :tag('frozen')
    .start()
    .try(x, {tanh x, x})
    .try(x, {tanh x, 2.5})
    .finish()
.end

.sub 'pow' :anon :subid('op pow') :outer(scope) :tag('frozen')
    .start()
    .try(x, {pow x, x, y})
    .try(x, {pow x, 2.5, 0.25})
    .try(x, {pow x, x, i})
    .try(x, {pow x, 2.5, 9})
    .try(p, {pow p, p, i})
    .try(p, {pow p, p, 9})
    .try(p, {pow p, p, x})
    .try(p, {pow p, p, 2.5})
    .try(p, {pow p, p, s})
    .try(p, {pow p, p, 'hay'})
    .try(p, {pow p, p, q})
    .finish()
.end

.sub 'cmod' :anon :subid('op cmod') :outer(scope) :tag('frozen')
    .start()
    .try(i, {cmod i, i, j})
    .try(i, {cmod i, 9, 3})
    .try(x, {cmod x, x, y})
    .try(x, {cmod x, 2.5, 0.25})
    .try(p, {cmod p, p, i})
    .try(p, {cmod p, p, 9})
    .try(p, {cmod p, p, x})
    .try(p, {cmod p, p, 2.5})
    .try(p, {cmod p, p, s})
    .try(p, {cmod p, p, 'hay'})
    .try(p, {cmod p, p, q})
    .finish()
.end

.sub 'rand' :anon :subid('op rand')
    .start()
    .finish()
    rand x
    rand x, x
    rand x, 2.5
    rand x, x, y
    rand x, 2.5, 0.25
    rand i
    rand i, i
    rand i, 9
    rand i, i, j
    rand i, 9, 3
.end

.sub 'srand' :anon :subid('op srand')
    .start()
    .finish()
    srand i
    srand 9
    srand x
    srand 2.5
.end

.sub 'covers' :anon :subid('op covers') :outer(scope) :tag('frozen')
    .start()
    .try(x, {covers x, x})
    .try(x, {covers x, 2.5})
    .finish()
.end

.sub 'exsec' :anon :subid('op exsec') :outer(scope) :tag('frozen')
    .start()
    .try(x, {exsec x, x})
    .try(x, {exsec x, 2.5})
    .finish()
.end

.sub 'hav' :anon :subid('op hav') :outer(scope) :tag('frozen')
    .start()
    .try(x, {hav x, x})
    .try(x, {hav x, 2.5})
    .finish()
.end

.sub 'vers' :anon :subid('op vers') :outer(scope) :tag('frozen')
    .start()
    .try(x, {vers x, x})
    .try(x, {vers x, 2.5})
    .finish()
.end

.sub 'gcd' :anon :subid('op gcd') :outer(scope) :tag('frozen')
    .start()
    .try(i, {gcd i, i, j})
    .try(i, {gcd i, 9, 3})
    .finish()
.end

.sub 'lcm' :anon :subid('op lcm') :outer(scope) :tag('frozen')
    .start()
    .try(i, {lcm i, i, j})
    .try(i, {lcm i, 9, 3})
    .finish()
.end

.sub 'fact' :anon :subid('op fact') :outer(scope) :tag('frozen')
    .start()
    .try(i, {fact i, i})
    .try(i, {fact i, 9})
    .try(x, {fact x, i})
    .try(x, {fact x, 9})
    .finish()
.end

.sub 'new' :anon :subid('op new') :outer(scope) :tag('frozen')
    .start()
    .try(s, {new s})
    .finish()
    new p, s
    new p, 'hay'
    new p, p
    new p, s, p
    new p, 'hay', p
    new p, p, q
    new p, s, i
    new p, 'hay', 9
    new p, p, i
    new p, p, 9
.end

.sub 'concat' :anon :subid('op concat') :outer(scope) :tag('frozen')
    .start()
    .try(s, {concat s, s, t})
    .try(s, {concat s, 'hay', 'a'})
    .try(s, {concat s, t})
    .try(s, {concat s, 'a'})
    .try(p, {concat p, p, s})
    .try(p, {concat p, p, 'hay'})
    .try(p, {concat p, p, q})
    .try(p, {concat p, s})
    .try(p, {concat p, 'hay'})
    .try(p, {concat p, q})
    .finish()
.end

.sub 'repeat' :anon :subid('op repeat') :outer(scope) :tag('frozen')
    .start()
    .try(s, {repeat s, s, k})
    .try(s, {repeat s, 'hay', 1})
    .try(p, {repeat p, p, k})
    .try(p, {repeat p, p, 1})
    .try(p, {repeat p, p, q})
    .try(p, {repeat p, k})
    .try(p, {repeat p, 1})
    .try(p, {repeat p, q})
    .finish()
.end

.sub 'length' :anon :subid('op length') :outer(scope) :tag('frozen')
    .start()
    .try(k, {length k, s})
    .try(k, {length k, 'hay'})
    .finish()
.end

.sub 'bytelength' :anon :subid('op bytelength') :outer(scope) :tag('frozen')
    .start()
    .try(k, {bytelength k, s})
    .try(k, {bytelength k, 'hay'})
    .finish()
.end

.sub 'ord' :anon :subid('op ord') :outer(scope) :tag('frozen')
    .start()
    .try(k, {ord k, s})
    .try(k, {ord k, 'hay'})
    .try(k, {ord k, s, k})
    .try(k, {ord k, 'hay', 1})
    .finish()
.end

.sub 'chr' :anon :subid('op chr') :outer(scope) :tag('frozen')
    .start()
    .try(s, {chr s, k})
    .try(s, {chr s, 1})
    .finish()
.end

.sub 'substr' :anon :subid('op substr') :outer(scope) :tag('frozen')
    .start()
    .try(s, {substr s, s, k})
    .try(s, {substr s, 'hay', 1})
    .try(s, {substr s, s, k, j})
    .try(s, {substr s, 'hay', 1, 2})
    .try(s, {substr s, p, k, j})
    .try(s, {substr s, p, 1, 2})
    .finish()
.end

.sub 'replace' :anon :subid('op replace') :outer(scope) :tag('frozen')
    .start()
    .try(s, {replace s, s, k, j, t})
    .try(s, {replace s, 'hay', 1, 2, 'a'})
    .finish()
.end

.sub 'chopn' :anon :subid('op chopn') :outer(scope) :tag('frozen')
    .start()
    .try(s, {chopn s, s, k})
    .try(s, {chopn s, 'hay', 1})
    .finish()
.end

.sub 'index' :anon :subid('op index') :outer(scope) :tag('frozen')
    .start()
    .try(k, {index k, s, t})
    .try(k, {index k, 'hay', 'a'})
    .try(k, {index k, s, t, k})
    .try(k, {index k, 'hay', 'a', 1})
    .finish()
.end

.sub 'rindex' :anon :subid('op rindex') :outer(scope) :tag('frozen')
    .start()
    .try(k, {rindex k, s, t})
    .try(k, {rindex k, 'hay', 'a'})
    .try(k, {rindex k, s, t, k})
    .try(k, {rindex k, 'hay', 'a', 1})
    .finish()
.end

.sub 'join' :anon :subid('op join')
    .start()
    .finish()
    join s, s, p
    join s, 'hay', p
.end

.sub 'split' :anon :subid('op split')
    .start()
    .finish()
    split p, s, t
    split p, 'hay', 'a'
.end

.sub 'sprintf' :anon :subid('op sprintf')
    .start()
    .finish()
    sprintf s, s, p
    sprintf s, 'hay', p
    sprintf p, q, r
.end

.sub 'upcase' :anon :subid('op upcase') :outer(scope) :tag('frozen')
    .start()
    .try(s, {upcase s, s})
    .try(s, {upcase s, 'hay'})
    .finish()
.end

.sub 'downcase' :anon :subid('op downcase') :outer(scope) :tag('frozen')
    .start()
    .try(s, {downcase s, s})
    .try(s, {downcase s, 'hay'})
    .finish()
.end

.sub 'titlecase' :anon :subid('op titlecase') :outer(scope) :tag('frozen')
    .start()
    .try(s, {titlecase s, s})
    .try(s, {titlecase s, 'hay'})
    .finish()
.end

.sub 'foldcase' :anon :subid('op foldcase') :outer(scope) :tag('frozen')
    .start()
    .try(s, {foldcase s, s})
    .try(s, {foldcase s, 'hay'})
    .finish()
.end

.sub 'is_cclass' :anon :subid('op is_cclass') :outer(scope) :tag('frozen')
    .start()
    .try(k, {is_cclass k, k, s, j})
    .try(k, {is_cclass k, 1, 'hay', 2})
    .finish()
.end

.sub 'find_cclass' :anon :subid('op find_cclass') :outer(scope) :tag('frozen')
    .start()
    .try(k, {find_cclass k, k, s, j, k})
    .try(k, {find_cclass k, 1, 'hay', 2, 2})
    .finish()
.end

.sub 'find_not_cclass' :anon :subid('op find_not_cclass') :outer(scope) :tag('frozen')
    .start()
    .try(k, {find_not_cclass k, k, s, j, k})
    .try(k, {find_not_cclass k, 1, 'hay', 2, 2})
    .finish()
.end

.sub 'escape' :anon :subid('op escape') :outer(scope) :tag('frozen')
    .start()
    .try(s, {escape s, s})
    .try(s, {escape s, 'hay'})
    .finish()
.end

.sub 'compose' :anon :subid('op compose') :outer(scope) :tag('frozen')
    .start()
    .try(s, {compose s, s})
    .try(s, {compose s, 'hay'})
    .finish()
.end

.sub 'find_codepoint' :anon :subid('op find_codepoint') :outer(scope) :tag('frozen')
    .start()
    .try(k, {find_codepoint k, s})
    .try(k, {find_codepoint k, 'hay'})
    .finish()
.end

.sub 'encoding' :anon :subid('op encoding') :outer(scope) :tag('frozen')
    .start()
    .try(k, {encoding k, s})
    .try(k, {encoding k, 'hay'})
    .finish()
.end

.sub 'encodingname' :anon :subid('op encodingname') :outer(scope) :tag('frozen')
    .start()
    .try(s, {encodingname s, k})
    .try(s, {encodingname s, 1})
    .finish()
.end

.sub 'find_encoding' :anon :subid('op find_encoding')
    .start()
    .finish()
    find_encoding k, s
    find_encoding k, 'hay'
.end

.sub 'trans_encoding' :anon :subid('op trans_encoding') :outer(scope) :tag('frozen')
    .start()
    .try(s, {trans_encoding s, s, k})
    .try(s, {trans_encoding s, 'hay', 1})
    .finish()
.end

.sub 'stringinfo' :anon :subid('op stringinfo')
    .start()
    .finish()
    stringinfo k, s, k
    stringinfo k, 'hay', 1
.end

.sub 'pin' :anon :subid('op pin')
    .start()
    .finish()
    pin s
    pin 'hay'
.end

.sub 'unpin' :anon :subid('op unpin')
    .start()
    .finish()
    unpin s
    unpin 'hay'
.end

.sub 'print' :anon :subid('op print')
    .start()
    .finish()
    print i
    print 9
    print x
    print 2.5
    print s
    print 'hay'
    print p
    print p, i
    print p, 9
    print p, x
    print p, 2.5
    print p, s
    print p, 'hay'
    print p, q
.end

.sub 'say' :anon :subid('op say')
    .start()
    .finish()
    say i
    say 9
    say x
    say 2.5
    say s
    say 'hay'
    say p
.end

.sub 'printerr' :anon :subid('op printerr')
    .start()
    .finish()
    printerr i
    printerr 9
    printerr x
    printerr 2.5
    printerr s
    printerr 'hay'
    printerr p
.end

.sub 'getstdin' :anon :subid('op getstdin')
    .start()
    .finish()
    getstdin p
.end

.sub 'getstdout' :anon :subid('op getstdout')
    .start()
    .finish()
    getstdout p
.end

.sub 'getstderr' :anon :subid('op getstderr')
    .start()
    .finish()
    getstderr p
.end

.sub 'setstdin' :anon :subid('op setstdin')
    .start()
    .finish()
    setstdin p
.end

.sub 'setstdout' :anon :subid('op setstdout')
    .start()
    .finish()
    setstdout p
.end

.sub 'setstderr' :anon :subid('op setstderr')
    .start()
    .finish()
    setstderr p
.end

.sub 'open' :anon :subid('op open')
    .start()
    .finish()
    open p, s
    open p, 'hay'
    open p, s, t
    open p, 'hay', 'a'
.end

.sub 'fdopen' :anon :subid('op fdopen')
    .start()
    .finish()
    fdopen p, i, s
    fdopen p, 9, 'hay'
.end

.sub 'close' :anon :subid('op close')
    .start()
    .finish()
    close p
.end

.sub 'read' :anon :subid('op read')
    .start()
    .finish()
    read s, i
    read s, 9
    read s, p, i
    read s, p, 9
.end

.sub 'readline' :anon :subid('op readline')
    .start()
    .finish()
    readline s, p
.end

.sub 'peek' :anon :subid('op peek')
    .start()
    .finish()
    peek s
    peek s, p
.end

.sub 'seek' :anon :subid('op seek')
    .start()
    .finish()
    seek p, i, j
    seek p, 9, 3
    seek p, i, j, k
    seek p, 9, 3, 2
.end

.sub 'tell' :anon :subid('op tell')
    .start()
    .finish()
    tell i, p
.end

.sub 'stat' :anon :subid('op stat')
    .start()
    .finish()
    stat i, s, i
    stat i, 'hay', 9
    stat i, i, j
    stat i, 9, 3
.end

.sub 'lstat' :anon :subid('op lstat')
    .start()
    .finish()
    lstat i, s, i
    lstat i, 'hay', 9
    lstat i, i, j
    lstat i, 9, 3
.end

.sub 'spawnw' :anon :subid('op spawnw')
    .start()
    .finish()
    spawnw i, s
    spawnw i, 'hay'
    spawnw i, p
.end

.sub 'err' :anon :subid('op err')
    .start()
    .finish()
    err i
    err s
    err s, i
    err s, 9
.end

.sub 'sysinfo' :anon :subid('op sysinfo')
    .start()
    .finish()
    sysinfo i, i
    sysinfo i, 9
    sysinfo s, i
    sysinfo s, 9
.end

.sub 'time' :anon :subid('op time')
    .start()
    .finish()
    time i
    time x
.end

.sub 'sleep' :anon :subid('op sleep')
    .start()
    .finish()
    sleep x
    sleep 2.5
    sleep i
    sleep 9
.end

.sub 'gmtime' :anon :subid('op gmtime')
    .start()
    .finish()
    gmtime s, i
    gmtime s, 9
.end

.sub 'localtime' :anon :subid('op localtime')
    .start()
    .finish()
    localtime s, i
    localtime s, 9
.end

.sub 'decodetime' :anon :subid('op decodetime')
    .start()
    .finish()
    decodetime p, i
    decodetime p, 9
.end

.sub 'decodelocaltime' :anon :subid('op decodelocaltime')
    .start()
    .finish()
    decodelocaltime p, i
    decodelocaltime p, 9
.end

.sub 'root_new' :anon :subid('op root_new')
    .start()
    .finish()
    root_new p, p
    root_new p, p, q
    root_new p, p, i
    root_new p, p, 9
.end

.sub 'newclass' :anon :subid('op newclass')
    .start()
    .finish()
    newclass p, i
    newclass p, 9
    newclass p, x
    newclass p, 2.5
    newclass p, s
    newclass p, 'hay'
    newclass p, p
.end

.sub 'subclass' :anon :subid('op subclass')
    .start()
    .finish()
    subclass p, i
    subclass p, 9
    subclass p, x
    subclass p, 2.5
    subclass p, s
    subclass p, 'hay'
    subclass p, p
    subclass p, i, j
    subclass p, 9, 3
    subclass p, i, x
    subclass p, 9, 2.5
    subclass p, i, s
    subclass p, 9, 'hay'
    subclass p, i, p
    subclass p, 9, p
    subclass p, x, i
    subclass p, 2.5, 9
    subclass p, x, y
    subclass p, 2.5, 0.25
    subclass p, x, s
    subclass p, 2.5, 'hay'
    subclass p, x, p
    subclass p, 2.5, p
    subclass p, s, i
    subclass p, 'hay', 9
    subclass p, s, x
    subclass p, 'hay', 2.5
    subclass p, s, t
    subclass p, 'hay', 'a'
    subclass p, s, p
    subclass p, 'hay', p
    subclass p, p, i
    subclass p, p, 9
    subclass p, p, x
    subclass p, p, 2.5
    subclass p, p, s
    subclass p, p, 'hay'
    subclass p, p, q
.end

.sub 'get_class' :anon :subid('op get_class')
    .start()
    .finish()
    get_class p, i
    get_class p, 9
    get_class p, x
    get_class p, 2.5
    get_class p, s
    get_class p, 'hay'
    get_class p, p
.end

.sub 'class' :anon :subid('op class')
    .start()
    .finish()
    class p, p
.end

.sub 'typeof' :anon :subid('op typeof')
    .start()
    .finish()
    typeof s, p
    typeof p, p
.end

.sub 'isa' :anon :subid('op isa')
    .start()
    .finish()
    isa i, p, s
    isa i, p, 'hay'
    isa i, p, q
.end

.sub 'does' :anon :subid('op does')
    .start()
    .finish()
    does i, p, s
    does i, p, 'hay'
    does i, p, q
.end

.sub 'can' :anon :subid('op can')
    .start()
    .finish()
    can i, p, s
    can i, p, 'hay'
.end

.sub 'find_method' :anon :subid('op find_method')
    .start()
    .finish()
    find_method p, p, s
    find_method p, p, 'hay'
.end

.sub 'addparent' :anon :subid('op addparent')
    .start()
    .finish()
    addparent p, q
.end

.sub 'removeparent' :anon :subid('op removeparent')
    .start()
    .finish()
    removeparent p, q
.end

.sub 'addrole' :anon :subid('op addrole')
    .start()
    .finish()
    addrole p, q
.end

.sub 'addmethod' :anon :subid('op addmethod')
    .start()
    .finish()
    addmethod p, s, q
    addmethod p, 'hay', q
.end

.sub 'addattribute' :anon :subid('op addattribute')
    .start()
    .finish()
    addattribute p, s
    addattribute p, 'hay'
.end

.sub 'removeattribute' :anon :subid('op removeattribute')
    .start()
    .finish()
    removeattribute p, s
    removeattribute p, 'hay'
.end

.sub 'getattribute' :anon :subid('op getattribute')
    .start()
    .finish()
    getattribute i, p, s
    getattribute i, p, 'hay'
    getattribute x, p, s
    getattribute x, p, 'hay'
    getattribute s, p, s
    getattribute s, p, 'hay'
    getattribute p, p, s
    getattribute p, p, 'hay'
    getattribute i, p, q, s
    getattribute i, p, q, 'hay'
    getattribute x, p, q, s
    getattribute x, p, q, 'hay'
    getattribute s, p, q, s
    getattribute s, p, q, 'hay'
    getattribute p, p, q, s
    getattribute p, p, q, 'hay'
.end

.sub 'setattribute' :anon :subid('op setattribute')
    .start()
    .finish()
    setattribute p, s, i
    setattribute p, 'hay', 9
    setattribute p, s, x
    setattribute p, 'hay', 2.5
    setattribute p, s, t
    setattribute p, 'hay', 'a'
    setattribute p, s, q
    setattribute p, 'hay', q
    setattribute p, q, s, i
    setattribute p, q, 'hay', 9
    setattribute p, q, s, x
    setattribute p, q, 'hay', 2.5
    setattribute p, q, s, t
    setattribute p, q, 'hay', 'a'
    setattribute p, q, s, r
    setattribute p, q, 'hay', r
.end

.sub 'inspect' :anon :subid('op inspect')
    .start()
    .finish()
    inspect p, p
    inspect p, p, s
    inspect p, p, 'hay'
.end

.sub 'copy' :anon :subid('op copy')
    .start()
    .finish()
    copy p, q
.end

.sub 'morph' :anon :subid('op morph')
    .start()
    .finish()
    morph p, q
.end

.sub 'get_repr' :anon :subid('op get_repr')
    .start()
    .finish()
    get_repr s, p
.end

.sub 'get_id' :anon :subid('op get_id')
    .start()
    .finish()
    get_id i, p
.end

.sub 'setprop' :anon :subid('op setprop')
    .start()
    .finish()
    setprop p, s, q
    setprop p, 'hay', q
.end

.sub 'getprop' :anon :subid('op getprop')
    .start()
    .finish()
    getprop p, p, s
    getprop p, p, 'hay'
    getprop p, s, p
    getprop p, 'hay', p
.end

.sub 'delprop' :anon :subid('op delprop')
    .start()
    .finish()
    delprop p, s
    delprop p, 'hay'
.end

.sub 'prophash' :anon :subid('op prophash')
    .start()
    .finish()
    prophash p, p
.end

.sub 'get_namespace' :anon :subid('op get_namespace')
    .start()
    .finish()
    get_namespace p
    get_namespace p, p
.end

.sub 'get_hll_namespace' :anon :subid('op get_hll_namespace')
    .start()
    .finish()
    get_hll_namespace p
    get_hll_namespace p, p
.end

.sub 'get_root_namespace' :anon :subid('op get_root_namespace')
    .start()
    .finish()
    get_root_namespace p
    get_root_namespace p, p
.end

.sub 'get_global' :anon :subid('op get_global')
    .start()
    .finish()
    get_global p, s
    get_global p, 'hay'
    get_global p, p, s
    get_global p, p, 'hay'
.end

.sub 'get_hll_global' :anon :subid('op get_hll_global')
    .start()
    .finish()
    get_hll_global p, s
    get_hll_global p, 'hay'
    get_hll_global p, p, s
    get_hll_global p, p, 'hay'
.end

.sub 'get_root_global' :anon :subid('op get_root_global')
    .start()
    .finish()
    get_root_global p, s
    get_root_global p, 'hay'
    get_root_global p, p, s
    get_root_global p, p, 'hay'
.end

.sub 'set_global' :anon :subid('op set_global')
    .start()
    .finish()
    set_global s, p
    set_global 'hay', p
    set_global p, s, q
    set_global p, 'hay', q
.end

.sub 'set_hll_global' :anon :subid('op set_hll_global')
    .start()
    .finish()
    set_hll_global s, p
    set_hll_global 'hay', p
    set_hll_global p, s, q
    set_hll_global p, 'hay', q
.end

.sub 'set_root_global' :anon :subid('op set_root_global')
    .start()
    .finish()
    set_root_global s, p
    set_root_global 'hay', p
    set_root_global p, s, q
    set_root_global p, 'hay', q
.end

.sub 'add_multi' :anon :subid('op add_multi')
    .start()
    .finish()
    add_multi s, t, p
    add_multi 'hay', 'a', p
.end

.sub 'find_multi' :anon :subid('op find_multi')
    .start()
    .finish()
    find_multi p, s, t
    find_multi p, 'hay', 'a'
.end

.sub 'freeze' :anon :subid('op freeze')
    .start()
    .finish()
    freeze s, p
.end

.sub 'thaw' :anon :subid('op thaw')
    .start()
    .finish()
    thaw p, s
    thaw p, 'hay'
.end

.sub 'exists' :anon :subid('op exists')
    .start()
    .finish()
    exists i, p[i]
    exists i, p[9]
    exists i, p[s]
    exists i, p['hay']
    exists i, p[q]
.end

.sub 'defined' :anon :subid('op defined')
    .start()
    .finish()
    defined i, p
    defined i, p[i]
    defined i, p[9]
    defined i, p[s]
    defined i, p['hay']
    defined i, p[q]
.end

.sub 'delete' :anon :subid('op delete')
    .start()
    .finish()
    delete p[i]
    delete p[9]
    delete p[s]
    delete p['hay']
    delete p[q]
.end

.sub 'elements' :anon :subid('op elements')
    .start()
    .finish()
    elements i, p
.end

.sub 'push' :anon :subid('op push')
    .start()
    .finish()
    push p, i
    push p, 9
    push p, x
    push p, 2.5
    push p, s
    push p, 'hay'
    push p, q
.end

.sub 'pop' :anon :subid('op pop')
    .start()
    .finish()
    pop i, p
    pop x, p
    pop s, p
    pop p, p
.end

.sub 'unshift' :anon :subid('op unshift')
    .start()
    .finish()
    unshift p, i
    unshift p, 9
    unshift p, x
    unshift p, 2.5
    unshift p, s
    unshift p, 'hay'
    unshift p, q
.end

.sub 'shift' :anon :subid('op shift')
    .start()
    .finish()
    shift i, p
    shift x, p
    shift s, p
    shift p, p
.end

.sub 'splice' :anon :subid('op splice')
    .start()
    .finish()
    splice p, q, i, j
    splice p, q, 9, 3
.end

.sub 'iter' :anon :subid('op iter')
    .start()
    .finish()
    iter p, p
.end

.sub 'fetch' :anon :subid('op fetch')
    .start()
    .finish()
    fetch p, p, i, j
    fetch p, p, 9, 3
    fetch p, p, i, x
    fetch p, p, 9, 2.5
    fetch p, p, i, s
    fetch p, p, 9, 'hay'
    fetch p, p, i, q
    fetch p, p, 9, q
    fetch p, p, x, i
    fetch p, p, 2.5, 9
    fetch p, p, x, y
    fetch p, p, 2.5, 0.25
    fetch p, p, x, s
    fetch p, p, 2.5, 'hay'
    fetch p, p, x, q
    fetch p, p, 2.5, q
    fetch p, p, s, i
    fetch p, p, 'hay', 9
    fetch p, p, s, x
    fetch p, p, 'hay', 2.5
    fetch p, p, s, t
    fetch p, p, 'hay', 'a'
    fetch p, p, s, q
    fetch p, p, 'hay', q
    fetch p, p, q, i
    fetch p, p, q, 9
    fetch p, p, q, x
    fetch p, p, q, 2.5
    fetch p, p, q, s
    fetch p, p, q, 'hay'
    fetch p, p, q, r
.end

.sub 'vivify' :anon :subid('op vivify')
    .start()
    .finish()
    vivify p, p, i, j
    vivify p, p, 9, 3
    vivify p, p, i, x
    vivify p, p, 9, 2.5
    vivify p, p, i, s
    vivify p, p, 9, 'hay'
    vivify p, p, i, q
    vivify p, p, 9, q
    vivify p, p, x, i
    vivify p, p, 2.5, 9
    vivify p, p, x, y
    vivify p, p, 2.5, 0.25
    vivify p, p, x, s
    vivify p, p, 2.5, 'hay'
    vivify p, p, x, q
    vivify p, p, 2.5, q
    vivify p, p, s, i
    vivify p, p, 'hay', 9
    vivify p, p, s, x
    vivify p, p, 'hay', 2.5
    vivify p, p, s, t
    vivify p, p, 'hay', 'a'
    vivify p, p, s, q
    vivify p, p, 'hay', q
    vivify p, p, q, i
    vivify p, p, q, 9
    vivify p, p, q, x
    vivify p, p, q, 2.5
    vivify p, p, q, s
    vivify p, p, q, 'hay'
    vivify p, p, q, r
.end
