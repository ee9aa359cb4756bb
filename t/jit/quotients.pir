# Divides by zero once, when the loop is hot, just after a quotient of 600.
.sub sum_of_quotients
    .local int divisor, quotient, total
    divisor = 300000
  again:
    quotient = 600 / divisor
    $I0 = quotient / 600
    total += $I0
    dec divisor
    if divisor >= 0 goto again
    .return (total)
.end
