.sub main :main
    say 'spinning'
  again:
    inc $I0
    goto again
.end
