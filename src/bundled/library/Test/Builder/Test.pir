# One result as an object. `create` takes a Hash of `number`, `passed`, `description`, `skip`,
# `todo` and `reason`, and gives a Pass, a Fail, a Skip or a TODO.

.namespace ['Test'; 'Builder'; 'Test']

.sub 'define' :anon :load
    .local pmc base, with_reason
    $P0 = newclass ['Test'; 'Builder'; 'Test']
    base = newclass ['Test'; 'Builder'; 'Test'; 'Base']
    $P0 = split ' ', 'number passed description diagnostic skip todo reason'
  next:
    $S0 = shift $P0
    addattribute base, $S0
    if $P0 goto next
    $P0 = subclass base, ['Test'; 'Builder'; 'Test'; 'Pass']
    $P0 = subclass base, ['Test'; 'Builder'; 'Test'; 'Fail']
    with_reason = subclass base, ['Test'; 'Builder'; 'Test'; 'WithReason']
    $P0 = subclass with_reason, ['Test'; 'Builder'; 'Test'; 'Skip']
    $P0 = subclass with_reason, ['Test'; 'Builder'; 'Test'; 'TODO']
.end

.sub 'create'
    .param pmc facts
    .local pmc name
    name = split ' ', 'Test Builder Test TODO'
    $I0 = facts['todo']
    if $I0 goto make
    name[-1] = 'Skip'
    $I0 = facts['skip']
    if $I0 goto make
    name[-1] = 'Pass'
    $I0 = facts['passed']
    if $I0 goto make
    name[-1] = 'Fail'
  make:
    $P0 = get_class name
    $P0 = new $P0, facts
    .return ($P0)
.end

.namespace ['Test'; 'Builder'; 'Test'; 'Base']

.macro reader(name, blank)
.sub .name :method
    $P0 = getattribute self, .name
    unless null $P0 goto given
    $P0 = box .blank
  given:
    .return ($P0)
.end
.endm

.reader('number', 0)
.reader('passed', 0)
.reader('description', '')
.reader('diagnostic', '')
.reader('skip', 0)
.reader('todo', 0)
.reader('reason', '')

.sub 'status' :method
    .local pmc status
    status = new 'Hash'
    $P0 = split ' ', 'number passed description skip todo reason'
  next:
    $S0 = shift $P0
    $P1 = self.$S0()
    status[$S0] = $P1
    if $P0 goto next
    .return (status)
.end

# The start of its line of TAP.
.sub 'verdict' :method
    $S0 = self.'number'()
    $S0 = concat 'ok ', $S0
    $P0 = self.'passed'()
    if $P0 goto done
    $S0 = concat 'not ', $S0
  done:
    .return ($S0)
.end

.sub 'report' :method
    $S0 = self.'verdict'()
    $S1 = self.'description'()
    if $S1 == '' goto done
    $S0 .= ' - '
    $S0 .= $S1
  done:
    .return ($S0)
.end

.namespace ['Test'; 'Builder'; 'Test'; 'Skip']

.sub 'report' :method
    $S0 = self.'number'()
    $S0 = concat 'ok ', $S0
    $S0 .= ' #skip '
    $S1 = self.'reason'()
    $S0 .= $S1
    .return ($S0)
.end

.namespace ['Test'; 'Builder'; 'Test'; 'TODO']

.sub 'report' :method
    $S0 = self.'verdict'()
    $S0 .= ' # TODO '
    $S1 = self.'reason'()
    $S0 .= $S1
    $P0 = self.'passed'()
    if $P0 goto done
    $S0 .= "\n\tFailed (TODO) test '"
    $S1 = self.'description'()
    $S0 .= $S1
    $S0 .= "'"
  done:
    .return ($S0)
.end
