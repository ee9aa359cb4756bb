# What a compiler might make of double.toy.
.sub main :main
    .annotate 'file', 'double.toy'
    .annotate 'line', 3
    .lex '$x', $P0
    $I0 = double(21)
    $P0 = box $I0
    .annotate 'line', 4
    $S0 = $P0
    say $S0
.end

.sub double
    .param int n
    .annotate 'line', 2
    $I0 = n + n
    .return ($I0)
.end
