#!/usr/bin/env corella
# Tasks on other threads. Each reports to the main task by a message.

.include 't/tasks/common.pir'
.include 'socket.pasm'

.sub main :main
    .include 'test_more.pir'
    copies()
    sharing()
    large_arrays()
    globals()
    classes()
    metaclasses()
    closures()
    relaying()
    endings()
    handles()
    done_testing()
.end

.sub me
    $P0 = getinterp
    .tailcall $P0.'current_task'()
.end

# A task for a sub or its name, which can pop the task that made it and then what is shared.
.sub make
    .param pmc code
    .param pmc data :optional
    .param pmc shared :slurpy
    $I0 = isa code, 'String'
    unless $I0 goto found
    $S0 = code
    code = get_global $S0
  found:
    $P0 = new 'Task', code
    $P0.'data'(data)
  next:
    unless shared goto done
    $P1 = pop shared
    push $P0, $P1
    goto next
  done:
    $P1 = me()
    push $P0, $P1
    .return ($P0)
.end

# Runs such a task on another thread, and gives its report.
.sub ask
    .param pmc arguments :slurpy
    $P0 = make(arguments :flat)
    schedule $P0
    wait $P0
    $P1 = receive
    .return ($P1)
.end

# The task's maker, and the first thing that is shared with it.
.sub inherit
    $P0 = me()
    $P1 = pop $P0
    $P2 = pop $P0
    .return ($P1, $P2)
.end

.sub extend
    .param pmc list
    $P0 = inherit()
    push list, list
    $P0.'send'(list)
.end

.sub copies
    $P0 = new 'ResizablePMCArray'
    push $P0, utf8:"\x{263a}"
    $P1 = ask('extend', $P0)
    is($P0, 1, 'data is copied')
    $S0 = $P1[1;1;0]
    is($S0, utf8:"\x{263a}", 'and so is a message, with its cycles')
    $P0 = new 'Role'
    $P1 = make('extend', $P0)
    push_eh refused
    schedule $P1
  refused:
    .get_results ($P0)
    pop_eh
    substring($P0, 'Cannot freeze', 'schedule refuses data that cannot be frozen')
.end

.sub await_flag
    .local pmc maker, flag
    (maker, flag) = inherit()
    $I0 = flag
    maker.'send'($I0)
  again:
    if flag == 0 goto again
    push_eh refused
    inc flag
  refused:
    .get_results ($P0)
    pop_eh
    $S0 = $P0
    maker.'send'($S0)
    $P0 = get_global 'add_ten'
    $P0 = new 'Task', $P0
    $P0.'data'(flag)
    $P1 = getinterp
    $P1.'schedule_proxied'($P0, flag)
    wait $P0
    $P2 = flag + 1
    maker.'send'($P2)
.end

.sub add_ten
    .param pmc number
    number += 10
.end

.sub send_data_home
    .param pmc data
    $P0 = get_global 'add_ten'
    $P0 = new 'Task', $P0
    $P0.'data'(data)
    $P1 = getinterp
    $P1.'schedule_proxied'($P0, data)
    wait $P0
    $P2 = inherit()
    $P2.'send'(data)
.end

.sub sharing
    .local pmc flag
    flag = box 0
    null $P0
    $P0 = make('await_flag', $P0, flag)
    schedule $P0
    $P1 = receive
    is($P1, 0, 'a shared object can be read')
    flag = 1
    $P1 = receive
    is($P1, "increment() in read-only instance of 'Proxy'", 'a loop sees it change, and cannot write it')
    $P1 = receive
    is(flag, 11, 'schedule_proxied runs a task where the object is')
    is($P1, 12, 'and wait shows what that has done')
    $P1 = ask('send_data_home', flag)
    is(flag, 21, 'data that goes back unchanged stands for its original')
.end

.sub add_up
    .local pmc maker, rows
    (maker, rows) = inherit()
    $I0 = rows[299;0]
    $I1 = elements rows
    $I0 += $I1
    $P0 = iter rows
  next:
    $P1 = shift $P0
    $I1 = $P1[0]
    $I0 += $I1
    $I2 = $I1 < 3
    if $I2 goto next
    rows.'push'(7)
    maker.'send'($I0)
.end

.sub large_arrays
    $P0 = new 'ResizablePMCArray'
    $I0 = 0
  next:
    $P1 = new 'ResizableIntegerArray'
    push $P1, $I0
    push $P0, $P1
    inc $I0
    if $I0 < 300 goto next
    null $P1
    $P1 = ask('add_up', $P1, $P0)
    is($P1, 605, 'a large array is read by the element, or whole')
    is($P0, 301, "a native method runs on the object's thread")
.end

.sub constant :immediate :anon
    .return ('made once')
.end

