.sub add
    .param int a
    .param int b
    $I0 = a + b
    .return ($I0)
.end
