# Tries everything on one type. `main.rs` appends a sub for each op, and `vtable_names`.
#
# No string here holds a `/`, `..` or a `p`, so no try leaves its folder or opens a pipe.

.loadlib 'io_ops'
.loadlib 'dynlexpad'
.loadlib 'gziphandle'
.loadlib 'rational'
.loadlib 'select'

.macro attempt(code)
    push_eh .$next
    .code
  .label $next:
    finalize subject
    pop_eh
.endm

.sub main :main
    .param pmc arguments
    .local pmc class, unit
    .local int rounds
    $I0 = arguments[1]
    srand $I0
    rounds = arguments[2]
    $S0 = arguments[3]
    class = get_class $S0
    set_global 'class', class
    $S0 = arguments[4]
    $P0 = split ' ', $S0
    set_global 'types', $P0
    $P0 = split ' ', '0 1 -1 2 3 -2 7 64 255 65536 1114112 2147483648 -2147483649 4294967297 9223372036854775807 -9223372036854775808 -9223372036854775807'
    set_global 'ints', $P0
    $P0 = split ' ', '0 -0.0 1 -1 0.5 -2.5 1e18 -1e19 1e308 1e-320 NaN Inf -Inf'
    set_global 'floats', $P0
    $P0 = split '|', utf8:"|a|0|-1|1e999|r|w|\x{e9}|\x{1f600}z|\x{0}|a;b|%s%*d%|%.99999999999f|Integer|Hash|utf8|utf16|ucs2|binary|name|iv|_ro|methods|sub|[[1]]|9999999999999999999999|2+3i"
    set_global 'strings', $P0
    $P0 = getinterp
    unit = $P0['packfile']

  next_round:
    $P0 = unit.'subs_by_tag'('takes_pmc')
    try_each($P0, 0, 1)
    $P0 = unit.'subs_by_tag'('native')
    try_each($P0, 0, 1)
    .const 'Sub' call_vtable = 'call_vtable'
    $P0 = vtable_names()
    try_each($P0, call_vtable, 1)
    .const 'Sub' call_method = 'call_method'
    $P0 = members(class, 'methods')
    try_each($P0, call_method, 8)
    .const 'Sub' set_attribute = 'set_attribute'
    $P0 = members(class, 'attributes')
    try_each($P0, set_attribute, 8)
    dec rounds
    if rounds > 0 goto next_round
    say 'all tried'
    # Returning would wait for the timers that have been started.
    exit 0
.end

# The names of the methods or attributes of a class and its ancestors.
.sub members
    .param pmc class
    .param string what
    .local pmc names, ancestors
    names = new 'ResizableStringArray'
    $P0 = inspect class, 'all_parents'
    ancestors = iter $P0
  next_class:
    unless ancestors goto done
    $P0 = shift ancestors
    $P0 = inspect $P0, what
    $P0 = iter $P0
  next_name:
    unless $P0 goto next_class
    $S0 = shift $P0
    if $S0 == 'chroot' goto next_name
    # These would look a string up as a host's name, or use an address.
    $S1 = ' ' . $S0
    $S1 .= ' '
    $I0 = index ' sockaddr getaddrinfo bind connect send_to ', $S1
    if $I0 >= 0 goto next_name
    # These wait for as long as they are told to.
    $I0 = index ' can_read can_write has_exception select ', $S1
    $S1 = class
    if $S1 != 'Select' goto wanted
    if $I0 >= 0 goto next_name
  wanted:
    push names, $S0
    goto next_name
  done:
    .return (names)
.end

# Calls `action(subject, item)` for each item. With 0 for an action, the items are subs to call.
.sub try_each
    .param pmc items
    .param pmc action
    .param int times
    .local pmc item, subject, output, errors
    output = getstdout
    errors = getstderr
    items = iter items
  next_item:
    unless items goto done
    item = shift items
    # After a crash, the last line names the culprit.
    $S0 = item
    print errors, "\ntrying "
    print errors, $S0
    print errors, "\n"
    $I0 = times
  again:
    $P0 = get_global 'class'
    subject = instance($P0)
    push_eh tried
    if action goto by_name
    item(subject)
    goto tried
  by_name:
    action(subject, item)
  tried:
    finalize subject
    pop_eh
    trace 0
    sweepon
    collecton
    $P0 = getinterp
    $P0.'recursion_limit'(1000)
    setstdout output
    setstderr errors
    dec $I0
    if $I0 goto again
    goto next_item
  done:
.end

.sub call_vtable
    .param pmc subject
    .param string name
    $P0 = get_global 'class'
    $P0 = $P0.'find_vtable'(name)
    call_each_way(subject, $P0)
.end

.sub call_method
    .param pmc subject
    .param string name
    $P0 = find_method subject, name
    call_each_way(subject, $P0)
    use(subject)
.end

