.sub sugar
    .local int i, add
    .local num n
    .local string s
    .local pmc p
    i = 1
    i = i + 2
    i -= -3
    i = -i
    i = !i
    i = i >>> 1
    i = i <= 4
    n = i / 2
    n *= i
    s = s . 'x'
    s .= "y"
    p = new ['Hash']
    p['a'] = i
    s = p['a'; i]
    i = exists p[s]
    delete p[0]
    p = null
    add = 5     # a variable may have an op's name
    i = add
    i = length s
top: again:
    if i goto top
    unless p goto top
    if null s goto again
    unless null p goto i    # and a label a variable's
    if i < 3 goto top
    unless n == 1 goto top
    if i, top
    goto top
i:
.end
