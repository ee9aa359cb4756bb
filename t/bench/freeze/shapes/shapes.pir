# Freeze and thaw of shapes that strain other serialisers. Each is timed once, cold.

.sub main :main
    $P0 = long_strings(100)
    measure('100 strings of 1 MB', $P0, 1)
    $P0 = new 'Hash'
    $P0['id'] = 12345
    $P0['name'] = 'Clover'
    $P0['weight'] = 61.5
    measure('a hash of 3 entries, 1,000,000 times', $P0, 1000000)
    $P0 = linked_list(10000000)
    measure('list of 10,000,000 nodes', $P0, 1)
.end

.sub linked_list
    .param int length
    .local pmc head, node
    $P0 = newclass 'Node'
    addattribute $P0, 'value'
    addattribute $P0, 'next'
    null head
  more:
    node = new 'Node'
    $P0 = box length
    setattribute node, 'value', $P0
    setattribute node, 'next', head
    head = node
    dec length
    if length goto more
    .return (head)
.end

.sub long_strings
    .param int count
    $P0 = new 'ResizableStringArray'
  more:
    $I0 = count + 100
    $S0 = $I0
    $S0 .= ' '
    $S0 = repeat $S0, 250000
    push $P0, $S0
    dec count
    if count goto more
    .return ($P0)
.end

.sub measure
    .param string label
    .param pmc graph
    .param int times
    .local string image
    .local num start, frozen, thawed
    start = time
    $I0 = times
  freeze_again:
    image = freeze graph
    dec $I0
    if $I0 goto freeze_again
    frozen = time
    $I0 = times
  thaw_again:
    $P0 = thaw image
    dec $I0
    if $I0 goto thaw_again
    thawed = time
    thawed -= frozen
    frozen -= start
    $I0 = bytelength image
    $P0 = new 'ResizablePMCArray'
    push $P0, label
    push $P0, frozen
    push $P0, thawed
    push $P0, $I0
    $S0 = sprintf '%s: freeze_s=%.3f thaw_s=%.3f bytes=%d', $P0
    say $S0
.end
