# A tail caller that is off the chain during a collection is safe to use again.
.sub main :main
    $P0 = newclass 'Loud'
again:
    $P0 = new 'Loud'
    relay($P0)
    inc $I0
    if $I0 < 200 goto again
    say 'done'
.end
.sub relay
    .param pmc all :call_sig
    .tailcall take(all :call_sig)
.end
.sub take
    .param int a
.end
.namespace ['Loud']
.sub get_integer :vtable
    sweep 1
    .return (1)
.end
