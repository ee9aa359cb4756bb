# Every way to call, to return and to pass values.

.include 'scope.inc'

.sub set_up :load :anon
    $P0 = newclass 'Goat'
    $P0 = newclass ['Farm'; 'Pen']
    $P0 = get_global 'pair'
    set_global 'late_pair', $P0
.end

.sub pair
    .param int left
    .param string right
    .return (right, left)
.end

.sub nothing
    .return ()
.end

.sub everything
    .param int first
    .param num second :optional
    .param int has_second :opt_flag
    .param pmc rest :slurpy
    .param string colour :named('colour') :optional
    .param int has_colour :opt_flag
    .param int size :named :optional
    .param pmc others :slurpy :named
    $I0 = elements rest
    $I1 = elements others
    .return (first, second, has_second, $I0, has_colour, size, $I1)
.end

.sub plain :outer(scope) :tag('frozen')
    $I0 = find_lex 'int'
    $S0 = find_lex 'string'
    nothing()
    () = nothing()
    $S1 = pair($I0, $S0)
    ($S2) = 'pair'(1, 'one')
    ($S3, $I3) = late_pair(2, 'two')
    ($S4, $I4) = 'late_pair'(3, 'three')
    $P0 = get_global 'pair'
    ($S5, $P5) = $P0(4, 4.5)
    .const 'Sub' constant = 'pair'
    ($P6, $N6) = constant('5', 5)
    .const 'Sub' elsewhere = 'late_pair'
    ($S7, $I7) = elsewhere(6, 'six')
    .const string name = 'pair'
    ($S8, $I8) = name(7, 'seven')
    .return ($S1, $S2, $S3, $I3, $S4, $I4, $S5, $P5, $P6, $N6, $S7, $I7, $S8, $I8)
.end

.sub through_a_lexical :outer(scope) :tag('frozen')
    .lex 'nothing', $P0
    $P0 = get_global 'pair'
    .tailcall nothing(8, 'hidden')
.end

.sub flags :outer(scope) :tag('frozen')
    .local pmc list, table
    .local int size
    list = split ' ', '1 2 3 4'
    table = new 'Hash'
    table['colour'] = 'brown'
    table['other'] = 1
    size = find_lex 'int'
    $S0 = 'size'
    ($P0 :slurpy) = everything(1)
    ($P1 :slurpy) = everything(list :flat, table :flat :named)
    ($P2 :slurpy) = everything(1, 2.5, 'colour' => 'white', size :named)
    ($P3 :slurpy) = everything(1, 3 :named('size'), 'grey' :named("colour"))
    ($P4 :slurpy) = everything(1, $S0 => 4, table :named :flat)
    ($P5 :slurpy) = everything(1, 5 :named($S0))
    .return ($P0 :flat, $P1 :flat, $P2 :flat, $P3 :flat, $P4 :flat, $P5 :flat)
.end

.sub give_named
    $P0 = new 'Hash'
    $P0['c'] = 3
    .return (1, 'a' => 2, 'two' :named('b'), $P0 :flat :named)
.end

.sub result_flags :outer(scope) :tag('frozen')
    .local string b
    ($I0, $I1 :optional, $I2 :opt_flag, $I3 :named('a'), b :named, $P0 :named :slurpy) = give_named()
    $I4 = $P0['c']
    .return ($I0, $I2, $I3, b, $I4)
.end

.sub take_signature
    .param pmc signature :call_sig
    $I0 = elements signature
    $S0 = signature['name']
    .return ($I0, $S0)
.end

.sub pass_signature
    .param pmc signature :call_sig
    .tailcall take_signature(signature :call_sig)
.end

.sub signatures :outer(scope) :tag('frozen')
    .tailcall pass_signature(1, 2, 'name' => 'Clover')
.end

.sub methods :outer(scope) :tag('frozen')
    .local pmc goat, method
    .local string name
    goat = new 'Goat'
    name = 'bleat'
    method = find_method goat, name
    goat.'bleat'(0)
    $S0 = goat.'bleat'(1)
    $S1 = goat.name(2)
    ($S2) = goat.method(3)
    $S9 = name
    $S3 = goat.$S9(4)
    $P9 = method
    $S4 = goat.$P9(5)
    $S5 = goat."renamed"()
    $S6 = goat.'own_self'()
    $S7 = goat
    $I0 = goat
    $P0 = get_hll_global ['Goat'], 'listed'
    $S8 = $P0(goat)
    .return ($S0, $S1, $S2, $S3, $S4, $S5, $S6, $S7, $I0, $S8)
.end

.sub tail_named :outer(scope) :tag('frozen')
    .tailcall 'late_pair'(1, 'named')
.end

.sub tail_register :outer(scope) :tag('frozen')
    $P0 = get_global 'pair'
    .tailcall $P0(2, 'register')
.end

.sub tail_method :outer(scope) :tag('frozen')
    $P0 = new 'Goat'
    .tailcall $P0.'bleat'(3)
.end

.sub tail_method_pmc :outer(scope) :tag('frozen')
    $P0 = new 'Goat'
    $P1 = find_method $P0, 'bleat'
    .tailcall $P0.$P1(4)
.end

.sub kind :multi(int)
    .return ('int')
.end

.sub kind :multi(num)
    .return ('num')
.end

.sub kind :multi(string)
    .return ('string')
.end

.sub kind :multi(Goat)
    .return ('Goat')
.end

.sub kind :multi(['Farm'; 'Pen'])
    .return ('Pen')
.end

.sub kind :multi('Hash', _)
    .return ('Hash and any')
.end

.sub kind :multi(pmc, pmc, pmc)
    .return ('three')
