# How many tests a run expects, and the lines that say so. It is false until it has a number.

.namespace ['Test'; 'Builder'; 'TestPlan']

.sub 'define' :anon :load
    $P0 = newclass ['Test'; 'Builder'; 'TestPlan']
    addattribute $P0, 'expect'
.end

.sub 'get_bool' :vtable :method
    $P0 = getattribute self, 'expect'
    $I0 = defined $P0
    .return ($I0)
.end

.sub 'set_tests' :method
    .param int count
    unless self goto unset
    die 'Tried to set the test plan when it already exists'
  unset:
    if count > 0 goto valid
    $S0 = count
    $S0 = concat 'You said to run ', $S0
    $S0 .= ' tests'
    die $S0
  valid:
    $P0 = box count
    setattribute self, 'expect', $P0
.end

.sub 'header' :method
    $P0 = getattribute self, 'expect'
    if null $P0 goto open
    $S0 = $P0
    $S0 = concat '1..', $S0
    .return ($S0)
  open:
    .return ('')
.end

# The last line: the plan if none came first, a complaint if it was not kept, or else nothing.
.sub 'footer' :method
    .param int ran
    $S1 = ran
    $P0 = getattribute self, 'expect'
    if null $P0 goto open
    $S0 = $P0
    if $S0 == $S1 goto kept
    $S0 = concat 'Expected ', $S0
    $S0 .= ' but ran '
    $S0 .= $S1
    .return ($S0)
  kept:
    .return ('')
  open:
    $S0 = concat '1..', $S1
    .return ($S0)
.end
