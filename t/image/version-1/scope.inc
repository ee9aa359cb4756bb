# Makes closures that share one scope, which has a lexical of each kind.
.sub scope
    .param pmc subs
    .lex 'int', $I0
    .lex 'num', $N0
    .lex 'string', $S0
    .lex 'pmc', $P0
    $I0 = 7
    $N0 = 0.75
    $S0 = 'oats'
    $P0 = box 12
    $P1 = new 'ResizablePMCArray'
    $P2 = iter subs
  next:
    unless $P2 goto done
    $P3 = shift $P2
    $P3 = newclosure $P3
    push $P1, $P3
    goto next
  done:
    .return ($P1)
.end
