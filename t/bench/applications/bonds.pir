# Finds the yield and duration of bonds by Newton's method on dual numbers. Written as a
# compiler for a dynamic language emits it: boxed values, lexical variables, overloaded operators.
# size: 100000

.namespace []

.sub "load" :anon :init :load
    newclass $P10, "Dual"
    addattribute $P10, "value"
    addattribute $P10, "slope"
    box $P11, 1694
    set_hll_global "$seed", $P11
    box $P12, 0
    set_hll_global "$steps", $P12
.end

# A dual number carries a value and its derivative through arithmetic.
.sub "dual"
    .param pmc value
    .param pmc slope
    new $P10, "Dual"
    setattribute $P10, "value", value
    setattribute $P10, "slope", slope
    .return ($P10)
.end

.sub "constant"
    .param pmc value
    box $P10, 0.0
    .tailcall "dual"(value, $P10)
.end

.namespace ["Dual"]

.sub "add" :vtable
    .param pmc other
    .param pmc destination
    getattribute $P10, self, "value"
    getattribute $P11, other, "value"
    add $P12, $P10, $P11
    getattribute $P13, self, "slope"
    getattribute $P14, other, "slope"
    add $P15, $P13, $P14
    get_hll_global $P16, "dual"
    $P17 = $P16($P12, $P15)
    .return ($P17)
.end

.sub "multiply" :vtable
    .param pmc other
    .param pmc destination
    getattribute $P10, self, "value"
    getattribute $P11, other, "value"
    mul $P12, $P10, $P11
    getattribute $P13, self, "slope"
    mul $P14, $P13, $P11
    getattribute $P15, other, "slope"
    mul $P16, $P10, $P15
    add $P17, $P14, $P16
    get_hll_global $P18, "dual"
    $P19 = $P18($P12, $P17)
    .return ($P19)
.end

.sub "divide" :vtable
    .param pmc other
    .param pmc destination
    getattribute $P10, self, "value"
    getattribute $P11, other, "value"
    div $P12, $P10, $P11
    getattribute $P13, self, "slope"
    getattribute $P14, other, "slope"
    mul $P15, $P12, $P14
    sub $P16, $P13, $P15
    div $P17, $P16, $P11
    get_hll_global $P18, "dual"
    $P19 = $P18($P12, $P17)
    .return ($P19)
.end

.namespace []

.sub "random"
    .param pmc limit
    .lex "$limit", limit
    get_hll_global $P10, "$seed"
    mul $P11, $P10, 48271
    mod $P12, $P11, 2147483647
    set_hll_global "$seed", $P12
    find_lex $P13, "$limit"
    mod $P14, $P12, $P13
    .return ($P14)
.end

# The yearly payments on 100 of face value. A sinking bond repays it in equal parts.
.sub "cash_flows"
    .param pmc years
    .param pmc rate
    .param pmc sinking :named("sinking")
    .lex "$years", years
    .lex "$rate", rate
    .lex "$sinking", sinking
    new $P10, "ResizablePMCArray"
    .lex "@flows", $P10
    box $P11, 100.0
    .lex "$owed", $P11
    box $P12, 1
    .lex "$year", $P12
  while_1_test:
    find_lex $P13, "$year"
    find_lex $P14, "$years"
    isle $I10, $P13, $P14
    unless $I10, while_1_end
    box $P15, 0.0
    .lex "$repaid", $P15
    find_lex $P16, "$sinking"
    unless $P16, if_2_else
    box $P17, 100.0
    find_lex $P18, "$years"
    div $P19, $P17, $P18
    store_lex "$repaid", $P19
    goto if_2_end
  if_2_else:
    find_lex $P20, "$year"
    find_lex $P21, "$years"
    iseq $I11, $P20, $P21
    unless $I11, if_2_end
    find_lex $P22, "$owed"
    store_lex "$repaid", $P22
  if_2_end:
    find_lex $P23, "$owed"
    find_lex $P24, "$rate"
    mul $P25, $P23, $P24
    find_lex $P26, "$repaid"
    add $P27, $P25, $P26
    find_lex $P28, "@flows"
    push $P28, $P27
    sub $P29, $P23, $P26
    store_lex "$owed", $P29
    find_lex $P30, "$year"
    add $P31, $P30, 1
    store_lex "$year", $P31
    goto while_1_test
  while_1_end:
    find_lex $P32, "@flows"
    .return ($P32)
.end

