# Every piece of syntax that the compiler turns into something else, and every kind of literal.

.include 'scope.inc'
.loadlib 'bit_ops'
.const int FILE_WIDE = 11

.macro_const HALF 0.5

.macro count_up(register, limit)
    .macro_local int step
    .$step = 2
  .label $again:
    .register += .$step
    if .register < .limit goto .$again
.endm

.sub binary_ints :outer(scope) :tag('frozen')
    .local int a, b
    a = find_lex 'int'
    b = -2
    $I0 = a + b
    $I1 = a - b
    $I2 = a * b
    $I3 = a / b
    $I4 = a // b
    $I5 = a % b
    $I6 = a << 2
    $I7 = a >> 1
    $I8 = b >>> 60
    $I9 = a && b
    $I10 = a || b
    $I11 = a ~~ b
    $I12 = a & b
    $I13 = a | b
    $I14 = a ~ b
    $I15 = 2 + 3
    $I16 = 100 - a
    .return ($I0, $I1, $I2, $I3, $I4, $I5, $I6, $I7, $I8, $I9, $I10, $I11, $I12, $I13, $I14, $I15, $I16)
.end

.sub binary_others :outer(scope) :tag('frozen')
    $N9 = find_lex 'num'
    $S9 = find_lex 'string'
    $P9 = find_lex 'pmc'
    $N0 = $N9 ** 2
    $N1 = $N9 ** 2.0
    $N2 = $N9 // 0.5
    $S0 = $S9 . '!'
    $S1 = 'a' . 'b'
    $P0 = $P9 + $P9
    $P1 = $P9 - 1
    $P2 = $P9 * 1.5
    $P3 = $P9 . 'th'
    $P4 = $P9 ** 2
    $P5 = $P9 && $P0
    .return ($N0, $N1, $N2, $S0, $S1, $P0, $P1, $P2, $P3, $P4, $P5)
.end

.sub relations :outer(scope) :tag('frozen')
    $I9 = find_lex 'int'
    $P9 = find_lex 'pmc'
    $I0 = $I9 == 7
    $I1 = $I9 != 7
    $I2 = $I9 < 7
    $I3 = $I9 <= 7
    $I4 = $I9 > 7
    $I5 = $I9 >= 7
    $I6 = $P9 > $P9
    $I7 = 'b' >= 'a'
    .return ($I0, $I1, $I2, $I3, $I4, $I5, $I6, $I7)
.end

.sub unary :outer(scope) :tag('frozen')
    $I9 = find_lex 'int'
    $N9 = find_lex 'num'
    $P9 = find_lex 'pmc'
    $I0 = !$I9
    $I1 = -$I9
    $I2 = ~$I9
    $N0 = - $N9
    $P0 = -$P9
    $P1 = !$P9
    .return ($I0, $I1, $I2, $N0, $P0, $P1)
.end

.sub updates :outer(scope) :tag('frozen')
    $I0 = find_lex 'int'
    $I0 += 100
    $I0 -= 3
    $I0 *= 5
    $I0 /= 2
    $I0 //= 3
    $I0 %= 50
    $I0 <<= 4
    $I0 >>= 1
    $I0 >>>= 1
    $I0 &= 0xff
    $I0 |= 3
    $I0 ~= 5
    $S0 = 'rye'
    $S0 .= 'grass'
    $N0 = 1
    $N0 += $I0
    $P0 = box 3
    $P0 += 2
    $P0 *= $P0
    $P0 /= 2
    $P0 .= 'kg'
    .return ($I0, $S0, $N0, $P0)
.end

.macro mark(condition)
    marks <<= 1
    .condition goto .$taken
    inc marks
  .label $taken:
.endm

.sub conditions :outer(scope) :tag('frozen')
    .local int marks
    marks = 1
    $I0 = find_lex 'int'
    $N0 = find_lex 'num'
    $S0 = find_lex 'string'
    $P0 = find_lex 'pmc'
    .mark(if $I0)
    .mark(unless $N0)
    .mark(if $S0)
    .mark(unless $P0)
    .mark(if 1)
    .mark(if null $P0)
    .mark(unless null $P0)
    .mark(if null $S0)
    .mark(unless null $S0)
    .mark(if $I0 == 7)
    .mark(if $I0 != 7)
    .mark(if $I0 < 7)
    .mark(if $I0 <= 7)
    .mark(if $I0 > 7)
    .mark(if $I0 >= 7)
    .mark(unless $I0 == 7)
    .mark(unless $I0 != 7)
    .mark(unless $N0 < 7.0)
    .mark(unless $N0 <= 7)
    .mark(unless $S0 > 'a')
    .mark(unless $P0 >= $P0)
    .mark(if 1 < 2)
    .mark(if $N0 < $I0)
    .mark(if 20 > $P0)
    .mark(if $I0 >= $P0)
    if $I0, comma
    marks = 0
  comma:
    unless $I0 < 3, done
    marks = 0
  done:
    .return (marks)
.end

.sub mirrored_and_widened :outer(scope) :tag('frozen')
    $I9 = find_lex 'int'
    $P9 = find_lex 'pmc'
    isgt $I0, 20, $P9
    isge $I1, $I9, $P9
    add $N0, $I9, 1
    mul $N1, $N0, $I9
    sqrt $N2, 16
    div $N3, $I9, $I9
    .return ($I0, $I1, $N0, $N1, $N2, $N3)
.end