.end

.sub kind :multi()
    .return ('none')
.end

.sub multis :outer(scope) :tag('frozen')
    $P0 = new 'Goat'
    $P1 = new ['Farm'; 'Pen']
    $P2 = new 'Hash'
    $S0 = kind(1)
    $S1 = kind(1.5)
    $S2 = kind('a')
    $S3 = kind($P0)
    $S4 = kind($P1)
    $S5 = kind($P2, 1)
    $S6 = kind($P0, $P0, $P0)
    $S7 = kind()
    .return ($S0, $S1, $S2, $S3, $S4, $S5, $S6, $S7)
.end

.sub long_return
    .param int x
    .begin_return
    .set_return x
    .set_return 'long' :named('form')
    .end_return
.end

.sub long_forms :outer(scope) :tag('frozen')
    .local pmc callee, goat, back
    callee = get_global 'long_return'
    goat = new 'Goat'
    .begin_call
    .set_arg 1
    .call callee
    .get_result $I0
    .get_result $S0 :named('form')
    .end_call

    .begin_call
    .set_arg 2
    .invocant goat
    .meth_call 'bleat'
    .get_result $S1
    .end_call

    back = new 'Continuation'
    set_label back, first
    .begin_call
    .set_arg 3
    .set_arg 'three'
    .call late_pair, back
  first:
    .get_result $S2
    .get_result $I2
    .end_call

    back = new 'Continuation'
    set_addr back, second
    .begin_call
    .set_arg 4
    .invocant goat
    .meth_call 'bleat', back
  second:
    .get_result $S3
    .end_call

    .begin_call
    .set_arg 5
    .set_arg 'five'
    .nci_call pair
    .get_result $S4
    .end_call
    .return ($I0, $S0, $S1, $S2, $I2, $S3, $S4)
.end

.sub written_out_callee
    get_params '0, 0x80, 0x100, 0x20, 0x200, 0', $I0, $N0, $I1, $P0, 'key', $S0
    $I2 = elements $P0
    set_returns '(0, 0, 0, 0)', $I0, $N0, $I2, $S0
    returncc
.end

.sub written_out :outer(scope) :tag('frozen')
    $P0 = get_global 'written_out_callee'
    $P1 = split '', '234'
    set_args '0, 0x20, 0x200, 0', 1, $P1, 'key', 'value'
    invokecc $P0
    get_results '0, 0x20', $I0, $P2
    $P3 = new 'Goat'
    set_args '0, 0', $P3, 6
    callmethodcc $P3, 'bleat'
    get_results '0', $S0
    .return ($I0, $P2 :flat, $S0)
.end

.sub written_out_tail :outer(scope) :tag('frozen')
    $P0 = get_global 'pair'
    set_args '0, 0', 9, 'tail'
    tailcall $P0
.end

.sub written_out_tail_method :outer(scope) :tag('frozen')
    $P0 = new 'Goat'
    set_args '0, 0', $P0, 10
    tailcallmethod $P0, 'bleat'
.end

.sub counter
    .param int count
    .yield (count)
    .param int step
    .param string note :optional
    count += step
    .begin_yield
    .set_yield count
    .end_yield
    inc count
    set_returns '0', count
    yield
    .return (-1)
.end

.sub coroutines :outer(scope) :tag('frozen')
    $P0 = get_global 'counter'
    $P0 = clone $P0
    $I0 = $P0(10)
    $I1 = $P0(5)
    $I2 = $P0()
    $I3 = $P0()
    .return ($I0, $I1, $I2, $I3)
.end

.sub exceptions :outer(scope) :tag('frozen')
    .local pmc error
    push_eh caught
    die 'first'
    pop_eh
    .return ($S0, 'resumed')
  caught:
    .get_results (error)
    $S0 = error['message']
    $P0 = error['resume']
    $P0()
.end

.sub nested :outer(scope) :tag('frozen')
    .lex 'own', $I0
    $I0 = 30
    .const 'Sub' inner = 'the inner one'
    capture_lex inner
    $I1 = inner()
    .return ($I0, $I1)
.end

.sub inner :outer('nested') :anon :lex :subid('the inner one')
    $I0 = find_lex 'own'
    $I1 = find_lex 'int'
    $I0 += $I1
    store_lex 'own', $I0
    .return ($I1)
.end

.sub change_scope :outer(scope) :tag('frozen')
    store_lex 'num', 1.5
    $P0 = find_lex 'pmc'
    inc $P0
.end

.sub see_scope :outer(scope) :tag('frozen')
    $I0 = find_lex 'int'
    $N0 = find_lex 'num'
    $S0 = find_lex 'string'
    $P0 = find_lex 'pmc'
    .return ($I0, $N0, $S0, $P0)
.end

.sub other_language :outer(scope) :tag('frozen')
    $P0 = get_root_global ['meadow'; 'Deep'; 'Down'], 'where'
    .tailcall $P0()
.end

.namespace ['Goat']

.sub bleat :method
    .param int times
    $S0 = repeat 'e', times
    $S0 = concat 'm', $S0
    .return ($S0)
.end

.sub original :method('renamed') :nsentry('listed')
    .return ('renamed')
.end

.sub own_self :method
    .param pmc self
    $S0 = typeof self
    .return ($S0)
.end

.sub own_parameters :method
    get_params '0', $P0
.end

.sub get_string :vtable :method
    .return ('a goat')
.end

.sub legs :vtable('get_integer')
    .return (4)
.end

.HLL 'Meadow'
.namespace ['Deep'; 'Down']

.sub where
    $P0 = get_namespace
    $P0 = $P0.'get_name'()
    .return ($P0 :flat)
.end