# With from none to three arguments, so that one count fits, and then on something else.
.sub call_each_way
    .param pmc subject
    .param pmc callee
    $P0 = new 'ResizablePMCArray'
  again:
    .attempt({callee(subject, $P0 :flat)})
    $I0 = elements $P0
    if $I0 == 3 goto done
    $P1 = any_argument(subject)
    push $P0, $P1
    goto again
  done:
    $P0 = 2
    .attempt({callee($P0 :flat)})
.end

.sub set_attribute
    .param pmc subject
    .param string name
    $P0 = any_argument(subject)
    setattribute subject, name, $P0
    use(subject)
.end

# The usual operations, on an object that may now hold anything.
.sub use
    .param pmc subject
    .attempt({$S0 = subject})
    .attempt({$S0 = get_repr subject})
    .attempt({$I0 = subject})
    .attempt({$I0 = istrue subject})
    .attempt({$I0 = elements subject})
    .attempt({$P0 = subject[0]})
    .attempt({$P0 = subject['a']})
    .attempt({$P0 = iter subject})
    .attempt({$P0 = shift $P0})
    .attempt({$P0 = shift subject})
    .attempt({$P0 = pop subject})
    .attempt({push subject, 1})
    .attempt({subject['a'] = 1})
    .attempt({$P0 = inspect subject})
    .attempt({$P0 = new subject})
    .attempt({$P0 = subject + subject})
    .attempt({$P0 = clone subject})
    .attempt({$I0 = iseq subject, $P0})
    .attempt({$S0 = freeze subject})
    .attempt({$P0 = thaw $S0})
    .attempt({subject()})
    .attempt({throw subject})
.end

# A new object of the class or of a subclass, empty or with something in it. Null if it has none.
.sub instance
    .param pmc class
    .local pmc subject
    $S0 = class
    $I0 = index $S0, 'Iterator'
    if $I0 < 0 goto plain
    $S0 = substr $S0, 0, $I0
    $P0 = get_class $S0
    unless null $P0 goto iterate
    $P0 = get_class 'ResizablePMCArray'
  iterate:
    $P0 = instance($P0)
    .attempt({subject = iter $P0})
    .return (subject)
  plain:
    $I0 = rand 0, 15
    if $I0 goto make
    .attempt({class = subclass class})
  make:
    .attempt({subject = new class})
    if null subject goto done
    $I0 = rand 0, 2
    unless $I0 goto done
    $I0 = does subject, 'array'
    if $I0 goto array
    $I0 = does subject, 'hash'
    if $I0 goto hash
    $P0 = any_scalar()
    .attempt({setref subject, $P0})
    goto done
  array:
    $P0 = any_scalar()
    .attempt({subject = 3})
    .attempt({subject[0] = $P0})
    .attempt({subject[1] = subject})
    goto done
  hash:
    .attempt({subject['name'] = 'a'})
    .attempt({subject['a'] = subject})
  done:
    .return (subject)
.end

.sub pick
    .param string list
    $P0 = get_global list
    $I0 = elements $P0
    dec $I0
    $I0 = rand 0, $I0
    $S0 = $P0[$I0]
    .return ($S0)
.end

.sub any_I
    $I0 = pick('ints')
    .return ($I0)
.end

.sub any_N
    $N0 = pick('floats')
    .return ($N0)
.end

.sub any_S
    null $S0
    $I0 = rand 0, 11
    unless $I0 goto done
    $S0 = pick('strings')
    if $I0 > 2 goto done
    $I0 = find_encoding 'utf16'
    $S0 = trans_encoding $S0, $I0
  done:
    .return ($S0)
.end

.sub any_scalar
    $I0 = rand 0, 4
    if $I0 < 2 goto as_int
    if $I0 < 3 goto as_float
    .tailcall any_S()
  as_int:
    .tailcall any_I()
  as_float:
    .tailcall any_N()
.end

.sub any_P
    .param pmc subject
    $I0 = rand 0, 9
    if $I0 == 0 goto nothing
    if $I0 == 1 goto itself
    if $I0 == 2 goto alike
    if $I0 == 3 goto callable
    if $I0 < 7 goto scalar
    $S0 = pick('types')
    $P0 = get_class $S0
    .tailcall instance($P0)
  alike:
    $P0 = get_global 'class'
    .tailcall instance($P0)
  callable:
    .const 'Sub' any_scalar = 'any_scalar'
    $P0 = clone any_scalar
    .return ($P0)
  scalar:
    $P0 = any_scalar()
  nothing:
    .return ($P0)
  itself:
    .return (subject)
.end

# The types that reach the system get only scalars, since an object's text could be any path or mode.
.sub any_argument
    .param pmc subject
    $P0 = get_global 'class'
    $S0 = $P0
    $I0 = index 'OS File FileHandle ImageCodec', $S0
    if $I0 >= 0 goto tame
    .tailcall any_P(subject)
  tame:
    .tailcall any_scalar()
.end