.sub assignments :outer(scope) :tag('frozen')
    .local int length, set
    .local pmc box :unique_reg
    $S9 = find_lex 'string'
    length = length $S9
    set = length
    box = box 1
    box = set
    $P0 = new ['String']
    $P0 = 'text'
    $P1 = $P0
    $P2 = clone $P1
    assign $P2, 5
    $P3 = null
    $S0 = substr $S9, 1, 2
    $N0 = set
    $S1 = $N0
    $I0 = '42'
    set_i_ic $I1, 3
    add_i_i_ic $I1, $I1, 4
    .return (length, box, $P1, $P2, $P3, $S0, $S1, $I0, $I1)
.end

.sub keys :outer(scope) :tag('frozen')
    .local pmc table, list
    table = new 'Hash'
    list = new 'ResizablePMCArray'
    $I9 = 1
    $S9 = 'list'
    $P9 = box 'list'
    table['list'] = list
    list[0] = 'zero'
    list[$I9] = 1.5
    table[$S9; 2] = 2
    table['list'; 3] = $P9
    table[2.5] = 'float'
    set list[4], 4
    $S0 = table[$P9; 0]
    $N0 = table[$S9; $I9]
    set $I0, list[2]
    $P0 = list[-2]
    $I1 = exists table['list'; 4]
    $I2 = defined list[9]
    delete table['list'; 0]
    $I3 = list
    $S1 = table[2.5]
    $P1 = root_new ['parrot'; 'Integer']
    $S2 = 'Float'
    $P2 = new [$S2]
    $P3 = get_hll_namespace []
    .return ($S0, $N0, $I0, $P0, $I1, $I2, $I3, $S1, $P1, $P2, $P3)
.end

.sub numbers :outer(scope) :tag('frozen')
    .return (0, -1, +2, 0x1F, 0XaB, 0b101, 0o17, 010, 9223372036854775807, -9223372036854775808, 1., .5, -0.0, 1e3, 2.5E-2, +1.5e+1)
.end

.sub strings :outer(scope) :tag('frozen')
    $S0 = <<'RAW'
a\tb
RAW
    $S1 = <<"COOKED"
a\tb
COOKED
    $S2 = join_two(<<'FIRST', <<'SECOND')
one
FIRST
two
SECOND
    .return ('', 'a\n', "\a\b\t\n\v\f\r\e\\\"", "\x41\x{42}\103\cA", ascii:"a", binary:"\xff\0", iso-8859-1:"\xe9", utf8:"é\u263a\U0001F600", unicode:"\x{5c71}", utf16:"\u263a", ucs2:"\u263a", ucs4:"\u263a", $S0, $S1, $S2)
.end

.sub join_two
    .param string left
    .param string right
    left .= right
    .return (left)
.end

.sub at_compile_time :immediate :anon
    $P0 = box 'immediate'
    .return ($P0)
.end

.sub constants :outer(scope) :tag('frozen')
    .const int COUNT = 3
    .const num WEIGHT = 61.5
    .const num WHOLE = 2
    .const string NAME = 'Clover'
    .globalconst int EVERYWHERE = 5
    .const 'Integer' boxed = '17'
    .const 'Float' real = '1.25'
    .const 'String' text = 'hay'
    .const 'FixedIntegerArray' list = '(1, 2, 3)'
    .const 'Sub' computed = 'at_compile_time'
    .const 'Sub' $P0 = 'join_two'
    .const 'Sub' reassigned = 'join_two'
    $S0 = reassigned
    reassigned = box 'changed'
    $I0 = list[2]
    .return (COUNT, WEIGHT, WHOLE, NAME, FILE_WIDE, boxed, real, text, $I0, computed, $P0, $S0, reassigned)
.end

.sub macros :outer(scope) :tag('frozen')
    .include 'cclass.pasm'
    $I0 = EVERYWHERE
    .count_up($I0, 10)
    .count_up($I0, 20)
    $I1 = is_cclass .CCLASS_NUMERIC, 'a1', 1
    .return ($I0, .HALF, $I1)
.end

.sub labels :outer(scope) :tag('frozen')
    .local int twice
    .local pmc stack
    stack = new 'ResizableIntegerArray'
    goto start
  twice: twice += 1
    local_return stack
  start:
  also_start: local_branch stack, twice
    local_branch stack, twice
    set_addr $I0, last
    jump $I0
    twice = 0
  last:
    .return (twice)
.end

.sub positions :outer(scope) :tag('frozen')
    .annotate 'file', 'farm.src'
    .annotate 'line', 12
    $P0 = annotations 'line'
    .return ($P0)
.end

=pod

Documentation is passed over.

=cut

.sub tell_in_halves :outer(scope) :tag('frozen')
    $P0 = new 'StringHandle'
    $P0.'open'('text', 'w')
    $P0.'print'('abcdef')
    $P0.'close'()
    $P0.'open'('text', 'r')
    $P0.'read'(4)
    tell $I0, $I1, $P0
    .return ($I0, $I1)
.end

# The compiler adds a return to these.
.sub empty :outer(scope) :tag('frozen')
.end

.sub falls_off :outer(scope) :tag('frozen')
    noop
.end

.sub label_at_the_end :outer(scope) :tag('frozen')
    goto end
    .return (1)
  end:
.end

.sub utf8:"ch\x{e8}vre" :anon
    .lex utf8:"\x{5c71}", $P0
.end