.sub read_globals
    .const 'Sub' made = 'constant'
    load_bytecode 'String/Utils.pbc'
    $P0 = get_global 'setting'
    $P1 = get_global ['String';'Utils'], 'chomp'
    $S0 = $P1($P0)
    $S1 = made
    $S0 .= $S1
    $P0 = inherit()
    $P0.'send'($S0)
.end

.sub await_global
    $P0 = get_global 'stop'
    $P1 = inherit()
    $I0 = $P0
    $P1.'send'($I0)
  again:
    unless $P0 goto again
.end

.sub globals
    load_bytecode 'String/Utils.pbc'
    $P0 = box "first \n"
    set_global 'setting', $P0
    $P1 = ask('read_globals')
    is($P1, 'first made once', 'a thread has the globals, libraries and constants')
    $P0 = box 0
    set_global 'stop', $P0
    $P1 = make('await_global')
    schedule $P1
    $P2 = receive
    $P0 = 1
    wait $P1
    is($P2, 0, "a thread sees a change to a global's object")
    $P0 = box "second \n"
    set_global 'setting', $P0
    $P1 = ask('read_globals')
    is($P1, 'second made once', 'as they were when the task was scheduled')
.end

.sub use_classes
    .param pmc square
    .local pmc maker, shared
    (maker, shared) = inherit()
    $P0 = new 'Square'
    $P0.'resize'(2)
    $S0 = $P0
    $S1 = square
    $S0 .= $S1
    $S1 = shared.'area'()
    $S0 .= $S1
    $S1 = typeof shared
    $S0 .= $S1
    $I0 = does $P0, 'Flat'
    $S1 = $I0
    $S0 .= $S1
    maker.'send'($S0)
.end

.sub use_nameless_class
    ($P0, $P1) = inherit()
    $P2 = typeof $P1
    $P2 = getprop $P2, 'label'
    $S0 = $P2
    $S1 = $P1
    $S0 .= $S1
    $P0.'send'($S0)
.end

.sub classes
    $P0 = newclass 'Shape'
    addattribute $P0, 'side'
    $P0 = subclass $P0, 'Square'
    $P1 = new 'Role'
    $P1.'name'('Flat')
    addrole $P0, $P1
    $P1 = new 'Square'
    $P1.'resize'(3)
    $P2 = ask('use_classes', $P1, $P1)
    is($P2, '[4][9]9Square1', 'a thread has the classes, with their methods, overrides and roles')
    $P0 = subclass 'Square'
    $P1 = box 'anonymous'
    setprop $P0, 'label', $P1
    $P1 = new $P0
    $P1.'resize'(4)
    null $P2
    $P2 = ask('use_nameless_class', $P2, $P1)
    is($P2, 'anonymous[16]', 'a shared object brings a class that has no name')
    $P0 = subclass 'Task', 'Job'
    addattribute $P0, 'boss'
    $P0 = new 'Job'
    $P1 = me()
    setattribute $P0, 'boss', $P1
    schedule $P0
    $P1 = receive
    is($P1, 'Job', 'a subclass of Task keeps its class and attributes')
.end

.sub use_fields
    $P0 = get_class 'Pen'
    $P1 = new 'ResizableStringArray'
    $S0 = typeof $P0
    push $P1, $S0
    $S0 = $P0.'describe'()
    push $P1, $S0
    $S0 = getattribute $P0, 'count'
    push $P1, $S0
    $P2 = getattribute $P0, 'goats'
    $S0 = $P2[0]
    push $P1, $S0
    $P2 = getprop $P0, 'gate'
    $I0 = isnull $P2
    $S0 = $I0
    push $P1, $S0
    $S0 = join ' ', $P1
    $P0 = inherit()
    $P0.'send'($S0)
.end

.sub metaclasses
    $P0 = subclass 'Class', 'Labelled'
    $P0.'add_attribute'('label', 'String')
    $P0 = new $P0
    $P0.'name'('Pen')
    $P0.'add_static'('count', 'Integer')
    $P0.'add_static'('goats')
    setattribute $P0, 'label', 'north'
    setattribute $P0, 'count', 2
    $P1 = split ' ', 'Ada Bo'
    setattribute $P0, 'goats', $P1
    $P2 = ask('use_fields')
    is($P2, 'Labelled north 2 Ada 1', "a thread has a class's metaclass and static fields")
    setattribute $P0, 'label', 'south'
    setattribute $P0, 'count', 0
    $P1[0] = 'Cy'
    setprop $P0, 'gate', $P1
    $P2 = ask('use_fields')
    is($P2, 'Labelled south 0 Cy 0', 'they and its properties are as when the task is scheduled')
    delprop $P0, 'gate'
    $P2 = ask('use_fields')
    is($P2, 'Labelled south 0 Cy 1', 'a deleted property is gone')
    $P0 = newclass 'Shed'
    set_global 'spade', $P1
    $P2 = ask('use_shed')
    $P0.'remove_method'('open')
    $P0 = get_namespace
    delete $P0['spade']
    $P3 = ask('use_shed')
    $P2 .= $P3
    is($P2, '1 0;0 1;', 'so are a method and a global')