.sub "present_value"
    .param pmc flows
    .param pmc rate
    .lex "@flows", flows
    .lex "$rate", rate
    $P10 = "constant"(1.0)
    .lex "$discount", $P10
    find_lex $P11, "$discount"
    find_lex $P12, "$rate"
    add $P13, $P11, $P12
    .lex "$growth", $P13
    $P14 = "constant"(0.0)
    .lex "$sum", $P14
    find_lex $P15, "@flows"
    iter $P16, $P15
  for_1_test:
    unless $P16, for_1_end
    shift $P17, $P16
    .lex "$flow", $P17
    find_lex $P18, "$discount"
    find_lex $P19, "$growth"
    div $P20, $P18, $P19
    store_lex "$discount", $P20
    find_lex $P21, "$flow"
    $P22 = "constant"($P21)
    mul $P23, $P22, $P20
    find_lex $P24, "$sum"
    add $P25, $P24, $P23
    store_lex "$sum", $P25
    goto for_1_test
  for_1_end:
    find_lex $P26, "$sum"
    .return ($P26)
.end

# Returns the yield and the modified duration.
.sub "solve"
    .param pmc flows
    .param pmc price
    .lex "@flows", flows
    .lex "$price", price
    box $P10, 0.02
    .lex "$rate", $P10
  loop_1_body:
    get_hll_global $P11, "$steps"
    add $P12, $P11, 1
    set_hll_global "$steps", $P12
    find_lex $P13, "@flows"
    find_lex $P14, "$rate"
    $P15 = "dual"($P14, 1.0)
    $P16 = "present_value"($P13, $P15)
    .lex "$worth", $P16
    getattribute $P17, $P16, "value"
    find_lex $P18, "$price"
    sub $P19, $P17, $P18
    .lex "$excess", $P19
    abs $P20, $P19
    box $P21, 0.000001
    islt $I10, $P20, $P21
    if $I10, loop_1_end
    find_lex $P22, "$excess"
    find_lex $P23, "$worth"
    getattribute $P24, $P23, "slope"
    div $P25, $P22, $P24
    find_lex $P26, "$rate"
    sub $P27, $P26, $P25
    store_lex "$rate", $P27
    goto loop_1_body
  loop_1_end:
    find_lex $P28, "$rate"
    find_lex $P29, "$worth"
    getattribute $P30, $P29, "slope"
    neg $P31, $P30
    find_lex $P32, "$price"
    div $P33, $P31, $P32
    .return ($P28, $P33)
.end

.sub "printf"
    .param string pattern
    .param pmc values :slurpy
    sprintf $S10, pattern, values
    print $S10
.end

.sub "main" :main
    .param pmc argv
    set $I10, argv[1]
    box $P10, $I10
    .lex "$count", $P10
    box $P11, 0.0
    .lex "$yields", $P11
    box $P12, 0.0
    .lex "$durations", $P12
    box $P13, 0
    .lex "$bond", $P13
  while_1_test:
    find_lex $P14, "$bond"
    find_lex $P15, "$count"
    islt $I11, $P14, $P15
    unless $I11, while_1_end
    $P16 = "random"(29)
    add $P17, $P16, 2
    $P18 = "random"(64)
    box $P19, 0.00125
    mul $P20, $P19, $P18
    $P21 = "random"(3)
    box $P41, 0
    iseq $I12, $P21, $P41
    $P22 = "cash_flows"($P17, $P20, $I12 :named("sinking"))
    $P23 = "random"(300)
    box $P24, 0.1
    mul $P25, $P24, $P23
    add $P26, $P25, 80.0
    ($P27, $P28) = "solve"($P22, $P26)
    find_lex $P29, "$yields"
    add $P30, $P29, $P27
    store_lex "$yields", $P30
    find_lex $P31, "$durations"
    add $P32, $P31, $P28
    store_lex "$durations", $P32
    find_lex $P33, "$bond"
    add $P34, $P33, 1
    store_lex "$bond", $P34
    goto while_1_test
  while_1_end:
    find_lex $P35, "$count"
    get_hll_global $P36, "$steps"
    "printf"("%d bonds, %d Newton steps\n", $P35, $P36)
    find_lex $P37, "$yields"
    div $P38, $P37, $P35
    "printf"("mean yield %.8f\n", $P38)
    find_lex $P39, "$durations"
    div $P40, $P39, $P35
    "printf"("mean duration %.6f years\n", $P40)
.end
