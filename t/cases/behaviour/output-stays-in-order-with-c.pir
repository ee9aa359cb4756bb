# What a program prints and what C prints for it come out in order, however hot the call.
.sub main :main
    null $P0
    $P0 = dlfunc $P0, 'putchar', 'ii'
    $I0 = 0
  next:
    $P0(99)
    $I1 = $I0 % 4
    if $I1 goto silent
    print 'p'
  silent:
    inc $I0
    if $I0 < 12 goto next
    say ''
.end