.end

.sub use_shed
    $P0 = new 'Shed'
    $I0 = can $P0, 'open'
    $S0 = $I0
    $P0 = get_global 'spade'
    $I0 = isnull $P0
    $S1 = $I0
    $S0 .= ' '
    $S0 .= $S1
    $S0 .= ';'
    $P0 = inherit()
    $P0.'send'($S0)
.end

.namespace ['Shed']
.sub open :method
.end

.namespace []

.sub closures
    .lex 'greeting', $P0
    .lex 'helper', $P1
    $P0 = box 'hello'
    .const 'Sub' helper = 'helper'
    .const 'Sub' inner = 'inner'
    $P1 = newclosure helper
    $P2 = newclosure inner
    $P3 = ask($P2)
    is($P3, 'hello', 'a closure takes its scope with it')
    $P0 = box 'again'
    $P3 = ask(inner)
    is($P3, 'again', 'and so does a nested sub')
.end

.sub helper :outer('closures') :anon
    $P0 = find_lex 'greeting'
    $S0 = $P0
    .return ($S0)
.end

.sub inner :outer('closures') :anon
    $P0 = find_lex 'helper'
    $S0 = $P0()
    $P0 = inherit()
    $P0.'send'($S0)
.end

.sub double
    .param pmc next
    $I0 = 0
  again:
    $P0 = receive
    $P0 *= 2
    next.'send'($P0)
    inc $I0
    if $I0 < 3 goto again
.end

.sub build_chain
    .local pmc maker
    maker = inherit()
    $P0 = make('double', maker)
    schedule $P0
    $P1 = make('double', $P0)
    $P1.'send'(1)
    schedule $P1
    maker.'send'($P1)
.end

.sub relaying
    $P0 = make('build_chain')
    schedule $P0
    $I0 = 0
  next:
    $P1 = receive
    $I1 = isa $P1, 'Task'
    unless $I1 goto number
    $P1.'send'(2)
    $P1.'send'(3)
    goto next
  number:
    note($P1)
    inc $I0
    if $I0 < 3 goto next
    noted('4 8 12', 'tasks start and reach each other from any thread')
.end

.sub spin
    $P0 = inherit()
    $P0.'send'('spinning')
  again:
    goto again
.end

.sub listen
    $P0 = receive
.end

.sub endings
    $P0 = make('spin')
    schedule $P0
    $P1 = receive
    $P0.'kill'()
    wait $P0
    $S0 = $P0.'status'()
    is($S0, 'killed', 'kill reaches a loop on another thread')
    $P0 = make('listen')
    schedule $P0
    .fails({wait $P0}, 'Deadlock: every task is waiting for another')
    $P0.'send'(1)
    wait $P0
    $S0 = $P0.'status'()
    is($S0, 'finished', 'a deadlock among threads leaves the task able to go on')
.end

.sub serve
    .param pmc connection
    $S0 = connection.'readline'()
    connection.'send'($S0)
    connection.'close'()
.end

.sub handles
    $P0 = new 'Socket'
    $P0.'socket'(.PIO_PF_INET, .PIO_SOCK_STREAM, .PIO_PROTO_TCP)
    $P1 = $P0.'sockaddr'('127.0.0.1', 0)
    $P0.'bind'($P1)
    $P0.'listen'(1)
    $P1 = $P0.'local_address'()
    $P2 = new 'Socket'
    $P2.'socket'(.PIO_PF_INET, .PIO_SOCK_STREAM, .PIO_PROTO_TCP)
    $P2.'connect'($P1)
    $P2.'send'("first\nsecond\n")
    $P3 = $P0.'accept'()
    $P3.'readline'()
    $P4 = make('serve', $P3)
    schedule $P4
    nok($P3, 'a socket moves to the thread that it is given to')
    $S0 = $P2.'readall'()
    is($S0, "second\n", 'with the input that it has buffered')
.end

.namespace ['Shape']

.sub resize :method
    .param pmc side
    setattribute self, 'side', side
.end

.sub area :method
    $P0 = getattribute self, 'side'
    $P0 = $P0 * $P0
    .return ($P0)
.end

.sub get_string :vtable :method
    $S0 = self.'area'()
    $S0 = '[' . $S0
    $S0 .= ']'
    .return ($S0)
.end

.namespace ['Labelled']

.sub describe :method
    $S0 = getattribute self, 'label'
    .return ($S0)
.end

.namespace ['Job']

.sub invoke :vtable :method
    $P0 = getattribute self, 'boss'
    $S0 = typeof self
    $P0.'send'($S0)
.end
