# driver.pir write|read LIBRARY IMAGE
#
# `write` freezes what the library makes, and `read` thaws that and prints it.

.sub main :main
    .param pmc arguments
    .local string action, library, path
    .local pmc file
    action = arguments[1]
    library = arguments[2]
    path = arguments[3]
    file = new 'FileHandle'
    if action == 'write' goto write
    load_bytecode library
    file.'open'(path, 'rb')
    $S0 = file.'readall'()
    $P0 = thaw $S0
    .tailcall show($P0)
  write:
    $P0 = build(library)
    $S0 = freeze $P0
    file.'open'(path, 'wb')
    print file, $S0
    file.'close'()
.end

# Every sub of the library, and a closure of each that is tagged, made by the library's `scope`.
.sub build
    .param string library
    .local pmc unit, root
    unit = load_bytecode library
    $P0 = unit.'subs_by_tag'('load')
    $P0 = iter $P0
  next:
    unless $P0 goto loaded
    $P1 = shift $P0
    $P1()
    goto next
  loaded:
    root = new 'Hash'
    $P0 = unit.'all_subs'()
    root['subs'] = $P0
    $P0 = unit.'subs_by_tag'('frozen')
    $P0 = 'scope'($P0)
    root['closures'] = $P0
    .return (root)
.end

.sub show
    .param pmc root
    .local pmc closures, closure, results
    $P0 = root['subs']
    $I0 = elements $P0
    print $I0
    say ' subs'
    closures = root['closures']
  next_closure:
    unless closures goto done
    closure = shift closures
    print closure
    print ':'
    (results :slurpy) = closure()
  next_result:
    unless results goto shown
    $P0 = shift results
    $S0 = describe($P0)
    print ' '
    print $S0
    goto next_result
  shown:
    say ''
    goto next_closure
  done:
.end

# Floats are rounded, since their last digits depend on the system's library.
.sub describe
    .param pmc value
    if null value goto none
    $S0 = typeof value
    if $S0 == 'Float' goto float
    $S0 = value
    $S0 = escape $S0
    .return ($S0)
  float:
    $P0 = new 'ResizablePMCArray'
    push $P0, value
    $S0 = sprintf '%.5f', $P0
    .return ($S0)
  none:
    .return ('null')
.end
