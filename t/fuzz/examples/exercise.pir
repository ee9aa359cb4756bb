# Uses a thawed object, and those that it leads to, in every common way. Any of them may throw.

.macro attempt(code)
    push_eh .$next
    .code
  .label $next:
    finalize subject
    pop_eh
.endm

.sub exercise
    .param pmc subject
    .param int depth
    .attempt({$P0 = clone subject})
    .attempt({
        $S0 = freeze subject
        $P0 = thaw $S0
        $I0 = iseq $P0, subject
    })
    .attempt({$S0 = subject})
    .attempt({$S0 = get_repr subject})
    .attempt({$I0 = subject})
    .attempt({$N0 = subject})
    .attempt({$I0 = istrue subject})
    .attempt({$P0 = subject * subject})
    .attempt({$P0 = subject[1]})
    .attempt({$P0 = subject['a']})
    .attempt({$P0 = inspect subject})
    .attempt({$P0 = new subject})
    .attempt({$P0 = subject()})
    .attempt({
        $P0 = shift subject
        descend($P0, depth)
    })
    .attempt({
        $P1 = iter subject
      next:
        $P0 = shift $P1
        descend($P0, depth)
        if $P1 goto next
    })
    .attempt({$P0 = pop subject})
    .attempt({push subject, 1})
    .attempt({subject['a'] = 1})
    .attempt({subject[2] = 1})
    .attempt({delete subject[0]})
    .attempt({subject = 3})
    .attempt({throw subject})
.end

.sub descend
    .param pmc subject
    .param int depth
    unless depth goto done
    dec depth
    exercise(subject, depth)
  done:
.end
