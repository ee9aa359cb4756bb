# Each fast path of keyed access does what the op's function does, which a Key object always gets.

.sub main :main
    .include 'test_more.pir'
    .local pmc types, statements, it
    $P0 = subclass 'Hash', 'Record'
    $P0 = subclass 'Capture', 'Node'
    types = split ' ', 'ResizablePMCArray ResizableIntegerArray ResizableFloatArray ResizableStringArray FixedPMCArray FixedIntegerArray ByteBuffer Hash Record OrderedHash Node'
    statements = split ',', "$I0 = c[K]\n.return ($I0),$N0 = c[K]\n.return ($N0),$S0 = c[K]\n.return ($S0),$P0 = c[K]\n.return ($P0),$I0 = exists c[K]\n.return ($I0),c[K] = 7,c[K] = 2.5,c[K] = 'seven',c[K] = v,null $S0\nc[K] = $S0"
    it = iter types
  next_type:
    unless it goto done
    $S0 = shift it
    $S1 = first_difference($S0, statements)
    is($S1, '', $S0)
    goto next_type
  done:
    done_testing()
.end

.sub first_difference
    .param string type
    .param pmc statements
    .local pmc kinds, it
    .local string statement, kind, found
    kinds = split ' ', 'int string pmc'
    $I0 = 0
  next:
    $I1 = $I0 / 6
    statement = statements[$I1]
    $I1 = $I0 % 3
    kind = kinds[$I1]
    $I1 = $I0 & 1
    found = compare(type, statement, kind, $I1)
    if found goto done
    inc $I0
    if $I0 < 60 goto next
  done:
    .return (found)
.end

# Runs one site on a series of keys, and the general path beside it on a twin of the container.
.sub compare
    .param string type
    .param string statement
    .param string kind
    .param int is_nested
    .local pmc fast, general, own, twin, keys, key, part
    $S0 = 'k'
    unless is_nested goto spelled
    $S0 = "'in'; k"
  spelled:
    fast = site(statement, kind, $S0)
    general = site(statement, 'pmc', 'k')
    own = container(type, is_nested)
    twin = container(type, is_nested)
    keys = split ' ', '0 1 0 2 -1 3 4 9 -2 -20 1 4 5 0'
  next:
    $I0 = shift keys
    key = new 'Key'
    part = box $I0
    key = $I0
    if kind == 'int' goto keyed
    $S0 = $I0
    part = box $S0
    key = $S0
  keyed:
    unless is_nested goto ready
    $P0 = new 'Key'
    $P0 = 'in'
    push $P0, key
    key = $P0
  ready:
    $S1 = outcome(fast, own, part)
    $S2 = outcome(general, twin, key)
    if $S1 != $S2 goto differs
    if keys goto next
    $S1 = freeze own
    $S2 = freeze twin
    if $S1 != $S2 goto differs
    .return ('')
  differs:
    $P0 = new 'ResizablePMCArray'
    $P0.'push'(statement)
    $P0.'push'(kind)
    $P0.'push'(part)
    $P0.'push'($S1)
    $P0.'push'($S2)
    $S0 = join ' / ', $P0
    .return ($S0)
.end

.sub site
    .param string statement
    .param string kind
    .param string key
    $P0 = split 'K', statement
    statement = join key, $P0
    $P0 = new 'ResizableStringArray'
    push $P0, kind
    push $P0, statement
    $S0 = sprintf ".sub '' :anon\n.param pmc c\n.param %s k\n.param pmc v\n%s\n.return ('stored')\n.end\n", $P0
    $P0 = compreg 'PIR'
    $P0 = $P0($S0)
    $P0 = $P0[0]
    .return ($P0)
.end

.sub container
    .param string type
    .param int is_nested
    .local pmc made
    made = new type
    $I0 = index type, 'Fixed'
    if $I0 goto sized
    made = 4
  sized:
    made[0] = 10
    made[1] = 11.5
    made[3] = '13'
    unless is_nested goto done
    $P0 = new 'Hash'
    $P0['in'] = made
    made = $P0
  done:
    .return (made)
.end

.sub outcome
    .param pmc site
    .param pmc container
    .param pmc key
    push_eh caught
    $P0 = site(container, key, 8)
    pop_eh
    if null $P0 goto none
    $S0 = typeof $P0
    $S1 = $P0
    $S0 .= $S1
    .return ($S0)
  none:
    .return ('null')
  caught:
    .get_results ($P0)
    pop_eh
    $S0 = 'an error'
    .return ($S0)
.end
