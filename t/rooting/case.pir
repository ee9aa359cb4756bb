.HLL 'case#'

.sub set_up
    $P0 = newclass 'Peer'
    $P0 = new $P0
    set_global 'peer', $P0
    $P0 = get_class 'MultiSub'
    $P0 = $P0.'find_vtable'('invoke')
    set_global 'native_invoke', $P0
.end

.sub map
    $P0 = split ' ', 'Integer Float String ResizablePMCArray Hash'
    $P1 = split ' ', 'LoudInteger LoudFloat LoudString LoudArray LoudHash'
    $P2 = getinterp
  next:
    $S0 = shift $P0
    $S1 = shift $P1
    $P3 = get_class $S0
    $P4 = get_root_namespace ['parrot';$S1]
    $P4 = get_class $P4
    $P2.'hll_map'($P3, $P4)
    if $P0 goto next
.end
